# Profiles and checks of another PostgreSQL, as jobs and after scans.

use strict;
use warnings;

use CatalogTest;
use IPC::Run;
use Test::More;

my $node   = CatalogTest->launch('profiles', preload => 'catalog');
my $source = CatalogTest->launch('profiled', conf => 'track_commit_timestamp = on');

$source->query(<<~'SQL');
    CREATE ROLE scanner LOGIN;
    CREATE TABLE orders AS SELECT n AS id, 'user' || n || '@example.com' AS buyer, n - 2 AS amount FROM generate_series(1, 100) AS n;
    CREATE TABLE guarded AS SELECT 1 AS id;
    ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
    CREATE SEQUENCE counter;
    CREATE VIEW writing AS SELECT nextval('counter') AS n;
    CREATE FUNCTION wait_at_gate() RETURNS text STABLE LANGUAGE sql AS 'SELECT pg_advisory_xact_lock_shared(1)::text';
    CREATE VIEW gated AS SELECT 1 AS id, wait_at_gate() AS late;
    CREATE VIEW quoting AS SELECT id, (buyer || ' x')::tsquery AS words FROM orders;
    GRANT SELECT ON ALL TABLES IN SCHEMA public TO scanner;
    GRANT USAGE ON counter TO scanner;
    SQL
$node->add('far', 'postgres', { conninfo => $source->connstr('postgres') . ' user=scanner' });
$node->await(q{SELECT count(*) = 5 FROM catalog.datasets});

sub ref_of {
    my ($name) = @_;
    return "mcp:dataset:(postgres,far,postgres.public.$name)";
}

