# Clients that hang up, sit idle or take too much must not keep others from being served.
#
# A request is made slow by a lock that the test holds, or by a function that sleeps.  Requests wait for up to ten
# minutes, so one that is answered at all was not helped by a timeout.

use strict;
use warnings;

use CatalogServer;
use IO::Select;
use IO::Socket::SSL;
use JSON::PP ();
use List::Util qw(max);
use PostgreSQL::Test::Utils qw(run_command slurp_file);
use Socket qw(SHUT_WR SOL_SOCKET SO_RCVBUF);
use Test::More;
use TrinoMock qw(table);

local $SIG{PIPE} = 'IGNORE';
my $LIMIT = 100;
my $MIB   = 1024 * 1024;
my $node  = CatalogServer->launch('fairness', conf => <<~"CONF");
    catalog.worker = off
    catalog.http_max_connections = $LIMIT
    catalog.http_wait_timeout = '10min'
    catalog.http_header_timeout = '10min'
    CONF
my $mock = TrinoMock->new(catalogs => { hive => 'memory' }, tables => [ table('hive.s.a'), table('hive.s.b') ]);
$node->add('lake', 'trino', { url => $mock->url, detail_budget => '0s', catalog => 'hive', schema => 's' });
$node->scan('lake');
my ($greedy, $other, $third) = map { $node->user($_, capabilities => [qw(curate execute)]) } qw(greedy other third);
my @greedy = map { $node->token('greedy', "greedy$_") } 1 .. 3;
my ($A, $B) = map {"mcp:dataset:(trino,lake,hive.s.$_)"} qw(a b);

# The server offers every public function of the extension, so these become routes under /api/v1/rpc.
$node->query(<<~'SQL');
    CREATE TABLE written (n int);
    GRANT ALL ON written TO PUBLIC;
    CREATE FUNCTION catalog_slow_read(seconds float8) RETURNS text STABLE LANGUAGE sql AS $$ SELECT pg_sleep(seconds)::text || 'done' $$;
    CREATE FUNCTION catalog_slow_write(seconds float8) RETURNS text LANGUAGE sql
        AS $$ INSERT INTO public.written VALUES (1); SELECT pg_sleep(seconds)::text || 'done' $$;
    CREATE FUNCTION catalog_large_read(bytes int) RETURNS text STABLE LANGUAGE sql AS $$ SELECT repeat('x', bytes) $$;
    CREATE FUNCTION catalog_large_write(bytes int) RETURNS text LANGUAGE sql AS $$ SELECT repeat('x', bytes) $$;
    CREATE FUNCTION catalog_many_values(n int) RETURNS int STABLE LANGUAGE sql
        AS $$ SELECT jsonb_array_length(jsonb_agg(jsonb_build_object('n', i))) FROM generate_series(1, n) i $$;
    ALTER EXTENSION catalog ADD FUNCTION catalog_slow_read;
    ALTER EXTENSION catalog ADD FUNCTION catalog_slow_write;
    ALTER EXTENSION catalog ADD FUNCTION catalog_large_read;
    ALTER EXTENSION catalog ADD FUNCTION catalog_large_write;
    ALTER EXTENSION catalog ADD FUNCTION catalog_many_values;
    ALTER FUNCTION catalog_slow_read COST 101;
    SQL

my $uses_tls;

sub connect_and_send {
    my ($bytes) = @_;
    return $node->send_bytes($bytes) if !$uses_tls;
    my $socket = IO::Socket::SSL->new(PeerAddr => '127.0.0.1:' . $node->http_port, SSL_verify_mode => SSL_VERIFY_NONE)
      or BAIL_OUT("no TLS connection: $SSL_ERROR");
    print {$socket} $bytes;
    return $socket;
}

sub head_of {
    my ($token, $line, $length) = @_;
    return "$line HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nAuthorization: Bearer $token\r\nContent-Length: $length\r\n\r\n";
}

sub post {
    my ($token, $path, $body) = @_;
    my $text = JSON::PP->new->encode($body);
    return connect_and_send(head_of($token, "POST $path", length $text) . $text);
}

sub call    { my ($token, $name, %arguments) = @_; return post($token, "/api/v1/rpc/$name", \%arguments) }
sub tool    { my ($token, $name, %arguments) = @_; return post($token, '/mcp', CatalogServer::tool_call($name, \%arguments)) }
sub tag     { my ($token, $ref, $tag) = @_; return call($token, 'apply', ref => $ref, changes => { change_type => 'add_tag', detail => $tag }) }
sub settled { my @sockets = @_; return scalar(() = IO::Select->new(@sockets)->can_read(0)) }

