# Tests who runs notifiers: the worker, CALL catalog_run_due(), or a scheduler without a process slot.  A dead receiver
# must delay no scan and no other notifier, and no event may be lost in a crash, a failover or a restore.

use strict;
use warnings;

use CatalogTest;
use List::Util              qw(all);
use PostgreSQL::Test::Utils qw(system_or_bail);
use Receiver;
use SilentServer;
use Test::More;

my $node     = CatalogTest->launch('primary', init => { allows_streaming => 1 });
my $receiver = Receiver->new;
my $tables   = 0;

$node->query(q{CREATE ROLE timer LOGIN; SELECT catalog_set_persona('timers', '{timer}', '{}', capabilities => '{admin}');
               CREATE ROLE analyst; SELECT catalog_set_persona('readers', '{analyst}', '{*}'); CREATE TABLE first ()});
$node->add('here', 'postgres');
$node->scan('here');

sub reconfigure {
    my ($settings) = @_;
    $node->append_conf('postgresql.conf', $settings);
    return $node->restart;
}

# Creates a table, and requests the scan that will find it.  Returns its name.
sub create_table {
    my $name = 't' . ++$tables;
    $node->query("CREATE TABLE $name (); SELECT catalog_request_scan('here')");
    return $name;
}

sub has_got {
    my ($notifier, $table) = @_;
    return scalar grep { $_->{ref} =~ /[.]$table\)/ } $receiver->events($notifier);
}

sub gets {
    my @arguments = @_;
    return CatalogTest::comes_true(sub { has_got(@arguments) });
}

# Adds a notifier whose receiver never answers, and which waits for a minute.
sub add_hanging {
    my ($name) = @_;
    $receiver->reply($name, { hang => \1 });
    return $receiver->subscribe($node, $name, timeout => '1m');
}

sub drop {
    my @names = @_;
    $node->query('SELECT catalog_drop_notifier($1)', $_) for @names;
    return;
}

$receiver->subscribe($node, 'live', as => 'analyst', types => ['dataset.created']);

subtest 'CALL catalog_run_due(), as pg_cron runs it' => sub {
    my $table = create_table();
    $node->safe_psql('postgres', 'CALL catalog_run_due()', extra_params => [qw(-U timer)]);
    ok(has_got('live', $table), "when it returns, its own scan's events have arrived");

    $node->query('CREATE TABLE unsent ()');
    $node->scan('here');
    is_deeply($node->json('SELECT catalog_health()')->{overdue_notifiers}, [], 'a new event is not overdue');
    $node->query(q{UPDATE catalog_store.event SET at = at - interval '6 minutes';
                   UPDATE catalog_store.notifier SET checked_at = NULL, created_at = created_at - interval '6 minutes'});
    is_deeply($node->json('SELECT catalog_health()')->{overdue_notifiers}, ['live'], 'but one that nothing has posted for minutes is');

    add_hanging('dead');
    $table = create_table();
    my ($call) = $node->start_query('CALL catalog_run_due()');
    $receiver->await_requests('dead', 1);
    ok(gets('live', $table), 'a dead receiver delays no other');
    $node->query(q{SELECT catalog_request_scan('here')});
    $call->finish;
    like($node->query(q{SELECT error FROM catalog.deliveries WHERE notifier = 'dead'}), qr/a scan needed the process/,
        'the call gives it up when a scan is due');
    drop('dead');

    add_hanging('cancelled');
    $table = create_table();
    ($call) = $node->start_query('CALL catalog_run_due()');
    $receiver->await_requests('cancelled', 1);
    $node->query(q{SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE query = 'CALL catalog_run_due()'});
    $call->finish;
    $receiver->reply('cancelled', {});
    ok(CatalogTest::comes_true(sub { $node->query('CALL catalog_run_due()'); has_got('cancelled', $table) }), 'a cancelled call loses nothing');
    drop('cancelled');

    my $silent = SilentServer->new;
    $node->add('hung', 'trino', { url => $silent->url });
    $table = create_table();
    ($call) = $node->start_query('CALL catalog_run_due()');
    ok(gets('live', $table), 'nor do events wait for a scan that hangs');
    $node->forget('hung');
    $call->finish;
};

