# The privileges that a real Trino reports.

use strict;
use warnings;

use CatalogTest;
use Test::More;
use TrinoServer;

my $trino = TrinoServer->with_extras;
my $admin = $trino->as_admin_of('secured');
my $node  = CatalogTest->launch('trino_privileges');

$admin->fresh_schemas('secured.hr');
$admin->run(
    'CREATE TABLE secured.hr.pay (id integer)',
    'GRANT SELECT ON secured.hr.pay TO USER scanner WITH GRANT OPTION',
    'GRANT INSERT ON secured.hr.pay TO ROLE public',
    'GRANT DELETE ON secured.hr.pay TO USER other');
$trino->fresh_schemas(qw(hive.open iceberg.open));
$trino->run(map { "CREATE TABLE $_.open.t (id integer)" } qw(hive iceberg));

$node->add('lake', 'trino', { url => $trino->url, user => 'scanner', detail_budget => '0s' });
$node->exclude('lake', $trino->all_but(qw(secured hive.open iceberg.open)));

sub reported {
    return $node->query(<<~'SQL');
        SELECT d.name, g.grantee, g.grantee_type, g.level, g.grantable, g.origin
        FROM catalog.datasets d, catalog_grants(d.ref) g ORDER BY 1, 2, 4
        SQL
}

my $scan = $node->scan('lake');
is("$scan->{status} $scan->{written}", 'ok 3', 'catalogs with and without privileges are scanned');
is_deeply([ grep { /privileges/ } @{ $scan->{warnings} } ], [], 'with no warning about them');
is(reported(), "pay|public|role|INSERT|f|source\npay|scanner|user|SELECT|t|source", "those that Trino shows the connection's user");

$admin->run('REVOKE INSERT ON secured.hr.pay FROM ROLE public');
$node->scan('lake');
is(reported(), 'pay|scanner|user|SELECT|t|source', 'a revoked one goes with the next scan');

$admin->run('DROP SCHEMA secured.hr CASCADE');
$trino->run(map { "DROP SCHEMA $_.open CASCADE" } qw(hive iceberg));
$node->verify_and_stop;
done_testing();
