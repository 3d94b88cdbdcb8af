# Background scans with the library preloaded: when they start, how hung ones give way, and recovery from killed processes.

use strict;
use warnings;

use CatalogTest;
use PostgreSQL::Test::Utils qw(slurp_file);
use SilentServer;
use Test::More;

my $node = CatalogTest->launch('preloaded', preload => 'catalog', conf => 'catalog.scan_workers = 2');
my $silent = SilentServer->new;

sub scans_of {
    my ($name) = @_;
    return "(SELECT count(*) FROM (TABLE catalog.scans UNION ALL TABLE catalog.scan_history) s WHERE connection = '$name')";
}

sub await_idle {
    return $node->await(q{SELECT NOT EXISTS (SELECT FROM pg_stat_activity
                          WHERE backend_type IN ('catalog scheduler', 'catalog scan worker'))});
}

sub add_hung {
    my ($name) = @_;
    return $node->add($name, 'trino', { url => $silent->url });
}

# Waits until a worker is reading the connection, and returns its process id.
sub await_reading {
    my ($name) = @_;
    $node->await(q{SELECT EXISTS (SELECT FROM catalog.scan_progress WHERE connection = $1 AND phase = 'reading')}, $name);
    return $node->query('SELECT pid FROM catalog.scan_progress WHERE connection = $1', $name);
}

sub pid_of {
    my ($type) = @_;
    return $node->query('SELECT pid FROM pg_stat_activity WHERE backend_type = $1', $type);
}

sub forget {
    my @names = @_;
    $node->forget(@names);
    return await_idle();
}

# Backdates a connection's scans, and wakes the scheduler.
sub age {
    my ($name, $interval) = @_;
    return $node->query(<<~'SQL', $name, $interval);
        UPDATE catalog_store.scan SET started_at = started_at - $2::interval, finished_at = finished_at - $2::interval
        WHERE connection_id = (SELECT id FROM catalog_store.connection WHERE name = $1);
        SELECT catalog_update_settings('{}')
        SQL
}

subtest 'a new connection is due at once, and a request wakes the worker' => sub {
    $node->query('CREATE TABLE first (id int)');
    $node->add('here', 'postgres');
    $node->await("SELECT ${\ scans_of('here')} = 1");
    is_deeply($node->datasets('here'), ['postgres.public.first'], 'scanned with no call');
    is($node->json('SELECT catalog_health()')->{worker}, 'running', 'catalog_health() reports the worker');
    await_idle();

    $node->query(q{BEGIN; SELECT catalog_request_scan('here'); ROLLBACK});
    $node->query(q{BEGIN; SELECT catalog_request_scan(); SELECT pg_sleep(0.5); CREATE TABLE second (id int); COMMIT});
    $node->await("SELECT ${\ scans_of('here')} >= 2");
    await_idle();
    is(scalar @{ $node->datasets('here') }, 2, 'the scan ran after the commit');
    is($node->query("SELECT ${\ scans_of('here')}"), 2, 'and only once');
};

subtest 'the start of the last scan decides when the next is due' => sub {
    $node->query(q{SELECT catalog_update_settings('{"scan_interval": "10m"}')});
    $node->query('DELETE FROM catalog_store.scan WHERE id < (SELECT max(id) FROM catalog_store.scan)');
    age('here', '9 min 56 s');
    my $due = $node->query('SELECT next_scan_at FROM catalog.connections');
    $node->await("SELECT ${\ scans_of('here')} = 2");
    is($node->query('SELECT started_at >= $1 FROM catalog.scans', $due), 't', 'the launcher woke for it, and not early');
};

subtest 'a request made during a scan is not lost' => sub {
    $node->add('slow', 'trino', { url => $silent->url, read_timeout => '2s' });
    await_reading('slow');
    $node->query(q{SELECT catalog_request_scan('slow')});
    $node->await("SELECT ${\ scans_of('slow')} = 2");
    await_idle();
    is($node->query(q{SELECT status, consecutive_failures, next_scan_at - finished_at
                      FROM catalog.scans JOIN catalog.connections ON name = connection WHERE name = 'slow'}),
        'failed|2|00:01:00', 'both ended at the timeout, and the next waits longer');
    age('slow', '1 min');
    ok($node->await("SELECT ${\ scans_of('slow')} = 3"), 'it is retried when the wait is over');
    forget('slow');
};

subtest 'hung connections do not hold up the others' => sub {
    add_hung("hung$_") for 1 .. 3;
    await_reading('hung1');
    is($node->query(q{SELECT count(*) FROM pg_locks JOIN catalog.scan_progress USING (pid) WHERE relation IS NOT NULL}),
        0, 'a waiting worker locks no table');
    $node->await(q{SELECT bool_and(backend_xmin IS NULL AND backend_xid IS NULL)
                   FROM pg_stat_activity JOIN catalog.scan_progress USING (pid)});
    $node->query(q{CREATE TABLE third (id int); SELECT catalog_request_scan('here')});
    $node->await(q{SELECT EXISTS (SELECT FROM catalog.datasets WHERE name = 'third')});
    is($node->query(q{SELECT count(*) FROM catalog.scans WHERE connection LIKE 'hung_'}), 0,
        'it was scanned while more connections hung than there are workers, and giving way is no failure');
    ok($node->await('SELECT count(*) = 2 FROM catalog.scan_progress'), 'they get their workers back');
    forget(map { "hung$_" } 1 .. 3);
};