subtest 'the worker' => sub {
    reconfigure(q{shared_preload_libraries = 'catalog'});
    my @dead = map { "dead$_" } 1 .. 12;
    add_hanging($_) for @dead;
    create_table();
    $receiver->await_requests($_, 1) for @dead;
    ok(gets('live', create_table()), 'with more dead receivers than process slots, scans run and their events arrive');
    is($node->query(q{SELECT count(*) FROM catalog.deliveries WHERE notifier LIKE 'dead%'}), 0, 'before any of those has timed out');
    ok($node->await(q{SELECT count(*) = 1 AND count(backend_xmin) = 0 FROM pg_stat_activity WHERE backend_type = 'catalog notifier worker'}),
        'one process waits for them all, without a snapshot');

    $receiver->subscribe($node, 'locked');
    my $release = $node->hold(q{SELECT catalog_drop_notifier('locked')});
    my $table   = create_table();
    ok(gets('live', $table), "an administrator's open transaction on one notifier delays no other");
    $release->();
    ok(gets('locked', $table), 'and after its rollback that one goes on');
    drop('locked', @dead);
};

subtest 'with few process slots' => sub {
    # The launcher and the scheduler take two slots.
    for my $slots (3, 2) {
        reconfigure("max_logical_replication_workers = 0\nmax_worker_processes = $slots");
        add_hanging("dead_$slots");
        ok(gets('live', create_table()), "with $slots slots, events arrive");
        $receiver->await_requests("dead_$slots", 1);
        ok(gets('live', create_table()), 'and so do those of a scan that needs the slot');
        unlike($node->query(q{SELECT error FROM catalog.deliveries}), qr/in time/, 'which did not wait for the dead receiver');
        drop("dead_$slots");
    }
    reconfigure('max_worker_processes = 8');
};

# Interrupts a post.  $interrupt returns the node that is to go on.
sub check_interruption {
    my ($name, $interrupt) = @_;
    $receiver->reply($name, { hang => \1 }, {});
    my $start = $receiver->subscribe($node, $name, timeout => '1m')->{cursor};
    create_table();
    $receiver->await_requests($name, 1);
    my $table = create_table();
    gets('live', $table);
    $node = $interrupt->();

    ok(gets($name, $table), "$name: the events arrive afterwards");
    my ($lost, $again) = $receiver->requests($name);
    is("$again->{headers}{'webhook-id'} $again->{body}", "$lost->{headers}{'webhook-id'} $lost->{body}", 'first the same message, with the same id');
    is(join("\n", map { $_->{cursor} } $receiver->events($name)), $node->query("SELECT cursor FROM catalog_events_since($start)"),
        'none is lost, and they are in order');
    ok((all { $_->{verified} } $receiver->requests($name)), 'and signed');
    like($node->query('SELECT error FROM catalog.deliveries WHERE notifier = $1', $name), qr/^the attempt was interrupted/, 'the attempt is recorded');
    return drop($name);
}

check_interruption(terminated => sub {
    $node->query(q{SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_type = 'catalog notifier worker'});
    return $node;
});
check_interruption(crash => sub { $node->kill_all_processes; $node->start; return $node });

my $standby = $node->standby;
check_interruption(failover => sub {
    $node->wait_for_catchup($standby);
    is($standby->query(q{SELECT pending FROM catalog.notifiers WHERE name = 'failover'}), 2, 'a standby shows the notifiers');
    is(scalar $receiver->requests('failover'), 1, 'and posts nothing');
    $node->kill_all_processes;
    $standby->promote;
    return $standby;
});

subtest 'a dump' => sub {
    $receiver->reply('live', { status => 503, headers => { 'retry-after' => 600 } }, {});
    my $table = create_table();
    $node->await(q{SELECT status = 'failing' FROM catalog.notifiers});
    my $dump = $node->basedir . '/dump.sql';
    for ([ whole => () ], [ no_secrets => '--exclude-table-data=catalog_store.secret' ]) {
        my ($database, @options) = @$_;
        $node->query("CREATE DATABASE $database");
        system_or_bail('pg_dump', @options, '-f', $dump, $node->connstr('postgres'));
        system_or_bail(qw(psql -Xq -v ON_ERROR_STOP=1 -o /dev/null -f), $dump, '-d', $node->connstr($database));
        $node->safe_psql($database, 'SELECT catalog_resume()');
    }
    like($node->safe_psql('no_secrets', q{SELECT catalog_test_notifier('live')}), qr/address was left out of the dump/,
        'a notifier that was restored without its secrets says so');
    $node->safe_psql('whole', q{SELECT catalog_test_notifier('live')});
    ok(gets('live', $table), 'one that was restored whole delivers what was waiting');
};

$node->verify_and_stop;
done_testing();
