package Everything;

# Fills a catalog by using every feature, and checks that nothing is lost in a restore, a failover or an upgrade.

use strict;
use warnings;

use CatalogTest;
use DataHubMock;
use PostgreSQL::Test::Utils qw(slurp_file system_or_bail);
use Test::More;
use TrinoMock;

our $ORDERS = 'mcp:dataset:(postgres,here,postgres.shop.orders)';
our @ROLES  = qw(analyst steward scanner);

# Fills the node's catalog.  $tree is the checkout whose everything.sql is run, by default this one.
sub load {
    my ($node, $tree) = @_;
    my $hub = DataHubMock->new(3);
    $hub->configure(entities => [ DataHubMock::entity('urn:li:glossaryTerm:margin', glossaryTermInfo => { name => 'Margin', definition => 'Gain' }) ]);
    my $trino = TrinoMock->new(catalogs => { ice => 'iceberg' }, tables => [ TrinoMock::table('ice.s.t') ]);
    $node->query("CREATE ROLE $_") for @ROLES;
    $node->query(join "\n", 'SET client_min_messages = warning;', '\set hub ' . $hub->url, '\set trino ' . $trino->url,
        slurp_file(($tree // '.') . '/test/lib/everything.sql'));
    return;
}

# Returns the names of the extension's tables whose rows pg_dump includes.
sub dumped_tables {
    my ($node) = @_;
    return @{ $node->json(<<~'SQL') };
        SELECT to_jsonb(ARRAY(SELECT c.relname FROM pg_extension e JOIN pg_class c ON c.oid = ANY (e.extconfig)
                              WHERE e.extname = 'catalog' AND c.relkind = 'r' ORDER BY 1))
        SQL
}

sub row_counts {
    my ($node) = @_;

    # Writers merge the rows of member_count at times that differ from run to run, so only their sum is compared.
    my %measure = (member_count => 'sum(members)');
    my $counts  = join ' UNION ALL ', map { "SELECT '$_', " . ($measure{$_} // 'count(*)') . " FROM catalog_store.$_" } dumped_tables($node);
    return $node->json("SELECT jsonb_object_agg(name, n) FROM ($counts) c (name, n)");
}

# Records what the catalog answers, for a later comparison: the export, and each role's fetch of every reference in it.
sub seen {
    my ($node) = @_;
    my $export = $node->json(q{SELECT jsonb_agg(e - '{exported_at,version}'::text[]) FROM catalog_export() e});
    my %refs   = map { $_ => 1 } grep { defined } map { @{$_}{qw(ref from_ref to_ref)} } @$export;
    my %seen   = (export => $export);
    for my $role ('postgres', @ROLES) {
        $seen{$role} = $node->json("SET ROLE $role; SELECT jsonb_object_agg(ref, catalog_fetch(ref)) FROM jsonb_object_keys(\$1) AS ref", \%refs);
    }
    return \%seen;
}

# Returns $value without the keys that $model lacks, at any depth.  A later version may add keys to its answers.
sub _with_keys_of {
    my ($value, $model) = @_;
    return { map { $_ => _with_keys_of($value->{$_}, $model->{$_}) } grep { exists $value->{$_} } keys %$model }
      if ref $value eq 'HASH' && ref $model eq 'HASH';
    return [ map { _with_keys_of($value->[$_], $model->[$_]) } 0 .. $#$value ] if ref $value eq 'ARRAY' && ref $model eq 'ARRAY';
    return $value;
}

# Tests that the node still gives the answers in $before, which seen() recorded, and that search works.
sub is_whole {
    my ($node, $before) = @_;
    my $seen = seen($node);

    # Version 0.1.0 has a rename only as the renamed_to of a dataset.  Later ones also export it as a record.
    if (!grep { $_->{record} eq 'rename' } @{ $before->{export} }) {
        is_deeply([ map { "$_->{from_ref} $_->{to_ref}" } grep { $_->{record} eq 'rename' } @{ $seen->{export} } ],
            [ map { "$_->{ref} $_->{renamed_to}" } grep { $_->{renamed_to} } @{ $before->{export} } ], 'its renames are listed');
        $seen->{export} = [ grep { $_->{record} ne 'rename' } @{ $seen->{export} } ];
    }
    my $after = _with_keys_of($seen, $before);
    is_deeply($after->{export}, $before->{export}, 'the export is unchanged');
    is_deeply($after->{$_},     $before->{$_},     "every fetch by $_ is unchanged") for 'postgres', @ROLES;
    cmp_ok(scalar grep({ defined } values %{ $after->{analyst} }), '>', 15, 'the fetches are not empty');
    is($node->query(q{SET ROLE analyst; SELECT ref FROM catalog_find('zebra purchase')}), $ORDERS, 'search works');
    return;
}

# Tests that the catalog can still be written: sequences, rollback, the change feed and search continue from the
# stored rows.
sub check_writes_continue {
    my ($node) = @_;
    is($node->query(<<~'SQL'), '', 'each sequence is past the ids that it gave');
        SELECT format('SELECT %L WHERE nextval(%1$L) <= (SELECT max(%I) FROM %s)', sequence, attname, attrelid::regclass)
        FROM pg_attribute JOIN pg_class c ON c.oid = attrelid, pg_get_serial_sequence(attrelid::regclass::text, attname) AS sequence
        WHERE relnamespace = 'catalog_store'::regnamespace AND attidentity <> '' \gexec
        SQL

    my $cursor = $node->query('SELECT max(cursor) FROM catalog_changes_since()');
    my $event  = $node->query('SELECT coalesce(max(cursor), 0) FROM catalog.events');
    $node->query(q{SET ROLE steward; SELECT catalog_rollback(id) FROM catalog.changesets WHERE note = 'to undo'});
    is($node->query("SELECT aspect, version, value FROM catalog_changes_since($cursor)"), 'description|3|"First words"',
        'an old changeset rolls back, and the feed goes on from where it was');
    is($node->query("SELECT type, ref FROM catalog_events_since($event)"), "curation.changed|$ORDERS", 'as does the event log');
    is($node->query(q{SELECT catalog_search('zebra') -> 'total'}), 0, 'search reflects the rollback');
    return;
}

# Dumps the node both as a script and as an archive, and returns what restore_each_way needs.
sub take_dump {
    my ($node) = @_;
    my $path = $node->basedir . '/dump';
    system_or_bail('pg_dump', '-Fc', '-f', $path, $node->connstr('postgres'));
    system_or_bail('pg_dump', '-f', "$path.sql", $node->connstr('postgres'));
    return { name => $node->name, path => $path, rows => row_counts($node), seen => seen($node) };
}

# Restores the dump in three ways: as a script, with pg_restore, and with a parallel pg_restore.  Each goes into a
# new cluster whose background worker is running, and is then resumed and tested.  $more_tests, if given, is called
# with each restored node.
sub restore_each_way {
    my ($dump, $more_tests) = @_;
    for (
        [ script   => qw(psql -Xq -v ON_ERROR_STOP=1 -o /dev/null -f), "$dump->{path}.sql" ],
        [ serial   => qw(pg_restore --exit-on-error),                  $dump->{path} ],
        [ parallel => qw(pg_restore --exit-on-error -j4),              $dump->{path} ]
      )
    {
        my ($way, $program, @arguments) = @$_;
        subtest "a $way restore" => sub {
            my $new = CatalogTest->launch("$dump->{name}_$way", preload => 'catalog');

            # The roles are created in reverse order, so that their OIDs differ from those in the dumped cluster.
            $new->query('DROP EXTENSION catalog');
            $new->query("CREATE ROLE $_") for reverse @ROLES;
            system_or_bail($program, '-d', $new->connstr('postgres'), @arguments);
            is($new->json('SELECT catalog_health()')->{worker}, 'running', 'the worker runs');
            is_deeply(_with_keys_of(row_counts($new), $dump->{rows}), $dump->{rows}, 'the worker has added and deleted no restored row');

            # The due scan and the audit entry of catalog_resume() would both change the answers that are compared.
            $new->append_conf('postgresql.conf', 'catalog.worker = off');
            $new->restart;
            $new->query(q{SELECT catalog_resume(); DELETE FROM catalog_store.audit WHERE action = 'resume'});
            is_whole($new, $dump->{seen});
            check_writes_continue($new);
            $more_tests->($new) if $more_tests;
            $new->verify_and_stop;
        };
    }
    return;
}

1;
