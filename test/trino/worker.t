# The background worker scans a real Trino, and a cancel reaches the query that Trino is running.

use strict;
use warnings;

use CatalogTest;
use IO::Socket::INET;
use Test::More;
use Time::HiRes qw(sleep);
use TrinoServer;

my $trino = TrinoServer->with_extras;
my $node  = CatalogTest->launch('trino_worker', preload => 'catalog');
my $user  = "worker-$$";

$trino->fresh_schemas('iceberg.nightly');
$trino->run(q{CREATE TABLE iceberg.nightly.runs (id bigint) WITH (format = 'ORC')});
my $exclusions = { exclusions => { w => $trino->all_but('iceberg.nightly') } };

# Waits until Trino shows the scan's query on "legacy" in that state, and returns its error code.
sub await_legacy_query {
    my ($state) = @_;
    for (1 .. 300) {
        my ($query) = grep { $_->[0] =~ /"legacy"/ && $_->[1] eq $state } @{ $trino->queries_of($user) };
        return $query->[2] if $query;
        sleep 0.2;
    }
    return BAIL_OUT("the query never was $state");
}

subtest 'a new connection' => sub {
    $node->query(q{BEGIN; SELECT catalog_add_connection('w', 'trino', $1); SELECT catalog_update_settings($2); COMMIT},
        { url => $trino->url, user => $user }, $exclusions);
    $node->await(q{SELECT catalog_fetch('mcp:dataset:(trino,w,iceberg.nightly.runs)') #>> '{structure,format}' = 'ORC'});
    is($node->query('SELECT status, written FROM catalog.scans'), 'ok|1', 'is scanned and described without being asked');
};

subtest 'a cancel' => sub {
    # The database behind "legacy" accepts a connection and never answers.
    my $silent = IO::Socket::INET->new(LocalAddr => '127.0.0.1', LocalPort => $trino->extra('legacy_port'), Listen => 5, ReuseAddr => 1)
      or BAIL_OUT("could not listen: $!");
    $trino->run('DROP TABLE iceberg.nightly.runs');
    $node->query(q{BEGIN; SELECT catalog_update_settings($1); SELECT catalog_request_scan('w'); COMMIT},
        { exclusions => { w => $trino->all_but(qw(iceberg.nightly legacy)) } });
    await_legacy_query('RUNNING');

    is($node->query('SELECT pg_cancel_backend(pid) FROM catalog.scan_progress'), 't', 'of the worker');
    is(await_legacy_query('FAILED'), 'USER_CANCELED', 'ends the query in Trino');
    $node->await(q{SELECT status = 'failed' FROM catalog.scans});
    is_deeply($node->datasets('w'), ['iceberg.nightly.runs'], 'and changes no dataset');
};

subtest 'a request' => sub {
    $node->query(q{BEGIN; SELECT catalog_update_settings($1); SELECT catalog_request_scan('w'); COMMIT}, $exclusions);
    $node->await(q{SELECT status = 'ok' FROM catalog.scans});
    is_deeply($node->datasets('w'), [], 'brings the catalog up to date');
};

$node->verify_and_stop;
done_testing;
