package Everything;

# A catalog in which every feature was used, and the checks that it came through a restore or an upgrade.

use strict;
use warnings;

use DataHubMock;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;
use TrinoMock;

our $ORDERS = 'mcp:dataset:(postgres,here,postgres.shop.orders)';
our @ROLES  = qw(analyst steward scanner);

# The tree is the checkout whose script is run.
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

sub dumped_tables {
    my ($node) = @_;
    return @{ $node->json(<<~'SQL') };
        SELECT to_jsonb(ARRAY(SELECT c.relname FROM pg_extension e JOIN pg_class c ON c.oid = ANY (e.extconfig)
                              WHERE e.extname = 'catalog' AND c.relkind = 'r' ORDER BY 1))
        SQL
}

sub row_counts {
    my ($node) = @_;
    my $counts = join ' UNION ALL ', map { "SELECT '$_', count(*) FROM catalog_store.$_" } dumped_tables($node);
    return $node->json("SELECT jsonb_object_agg(name, n) FROM ($counts) c (name, n)");
}

# The export, and each role's fetch of every reference in it.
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

# A later version may have added keys.
sub _with_keys_of {
    my ($value, $model) = @_;
    return { map { $_ => _with_keys_of($value->{$_}, $model->{$_}) } grep { exists $value->{$_} } keys %$model }
      if ref $value eq 'HASH' && ref $model eq 'HASH';
    return [ map { _with_keys_of($value->[$_], $model->[$_]) } 0 .. $#$value ] if ref $value eq 'ARRAY' && ref $model eq 'ARRAY';
    return $value;
}

sub is_whole {
    my ($node, $before) = @_;
    my $after = _with_keys_of(seen($node), $before);
    is_deeply($after->{export}, $before->{export}, 'the export is as it was');
    is_deeply($after->{$_},     $before->{$_},     "and so is every fetch of $_") for 'postgres', @ROLES;
    cmp_ok(scalar grep({ defined } values %{ $after->{analyst} }), '>', 15, 'which are not empty');
    is($node->query(q{SET ROLE analyst; SELECT ref FROM catalog_find('zebra purchase')}), $ORDERS, 'search works');
    return;
}

sub goes_on {
    my ($node) = @_;
    is($node->query(<<~'SQL'), '', 'each sequence is past the ids that it gave');
        SELECT format('SELECT %L WHERE nextval(%1$L) <= (SELECT max(%I) FROM %s)', sequence, attname, attrelid::regclass)
        FROM pg_attribute JOIN pg_class c ON c.oid = attrelid, pg_get_serial_sequence(attrelid::regclass::text, attname) AS sequence
        WHERE relnamespace = 'catalog_store'::regnamespace AND attidentity <> '' \gexec
        SQL

    my $cursor = $node->query('SELECT max(cursor) FROM catalog_changes_since()');
    $node->query(q{SET ROLE steward; SELECT catalog_rollback(id) FROM catalog.changesets WHERE note = 'to undo'});
    is($node->query("SELECT aspect, version, value FROM catalog_changes_since($cursor)"), 'description|3|"First words"',
        'an old changeset rolls back, and the feed goes on from where it was');
    is($node->query(q{SELECT catalog_search('zebra') -> 'total'}), 0, 'search follows');
    return;
}

1;
