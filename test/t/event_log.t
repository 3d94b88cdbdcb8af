# Tests the event log itself: the order of cursors, that writers do not wait for each other, the filters, and retention.

use strict;
use warnings;

use CatalogTest;
use Test::More;

my $node = CatalogTest->launch('event_log', conf => "max_prepared_transactions = 2\nclient_min_messages = warning");
$node->add($_, 'registered') for qw(one two three);
$node->query(<<~'SQL');
    CREATE FUNCTION create_tables(connection text, prefix text, count integer DEFAULT 1, space text[] DEFAULT '{d,s}') RETURNS jsonb
    RETURN (SELECT catalog_register(connection, jsonb_agg(jsonb_build_object('path', space || (prefix || lpad(n::text, 4, '0')))))
            FROM generate_series(1, count) n);
    SQL

my $cursor = 0;

# Returns the runs of tables that were created since the last call, such as "a*2 b*1".
sub news {
    my @rows = map { [ split /[|]/ ] } split /\n/, $node->query('SELECT cursor, left(mcp_ref_name(ref), -4) FROM catalog_events_since($1, 100000)', $cursor);
    my @runs;
    for my $row (@rows) {
        ($cursor, my $prefix) = @$row;
        push @runs, [ $prefix, 0 ] if !@runs || $runs[-1][0] ne $prefix;
        $runs[-1][1]++;
    }
    return join ' ', map {"$_->[0]*$_->[1]"} @runs;
}

# Begins a transaction with this statement, and returns a function that commits it.
sub begin {
    my ($sql) = @_;
    my ($input, $output) = ("BEGIN; $sql; SELECT 'begun';\n", '');
    my $session = IPC::Run::start([ qw(psql -XqAt -v ON_ERROR_STOP=1 -d), $node->connstr('postgres') ], \$input, \$output, IPC::Run::timeout(180));
    $session->pump until $output =~ /begun/;
    return sub { $input .= "COMMIT;\n"; $session->finish };
}

subtest 'events follow their transaction' => sub {
    my $commit = begin(q{SELECT create_tables('one', 'slow')});
    $node->query(q{SET lock_timeout = '10s'; SELECT create_tables('two', 'quick')});
    is(news(), 'quick*1', 'an open transaction holds up no writer and no reader');
    $commit->();
    is(news(), 'slow*1', 'and its event comes after those that committed before it');

    $node->query(q{BEGIN; SELECT create_tables('one', 'undone', 3000); ROLLBACK});
    $node->query(<<~'SQL');
        BEGIN;
        SELECT create_tables('one', 'a', 2500);
        SAVEPOINT outermost; SAVEPOINT innermost; SELECT create_tables('one', 'b', 2500); RELEASE innermost; SELECT create_tables('one', 'c');
        ROLLBACK TO outermost;
        SELECT create_tables('one', 'd', 2); RELEASE outermost;
        SET TRANSACTION READ ONLY;
        COMMIT
        SQL
    is(news(), 'a*2500 d*2', 'a rollback discards its own events and no others');
    is($node->query('SELECT * FROM pg_ls_tmpdir()'), '', 'and no temporary file is left');

    $node->query(<<~'SQL');
        BEGIN;
        SELECT catalog_apply('mcp:dataset:(registered,one,d.s.d0001)', '{"change_type": "update_description", "detail": "Sales"}');
        SET TRANSACTION READ ONLY;
        COMMIT
        SQL
    is(news(), 'd*1', 'a changeset also commits in a transaction that has become read-only');
};

subtest 'NOTIFY' => sub {
    my $count = sub { return scalar(() = $node->query("LISTEN catalog_events; $_[0]; SELECT") =~ /notification "catalog_events"/g) };
    is($count->(q{SELECT create_tables('one', 'heard', 2)}), 1, 'is sent once by a commit with events');
    is($count->(q{SELECT create_tables('one', 'heard', 2)}), 0, 'and not by one without');
    news();
};

# A trigger pauses the commit at the event of the table paused0002, until the gate opens.
sub while_commit_is_paused {
    my ($connection, $meanwhile) = @_;
    my $open_gate = $node->hold('SELECT pg_advisory_xact_lock(1)');
    my ($session, $output) = $node->start_query("SELECT FROM create_tables('$connection', 'paused', 3000)");
    $node->await(q{SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND objid = 1 AND NOT granted)});
    $meanwhile->();
    $open_gate->();
    $session->finish;
    return $$output =~ s/^\s+//r;
}