sub insert_into { my ($table) = @_; return "INSERT INTO $table SELECT a.id FROM information_schema.tables, a" }

sub response_of {
    my ($socket) = @_;
    return 'no response' if !IO::Select->new($socket)->can_read(60);
    local $/ = undef;
    return scalar(<$socket>) // '';
}

sub status_of { my ($socket) = @_; my $text = response_of($socket); return $text =~ m{^HTTP/1.1 (\d+)} ? $1 : $text }
sub health    { return status_of(connect_and_send("GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")) }

sub metric {
    my ($name) = @_;
    return (response_of(connect_and_send(head_of($third, 'GET /metrics', 0))) =~ /^catalog_http_\Q$name\E (\d+)$/m)[0] // -1;
}

sub metric_becomes {
    my ($name, $value, $test) = @_;
    my $seen;
    CatalogTest::comes_true(sub { ($seen = metric($name)) == $value });
    return is($seen, $value, $test);
}

sub await_executors {
    my ($count, $condition) = @_;
    return $node->await("SELECT count(*) = $count FROM pg_stat_activity WHERE backend_type = 'catalog http executor' AND $condition");
}

sub await_idle { metric_becomes('requests_waiting', 0, 'nothing is left waiting'); return await_executors(0, q{state = 'active'}) }

# The private memory of the HTTP process that has the most, in MiB.
sub largest_process {
    my @pids = split /\n/, $node->query(q{SELECT pid FROM pg_stat_activity WHERE backend_type LIKE 'catalog http%'});
    return max(map { slurp_file("/proc/$_/status") =~ /^RssAnon:\s+(\d+)/m } @pids) / 1024;
}

sub test_hang_ups {
    my $cancelled = metric('cancelled_total');
    my @reads     = map { call($greedy, 'slow_read', seconds => 100) } 1 .. 30;
    metric_becomes('requests_waiting', 28, 'two reads run, and the others wait');
    close $_ for reverse @reads;
    metric_becomes('cancelled_total', $cancelled + 30, 'all are cancelled when their clients hang up');
    await_idle();

    my $release = $node->hold('LOCK catalog_store.lineage_edge');
    @reads = map { tool($greedy, impact => (reference => $A)) } 1 .. 4;
    metric_becomes('requests_waiting', 2, 'MCP reads wait for a lock');
    close $_ for @reads;
    metric_becomes('cancelled_total', $cancelled + 34, 'and are cancelled too');
    await_idle();
    $release->();

    my $half = call($other, 'slow_read', seconds => 0.5);
    shutdown $half, SHUT_WR;
    like(response_of($half), qr{\AHTTP/1.1 200 OK\r\n(?:[\w-]+: [^\r\n]+\r\n)+\r\n"done"\z}, 'a client that only stops sending is answered');

    $half = call($other, 'slow_read', seconds => 100);
    shutdown $half, SHUT_WR;
    is(getc $half, 'H', 'it is probed');
    undef $half;
    metric_becomes('cancelled_total', $cancelled + 35, 'and its read is cancelled if it hangs up later');
    return await_idle();
}

subtest 'a client hangs up on a read' => \&test_hang_ups;

subtest 'a client hangs up on a write' => sub {
    my $release = $node->hold('LOCK catalog_store.changeset');
    close tag($greedy, $A, "left$_") for 1 .. 4;
    metric_becomes('requests_waiting', 2, 'two writes run, and two wait');
    $release->();
    ok($node->await('SELECT count(*) = 4 FROM catalog.changesets'), 'each is carried out');
    await_idle();
};

subtest 'a client hangs up on a statement' => sub {
    my $statuses = sub { return $node->query(q{SELECT status, author FROM catalog.calls WHERE sql ~ $1 ORDER BY id}, @_) };
    $mock->faults({ sql => 'stuck', page => 1, act => 'hang' },
        { sql => 'quick', body => '{"id": "q", "stats": {"state": "FINISHED"}, "updateCount": 1}' });
    my @batch  = map { CatalogServer::tool_call(trino_execute => { sql => insert_into($_) }) } qw(quick stuck);
    my $client = post($greedy, '/mcp', \@batch);
    CatalogTest::comes_true(sub { grep { $_->{page} } $mock->heard('stuck') });
    close $client;
    await_idle();
    is($mock->cancels,       1,                  'it is cancelled at the source');
    is($statuses->('stuck'), 'unknown|greedy',   'and leaves a call whose status is unknown');
    is($statuses->('quick'), 'succeeded|greedy', 'an earlier statement of the same request keeps its call');
    like($node->query(q{SELECT catalog_impact($1) -> 'dependents'}, $A), qr/hive[.]s[.]$_/, "$_ has its lineage") for qw(stuck quick);

    is(status_of(call($greedy, 'execute', connection => 'lake', sql => insert_into('stuck_too'), options => { timeout => '300ms' })), 502, 'a timeout');
    is($statuses->('stuck_too'), 'unknown|greedy', 'leaves such a call too');
    is(status_of(tool($greedy, trino_execute => (sql => 'DELETE FROM quick_too'))), 200, 'a statement that ends well');
    is($statuses->('quick_too'), 'succeeded|greedy', 'is recorded once');
};

