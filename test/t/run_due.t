# CALL catalog_run_due(): by hand, from pg_cron, and beside the preloaded worker.

use strict;
use warnings;

use CatalogTest;
use Receiver;
use SilentServer;
use Test::More;

my $node = CatalogTest->launch('plain');
my $silent = SilentServer->new;
my $all_scans = '(TABLE catalog.scans UNION ALL TABLE catalog.scan_history) s';

sub counts {
    return $node->query("SELECT string_agg(connection || ' ' || n, ', ' ORDER BY connection)
                         FROM (SELECT connection, count(*) AS n FROM $all_scans GROUP BY 1) c");
}

sub reconfigure {
    my ($settings) = @_;
    $node->append_conf('postgresql.conf', $settings);
    return $node->restart;
}

$node->query(q{CREATE TABLE t (id int); CREATE ROLE timer LOGIN;
               SELECT catalog_set_persona('timers', '{timer}', '{}', capabilities => '{admin}')});

subtest 'without preloading' => sub {
    is($node->json('SELECT catalog_health()')->{worker}, 'not preloaded', 'catalog_health() says that no worker is preloaded');
    $node->add($_, 'postgres') for qw(a b c d e f);
    $node->add('paused', 'postgres', { paused => \1 });
    $node->query('SET ROLE timer; SET default_transaction_isolation = serializable; CALL catalog_run_due()');
    is(counts(), 'a 1, b 1, c 1, d 1, e 1, f 1', 'all that is due has run when the call returns');
    $node->query(q{SELECT catalog_request_scan('paused'); CALL catalog_run_due(); DO $$ BEGIN CALL catalog_run_due(); END $$});
    is(counts(), 'a 1, b 1, c 1, d 1, e 1, f 1, paused 1', 'later calls scan only what was requested');
    $node->forget(qw(b c d e f paused));
};

subtest 'only one call at a time runs the schedule' => sub {
    $node->add('hung', 'trino', { url => $silent->url });
    my ($call, $output) = $node->start_query('CALL catalog_run_due()');
    $node->await('SELECT EXISTS (TABLE catalog.scan_progress)');

    my (undef, undef, $notice) = $node->psql('postgres', 'CALL catalog_run_due()');
    like($notice, qr/another process is running/, 'a second call leaves it to the first');
    $node->query(q{SELECT catalog_request_scan('a')});
    ok($node->await("SELECT count(*) = 2 FROM $all_scans WHERE connection = 'a'"), 'which serves a request while it waits');

    $node->query(q{SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE query = 'CALL catalog_run_due()'});
    $call->finish;
    like($$output, qr/canceling statement/, 'the call can be cancelled');
    $node->await(q{SELECT NOT EXISTS (SELECT FROM pg_stat_activity WHERE backend_type = 'catalog scan worker')});
    $node->query('CALL catalog_run_due()');
    like($node->query(q{SELECT error FROM catalog.scans WHERE connection = 'hung'}), qr/interrupted/,
        'its worker stops, and the next call records that');
    $node->forget('hung');
};

subtest 'with no slot for a worker' => sub {
    reconfigure('max_worker_processes = 0');
    $node->add('b', 'postgres');
    $node->query(q{SELECT catalog_request_scan('a'); CALL catalog_run_due()});
    is($node->query('SELECT count(*) FROM catalog.jobs WHERE finished_at IS NULL'), 0, 'the jobs of the requests have ended');
    is(counts(), 'a 3, b 1', 'the caller scans by itself');
    is($node->query('SELECT DISTINCT status, written FROM catalog.scans'), 'ok|1', 'with the same result as a worker');
};

SKIP: {
    skip 'pg_cron is not installed for this PostgreSQL', 2
      if !$ENV{CI} && !$node->query(q{SELECT name FROM pg_available_extensions WHERE name = 'pg_cron'});

    subtest 'pg_cron' => sub {
        reconfigure("max_worker_processes = 12\nshared_preload_libraries = 'pg_cron'\ncron.host = '${\ $node->host}'");
        $node->add('c', 'postgres');
        my $receiver = Receiver->new;
        $receiver->subscribe($node, 'cron', connection => 'c');
        $node->query(q{CREATE EXTENSION pg_cron; SELECT cron.schedule('catalog', '* * * * *', 'CALL catalog_run_due()')});
        $node->await(q{SELECT EXISTS (SELECT FROM cron.job_run_details WHERE status = 'succeeded')});
        is(counts(), 'a 3, b 1, c 1', 'its job scans what is due');
        is(join(' ', map { $_->{type} } $receiver->events('cron')), 'dataset.created', "and posts that scan's event");
        $node->query(q{SELECT catalog_drop_notifier('cron')});
    };

    subtest 'pg_cron and the worker at once' => sub {
        $node->forget(qw(a b c));
        reconfigure(q{shared_preload_libraries = 'pg_cron, catalog'});
        $node->add("c$_", 'postgres') for 1 .. 3;
        $node->await('SELECT count(*) = 3 FROM catalog.scans');

        # All fall due at the moment of pg_cron's next run.
        my $minute = $node->query(q{SELECT date_trunc('minute', now() + interval '62s')});
        $node->query(q{UPDATE catalog_store.scan SET started_at = $1::timestamptz - interval '6h';
                       SELECT catalog_update_settings('{}')}, $minute);
        $node->await(q{SELECT EXISTS (SELECT FROM cron.job_run_details WHERE status = 'succeeded' AND end_time >= $1)}, $minute);
        $node->await("SELECT count(*) >= 6 AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE backend_type = 'catalog scheduler') FROM $all_scans");
        is(counts(), 'c1 2, c2 2, c3 2', 'each is scanned once');
    };
}

$node->verify_and_stop;
done_testing();
