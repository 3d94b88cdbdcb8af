# Tests the counts that browsing shows across transactions: under concurrent writers, and as a session remembers them
# for a reader with grants.  test/pgtap/space_counts.sql tests them within one transaction.

use strict;
use warnings;

use CatalogTest;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $node = CatalogTest->launch('counts');
$node->query(slurp_file('test/pgtap/lib/buffers.psql'));
$node->query(<<~'SQL');
    CREATE ROLE ann; CREATE ROLE bob;
    SELECT catalog_set_persona('readers', '{ann,bob}', '{*}');
    SELECT catalog_add_connection(name, 'registered', '{"governed": true}') FROM unnest('{a,b,same,wide}'::text[]) AS name;
    CREATE FUNCTION put(connection text, VARIADIC path text[]) RETURNS void LANGUAGE sql
    AS $$ SELECT FROM catalog_register(connection, jsonb_build_object('path', path)) $$;
    CREATE FUNCTION seen(connection text) RETURNS bigint LANGUAGE sql
    RETURN (SELECT dataset_count FROM catalog_browse() WHERE name = connection);
    SQL

# Returns a script of 60 transactions that each register a dataset.  A third are rolled back, and a third unregister it.
sub writes {
    my ($connection, $writer) = @_;
    my $script = '';
    for my $n (1 .. 60) {
        my $path = "'db', 's@{[ $n % 4 ]}', '${writer}_$n'";
        my @ends = ('COMMIT', 'ROLLBACK', "SELECT catalog_unregister(mcp_dataset('registered', '$connection', ARRAY[$path])); COMMIT");
        $script .= "BEGIN; SELECT put('$connection', $path); $ends[$n % 3];\n";
    }
    return $script;
}

subtest 'concurrent writers' => sub {
    my $long = "SELECT put('a', 'db', 's0', 'long_' || n) FROM generate_series(1, 120) n;";
    is($node->together(writes('a', 'x'), writes('a', 'y'), $long, writes('b', 'z')), '', 'none fails');
    is($node->query("SELECT seen('a'), seen('b')"), '160|20', 'each committed write is counted once');

    is($node->together(map { writes('same', 'x') } 1 .. 3), '', 'nor do writers of the same datasets');
    is($node->query("SELECT seen('same')"), '20', 'which are counted once');

    my $release = $node->hold("SELECT put('a', 'db', 's0', 'held')");
    is($node->error("SET lock_timeout = '10s'; SELECT put('b', 'db', 's0', 'free')"), '', 'a writer of another connection does not wait');
    is($node->query("SELECT seen('a'), seen('b')"), '160|21', 'an uncommitted write is not counted');
    $release->();
};

subtest 'what a session remembers' => sub {
    my $space = "mcp_space('registered', 'b', '{db,new}')";
    my $table = "mcp_dataset('registered', 'b', '{db,s0,free}')";
    my @steps = (
        [ "SELECT put('b', 'db', 'new', 's')",              0, 'no grant' ],
        [ "SELECT catalog_grant($space, 'ann', 'read')",    1, 'a grant on a space' ],
        [ "SELECT put('b', 'db', 'new', 't')",              2, 'a registration' ],
        [ "BEGIN; SELECT put('b', 'db', 'new', 'u')",       3, 'one that is not committed yet' ],
        [ "SAVEPOINT s; SELECT put('b', 'db', 'new', 'v')", 4, 'another in the same transaction' ],
        [ 'ROLLBACK TO s',                                  3, 'a rollback to a savepoint' ],
        [ 'ROLLBACK',                                       2, 'a rollback' ],
        [ "SELECT catalog_grant($table, 'ann', 'read')",    3, 'a grant on a table' ],
        [ "SELECT catalog_revoke($space, 'ann')",           1, 'a revocation' ],
    );
    my $read   = "SET ROLE ann; SELECT 'ann', seen('b'); SET ROLE bob; SELECT 'bob', seen('b'); RESET ROLE;";
    my $output = $node->query(join "\n", map { "$_->[0]; $read" } @steps);
    my @of_ann = $output =~ /^ann[|](\d+)$/mg;
    is(shift @of_ann, $_->[1], "follows $_->[2]") for @steps;
    is_deeply([ $output =~ /^bob[|](\d+)$/mg ], [ (0) x @steps ], 'and is not shown to another role');
};

subtest 'a reader with 2,000 grants' => sub {
    $node->query(<<~'SQL');
        SELECT catalog_register('wide', jsonb_agg(jsonb_build_object('path', ARRAY['db', 's' || n % 200, 't' || n])))
        FROM generate_series(1, 4000) n;
        SELECT catalog_grant(mcp_dataset('registered', 'wide', ARRAY['db', 's' || n % 200, 't' || n]), 'ann', 'read')
        FROM generate_series(1, 2000) n;
        SQL
    is($node->query("SET ROLE ann; SELECT count(*), sum(dataset_count) FROM catalog_browse('wide', '{db}')"), '200|2000', 'sees those');
    for my $read ('catalog_browse()', "catalog_browse('wide')", "catalog_browse('wide', '{db}')", "catalog_fetch('mcp:space:(registered,wide,db)')") {
        cmp_ok($node->query('SELECT buffers($1, $2)', 'ann', "SELECT * FROM $read"), '<', 200, "$read does not count them twice");
    }
};

$node->verify_and_stop;
done_testing();
