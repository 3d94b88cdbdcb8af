# The privileges that sources report: a real PostgreSQL, read locally and remotely, and a mock Trino that fails.

use strict;
use warnings;

use CatalogTest;
use Test::More;
use TrinoMock qw(failure table);

my $node = CatalogTest->launch('privileges');

# Returns the privileges that the source reports on a dataset, except the owner's.
sub reported {
    my ($ref) = @_;
    return $node->query(<<~'SQL', $ref);
        SELECT grantee, grantee_type, level, grantable, granted_by, column_name
        FROM catalog_grants($1) WHERE origin = 'source' AND grantee <> 'postgres'
        SQL
}

$node->query(<<~'SQL');
    CREATE ROLE "a=""b""/c"; CREATE ROLE clerk;
    CREATE TABLE plain (id int); CREATE TABLE pay (id int, amount int);
    GRANT SELECT ON pay TO "a=""b""/c" WITH GRANT OPTION;
    GRANT INSERT ON pay TO "a=""b""/c"; GRANT SELECT (id) ON pay TO PUBLIC;
    SET ROLE "a=""b""/c"; GRANT SELECT ON pay TO clerk;
    SQL
$node->add(here  => 'postgres');
$node->add(there => 'postgres', { conninfo => $node->connstr('postgres') . ' user=postgres' });

for my $name (qw(here there)) {
    $node->scan($name);
    is(reported("mcp:dataset:(postgres,$name,postgres.public.pay)"), <<~'ROWS' =~ s/\n\z//r, "$name: table and column privileges");
        PUBLIC|public|SELECT|f|postgres|id
        a="b"/c|role|INSERT|f|postgres|
        a="b"/c|role|SELECT|t|postgres|
        clerk|role|SELECT|f|a="b"/c|
        ROWS
    is( $node->query('SELECT grantee, level FROM catalog_grants($1) ORDER BY 2', "mcp:dataset:(postgres,$name,postgres.public.plain)"),
        $node->query(q{SELECT grantee::regrole, privilege_type FROM aclexplode(acldefault('r', 'postgres'::regrole)) ORDER BY 2}),
        "$name: the owner's default privileges, if nothing was granted");
}

my $pay = 'mcp:dataset:(postgres,here,postgres.public.pay)';
$node->query(q{REVOKE ALL ON pay FROM "a=""b""/c", PUBLIC CASCADE; GRANT DELETE ON pay TO clerk});
is($node->scan('here')->{changed}, 0, 'a change of privileges is no change of structure');
$node->query(q{SELECT catalog_register('here', '{"path": ["postgres", "public", "pay"]}'), catalog_grant($1, 'clerk', 'read')}, $pay);
is($node->query(q{SELECT level, origin FROM catalog_grants($1) WHERE grantee = 'clerk'}, $pay), "read|catalog\nDELETE|source",
    'but it shows, outlives a registration, and is marked apart from our grants');

my @grants = map { [ $_, 'SELECT', 'NO', 'USER', 'admin' ] } qw(ann bob);
my $trino  = TrinoMock->new(catalogs => { lake => 'memory' }, page_rows => 1, tables => [ table('lake.s.t', privileges => \@grants) ]);
my $table  = 'mcp:dataset:(trino,lake,lake.s.t)';
my $both   = "ann|user|SELECT|f|admin|\nbob|user|SELECT|f|admin|";
$node->add(lake => 'trino', { url => $trino->url });
$node->scan('lake');
is(reported($table), $both, "Trino's privileges are listed");

$trino->faults({ sql => 'table_privileges', page => 2, failure('HIVE_METASTORE_ERROR', 'gone') });
my $scan = $node->scan('lake');
is($scan->{status}, 'ok', 'privileges that cannot be read fail no scan');
like($scan->{warnings}[0], qr/privileges of lake could not be read: HIVE_METASTORE_ERROR/, 'it warns');
is(reported($table), $both, 'and the last known ones stay, instead of the partial result');

$trino->faults({ sql => 'table_privileges', page => 1, failure('NOT_SUPPORTED', 'no') });
is_deeply($node->scan('lake')->{warnings}, [], 'a catalog without access control gives no warning');
is(reported($table), '', 'and has none');

$node->verify_and_stop;
done_testing();
