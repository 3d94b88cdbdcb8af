# Tests which process merges the search queue and when, and that search gives the same answers on a standby,
# after a crash and after a restore.

use strict;
use warnings;

use CatalogTest;
use PostgreSQL::Test::Utils qw(system_or_bail);
use Test::More;

my $node = CatalogTest->launch('primary', init => { allows_streaming => 1 });
my $INDEX = q{(SELECT catalog_health() -> 'search_index')};

sub register {
    my ($from, $to) = @_;
    return qq{SELECT FROM catalog_register('lake', (SELECT jsonb_agg(jsonb_build_object('path', ARRAY['s', 'orders_' || n]))
                                                    FROM generate_series($from, $to) n));};
}

sub describe {
    my ($text) = @_;
    return $node->query(q{SELECT FROM catalog_apply('mcp:dataset:(registered,lake,s.orders_1)', $1)}, { change_type => 'update_description', detail => $text });
}

sub state_of {
    my @keys = @_;
    return join ' ', @{ $node->json("SELECT $INDEX") }{@keys};
}

sub answers {
    my ($server) = @_;
    return $server->query(q{SELECT catalog_search(query) FROM unnest('{orders,orders_66000,zebra,orders 7,ordres}'::text[]) query});
}

subtest 'without a worker' => sub {
    $node->add('lake', 'registered');
    $node->query(register(1, 66_000));
    is(state_of(qw(entries segments queued)), '66000 2 0', 'a large batch is indexed as it commits');
    is($node->query(q{SELECT catalog_search('orders') -> 'total', (SELECT name FROM catalog_find('66000'))}), '66000|orders_66000', 'a search covers all segments');

    describe('zebra');
    is(state_of('queued'), 1, 'a small change is queued');
    ok($node->await("SELECT ($INDEX -> 'lag_seconds')::numeric > 0"), 'and health shows its lag');
    my $before = answers($node);
    $node->query('CALL catalog_run_due()');
    is(state_of(qw(entries segments queued)), '66000 3 0', 'catalog_run_due merges the queue');
    is(answers($node), $before, 'merging changes no answer');

    $node->query(join '', map { register(70_001 + 100 * $_, 70_100 + 100 * $_) } 0 .. 14);
    is(state_of('queued'), 400, 'a writer merges a long queue');
    $node->query(join '', map { register(80_001 + 1000 * $_, 81_000 + 1000 * $_) } 0 .. 3);
    cmp_ok(state_of('segments'), '>', 4, 'a writer does not merge large segments');
    $node->query('CALL catalog_run_due()');
    is(state_of(qw(entries segments)), '71500 2', 'catalog_run_due merges them');

    $node->query('BEGIN ISOLATION LEVEL REPEATABLE READ;' . register(90_001, 91_000) . 'COMMIT');
    is(state_of('queued'), 1000, 'a writer with an old snapshot leaves its batch in the queue');
};

my $standby = $node->standby;
describe('zebra crossing');
$node->wait_for_catchup($standby);
my $before = answers($node);
like($before, qr/zebra crossing/, 'the answers have the last change');
is(answers($standby), $before, 'a hot standby gives the same answers');
like($standby->error('SELECT catalog_reindex()'), qr/^25006/, 'and cannot reindex');
$standby->stop;

$node->stop('immediate');
$node->start;
is(answers($node), $before, 'the answers are the same after a crash');

subtest 'after a restore' => sub {
    my $dump = $node->basedir . '/dump';
    system_or_bail('pg_dump', '-Fc', '-Z0', '-f', $dump, $node->connstr('postgres'));
    $node->query('DROP EXTENSION catalog');
    system_or_bail('pg_restore', '-j2', '-d', $node->connstr('postgres'), $dump);
    is(state_of(qw(built segments)), '0 0', 'there is no index');
    is(answers($node), $before, 'and the answers are the same');
    $node->query('SELECT catalog_resume()');
    is(state_of(qw(built entries)), '1 72500', 'catalog_resume builds it');
};

$node->forget('lake');
is($node->query('SELECT count(*) FROM catalog_store.search_page'), 0, 'a purge leaves no page of the index');

subtest 'the worker' => sub {
    $node->append_conf('postgresql.conf', "shared_preload_libraries = 'catalog'");
    $node->restart;
    $node->add('lake', 'registered');
    $node->query(join '', map { register(1 + 100 * $_, 100 + 100 * $_) } 0 .. 10);
    ok($node->await("SELECT $INDEX ->> 'queued' = '0'"), 'merges a long queue without waiting for the interval');

    $node->append_conf('postgresql.conf', 'catalog.index_reconcile_interval = 1s');
    $node->restart;
    my $rebuilt_at = state_of('rebuilt_at');
    for my $text (qw(first second)) {
        describe($text);
        ok($node->await("SELECT $INDEX ->> 'queued' = '0'"), 'merges a short queue at each interval');
    }
    is(state_of('rebuilt_at'), $rebuilt_at, 'does not rebuild the index for that');

    $node->append_conf('postgresql.conf', 'catalog.index_sync_interval = 1s');
    $node->restart;
    ok($node->await("SELECT $INDEX ->> 'rebuilt_at' > \$1", $rebuilt_at), 'rebuilds it at catalog.index_sync_interval');
};

$node->verify_and_stop;
done_testing();
