# catalog_cancel_job(): who may call it, and how it stops each kind of job wherever that runs.

use strict;
use warnings;

use CatalogServer;
use JSON::PP;
use SilentServer;
use Test::More;

my $node   = CatalogServer->launch('cancel', conf => 'catalog.http_executors = 2');
my $silent = SilentServer->new;
my $boss   = $node->user('boss', capabilities => ['admin']);
my $ann    = $node->user('ann',  capabilities => ['profile']);
my $bob    = $node->user('bob',  capabilities => ['profile']);

# A query of either view waits while another session holds advisory lock 1.  "stubborn" ignores its first cancel.
$node->query(<<~'SQL');
    CREATE TABLE plain AS SELECT 1 AS id;
    CREATE FUNCTION wait_at_gate() RETURNS text STABLE LANGUAGE sql AS 'SELECT pg_advisory_xact_lock_shared(1)::text';
    CREATE FUNCTION wait_twice() RETURNS text STABLE LANGUAGE plpgsql
        AS 'BEGIN RETURN public.wait_at_gate(); EXCEPTION WHEN query_canceled THEN RETURN public.wait_at_gate(); END';
    CREATE VIEW gated AS SELECT wait_at_gate() AS late;
    CREATE VIEW stubborn AS SELECT wait_twice() AS late;
    SQL
$node->add('here', 'postgres');
$node->await('SELECT count(*) = 3 FROM catalog.datasets');
my $open_gate = $node->hold('SELECT pg_advisory_xact_lock(1)');

sub ref_of {
    my ($name) = @_;
    return "mcp:dataset:(postgres,here,postgres.public.$name)";
}

sub request_profile {
    my ($name) = @_;
    return $node->json('SET ROLE ann; SELECT catalog_request_profile($1)', ref_of($name))->{job};
}

