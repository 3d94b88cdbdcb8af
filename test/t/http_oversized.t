# Tests that JSON which is small as sent or stored, and huge as printed, is never printed by the HTTP server.  Also tests
# that an administrator can get rid of such values over HTTP, and that pg_dump works afterwards.

use strict;
use warnings;

use CatalogServer;
use MIME::Base64            qw(encode_base64url);
use PostgreSQL::Test::Utils qw(slurp_file system_or_bail);
use Test::More;

my $node   = CatalogServer->launch('http_oversized');
my $reader = $node->user('reader');
my $admin  = $node->user('boss', capabilities => ['admin']);
my $HUGE   = '[' . '1e131000,' x 8299 . '1e131000]';

for (
    [ $reader, '/api/v1/rpc/capture', qq({"record": {"text": "x", "suggested_changes": {"change_type": "add_tag", "detail": $HUGE}}}) ],
    [ $reader, '/api/v1/rpc/search',  qq({"query": "x", "filters": {"tags": $HUGE}}) ],
    [ $admin,  '/api/v1/lineage',     qq({"job": $HUGE}) ])
{
    my ($token, $path, $body) = @$_;
    my $response = $node->request($token, POST => $path, $body);
    like("$response->{status} $response->{json}{detail}", qr/^413 the arguments are larger than 32 MiB/, "$path refuses huge numbers");
}
my $call = qq({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "search", "arguments": {"query": "x", "filters": {"tags": $HUGE}}}});
like($node->answer($reader, POST => '/mcp', $call)->{result}{content}[0]{text}, qr/^the arguments are larger than 32 MiB/, 'and so does MCP');

my $cursor = encode_base64url('digest[' . '1e131000,' x 650 . '1]');
is($node->request($reader, GET => "/api/v1/views/datasets?from_cursor=$cursor")->{status}, 400, 'a cursor of huge numbers is refused');

# The largest insights that are accepted do not flood the reviewer's MCP client.
my $wide = '1';
$wide = '{' . join(',', map { qq{"k$_": $wide} } 1 .. 40) . '}' for 1 .. 3;
for (
    [ 'huge numbers', '{' . join(',', map { qq{"k$_": 1e131000} } 1 .. 15) . '}' ],
    [ 'a long key',   '{"' . 'k' x 1_000_000 . '": 1}' ],
    [ 'many keys',    $wide ],
    [ 'deep nesting', '[' x 97 . '1' . ']' x 97 ])
{
    my ($name, $detail) = @$_;
    my $ref = $node->answer($reader, POST => '/api/v1/rpc/capture',
        qq({"record": {"text": "x", "suggested_changes": [{"change_type": "set_structured_property", "target": "a", "detail": $detail}]}}));
    my $result = $node->tool($admin, 'apply_knowledge', action => 'review');
    is($result->{structuredContent}{insights}[0]{ref}, $ref, "MCP's review shows an insight with $name");
    cmp_ok(length $result->{content}[0]{text}, '<', 30_000, 'and is short');
    $node->rpc($admin, 'delete_insight', insight => $ref);
}

my @insights = map { $node->rpc($reader, 'capture', record => { text => $_ }) } qw(deleted cleared);
$node->query('UPDATE catalog_store.capture SET suggested_changes = $1', qq([{"change_type": "add_tag", "detail": $HUGE}]));
for ([ GET => '/api/v1/views/insights' ], [ POST => '/api/v1/rpc/fetch', { ref => $insights[0] } ]) {
    my $response = $node->request($admin, @$_);
    like("$response->{status} $response->{json}{detail}", qr/^413 the response would be larger/, "$_->[1] refuses a stored one");
}
is($node->tool($admin, 'apply_knowledge', action => 'review')->{structuredContent}{insights}[0]{ref}, $insights[0], "MCP's review shortens it");

my @peaks = map { slurp_file("/proc/$_/status") =~ /^VmHWM:\s+(\d+) kB/m } split /\n/,
  $node->query(q{SELECT pid FROM pg_stat_activity WHERE backend_type LIKE 'catalog http%'});
SKIP: {
    skip('AddressSanitizer uses memory of its own', 1) if $ENV{SANITIZE};
    ok(@peaks > 0 && !grep({ $_ > 150_000 } @peaks), 'no HTTP process has printed one') or diag("peaks in kB: @peaks");
}

is($node->request($reader, POST => '/api/v1/rpc/delete_insight', { insight => $insights[0] })->{status}, 403, 'a reader cannot delete an insight');
ok($node->rpc($admin, 'delete_insight', insight => $insights[0])->{deleted}, 'an administrator can, whatever it holds');
is_deeply([ map { $_->{object} } @{ $node->rpc($admin, 'oversized') } ], [ $insights[1] ], 'the other one is listed');
is($node->rpc($admin, 'clear_oversized')->{cleared}, 1, 'and cleared');
is_deeply([ map { $_->{text} } @{ $node->get($admin, '/api/v1/views/insights')->{rows} } ], ['cleared'], 'insights can be read again');

my $dump = $node->basedir . '/dump.sql';
system_or_bail('pg_dump', '-f', $dump, $node->connstr('postgres'));
cmp_ok(-s $dump, '<', 100_000, 'and the database can be dumped');

$node->verify_and_stop;
done_testing();
