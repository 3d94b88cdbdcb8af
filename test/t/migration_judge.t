# Tests impact and catalog_check_migration against PostgreSQL itself, on random schemas.  Each change is tried in a
# subtransaction.  If the server refuses it, the verdict must be "breaking".  If nothing uses the thing, it must be "safe".
#
# JUDGE_SEED and JUDGE_SCHEMAS choose other schemas, or more.  JUDGE_FILE names a SQL file with a real one to try as well.

use strict;
use warnings;

use CatalogServer;
use File::Temp qw(tempdir);
use IPC::Run   ();
use Manual     qw(blocks);
use PostgreSQL::Test::Utils qw(append_to_file);
use RandomSchema;
use Test::More;

srand($ENV{JUDGE_SEED} // 19);
my %schemas = map { ("s$_" => RandomSchema->new("s$_")) } 1 .. $ENV{JUDGE_SCHEMAS} // 4;
my @names   = sort keys %schemas;

my $node = CatalogServer->launch('migration_judge', conf => "client_min_messages = error\ncatalog.worker = off");
$node->query($schemas{$_}->sql) for @names;
$node->psql('postgres', "\\i $ENV{JUDGE_FILE}\nGRANT USAGE ON SCHEMA public TO PUBLIC", on_error_stop => 0) if $ENV{JUDGE_FILE};
$node->add('here', 'postgres', {});
is($node->scan('here')->{status}, 'ok', 'the schemas are scanned');

# For a real schema, any word of a routine, a trigger, a rule or a string in a view may be a use by name.
my %is_word = map { lc $_ => 1 } $node->query(<<~'SQL') =~ /\w+/g;
    SELECT prosrc FROM pg_proc p WHERE oid >= 16384 AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = p.oid AND deptype = 'e')
    UNION ALL SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal
    UNION ALL SELECT definition FROM pg_rules
    UNION ALL SELECT (regexp_matches(definition, $$'[^']*'$$, 'g'))[1] FROM pg_views WHERE schemaname !~ '^(pg_|catalog|information_schema)'
    SQL
my $dump = dump_of();
my $clean_dump = dump_of('--clean', '--if-exists');

sub dump_of {
    my @options = @_;
    IPC::Run::run([ qw(pg_dump --schema-only --exclude-schema=catalog*), @options, $node->connstr('postgres') ], \undef, \my $sql)
      or BAIL_OUT('pg_dump failed');
    return $sql;
}

# judge() runs the statements and rolls them back.  It returns the first that failed, and what the catalog says.
$node->query(<<~'SQL');
    CREATE FUNCTION public.judge(statements text[]) RETURNS jsonb LANGUAGE plpgsql SET search_path = pg_catalog AS $$
    DECLARE
        done integer := 0;
        detail text;
        answer jsonb := public.catalog_check_migration('here', array_to_string(statements, ';'));
    BEGIN
        FOR i IN 1 .. cardinality(statements) LOOP
            EXECUTE statements[i];
            done := i;
        END LOOP;
        RAISE SQLSTATE 'UNDO1';
    EXCEPTION WHEN OTHERS THEN
        GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
        RETURN answer || jsonb_build_object('sql', array_to_string(statements, '; '), 'detail', detail,
            'refused', CASE WHEN SQLSTATE <> 'UNDO1' THEN done + 1 END, 'error', SQLERRM);
    END $$;

    CREATE VIEW public.subject AS
    SELECT concat_ws('.', path[2], path[3], column_name) AS name, path[2] AS schema, column_name, column_type,
           format('%s %I.%I', CASE WHEN type ~ 'view|foreign' THEN replace(type, '_', ' ') ELSE 'table' END, path[2], path[3]) AS relation,
           CASE WHEN column_name IS NULL THEN ref ELSE mcp_column(ref, column_name) END AS ref
    FROM catalog_store.dataset,
         LATERAL (SELECT NULL, NULL UNION ALL SELECT * FROM unnest(column_names, column_types) WHERE type !~ 'view') AS c (column_name, column_type)
    WHERE class = 'data';
    SQL

# Tries a statement, given as a SQL expression, on each table, view and column for which that is not null.
sub try_each {
    my ($statement, $more) = @_;
    return @{ $node->json(<<~"SQL") };
        SELECT jsonb_agg(judge(ARRAY[statement]) || jsonb_build_object('name', name, 'schema', schema, 'more', ${\ ($more // 'NULL')}))
        FROM subject, LATERAL (SELECT $statement) AS s (statement) WHERE statement IS NOT NULL
        SQL
}

sub none_of {
    my ($what, @trials) = @_;
    return is(scalar @trials, 0, $what)
      || diag map({ "$_->{sql}: $_->{verdict}; the server: $_->{error}\n" } @trials), "$trials[0]{detail}\n$trials[0]{report}";
}

sub is_unused {
    my ($trial) = @_;
    my $schema = $schemas{ $trial->{schema} };
    return !$trial->{refused} && !$schema->may_be_used($trial->{name}) if $schema;
    my (undef, $table) = split /[.]/, $trial->{name};
    return !$trial->{refused} && $table && !$is_word{ lc $table };
}

sub is_used_by_name {
    my ($trial) = @_;
    return $schemas{ $trial->{schema} } && $schemas{ $trial->{schema} }->is_used_by_name($trial->{name});
}

sub is_blamed {
    my ($trial) = @_;
    return grep { $_->{statement} == $trial->{refused} && $_->{severity} eq 'breaking' } @{ $trial->{findings} };
}

sub check_verdicts {
    my @trials  = @_;
    my @refused = grep { $_->{refused} } @trials;
    my @unused  = grep { is_unused($_) } @trials;
    note sprintf '%d tried, %d refused, %d unused', scalar @trials, scalar @refused, scalar @unused;
    cmp_ok(scalar @$_, '>=', 3, 'the case occurs') for \@refused, \@unused;
    none_of('what the server refuses is breaking', grep { $_->{verdict} ne 'breaking' || !is_blamed($_) } @refused);

    # A real schema may have blind spots, such as a routine that builds its SQL, and then nothing is safe.
    none_of('what nothing uses is safe', grep { $_->{verdict} ne ($ENV{JUDGE_FILE} && @{ $_->{blind_spots} } ? 'unknown' : 'safe') } @unused);
    note "blind spot: $_" for @{ $unused[0]{blind_spots} };
    return;
}

# Whether impact names each object that the server's error says to depend on the thing itself.
sub names_dependents {
    my ($trial) = @_;
    my ($table) = $trial->{name} =~ /^([^.]+[.][^.]+)/;
    my $listed  = join ' ', map { ($_->{ref}, map { $_->{name} } @{ $_->{objects} }) } @{ $trial->{more}{dependents} };
    my @objects = $trial->{detail} =~ /^(?:materialized view|view|function|constraint|trigger|policy|rule|column|table) (?:\w+[.])?(\w+).* depends on .*\Q$table\E$/mg;
    return $listed ne '' && !grep { $listed !~ /\b$_\b/ } @objects;
}

my $DROP   = q{CASE WHEN column_name IS NULL THEN 'DROP ' || relation ELSE format('ALTER %s DROP %I', relation, column_name) END};
my $COLUMN = q{'ALTER ' || relation || ' %s ' || quote_ident(column_name)};

subtest 'dropping each table, view and column' => sub {
    my @trials = try_each($DROP, 'catalog_impact(ref)');
    check_verdicts(@trials);
    none_of('impact names the dependents', grep { $_->{refused} && !names_dependents($_) } @trials);
    none_of('what a routine uses is not safe',
        grep { $_->{name} =~ /[.].*[.]/ && is_used_by_name($_) && $_->{verdict} eq 'safe' } @trials);

    my %is_refused = map { $_->{name} => $_->{refused} } @trials;
    none_of('CASCADE does not make it safe',
        grep { $is_refused{ $_->{name} } && $_->{verdict} ne 'breaking' } try_each("$DROP || ' CASCADE'"));
};

subtest 'dropping each partition and chunk, and their columns' => sub {
    my $trials = $node->json(<<~'SQL');
        SET search_path = pg_catalog;
        SELECT jsonb_agg(public.judge(ARRAY[statement]) || jsonb_build_object('name', '', 'schema', relnamespace::regnamespace))
        FROM pg_class c, LATERAL (
            SELECT 'DROP TABLE ' || c.oid::regclass
            UNION ALL
            SELECT format('ALTER TABLE %s DROP %I', c.oid::regclass, attname) FROM pg_attribute WHERE attrelid = c.oid AND attinhcount > 0
        ) AS s (statement)
        WHERE relkind = 'r' AND c.oid IN (SELECT inhrelid FROM pg_inherits) AND c.oid::regclass::text NOT IN (SELECT name FROM public.subject)
        SQL
    my @refused = grep { $_->{refused} } @$trials;
    cmp_ok(scalar @refused, '>=', 3, 'the case occurs');
    none_of('what the server refuses is breaking', grep { !is_blamed($_) } @refused);
};

subtest 'changing each type' => sub {
    check_verdicts(try_each(sprintf($COLUMN, 'ALTER') . q{ || ' TYPE ' || column_type}));
};

subtest 'renaming each column' => sub {
    my @trials = try_each(sprintf($COLUMN, 'RENAME') . q{ || ' TO renamed'});
    check_verdicts(@trials);
    none_of('what a routine uses is not safe', grep { is_used_by_name($_) && $_->{verdict} eq 'safe' } @trials);
};

subtest 'dropping each routine, key and index' => sub {
    my $trials = $node->json(<<~'SQL');
        SET search_path = pg_catalog;
        SELECT jsonb_agg(public.judge(ARRAY[statement]) || jsonb_build_object('name', '', 'schema', schema::regnamespace))
        FROM (SELECT 'DROP ROUTINE ' || oid::regprocedure, pronamespace FROM pg_proc p
              WHERE proname <> 'judge' AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = p.oid AND deptype = 'e')
              UNION ALL
              SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname), connamespace FROM pg_constraint
              WHERE conrelid::regclass::text IN (SELECT name FROM public.subject) AND contype IN ('p', 'u', 'f') AND conislocal
              UNION ALL
              SELECT 'DROP INDEX ' || oid::regclass, relnamespace FROM pg_class WHERE relkind = 'i' AND oid NOT IN (SELECT conindid FROM pg_constraint WHERE contype <> 'f')
                AND NOT relispartition
             ) AS s (statement, schema)
        WHERE schema::regnamespace::text IN (SELECT schema FROM public.subject)
        SQL
    check_verdicts(@$trials);
};

subtest 'migrations that first drop most dependents' => sub {
    my @migrations;
    for my $schema (@names) {
        push @migrations, map { +{ %$_, schema => $schema } } $schemas{$schema}->migrations;
    }
    my $trials = $node->json(<<~'SQL', \@migrations);
        SELECT jsonb_agg(m || judge(ARRAY(SELECT jsonb_array_elements_text(m -> 'statements')))) FROM jsonb_array_elements($1) AS m
        SQL
    check_verdicts(@$trials);
};

subtest 'the output of pg_dump' => sub {
    my $answer = $node->json(q{SELECT catalog_check_migration('here', $1)}, $dump);
    cmp_ok($answer->{statements}, '>', 100, 'is split');
    is($answer->{verdict}, 'safe', 'is read, and breaks nothing') or diag($answer->{report});

    # This drops everything and makes it again.  Only the drops of what the catalog does not hold remain in doubt.
    $answer = $node->json(q{SELECT catalog_check_migration('here', $1)}, $clean_dump);
    my @doubts = grep { $_->{severity} ne 'safe' } @{ $answer->{findings} };
    cmp_ok(scalar @{ $answer->{findings} }, '>', 50, 'with --clean, its drops are judged');
    is($answer->{verdict}, 'unknown', 'and break nothing');
    is_deeply([ map {"$_->{sql}: $_->{message}"} grep { $_->{sql} !~ /^DROP (?:SCHEMA|SEQUENCE|TYPE|DOMAIN|EXTENSION)/ } @doubts ],
        [], 'and are safe') if !@{ $answer->{blind_spots} };
};

subtest "the manual's CI job" => sub {
    my ($job) = blocks('docs/migrations.md', 'sh');
    my $folder = tempdir(CLEANUP => 1);
    local @ENV{qw(CATALOG_URL CATALOG_TOKEN no_proxy)} = ($node->url, $node->user('ci'), '*');
    for ([ safe => 'CREATE TABLE t ()', 0 ], [ breaking => 'DROP SCHEMA s1', 1 ], [ unknown => 'what', 1 ]) {
        my ($verdict, $sql, $status) = @$_;
        append_to_file("$folder/$verdict.sql", $sql);
        IPC::Run::run([ qw(sh -ec), "cd $folder\n$job->{text}", 'check-migration', 'here', "$verdict.sql" ], \undef, \my $report);
        is($? >> 8, $status, "$verdict: its exit status");
        like($report, qr/^## Migration check: $verdict/, "$verdict: its report");
    }
};

$node->verify_and_stop;
done_testing;