subtest 'connections that do no work' => sub {
    my $release = $node->hold('LOCK catalog_store.changeset');
    my $working = tag($other, $B, 'in the flood');
    my $sending = connect_and_send(head_of($other, 'POST /api/v1/rpc/whoami', 2) . '{');
    my $kept    = connect_and_send(head_of($other, 'POST /api/v1/rpc/whoami', 0) =~ s/close/keep-alive/r);
    await_executors(1, q{wait_event_type = 'Lock'});
    sysread $kept, my $first, 65_536;

    my @kinds = ('', 'GET /hea', "GET /healthz HTTP/1.1\r\nHost: loc", head_of('cat_wrong', 'POST /mcp', 9) . '{');
    my @flood = map { connect_and_send($kinds[ $_ % @kinds ]) } 1 .. 800;
    is(health(),                          200, '/healthz answers');
    is(status_of(call($third, 'whoami')), 200, 'a user is served');
    cmp_ok(metric('connections'),   '<=', $LIMIT + 1,   'the limit holds');
    cmp_ok(metric('evicted_total'), '>=', 800 - $LIMIT, 'by evicting the others');

    $release->();
    is(status_of($working), 200, 'a request that was running is not evicted');
    print {$sending} '}';
    is(status_of($sending), 200, 'nor one whose body was arriving');
    print {$kept} head_of($other, 'POST /api/v1/rpc/whoami', 0);
    like(response_of($kept), qr{HTTP/1.1 200}, "and a user's idle connection outlasts those without a token");
};

subtest 'one role fills the queue' => sub {
    my @reads = map { call($greedy[ $_ % 3 ], 'slow_read', seconds => 100) } 1 .. 2 * $LIMIT;
    metric_becomes('refused_total{reason="connections"}', $LIMIT, 'its requests past the limit are refused');
    is(health(),                                             200, '/healthz answers');
    is(status_of(call($other, 'whoami')),                    200, "another role's quick read is served");
    is(status_of(tag($other, $B, 'in the queue')),           200, 'and its write');
    is(status_of(call($other, 'slow_read', seconds => 0.1)), 200, 'and its slow read');
    cmp_ok(metric('displaced_total{reason="share"}'), '>', 0, 'for which a read was displaced');
    @reads = ();
    await_idle();
};

subtest 'one token fills the queue' => sub {
    my @reads = map { call($greedy[0], 'slow_read', seconds => 100) } 1 .. 10;
    metric_becomes('requests_waiting', 8, 'two of its reads run');
    is(status_of(call($greedy[1], 'slow_read', seconds => 0.1)), 200, 'another token of the same role is served');
    @reads = ();
    await_idle();
};

subtest 'one role alone' => sub {
    my @reads = map { call($greedy, 'slow_read', seconds => $_ % 2 ? 0.005 : 0) } 1 .. $LIMIT;
    is(scalar(grep { status_of($_) eq '200' } @reads), $LIMIT, 'may use every connection');
};

subtest 'one role has every executor' => sub {
    my $read = call($greedy[0], 'slow_read', seconds => 100);
    await_executors(1, q{wait_event = 'PgSleep'});
    my @writes = map { call($_, 'slow_write', seconds => 2) } @greedy[ 1, 2 ];
    await_executors(3, q{wait_event = 'PgSleep'});
    is(status_of(tag($other, $B, 'first')), 200, "another role's write is served");
    is(settled(@writes),                    0,   'before those that came earlier');
    is(status_of($_), 200, 'which succeed') for @writes;
    is($node->query('SELECT count(*) FROM written'), 2, 'each once');
    close $read;
    await_idle();
};