sub request_scan {
    my ($name, $role) = @_;
    return $node->json('SET ROLE ' . ($role // 'boss') . '; SELECT catalog_request_scan($1)', $name)->{job};
}

sub cancel {
    my ($id, $role) = @_;
    return $node->json('SET ROLE ' . ($role // 'boss') . q{; SET statement_timeout = '60s'; SELECT catalog_cancel_job($1)}, $id);
}

sub job {
    my ($id) = @_;
    return $node->query('SELECT status, error FROM catalog.jobs WHERE id = $1', $id);
}

sub cancelled_by {
    my ($role) = @_;
    return qq{failed|the job was cancelled by "$role"};
}

sub await_status {
    my ($id, $status) = @_;
    return $node->await('SELECT status = $2 FROM catalog.jobs WHERE id = $1', $id, $status);
}

# Waits until a job is blocked at the gate, and returns its id.
sub await_at_gate {
    $node->await(q{SELECT count(*) = 1 FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1 AND NOT granted});
    return $node->query(q{SELECT max(id) FROM catalog.jobs WHERE status = 'running'});
}

# Returns the process id of the scan.
sub await_reading {
    my ($name) = @_;
    $node->await('SELECT EXISTS (SELECT FROM catalog.scan_progress WHERE connection = $1)', $name);
    return $node->query('SELECT pid FROM catalog.scan_progress WHERE connection = $1', $name);
}

sub await_no_scheduler {
    return $node->await(q{SELECT NOT EXISTS (SELECT FROM pg_stat_activity WHERE backend_type IN ('catalog scheduler', 'catalog scan worker'))});
}

subtest 'a profile in a worker' => sub {
    my $running = request_profile('gated');
    await_at_gate();
    my ($queued, $next) = map { request_profile($_) } qw(stubborn plain);

    is($node->error('SET ROLE bob; SELECT catalog_cancel_job($1)', $running) =~ s/job $running /job 999 /r,
        $node->error('SET ROLE bob; SELECT catalog_cancel_job(999)'), "another user's job looks like a missing one");
    is($node->request($bob, POST => '/api/v1/rpc/cancel_job', { id => $running })->{status}, 404, 'over HTTP too');
    like($node->error('BEGIN READ ONLY; SELECT catalog_cancel_job($1)', $running), qr/^25006/, 'a read-only transaction is refused');
    like($node->error('SELECT catalog_cancel_job(NULL)'), qr/^22023/, 'and so is a null id');
    is(job($running), 'running|', 'none of these stops the job');

    is_deeply($node->rpc($ann, 'cancel_job', id => $queued),
        { job => $queued, kind => 'profile', cancelled => JSON::PP::true, status => 'failed', error => 'the job was cancelled by "ann"' },
        'its requester cancels a queued job');
    ok(cancel($running)->{cancelled}, 'an administrator cancels a running one');
    is(job($running), cancelled_by('boss'), 'whose error says who did');
    ok(await_status($next, 'succeeded'), 'the next job runs');
    is($node->query('SELECT started_at FROM catalog.jobs WHERE id = $1', $queued), '', 'and the cancelled one never started');

    is_deeply([ @{ cancel($next) }{qw(cancelled status error)} ], [ JSON::PP::false, 'succeeded', undef ], 'a job that has ended is unchanged');
    is(cancel($queued)->{error}, 'the job was cancelled by "ann"', 'also if it was cancelled');
    is($node->query(q{SELECT actor, object, before ->> 'requested_by' FROM catalog.audit WHERE action = 'cancel_job' ORDER BY id}),
        "ann|$queued|ann\nboss|$running|ann", 'the audit has the two calls that ended a job');

    request_profile('stubborn');
    ok(cancel(await_at_gate())->{cancelled}, 'a function that catches the cancel does not save its job');
};

subtest 'a job in a session, whose row is not committed' => sub {
    $node->query(q{SELECT catalog_define('data_product', $1)}, { name => 'P', assets => [ ref_of('gated') ], quality_checks => [ { rule => q{late <> 'x'} } ] });
    for my $case ([ profile => 'catalog_profile' ], [ checks => 'catalog_run_checks' ]) {
        my ($kind, $function) = @$case;
        my ($session, $output) = $node->start_query(CatalogTest::bound(<<~"SQL", ref_of('gated')));
            SET ROLE ann;
            DO \$\$ BEGIN PERFORM $function(\$1); EXCEPTION WHEN query_canceled THEN RAISE NOTICE 'stopped'; END \$\$;
            SELECT 'went on', pg_sleep(1.5)
            SQL
        my $id = await_at_gate();
        like($node->error('SET ROLE bob; SELECT catalog_cancel_job($1)', $id), qr/^42704/, "$kind: hidden from others");
        is(cancel($id, 'ann')->{kind}, $kind, "$kind: cancelled by its requester");
        $session->finish;
        like($$output, qr/stopped.*went on/s, "$kind: the session's next statement runs to its end");
        is($node->query('SET ROLE ann; SELECT status, error FROM catalog.jobs WHERE id = $1', $id), cancelled_by('ann'), "$kind: pollers see it fail");
    }
};

# The second cancel signals the session of the first, which by then runs a job of its own.
subtest 'a cancel reaches no other job of the process' => sub {
    request_profile('gated');
    my $first = await_at_gate();
    my ($session, $output) = $node->start_query(CatalogTest::bound(
        'BEGIN; SELECT catalog_cancel_job($1); SELECT catalog_profile($2); COMMIT', $first, ref_of('gated')));
    $node->await(q{SELECT EXISTS (SELECT FROM catalog.jobs WHERE id > $1 AND status = 'running')}, $first);
    my $other = await_at_gate();
    like($node->error(q{SET lock_timeout = '1500ms'; SELECT catalog_cancel_job($1)}, $first), qr/^55P03/, 'a second cancel waits for the first');
    is(job($other), 'running|', 'and leaves the other job running');

    $session->signal('INT');
    $session->finish;
    like(job($first), qr/^failed\|the job was interrupted/, 'a cancel that is rolled back has still stopped its job');
};

subtest 'an import in an HTTP executor' => sub {
    $node->add('lake', 'trino', { url => $silent->url, paused => \1 });
    my @post = (POST => '/api/v1/admin/catalog/imports', { url => $silent->url, token => 'secret' });
    for my $turn ('an import that hangs', 'the next one') {
        my $id = $node->answer($boss, @post)->{job};
        ok($node->rpc($boss, 'cancel_job', id => $id)->{cancelled}, "$turn is cancelled through the only other executor");
        is($node->query('SELECT status, error, url FROM catalog.imports WHERE id = $1', $id), cancelled_by('boss') . '|' . $silent->url,
            'and is listed with its address');
    }
};

subtest 'a scan of a source that hangs' => sub {
    my $id = $node->json(q{BEGIN; SELECT FROM catalog_add_connection('hung', 'trino', $1); SELECT catalog_request_scan('hung'); COMMIT},
        { url => $silent->url })->{job};
    my $pid = await_reading('hung');

    my $later = request_scan('hung');
    ok(cancel($later)->{cancelled}, 'a request that waits behind the scan is cancelled');
    is(await_reading('hung'), $pid, 'which leaves that scan running');

    ok(cancel($id)->{cancelled}, "the scan's own job is cancelled");
    is(job($id), cancelled_by('boss'), 'and has failed');
    await_no_scheduler();
    is($node->query(q{SELECT error, consecutive_failures, next_scan_at - started_at
                      FROM catalog.scans JOIN catalog.connections ON name = connection WHERE name = 'hung'}),
        'the scan was cancelled by "boss"|0|06:00:00', 'the source has not failed, and is due again after the usual interval');
    is_deeply($node->json('SELECT catalog_health()')->{failed_scans}, [], 'nor does the health check list it');
};

subtest 'a scan that two jobs share' => sub {
    my ($own, $other) = split ' ', $node->query(<<~'SQL');
        BEGIN; SELECT catalog_request_scan('hung') -> 'job'; SET ROLE boss; SELECT catalog_request_scan('hung') -> 'job'; COMMIT
        SQL
    my $pid = await_reading('hung');
    ok(cancel($own)->{cancelled}, 'one job is cancelled');
    is(job($other) . await_reading('hung'), "running|$pid", 'the other job and the scan go on');

    my $roll_back = $node->hold("SELECT catalog_cancel_job($other)");
    ok(await_status(request_scan('here'), 'succeeded'), 'an uncommitted cancel does not hold the scheduler up');
    is($node->query('SELECT count(*) FROM catalog.scan_progress'), 0, 'the scan has stopped with its last job');
    $roll_back->();
    $node->forget('hung');
};

subtest 'inside catalog_run_due(), with no preloading and no process slot' => sub {
    $open_gate->();
    $node->append_conf('postgresql.conf', "shared_preload_libraries = ''\nmax_worker_processes = 0");
    $node->restart;
    $open_gate = $node->hold('SELECT pg_advisory_xact_lock(1)');

    ok(cancel(request_scan('lake'))->{cancelled}, 'a scan is cancelled before it starts');
    is($node->query(q{SELECT next_scan_at FROM catalog.connections WHERE name = 'lake'}), '', 'and is not due any more');

    my @scans    = map { request_scan($_) } qw(lake here);
    my @profiles = map { request_profile($_) } qw(gated plain);
    my ($call, $output) = $node->start_query(q{CALL catalog_run_due()});
    await_reading('lake');
    ok(cancel($scans[0])->{cancelled}, 'the scan that the call runs is cancelled');
    is(await_at_gate(), $profiles[0], 'the call goes on to the profiles');
    ok(cancel($profiles[0])->{cancelled}, 'the first of them is cancelled');
    $call->finish;
    is($$output, '', 'the call ends with no error or warning');
    is_deeply([ map { job($_) } @scans, @profiles ], [ (cancelled_by('boss'), 'succeeded|') x 2 ], 'and has done its other work');
};

$open_gate->();
$node->verify_and_stop;
done_testing();
