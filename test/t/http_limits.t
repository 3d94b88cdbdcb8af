# One client must not harm the others: Host and Origin checks, limits, executors and restarts.

use strict;
use warnings;

use CatalogServer;
use IO::Select;
use List::Util qw(max);
use PostgreSQL::Test::Utils qw(slurp_file);
use Socket qw(SOL_SOCKET SO_LINGER);
use Test::More;
use Time::HiRes qw(time);
use TrinoMock   qw(table);

local $SIG{PIPE} = 'IGNORE';
my $node = CatalogServer->launch('limits', conf => "catalog.worker = off\ncatalog.http_max_connections = 20\nrestart_after_crash = on\n"
      . 'dynamic_shared_memory_type = mmap');
my $mock = TrinoMock->new(catalogs => { hive => 'memory' }, tables => [ table('hive.s.a'), table('hive.s.b') ]);
$node->add('lake', 'trino', { url => $mock->url, detail_budget => '0s' });
$node->scan('lake');
my $token = $node->user('user', capabilities => [qw(curate execute)]);
my $other = $node->user('other');
my $ref   = 'mcp:dataset:(trino,lake,hive.s.a)';
my $GET   = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n";

sub rest_of { my ($socket) = @_; local $/ = undef; return scalar(<$socket>) // '' }
sub waits   { my @sockets  = @_; return !IO::Select->new(@sockets)->can_read(0) }
sub tagging { my ($tag)    = @_; return { ref => $ref, changes => { change_type => 'add_tag', detail => $tag } } }

sub status_with {
    my @headers = @_;
    return substr rest_of($node->send_bytes(join "\r\n", 'GET /healthz HTTP/1.1', 'Connection: close', @headers, '', '')), 9, 3;
}

sub eventually {
    my ($name, $condition) = @_;
    return ok(CatalogTest::comes_true($condition), $name);
}

# Change settings and reload.  A new allowed host name is added, to tell when the worker has read them.
sub configure {
    my %settings = @_;
    my $mark     = 'mark' . time;
    $node->append_conf('postgresql.conf', "catalog.http_$_ = '$settings{$_}'") for keys %settings;
    $node->append_conf('postgresql.conf', "catalog.http_allowed_hosts = 'Catalog.example, $mark'");
    $node->reload;
    return eventually('the settings are read', sub { status_with("Host: $mark") == 200 });
}

sub await_executors {
    my ($count, $condition) = @_;
    return $node->await("SELECT count(*) = $count FROM pg_stat_activity WHERE backend_type = 'catalog http executor' AND $condition");
}

subtest 'Host and Origin' => sub {
    is(status_with("Host: $_"), 200, $_) for 'localhost:80', 'localhost ', '127.0.0.1', '[::1]:8080';
    is(status_with("Host: $_"), 403, $_) for 'catalog.example', 'localhost.example', '127.0.0.1.example', '127.0.0.1:x', '[::1';
    is(status_with(), 400, 'no Host');
    is(status_with('Host: localhost:81', 'Origin: http://localhost:81'), 200, 'its own pages');
    is(status_with('Host: localhost:81', "Origin: $_"), 403, $_) for 'http://localhost:82', 'https://app.example', 'null';

    configure(allowed_origins => 'https://app.example');
    is(status_with('Host: catalog.example:443'), 200, 'a listed host');
    my $preflight = $node->request(undef, OPTIONS => '/mcp', undef, { origin => 'https://app.example' });
    is("$preflight->{status} $preflight->{headers}{'access-control-allow-origin'}", '204 https://app.example', 'a listed origin');
};

subtest 'slow and many clients' => sub {
    my @idle = map { $node->send_bytes($GET) } 1 .. 20;
    is(status_with('Host: localhost'), 200, 'a connection past the limit is served');
    my $extra = $node->send_bytes('');
    is(rest_of($idle[0]), '', 'and the oldest unfinished one is closed');
    close $extra;
    @idle = ();
    $node->await_status('/healthz', 200);
    like(rest_of($node->send_bytes($GET . 'X: ' . 'x' x 50_000 . "\r\n\r\n")), qr/^(?:HTTP\S+ 431|$)/, 'headers that are too large');

    configure(header_timeout => '300ms');
    my $silent  = $node->send_bytes('');
    my $body    = $node->send_bytes("POST /api/v1/rpc/whoami HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{");
    my $trickle = $node->send_bytes($GET);
    eventually('a trickle of headers is answered', sub { return !waits($trickle) || !print {$trickle} 'x' });
    like(scalar <$trickle>, qr/^HTTP\S+ 408/,                 'with 408');
    like(rest_of($body),    qr/^HTTP\S+ 408.*body did not/s, 'as is half a body');
    is(rest_of($silent), '', 'and a silent client is disconnected');
    configure(header_timeout => '1min');
};

subtest 'rates' => sub {
    configure(rate_limit => 1);
    my $last;
    eventually('a token is rate-limited', sub { ($last = $node->request($token, POST => '/api/v1/rpc/whoami'))->{status} == 429 });
    is($last->{headers}{'retry-after'},    1,       'and told to retry');
    is($node->rpc($other, 'whoami')->{role}, 'other', 'another is not');
    $node->await_status('/api/v1/views/tokens', 200, $token);
    configure(rate_limit => 0);
};

subtest 'a lock wait stalls nobody else' => sub {
    my $release = $node->hold('LOCK catalog_store.changeset, catalog_store.dataset_version');
    my @writes  = map { $node->begin_post($token, '/api/v1/rpc/apply', tagging("t$_")) } 1 .. 4;
    await_executors(2, q{wait_event_type = 'Lock'});
    is($node->rpc($other, 'whoami')->{role}, 'other', 'writes leave an executor to others');
    my $read = $node->begin_post($other, '/api/v1/rpc/schema_history', { ref => $ref });
    await_executors(3, q{wait_event_type = 'Lock'});
    is($node->request(undef, GET => '/healthz')->{status}, 200, 'a read that waits does not block the worker');
    ok(waits($read, @writes), 'while they all wait');
    $release->();
    like(rest_of($_), qr/^HTTP\S+ 200/, 'and then succeed') for $read, @writes;
    is($node->query('SELECT count(*) FROM catalog.changesets'), 4, 'each once');
};

subtest 'readiness' => sub {
    is($node->request(undef, GET => '/readyz')->{status}, 200, 'ready');
    for my $table (qw(persona token activation)) {
        my $release = $node->hold("LOCK catalog_store.$table");
        is(join(' ', map { $node->request(undef, GET => $_)->{status} } qw(/readyz /healthz)), '503 200', "but not without $table");
        $release->();
    }
};

subtest 'a long statement stalls nobody else' => sub {
    $mock->faults({ sql => 'slow', act => 'hang' });
    my $call = CatalogServer::tool_call(trino_execute => { sql => 'DELETE FROM slow' });
    my @slow = map { $node->begin_post($token, '/mcp', $call) } 1, 2;
    my $heard = 0;
    eventually('two are running', sub { ($heard += $mock->heard('slow')) == 2 });
    is($node->rpc($token, 'apply', %{ tagging('meanwhile') })->{changes_applied}, 1, 'a write goes on');

    configure(wait_timeout => '300ms');
    like($node->request($token, POST => '/mcp', $call)->{json}{detail}, qr/no executor became free/, 'a third waits only so long');
    my $release = $node->hold('LOCK catalog_store.changeset');
    is($node->request($token, POST => '/api/v1/rpc/apply', tagging('late'))->{status}, 503, 'as does one for a lock');
    $release->();
    configure(wait_timeout => '1min');

    close pop @slow;
    ok(await_executors(1, q{state = 'active'}), 'one whose client has gone is cancelled');
    $node->query(q{SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_type = 'catalog http executor'});
    like(rest_of($slow[0]), qr/^HTTP\S+ 503.*executor was stopped/s, 'one whose executor is killed is told so');
    is($node->rpc($token, 'apply', %{ tagging('after') })->{changes_applied}, 1, 'and executors come back');
};

subtest 'memory' => sub {
    my $worker = q{SELECT pid FROM pg_stat_activity WHERE backend_type = 'catalog http worker'};
    my $pid    = $node->query($worker);
    chmod 0500, $node->data_dir . '/pg_dynshmem';
    my $refusal = $node->request($token, POST => '/api/v1/rpc/apply', tagging('no room'));
    chmod 0700, $node->data_dir . '/pg_dynshmem';
    like("$refusal->{status} $refusal->{content}", qr/^503 .*out of shared memory/, 'without shared memory a write is refused');
    is($node->rpc($token, 'apply', %{ tagging('room') })->{changes_applied}, 1, 'until there is some');
    is($node->query($worker), $pid, 'and the worker lives');

    # Each combination of arguments gets a prepared plan, even though this caller is then refused.
    my @keys = qw(name description owner documentation status version consumers id sla);
    for my $set (0 .. 2**@keys - 1) {
        $node->request($other, POST => '/v1/catalog/data-products', { map { $keys[$_] => 'x' } grep { $set >> $_ & 1 } 0 .. $#keys });
    }
    my $offset = -s $node->logfile;
    $node->query(q{SELECT pg_log_backend_memory_contexts(pid) FROM pg_stat_activity WHERE backend_type = 'catalog http executor'});
    eventually('the executors log their memory contexts', sub { (() = slurp_file($node->logfile, $offset) =~ /Grand total/g) == 3 });
    my @contexts = slurp_file($node->logfile, $offset) =~ /(\d+) more child contexts/g;
    cmp_ok(max(0, @contexts), '<', 3 * 400, 'not all of 512 plans, of three contexts each, are kept');
};

subtest 'damaged requests' => sub {
    my $call  = qq/{"jsonrpc": "2.0", "id": 1, "method": "tools\/call", "params": {"name": "fetch", "arguments": {"reference": "$ref", "part": "\/columns\/0"}}}/;
    my $heads = "Host: localhost\r\nAuthorization: Bearer $token\r\n";
    my @whole = (
        "POST /mcp HTTP/1.1\r\n${heads}Content-Length: " . length($call) . "\r\n\r\n$call",
        "POST /api/v1/rpc/browse HTTP/1.1\r\n${heads}Transfer-Encoding: chunked\r\n\r\n26\r\n" . qq/{"connection":"lake","path":["hive"]} \r\n0\r\n\r\n/,
        "GET /api/v1/views/columns?order=name.desc&limit=5&tags=a&dataset=$ref HTTP/1.1\r\n$heads\r\n",
        "GET /v1/catalog/tables/%22s%22.a/schema-history HTTP/1.1\r\n$heads\r\n");
    my $worker = q{SELECT pid FROM pg_stat_activity WHERE backend_type = 'catalog http worker'};
    my $pid    = $node->query($worker);
    my %seen;
    srand 1;
    for my $round (1 .. 1000) {
        my $bytes = $whole[ $round % @whole ];
        substr $bytes, rand length $bytes, rand 3, rand() < 0.5 ? chr rand 256 : substr $bytes, rand length $bytes, rand 5;
        my $socket = $node->send_bytes($bytes);

        # Some damaged requests leave the server waiting for more.  Every client then resets its connection.
        $seen{$_}++ for IO::Select->new($socket)->can_read(0.03) ? (readline($socket) // '') =~ /^HTTP\S+ (\d+)/ : ();
        setsockopt $socket, SOL_SOCKET, SO_LINGER, pack 'ii', 1, 0;
    }
    ok($seen{200} && $seen{400} && !$seen{500}, 'are answered, or refused') or diag explain \%seen;
    is($node->query($worker), $pid, 'by the same worker');

    eventually('all are closed', sub { $node->request($token, GET => '/metrics')->{content} =~ /^catalog_http_connections 1$/m });
    my $offset = -s $node->logfile;
    $node->query("SELECT pg_log_backend_memory_contexts($pid)");
    $node->wait_for_log(qr/Grand total/, $offset);
    unlike(slurp_file($node->logfile, $offset), qr/catalog exchange/, 'and the worker has freed their memory');
};

subtest 'a worker comes back' => sub {
    $node->query(q{SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE backend_type LIKE 'catalog http%'});
    is($node->rpc($token, 'apply', %{ tagging('cancelled') })->{changes_applied}, 1, 'a cancel between requests does nothing');
    $node->query(q{SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE backend_type = 'catalog http worker'});
    ok($node->await_status('/api/v1/views/datasets', 200, $token), 'after it was terminated');

    my $offset = -s $node->logfile;
    kill 'KILL', $node->query(q{SELECT pid FROM pg_stat_activity WHERE backend_type = 'catalog http worker'});
    $node->wait_for_log(qr/is served at/, $offset);
    is($node->rpc($token, 'apply', %{ tagging('recovered') })->{changes_applied}, 1, 'and after a crash');
};

unlike(slurp_file($node->logfile), qr/\Q$token/, 'no token is in the log');
$node->verify_and_stop;
done_testing();