subtest 'writes wait for a lock' => sub {
    my $release = $node->hold(CatalogTest::bound(q{SELECT catalog_apply($1, '{"change_type": "add_tag", "detail": "held"}')}, $A));
    my $before  = $node->query('SELECT count(*) FROM catalog.changesets');
    my @writes  = map { tag($_ % 2 ? $greedy : $third, $A, "locked$_") } 1 .. 6;
    await_executors(2, q{wait_event_type = 'Lock'});
    is(status_of(tag($other,  $B, 'free')),     200, "another role's write is served");
    is(status_of(tag($greedy, $B, 'free too')), 200, 'and one of a role that waits');
    cmp_ok(metric('displaced_total{reason="lock"}'), '>', 0, 'for which a write was displaced');
    $release->();
    is(status_of($_), 200, 'the others succeed once the lock is free') for @writes;
    is($node->query('SELECT count(*) FROM catalog.changesets'), $before + 8, 'each once');
};

subtest 'one role waits for a source' => sub {
    my @stuck = map { tool($_, trino_execute => (sql => insert_into('stuck'))) } @greedy[ 0, 1 ];
    await_executors(2, q{state = 'active'});
    push @stuck, map { tool($_, trino_execute => (sql => insert_into('stuck'))) } @greedy, $greedy;
    metric_becomes('requests_waiting', 4, 'it gets two executors for them, whatever its tokens');
    is(status_of(tool($other, trino_execute => (sql => 'DELETE FROM quick'))), 200, "another role's statement is served");
    is(status_of(tag($other, $B, 'beside the statements')), 200, 'and its write');

    push @stuck, tool($other, trino_execute => (sql => insert_into('stuck')));
    await_executors(3, q{state = 'active'});
    shift @stuck for 1 .. 2;
    metric_becomes('requests_waiting', 3, 'when its two statements end, one more starts');
    is(status_of(tag($third, $B, 'beside two roles')), 200, 'and two roles leave an executor for writes');
    @stuck = ();
    await_idle();
};

subtest 'unfinished uploads' => sub {
    my $almost  = ' ' x (16 * $MIB - 1);
    my @uploads = map { connect_and_send(head_of($greedy[ $_ % 3 ], 'POST /api/v1/rpc/whoami', 16 * $MIB) . $almost) } 1 .. 17;
    cmp_ok(metric('refused_total{reason="memory"}'), '>=', 7, 'one role gets two thirds of the memory');
    is(status_of(connect_and_send(head_of($other, 'POST /api/v1/rpc/whoami', 16 * $MIB) . substr($almost, 1) . '{}')), 200, "another role's upload is served");
    is(status_of(call($other, 'large_read', bytes => $MIB)), 200, 'and its large response');
    cmp_ok(largest_process(), '<', 220, 'a refused body is not kept');
};

subtest 'responses that are not read' => sub {
    my $refused = metric('refused_total{reason="memory"}');
    my @unread  = map { call($greedy, 'large_read', bytes => 40 * $MIB) } 1 .. 7;
    setsockopt $_, SOL_SOCKET, SO_RCVBUF, 65_536 for @unread;
    metric_becomes('refused_total{reason="memory"}', $refused + 3, 'one token gets half of the memory');
    is(status_of(call($greedy[0], 'large_write', bytes => $MIB)), 200, "its role's other token is served");
    is(status_of(call($other, 'large_read', bytes => $MIB)), 200, "another role's large response is served");

    my $write = call($greedy, 'large_write', bytes => $MIB);
    metric_becomes('requests_waiting', 1, 'a write waits, since its response could not be refused');
    @unread = ();
    is(status_of($write), 200, 'until there is room');
};

subtest 'memory is given back' => sub {
    is(status_of(call($other, 'many_values', n => 300_000)), 200, 'a request that takes much memory') for 1, 2;
    ok(CatalogTest::comes_true(sub { largest_process() < 30 }), 'leaves no process large') or diag largest_process();
};

subtest 'over TLS' => sub {
    my $folder = $node->data_dir;
    run_command([ qw(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout), "$folder/tls.key", '-out', "$folder/tls.crt" ]);
    $node->append_conf('postgresql.conf', "catalog.http_tls_cert = 'tls.crt'\ncatalog.http_tls_key = 'tls.key'");
    my $offset = -s $node->logfile;
    $node->restart;
    $node->wait_for_log(qr{served at https://}, $offset);
    $uses_tls = 1;
    test_hang_ups();

    my @flood = map { $node->send_bytes('') } 1 .. 3 * $LIMIT;
    is(health(), 200, 'connections that never shake hands give way');
};

$node->verify_and_stop;
done_testing();
