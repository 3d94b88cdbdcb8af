# Tests reading a long history over HTTP.

use strict;
use warnings;

use CatalogServer;
use Test::More;

my $node  = CatalogServer->launch('http_history');
my $token = $node->user('reader');
my $ref   = 'mcp:dataset:(registered,lake,sales.orders)';

# The list grows to 400 kB, so its 200 versions before and after each change come to 80 MB.
$node->query(<<~'SQL', $ref);
    SELECT catalog_add_connection('lake', 'registered');
    SELECT catalog_register('lake', '{"path": ["sales", "orders"], "columns": [{"name": "id", "type": "int"}]}');
    SELECT FROM generate_series(1, 200) n,
                catalog_apply($1, jsonb_build_object('change_type', 'raise_incident', 'target', 'Day ' || n, 'detail', repeat('late ', 400)));
    SQL

my (@titles, $cursor);
while (my @rows = @{ $node->rpc($token, 'history_page', ref => $ref, cursor => $cursor, max_rows => 70, only_differences => \1) }) {
    push @titles, map { $_->{title} } map { @{ $_->{value} } } @rows;
    $cursor = $rows[-1]{change_id};
}
is_deeply(\@titles, [ map { "Day $_" } reverse 1 .. 200 ], 'its pages give each edit once, newest first');
is(scalar @{ $node->rpc($token, 'history_page', ref => $ref, max_rows => 1)->[0]{value} }, 200, 'or the whole values');

$node->verify_and_stop;
done_testing();