sub request {
    my ($name, $options) = @_;
    return $node->json('SELECT catalog_request_profile($1, $2)', ref_of($name), $options // {})->{job};
}

# Waits until the job meets the condition, and returns its row.
sub job_when {
    my ($id, $condition) = @_;
    $node->await("SELECT $condition FROM catalog.jobs WHERE id = $id");
    return $node->json("SELECT to_jsonb(j) FROM catalog.jobs j WHERE id = $id");
}

# Scans the connection, and returns the profile job that the scan queued, once that has ended.
sub profile_after_scan {
    $node->scan('far');
    return job_when($node->query(q{SELECT max(id) FROM catalog.jobs WHERE target = 'far'}), 'finished_at IS NOT NULL');
}

sub in_background {
    my ($server, $sql) = @_;
    return IPC::Run::start([ qw(psql -X -d), $server->connstr('postgres'), '-c', $sql ], '>&', \my $output);
}

subtest 'in a session' => sub {
    my $profile = $node->json('SELECT catalog_profile($1)', ref_of('orders'));
    my ($id, $buyer) = @{ $profile->{columns} };
    is_deeply([ $profile->{row_count}, @{$id}{qw(min max mean median)} ], [ 100, 1, 100, 50.5, 50.5 ], 'the figures');
    is_deeply([ $buyer->{sensitive}{kind}, $buyer->{top_values} ], [ 'email', undef ], 'a sensitive column is detected, and its values are withheld');
    is($source->query('SELECT pg_xact_commit_timestamp(xmin) = $1 FROM orders LIMIT 1', $profile->{last_modified}),
        't', 'with track_commit_timestamp, the time of the last change is known');
    like($node->error('SELECT catalog_profile($1)', ref_of('guarded')), qr/^38000: .*row-level security/, 'a table whose rows are partly hidden is refused');
    like($node->error('SELECT catalog_profile($1)', ref_of('writing')), qr/^38000: .*read-only transaction/, 'a view cannot write at the source');
    like($node->json('SELECT catalog_profile($1)', ref_of('quoting'))->{columns}[1]{error}, qr/^SQLSTATE 42601 [^"]*$/, 'an error quotes no value');
};

# While this session holds the lock, a query of the view "gated" hangs.
my $gatekeeper = in_background($source, 'SELECT pg_advisory_lock(1), pg_sleep(600)');
$source->await(q{SELECT count(*) = 1 FROM pg_locks WHERE locktype = 'advisory'});

subtest 'jobs' => sub {
    my $job = job_when(request('orders'), 'finished_at IS NOT NULL');
    is_deeply([ @{$job}{qw(status done total error)}, $job->{result}{row_count} ], [ 'succeeded', 3, 3, undef, 100 ], 'the worker runs a request');
    like(job_when(request('gated', { timeout => '1s' }), q{status = 'failed'})->{error}, qr/timed out after 1s/, 'a timeout fails it');

    my $id = request('gated');
    is_deeply([ @{ job_when($id, 'done = 1') }{qw(status total)} ], [ 'running', 2 ], 'progress shows while it runs');
    $node->query(q{SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_type = 'catalog profile worker'});
    like(job_when($id, q{status = 'failed'})->{error}, qr/interrupted/, 'a job whose process died has failed');

    my $session = in_background($node, "SELECT catalog_profile('" . ref_of('gated') . q{')});
    ok($node->await(q{SELECT done = 1 AND kind = 'profile' FROM catalog.jobs WHERE status = 'running'}), "a session's job shows its progress before it commits");
    $node->query(q{SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE query LIKE 'SELECT catalog_profile%'});
    $session->finish;
    is($node->query(q{SELECT count(*) FROM catalog.jobs WHERE status = 'running'}), 0, 'a cancel ends it');
    ok($source->await(q{SELECT count(*) = 0 FROM pg_stat_activity WHERE usename = 'scanner'}), 'and no query stays at the source');
};

$source->query(q{SELECT pg_cancel_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND granted});
$gatekeeper->finish;
$source->query('DROP VIEW gated, writing, quoting');

subtest 'after scans' => sub {
    $node->query(q{SELECT catalog_define('data_product', $1)},
        { name => 'Sales', assets => [ ref_of('orders') ], sla => { availability => '90%' }, quality_checks => [ { rule => 'amount > 0', severity => 'critical' } ] });
    $node->query(q{SELECT catalog_alter_connection('far', '{"profile": true, "paused": true}')});
    my $result = profile_after_scan()->{result};
    is_deeply([ @{$result}{qw(profiled unchanged failed checked)}, $result->{errors}[0]{dataset} ],
        [ 0, 1, 1, 1, ref_of('guarded') ], 'an unchanged table is skipped, and one that fails is listed');
    is($node->fetch(ref_of('orders'))->{aspects}{incidents}{value}[0]{status}, 'open', 'the rules run too');

    $source->query('DELETE FROM orders WHERE amount <= 0');
    $source->await(q{SELECT n_tup_del = 2 FROM pg_stat_user_tables WHERE relname = 'orders'});
    is(profile_after_scan()->{result}{profiled}, 1, 'a changed table is profiled');
    my $orders = $node->fetch(ref_of('orders'));
    is_deeply([ $orders->{profile}{row_count}, $orders->{quality}{score}, $orders->{aspects}{incidents}{value}[0]{status} ], [ 98, 1, 'resolved' ], 'and checked');

    $node->query('ALTER TABLE catalog_store.check_run ADD CONSTRAINT fault CHECK (false) NOT VALID');
    my $job = profile_after_scan();
    is_deeply([ $job->{status}, @{ $job->{result} }{qw(failed checked)} ], [ 'succeeded', 2, 0 ], 'checks that cannot be stored fail only their table');
    $node->query('ALTER TABLE catalog_store.check_run DROP CONSTRAINT fault');
};

subtest 'without a worker' => sub {
    $node->append_conf('postgresql.conf', 'catalog.worker = off');
    $node->restart;
    my $id = request('orders');
    $node->query('CALL catalog_run_due()');
    is($node->query("SELECT status FROM catalog.jobs WHERE id = $id"), 'succeeded', 'catalog_run_due() runs a request');
};

subtest 'a source that is down' => sub {
    $source->stop;
    like($node->error('SELECT catalog_profile($1)', ref_of('orders')), qr/^08/, 'makes a profile fail');
    is($node->json(q{SELECT catalog_run_checks('mcp:data_product:sales')})->{status}, 'unreachable', 'and gives checks the status "unreachable"');
    $node->scan('far');
    $node->query('CALL catalog_run_due()');
    my $health = $node->fetch('mcp:data_product:sales')->{health};
    is_deeply([ @{ $health->{sla}{availability} }{qw(runs actual met)} ], [ 4, 0.5, JSON::PP::false ], 'which lowers the availability, also in the checks after a scan');
    is_deeply([ $health->{score}, $health->{checks}[0]{status} ], [ 1, 'passed' ], 'but not the quality score');
};

$node->append_conf('postgresql.conf', 'catalog.history_retention = 0');
$node->restart;
$node->query('CALL catalog_run_due()');
is($node->query('SELECT (SELECT count(*) FROM catalog.jobs), (SELECT count(*) FROM catalog.check_runs), (SELECT count(*) FROM catalog.profile_history)'),
    '0|0|0', 'history_retention bounds jobs, check runs and profiles');

$node->verify_and_stop;
done_testing();
