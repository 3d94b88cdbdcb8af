# Thousands of random applies, rollbacks and rescans, each compared with a plain model.
# MODEL_SEED and MODEL_STEPS choose another run.

use strict;
use warnings;

use CatalogTest;
use CurationModel;
use JSON::PP;
use List::Util qw(any min pairs shuffle);
use Test::More;

srand($ENV{MODEL_SEED} // 1);
my $STEPS   = $ENV{MODEL_STEPS} // 4000;
my @TABLES  = qw(a b c);
my @COLUMNS = qw(w x y z);

my $json  = JSON::PP->new->canonical;
my $model = CurationModel->new;
my %columns = map { $_ => [@COLUMNS] } @TABLES;    # as last scanned
my %is_gone;
my @changesets;    # pairs of a step's number and the model's changeset for it
my (@script, @expected, %tally);

sub pick { my @choices = @_; return $choices[ rand @choices ] }
sub ref_of { my ($table) = @_; return "mcp:dataset:(postgres,here,postgres.public.$table)" }

# Large values are stored as deltas and small ones whole.  Half of the details are long, so that a run has both.
sub random_detail {
    my ($type) = @_;
    return pick(qw(PUBLIC RESTRICTED)) if $type =~ /classification/;
    my $word = pick(qw(p q r), q{it's "s"});
    return $word if rand() < 0.5;
    my $padding = 'x' x ($type =~ /tag/ ? 55 : 220);
    return "$padding $word $padding";
}

sub random_change {
    my $table  = pick(@TABLES);
    my $type   = pick(CurationModel::change_types());
    my $column = rand() < 0.5 ? undef : rand() < 0.97 ? pick(@{ $columns{$table} }) : pick(@COLUMNS);
    my $detail = random_detail($type);
    return { table => $table, column => $column, change_type => $type, detail => $detail,
             target => $type =~ /property/ ? pick(qw(k l)) : undef };
}

sub is_missing {
    my ($change) = @_;
    return defined $change->{column} && !any { $_ eq $change->{column} } @{ $columns{ $change->{table} } };
}

# Each of these three returns an SQL call and its expected outcome: the model's changeset, or a word for why there
# is none.
sub random_apply {
    my @changes = map { random_change() } 0 .. rand 4;
    my @sent    = map { +{ %$_{qw(column change_type detail target)}, ref => ref_of($_->{table}) } } @changes;
    my $call    = 'catalog_apply(NULL, ' . CatalogTest::literal(\@sent) . ')';
    return ($call, (any { is_missing($_) } @changes) ? 'missing' : $model->apply(@changes) // 'nothing');
}

sub random_rollback {
    my $reach = min(rand() < 0.2 ? 150 : 12, scalar @changesets);    # older changesets have more conflicts
    my ($step, $changeset) = @{ $changesets[ -1 - int(rand($reach) * rand()) ] };
    if (rand() < 0.25) {
        my $slot = pick(sort keys %$changeset);
        my ($table, $column, $aspect) = split /[|]/, $slot;
        return ("catalog_rollback_change(change_of($step, '@{[ ref_of($table) ]}', '$column', '$aspect'))",
            $model->rollback({ $slot => $changeset->{$slot} }));
    }
    my $skips = rand() < 0.5 ? 'true' : 'false';
    return ("catalog_rollback((SELECT changeset FROM steps WHERE n = $step), '{\"skip_conflicts\": $skips}')",
        $model->rollback($changeset, $skips eq 'true'));
}

sub random_rescan {
    my $table = pick(@TABLES);
    push @script, "DROP TABLE IF EXISTS $table;";
    $is_gone{$table} = rand() < 0.2;
    if (!$is_gone{$table}) {
        $columns{$table} = [ (shuffle @COLUMNS)[ 0 .. rand @COLUMNS ] ];
        push @script, "CREATE TABLE $table (" . join(', ', map { "$_ " . pick(qw(int text)) } @{ $columns{$table} }) . ');';
    }
    return (q{(SELECT to_jsonb(s) FROM catalog_scan('here') s)}, 'nothing');
}

for my $step (1 .. $STEPS) {
    my $dice = rand;
    my ($call, $outcome) = $dice < 0.04 ? random_rescan() : $dice < 0.55 || !@changesets ? random_apply() : random_rollback();
    push @changesets, [ $step, $outcome ] if ref $outcome;
    $tally{ ($call =~ /rollback/ ? 'rollback ' : '') . (ref $outcome ? 'written' : $outcome) }++;

    push @script, "SELECT step($step, " . CatalogTest::literal($call) . ');';
    push @expected, {
        outcome => ref $outcome ? keys(%$outcome) . ' written' : $outcome =~ s/skipped/nothing/r,
        map { $_ => { %{ $model->shown($_, @{ $columns{$_} }) }, columns => "@{ $columns{$_} }", removed => $is_gone{$_} ? 1 : 0 } } @TABLES
    };
}

sub as_modelled {
    my ($document) = @_;
    my %shown = (removed => $document->{removed} ? 1 : 0, columns => join ' ', map { $_->{name} } @{ $document->{columns} });
    for my $pair (pairs '' => $document->{aspects}, map { $_->{name} => $_->{aspects} } @{ $document->{columns} }) {
        my ($column, $aspects) = @$pair;
        $shown{"$column|$_"} = "$aspects->{$_}{version} " . CurationModel::comparable($aspects->{$_}{value}) for keys %$aspects;
    }
    return \%shown;
}

my $node = CatalogTest->launch('model');
$node->query("CREATE TABLE $_ (w int, x int, y int, z int)") for @TABLES;
$node->query(<<~'SQL');
    CREATE SCHEMA log; ALTER DATABASE postgres SET search_path = public, log; SET search_path = public, log;
    CREATE TABLE log.steps (n int PRIMARY KEY, changeset bigint, outcome text, at timestamptz, documents jsonb);
    CREATE FUNCTION documents(at timestamptz) RETURNS jsonb LANGUAGE sql
    RETURN (SELECT jsonb_agg(jsonb_build_object('aspects', f -> 'aspects', 'removed', f -> 'removed', 'columns', ARRAY(
                       SELECT c - '{effective_classification,effective_tags,sensitivity_from}'::text[]
                       FROM jsonb_array_elements(f -> 'columns') AS c)) ORDER BY name)
            FROM catalog.datasets, catalog_fetch(ref, at) AS f);
    CREATE FUNCTION change_of(step int, dataset mcp_ref, name text, wanted text) RETURNS bigint LANGUAGE sql
    RETURN (SELECT change_id FROM catalog.changes
            WHERE changeset_id = (SELECT changeset FROM steps WHERE n = step) AND aspect = wanted
              AND subject = dataset AND coalesce(mcp_ref_column(ref), '') = name);
    CREATE FUNCTION step(n int, call text) RETURNS void LANGUAGE plpgsql AS $$
    DECLARE
        result jsonb;
        outcome text;
    BEGIN
        BEGIN
            EXECUTE 'SELECT ' || call INTO result;
            outcome := CASE WHEN result ->> 'changeset_id' IS NULL THEN 'nothing' ELSE (result ->> 'aspects_written') || ' written' END;
        EXCEPTION
            WHEN undefined_object THEN outcome := 'missing';
            WHEN object_not_in_prerequisite_state THEN outcome := CASE WHEN SQLERRM LIKE '%already%' THEN 'already' ELSE 'conflict' END;
        END;
        INSERT INTO steps VALUES (n, (result ->> 'changeset_id')::bigint, outcome, clock_timestamp(), documents(NULL));
    END $$;
    SELECT catalog_add_connection('here', 'postgres'), catalog_update_settings('{"exclusions": {"here": "postgres.log"}}');
    SELECT count(*) FROM catalog_scan();
    SQL
$node->query(join "\n", 'SET client_min_messages = error;', @script);

# Steps that leave the documents as they were are not decoded again.
my @lines = split /\n/, $node->query(<<~'SQL');
    SELECT outcome || E'\t' || CASE WHEN documents = lag(documents) OVER (ORDER BY n) THEN ''
                                    ELSE regexp_replace(documents::text, ', "written_at": "[^"]*", "written_by": "[^"]*"', '', 'g') END
    FROM steps ORDER BY n
    SQL
my ($agreeing, %got) = (0);
for my $line (@lines) {
    ($got{outcome}, my $documents) = split /\t/, $line;
    @got{@TABLES} = map { as_modelled($_) } @{ $json->decode($documents) } if $documents;
    last if $json->encode(\%got) ne $json->encode($expected[$agreeing]);
    $agreeing++;
}
is($agreeing, $STEPS, 'after each step, its outcome and every aspect and version are the model\'s')
  or is_deeply(\%got, $expected[$agreeing], 'step ' . ($agreeing + 1));
cmp_ok($tally{$_} // 0, '>=', $STEPS / 200, "the run had enough of: $_")
  for 'written', 'nothing', 'missing', map { "rollback $_" } qw(written conflict already skipped);

cmp_ok($node->query(<<~'SQL', $_), '>=', $STEPS / 400, "the run stored enough deltas of $_") for qw(description tags owners custom_properties);
    SELECT count(delta) FROM catalog_store.change c JOIN catalog_store.aspect a ON a.id = c.aspect_id WHERE a.name = $1
    SQL
is($node->query(<<~'SQL'), 0, 'each change in the feed replaced the value of the change before it');
    SELECT count(*) FILTER (WHERE previous IS DISTINCT FROM earlier)
    FROM (SELECT previous, lag(value) OVER (PARTITION BY ref, aspect ORDER BY cursor) AS earlier FROM catalog_changes_since(0, 1000000)) c
    SQL
is($node->query('SELECT count(*) FROM steps WHERE n % 10 = 0 AND documents(at) IS DISTINCT FROM documents'), 0,
    'as_of gives what every tenth step saw');
is($node->query(<<~'SQL'), 't', 'replaying the feed gives the present values');
    SELECT ARRAY(SELECT (ref, aspect, value) FROM (
                     SELECT DISTINCT ON (ref, aspect) * FROM catalog_changes_since(0, 1000000) ORDER BY ref, aspect, cursor DESC) last
                 WHERE value IS NOT NULL ORDER BY ref, aspect)::text
         = ARRAY(SELECT (ref, aspect, value) FROM catalog.aspects ORDER BY ref, aspect)::text
    SQL

$node->verify_and_stop;
done_testing();