subtest 'altering a connection replaces its hung scan' => sub {
    $node->add('typo', 'api', { url => $silent->url });
    await_reading('typo');
    $node->alter('typo', { url => undef, document => '{"openapi": "3.0.0", "paths": {"/a": {"get": {}}}}' });
    $node->await("SELECT ${\ scans_of('typo')} > 0");
    is($node->query(q{SELECT status, written, error FROM catalog.scans WHERE connection = 'typo'}), 'ok|1|', 'the new scan succeeds');
    forget('typo');
};

subtest 'a worker gives way to a session' => sub {
    add_hung('held');
    await_reading('held');
    is($node->error(<<~'SQL'), '', 'a session can drop and purge the connection in one transaction');
        SET lock_timeout = '60s'; BEGIN; SELECT catalog_drop_connection('held'); SELECT catalog_purge('held'); COMMIT
        SQL

    add_hung('held');
    await_reading('held');
    my (undef, $status, $notices) = $node->psql('postgres', <<~'SQL');
        SET lock_timeout = '60s'; BEGIN;
        SELECT FROM catalog_register('held', '{"path": ["a", "b", "c"]}');
        SELECT FROM catalog_alter_connection('held', '{"read_timeout": "100ms"}');
        SELECT status FROM catalog_scan('held'); ROLLBACK
        SQL
    is($status, 'failed', 'or scan the connection itself');
    like($notices, qr/waiting for the scan that is under way/, 'with a notice about the wait');
    await_reading('held');
    is($node->query("SELECT ${\ scans_of('held')}"), 0, 'the scan starts again, and has not failed');
    forget('held');
};

subtest 'a killed process' => sub {
    my %kills = (
        'a cancelled worker' => sub { $node->query("SELECT pg_cancel_backend($_[0])") },
        'a terminated worker' => sub { $node->query("SELECT pg_terminate_backend($_[0])") },
        'a terminated scheduler' => sub { $node->query('SELECT pg_terminate_backend($1::int)', pid_of('catalog scheduler')) },
        'a terminated launcher' => sub { $node->query('SELECT pg_terminate_backend($1::int)', pid_of('catalog launcher')) },
        'SIGKILL, which restarts the server' => sub { kill 'KILL', $_[0] },
    );
    $node->append_conf('postgresql.conf', 'restart_after_crash = on');
    $node->reload;
    for my $how (sort keys %kills) {
        add_hung('victim');
        $kills{$how}->(await_reading('victim'));
        $node->await("SELECT ${\ scans_of('victim')} = 1");
        like($node->query(q{SELECT status, next_scan_at - finished_at, error
                            FROM catalog.scans JOIN catalog.connections ON name = connection WHERE name = 'victim'}),
            qr/^failed\|00:00:30\|the scan was interrupted/, "$how: a failure, retried after a wait");
        forget('victim');
    }
};

subtest 'other databases' => sub {
    my $hang = sub {
        my ($database) = @_;
        $node->safe_psql($database, CatalogTest::bound(q{SELECT "my ext".catalog_add_connection($1, 'trino', $2)},
            $database, { url => $silent->url }));
        $node->await(q{SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = $1 AND query = 'scan of ' || $1)}, $database);
    };
    $node->query(q{CREATE DATABASE other; ALTER DATABASE other SET default_transaction_isolation = serializable});
    $node->safe_psql('other', 'SET client_min_messages = error; CREATE PUBLICATION everything FOR ALL TABLES');
    $node->safe_psql('other', <<~'SQL');
        CREATE SCHEMA "my ext"; CREATE EXTENSION catalog SCHEMA "my ext"; CREATE TABLE t (id int);
        ALTER DATABASE other SET search_path = "my ext"; ALTER DATABASE other SET default_transaction_read_only = on;
        SELECT "my ext".catalog_add_connection('here', 'postgres')
        SQL
    ok($node->poll_query_until('other', q{SELECT catalog_fetch('mcp:dataset:(postgres,here,other.public.t)') IS NOT NULL}),
        'each is scanned, whatever its settings and the extension\'s schema');

    $node->query('ALTER DATABASE other RESET default_transaction_read_only');
    $hang->('other');
    is($node->error('CREATE DATABASE copy TEMPLATE other'), '', 'a hung scan does not block CREATE DATABASE ... TEMPLATE');
    $hang->('copy');
    is($node->error('DROP DATABASE copy'), '', 'nor DROP DATABASE');

    $node->safe_psql('other', q{SELECT catalog_request_scan('other')});
    $node->poll_query_until('other', 'SELECT EXISTS (TABLE catalog.scan_progress)') or die "the scan never began\n";
    is($node->psql('other', q{SET lock_timeout = '20s'; DROP EXTENSION catalog}), 0, 'nor DROP EXTENSION');
    ok(await_idle(), 'after which its processes leave');
};

subtest 'the setting catalog.worker' => sub {
    $node->append_conf('postgresql.conf', 'catalog.worker = off');
    $node->reload;
    $node->await(q{SELECT catalog_health() ->> 'worker' = 'off'});
    $node->add('later', 'postgres');
    is($node->query("SELECT pg_sleep(1); SELECT ${\ scans_of('later')}") =~ s/\s//gr, 0, 'off: nothing is scanned');
    $node->append_conf('postgresql.conf', 'catalog.worker = on');
    $node->reload;
    ok($node->await("SELECT ${\ scans_of('later')} = 1"), 'on again: what was due runs');
};

subtest 'past scans are kept for catalog.history_retention' => sub {
    age('later', '401 days');
    $node->await(q{SELECT finished_at > now() - interval '1 day' FROM catalog.scans WHERE connection = 'later'});
    is($node->query("SELECT ${\ scans_of('later')}"), 1, 'an older scan is deleted');
};

unlike(slurp_file($node->logfile), qr/ERROR:(?!  canceling statement)/, 'no process met an error');
$node->verify_and_stop;
done_testing();