subtest 'a large commit' => sub {
    $node->query(<<~'SQL');
        CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NEW; END';
        CREATE TRIGGER pause BEFORE INSERT ON catalog_store.event FOR EACH ROW WHEN (mcp_ref_name(NEW.ref) = 'paused0002') EXECUTE FUNCTION pause()
        SQL

    # Once anything is classified, each commit that changes a dataset also takes the lock under which labels follow.
    $node->query('SELECT catalog_apply($1, $2)', 'mcp:dataset:(registered,one,d.s.d0001)', { change_type => 'set_classification', detail => 'RESTRICTED' });
    news();
    my $since = $node->query('SELECT now()');
    my $error = while_commit_is_paused(
        'one',
        sub {
            $node->query(q{SET lock_timeout = '10s'; SELECT create_tables('two', 'overtaking')});
            is(news(), 'overtaking*1', 'lets others commit while it stores its events');
        });
    is($error . news(), 'paused*3000', 'which come after theirs');
    is($node->query('SELECT mcp_ref_name(ref) FROM catalog_events_since(0, 1, $1)', { since => $since }), 'overtaking0001',
        '"since" finds the event that is later by time and earlier by cursor');

    $error = while_commit_is_paused('three',
        sub { $node->query(q{SELECT setval('catalog_store.event_cursor', last_value + 300100) FROM catalog_store.event_cursor; SELECT create_tables('two', 'far')}) });
    is($error . news(), 'far*1 paused*3000', 'even if they use up the cursors that it had left for them');
    $node->query('DROP TRIGGER pause ON catalog_store.event');
};

subtest 'a prepared transaction' => sub {
    $node->query(q{BEGIN; SELECT create_tables('one', 'prepared', 2); PREPARE TRANSACTION 'first'; SELECT create_tables('two', 'early')});
    is(news(), 'early*1', 'holds up nobody');
    $node->query(q{COMMIT PREPARED 'first'; SELECT create_tables('two', 'late')});
    is(news(), 'prepared*2 late*1', 'and its events enter the log with the next commit');
    $node->query(q{BEGIN; SELECT create_tables('one', 'alone'); PREPARE TRANSACTION 'second'; COMMIT PREPARED 'second'; CALL catalog_run_due()});
    is(news(), 'alone*1', 'or with the next background work');
};

subtest 'filters' => sub {
    $node->add('few', 'registered');
    $node->query('SELECT create_tables($1, $2, 1, $3)', 'few', @$_) for [ x => '{d,s}' ], [ y => '{d,s2}' ], [ z => '{d2,s}' ], [ w => '{d,"s.t"}' ], [ top => '{}' ];
    my $table = 'mcp:dataset:(registered,few,d.s.x0001)';
    my $since = $node->query('SELECT now()');
    $node->register('few', { path => [qw(d s x0001)], columns => [ map { { name => $_, type => 'int' } } qw(a b) ] });
    $node->register('few', { path => [qw(d s2 y0001)], upstream => [$table] });
    $node->query('SELECT catalog_unregister($1)', $table);
    for (
        [ { connection => 'few' },                                       'x0001 y0001 z0001 w0001 top0001 a b x0001' ],
        [ { under      => 'mcp:space:(registered,few,d)' },              'x0001 y0001 w0001 a b x0001' ],
        [ { under      => 'mcp:space:(registered,few,d.s)' },            'x0001 a b x0001' ],
        [ { under      => $table, types => [ 'dataset.*', 'key' ] },     'x0001 x0001' ],
        [ { under      => 'mcp:column:(registered,few,d.s.x0001,b)' },   'b' ],
        [ { types      => [qw(dataset.removed column)], under => undef }, 'a b x0001' ],
        [ { breaking   => \1 },                                          'x0001' ],
        [ { breaking   => \0, since => $since },                         'a b' ],
        [ { since      => '2999-01-01' },                                '' ])
    {
        my ($filters, $names) = @$_;
        my $shown = CatalogTest::literal($filters);
        is($node->query(q{SELECT string_agg(mcp_ref_name(ref), ' ') FROM catalog_events_since(0, 99, $1)}, $filters), $names, $shown);
        is($node->query(q{SELECT string_agg(mcp_ref_name(ref), ' ') FROM catalog_events_before(NULL, 99, $1)}, $filters),
            join(' ', reverse split / /, $names), "$shown, newest first");
    }
    is($node->query(q{SELECT mcp_ref_name(ref) FROM catalog_events_before((SELECT cursor FROM catalog_events_before(NULL, 1)), 1)}), 'b', 'the next page');

    for (
        [ { tpyes    => [] },                qr/^22023: unknown filter.*did you mean "types"/ ],
        [ { types    => ['column.remved'] }, qr/^22023: unknown type of event.*did you mean "column.removed"/ ],
        [ { types    => [] },                qr/^22023: "types" must be an array of at least one string/ ],
        [ { types    => [ ['key'] ] },       qr/^22023: "types" must be an array of at least one string/ ],
        [ { breaking => 'yes' },             qr/^22023: "breaking" must be a JSON boolean/ ],
        [ { since    => 'infinity' },        qr/^22023: "since" is not a valid time/ ],
        [ { under    => 'orders' },          qr/^22P02: / ],
        [ [], qr/^22023: "filters" must be a JSON object/ ])
    {
        like($node->error('SELECT catalog_events_since(0, 1, $1)', $_->[0]), $_->[1], CatalogTest::literal($_->[0]) . ' is refused');
    }
};

