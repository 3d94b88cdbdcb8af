# Tests that reads work on a hot standby, that changes of rights reach it, and that it runs due scans once promoted.

use strict;
use warnings;

use CatalogTest;
use IPC::Run ();
use Test::More;

my $primary = CatalogTest->launch('primary', preload => 'catalog', init => { allows_streaming => 1 });
$primary->query(<<~'SQL');
    CREATE ROLE analyst; CREATE TABLE t (id int);
    SELECT catalog_set_persona('all', '{analyst}', '{*}');
    SELECT catalog_add_connection('here', 'postgres');
    SELECT catalog_add_connection('pets', 'api', jsonb_build_object('document', '{"openapi": "3.0.0", "paths": {"/a": {"get": {}}}}'));
    SQL
$primary->await('SELECT count(*) = 2 FROM catalog.scans');
my $table = q{'mcp:dataset:(postgres,here,postgres.public.t)'};
my $tag   = q{'{"change_type": "add_tag", "detail": "pii"}'};
$primary->query("SELECT catalog_apply($table, $tag)");
my $standby = $primary->standby;

my @reads = (
    "SELECT catalog_history($table)", 'SELECT catalog_changes_since()', 'SELECT catalog_events_since()', 'SELECT catalog_unread()', q{SELECT catalog_fetch('mcp:tag:pii')},
    qq{SELECT catalog_apply($table, '{"change_type": "remove_tag", "detail": "pii"}', '{"dry_run": true}')},
    "SELECT catalog_fetch($table)", "SELECT catalog_fetch($table, '2999-01-01')",
    'SELECT catalog_fetch(ref), catalog_download_document(ref) FROM catalog.documents',
    'SELECT catalog_browse()', q{SELECT catalog_browse('here', '{postgres,public}')},
    "SELECT catalog_schema_history($table)", 'SELECT catalog_settings()', "SELECT catalog_grants($table), catalog_can_manage($table)",
    'SET ROLE analyst; SELECT catalog_whoami()', "SET ROLE analyst; SELECT catalog_fetch($table)",
    map { "SELECT v::text FROM catalog.$_ v ORDER BY 1" } qw(connections datasets columns scans personas audit),
);
for my $read (@reads) {
    my $answer = $primary->query($read);
    ok($answer ne '' && $standby->query($read) eq $answer, $read);
}
is($standby->json('SELECT catalog_health()')->{worker}, 'standby', 'health says that no worker runs');
like($standby->error($_), qr/^25006: /, "refused: $_")
  for "SELECT catalog_apply($table, $tag)", 'SELECT catalog_scan()', 'SELECT catalog_request_scan()', q{SELECT catalog_add_connection('a', 'registered')};

$primary->query(qq{SELECT catalog_alter_connection('here', '{"governed": true}'), catalog_grant($table, 'analyst', 'read')});
$primary->wait_for_catchup($standby);
my ($input, $output) = ("BEGIN ISOLATION LEVEL REPEATABLE READ; SET ROLE analyst;\n", '');
my $session = IPC::Run::start([ qw(psql -XqAt -d), $standby->connstr('postgres') ], \$input, \$output, IPC::Run::timeout(90));

# Returns 1 if the table is visible to the transaction that is open on the standby, and 0 if not.
sub visible_in_open_session {
    $output = '';
    $input .= "SELECT count(*) FROM catalog_fetch($table) AS f WHERE f IS NOT NULL;\n";
    $session->pump until $output =~ /\n/;
    return 0 + $output;
}
is(visible_in_open_session(), 1, 'a grant applies on the standby');
$primary->query("SELECT catalog_revoke($table, 'analyst')");
$primary->wait_for_catchup($standby);
is(visible_in_open_session(), 0, 'and a revoke reaches a transaction that is open');
$session->finish;
$primary->query(q{SELECT catalog_alter_connection('here', '{"governed": false}')});

$primary->query(q{SELECT catalog_drop_persona('all')});
$primary->wait_for_catchup($standby);
is($standby->query("SET ROLE analyst; SELECT catalog_fetch($table)"), '', 'dropping a persona withdraws its rights on the standby');

$primary->append_conf('postgresql.conf', 'catalog.worker = off');
$primary->restart;
$primary->query(q{CREATE TABLE later (id int); SELECT catalog_request_scan('here')});
$primary->wait_for_catchup($standby);
$primary->verify_and_stop;
$standby->promote;
ok($standby->await(q{SELECT EXISTS (SELECT FROM catalog.datasets WHERE name = 'later')}), 'after promotion it runs the scan that was waiting');

$standby->verify_and_stop;
done_testing();