# Each read has thousands of other events between its start and its answer.
subtest 'a page costs the same however long the log is' => sub {
    $node->query('ANALYZE catalog_store.event');
    my $since = $node->query(q{SELECT min(at) FROM catalog.events WHERE connection = 'few'});
    my $reads_little = sub {
        my ($role, $call) = @_;
        my $rows_read = $node->query(<<~"SQL");
            BEGIN; SET ROLE $role; SELECT FROM catalog_events_$call; RESET ROLE;
            SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relid = 'catalog_store.event'::regclass
            SQL
        return cmp_ok($rows_read =~ s/\s//gr, '<', 40, "$role: $call");
    };
    $reads_little->(postgres => 'since(0, 5, ' . CatalogTest::literal($_) . ')')
      for {}, { connection => 'three' }, { types => ['column'] }, { breaking => \1 }, { since => $since },
      { under => 'mcp:space:(registered,three,d.s)' }, { under => 'mcp:space:(registered,three,d)' };
    $reads_little->(postgres => 'before(NULL, 5, ' . CatalogTest::literal($_) . ')')
      for { connection => 'one' }, { under => 'mcp:dataset:(registered,one,d.s.slow0001)' };

    $node->query(q{CREATE ROLE narrow; SELECT catalog_set_persona('narrow', '{narrow}', '{few}'), catalog_define('domain', '{"name": "Sales"}')});
    $reads_little->(narrow => $_) for 'since()', 'before()';
    is($node->query(q{SET ROLE narrow; SELECT string_agg(mcp_ref_entity(ref), ' ') FROM catalog_events_before(NULL, 3)}),
        'domain dataset column', 'a reader of one connection also gets the events of none');
};

subtest 'retention' => sub {
    my ($first, $tenth) = (split /\n/, $node->query('SELECT cursor FROM catalog_events_since(0, 10)'))[ 0, 9 ];
    my $count = $node->query('SELECT count(*) FROM catalog.events');
    $node->query(q{UPDATE catalog_store.event SET at = at - interval '1 year' WHERE cursor <= $1; CALL catalog_run_due()}, $tenth);
    is($node->query('SELECT count(*) FROM catalog.events'), $count, 'keeps everything by default');
    $node->query('SELECT catalog_update_settings($1); CALL catalog_run_due()', { retention => { events => '30d' } });
    is($node->query('SELECT count(*) FROM catalog.events'), $count - 10, 'deletes what is older than the setting');
    like($node->error('SELECT catalog_events_since($1)', $first), qr/^72000: events after the cursor $first are no longer kept/, 'a reader that missed some is told');
    is($node->query('SELECT count(*) FROM catalog_events_since($1, 100000)', $_), $count - 10, "the cursor $_ reads the rest") for 0, $tenth;
};

$node->verify_and_stop;
done_testing();
