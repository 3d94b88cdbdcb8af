# How the HTTP server starts: off, with TLS, with mistakes in its settings, and on a standby.

use strict;
use warnings;

use CatalogServer;
use IO::Socket::IP;
use IO::Socket::SSL;
use PostgreSQL::Test::Utils qw(run_command system_or_bail);
use Test::More;

my $WORKERS = q{SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'catalog http worker'};
my $node    = CatalogServer->launch('start', conf => "catalog.worker = off\ncatalog.http_workers = 2", init => { allows_streaming => 1 });
my $port    = $node->http_port;
my $token   = $node->user('user', capabilities => ['curate']);
$node->add('files', 'registered');
$node->register('files', { path => ['t'] });
my $ref     = 'mcp:dataset:(registered,files,t)';
my $tagging = { ref => $ref, changes => { change_type => 'add_tag', detail => 'x' } };

sub restart_with {
    my ($logged, %settings) = @_;
    $node->append_conf('postgresql.conf', "catalog.http_$_ = '$settings{$_}'") for keys %settings;
    my $offset = -s $node->logfile;
    $node->restart;
    return ok($node->wait_for_log($logged, $offset), "the log says $logged");
}

subtest 'two workers share the port' => sub {
    $node->await("SELECT ($WORKERS) = 2");
    is($node->rpc($token, 'apply', %$tagging)->{resulting_state}{tags}{version}, 1, "write $_") for 1 .. 8;
};

subtest 'a standby' => sub {
    my $standby = $node->standby(host => 'localhost');
    is($standby->rpc($token, 'fetch', ref => $ref)->{name}, 't', 'serves reads');
    my $refusal = $standby->request($token, POST => '/api/v1/rpc/apply', $tagging)->{json};
    like("@$refusal{qw(status sqlstate detail)}", qr/^409 25006 this server is a standby/, 'and refuses writes');
    my $knowledge = sub { return $standby->tool($token, apply_knowledge => @_) };
    is($knowledge->(action => 'list_changesets')->{structuredContent}{changesets}[0]{changeset_id}, 1, 'MCP reads');
    like($knowledge->(action => 'rollback', changeset_id => 1)->{content}[0]{text}, qr/standby/, 'and does not write');

    my $brief = $node->token('user', 'brief');
    $standby->await_status('/api/v1/views/tokens', 200, $brief);
    $node->query(q{SELECT catalog_revoke_token('brief')});
    ok($standby->await_status('/api/v1/views/tokens', 401, $brief), 'a revocation reaches it');

    $standby->promote;
    is($standby->request($token, POST => '/api/v1/rpc/apply', $tagging)->{status}, 200, 'once promoted, it writes');
    $standby->verify_and_stop;
};

subtest 'a restore keeps tokens' => sub {
    my $dump = $node->basedir . '/dump';
    system_or_bail('pg_dump', '-Fc', '-f', $dump, $node->connstr('postgres'));
    $node->query('CREATE DATABASE restored');
    system_or_bail('pg_restore', '-d', $node->connstr('restored'), $dump);
    restart_with(qr/database "restored" is served/, database => 'restored', workers => 1);
    is($node->rpc($token, 'whoami')->{role}, 'user', 'which still work');
    $node->safe_psql('restored', 'SELECT catalog_resume()');
};

subtest 'TLS' => sub {
    my $folder = $node->data_dir;
    run_command([ qw(openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=catalog.example -keyout), "$folder/$_.key", '-out', "$folder/$_.crt" ])
      for qw(a b);
    restart_with(qr/could not read catalog.http_tls_key/, tls_cert => 'a.crt');
    restart_with(qr/were not accepted/, tls_key => 'b.key');
    chmod 0644, "$folder/b.key";
    restart_with(qr/every user has access/);
    restart_with(qr{served at https://}, tls_key => 'a.key', header_timeout => '2s');

    my $exchange = sub {
        my ($bytes, $version) = @_;
        my $socket = IO::Socket::SSL->new(PeerAddr => "127.0.0.1:$port", SSL_ca_file => "$folder/a.crt", SSL_version => $version,
            SSL_verifycn_name => 'catalog.example', SSL_cipher_list => 'DEFAULT:@SECLEVEL=0') or return 'no handshake';
        print {$socket} $bytes;
        local $/ = undef;
        return scalar <$socket>;
    };
    my $head = "POST /api/v1/rpc/whoami HTTP/1.1\r\nHost: catalog.example\r\nConnection: close\r\nAuthorization: Bearer $token\r\n";
    like($exchange->("$head\r\n", $_), qr/^HTTP\S+ 200.*"role": "user"/s, $_) for qw(TLSv1_2 TLSv1_3);
    is($exchange->("$head\r\n", 'TLSv1_1'), 'no handshake', 'older TLS versions are refused');
    like($exchange->($head, 'TLSv1_3'), qr/^HTTP\S+ 408/, 'a slow client is told so');
    is($node->request($token, GET => '/healthz')->{status}, 599, 'plain HTTP gets no answer');

    my $offset = -s $node->logfile;
    rename "$folder/a.key", "$folder/kept.key";
    $node->query(q{SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE backend_type = 'catalog http worker'});
    $node->wait_for_log(qr/could not read catalog.http_tls_key/, $offset);
    rename "$folder/kept.key", "$folder/a.key";
    $node->reload;
    $node->wait_for_log(qr{served at https://}, $offset);
    like($exchange->("$head\r\n", 'TLSv1_3'), qr/^HTTP\S+ 200/, 'a restored key file is used after a reload, without a restart');
};

subtest 'other addresses' => sub {
    restart_with(qr{served at https://0\.0\.0\.0}, listen => "0.0.0.0:$port");
    restart_with(qr{served at http://0\.0\.0\.0}, tls_cert => '', tls_key => '', allow_plaintext => 'on');
    is($node->rpc($token, 'whoami')->{role}, 'user', 'plain HTTP beyond loopback, once it is allowed');
    restart_with(qr/tokens would reach \[::\]/, allow_plaintext => 'off', listen => "[::]:$port");

    return note 'this machine has no IPv6' if !IO::Socket::IP->new(LocalHost => '::1', Listen => 1);
    restart_with(qr{served at http://\[::1\]}, listen => "[::1]:$port");
    my $socket = IO::Socket::IP->new(PeerHost => '::1', PeerPort => $port);
    print {$socket} "GET /readyz HTTP/1.1\r\nHost: [::1]:$port\r\n\r\n";
    like(scalar <$socket>, qr/^HTTP\S+ 200/, 'IPv6 loopback needs no such setting');
};

subtest 'mistakes leave the database running' => sub {
    restart_with(qr/tokens would reach .* unencrypted/, listen => "0.0.0.0:$port");
    $node->await("SELECT ($WORKERS) = 0");
    restart_with(qr/not an address and a port/, listen => '8080');

    my $occupant = IO::Socket::INET->new(LocalAddr => "127.0.0.1:$port", Listen => 1, ReuseAddr => 1);
    restart_with(qr/could not listen/, listen => "127.0.0.1:$port");
    close $occupant;
    ok($node->await_status('/healthz', 200), 'a port that was taken is tried again');

    restart_with(qr/ready to accept/, listen => '');
    is($node->query(q{SELECT count(*) FROM pg_stat_activity WHERE backend_type LIKE 'catalog http%'}), 0, 'without an address, no process');
};

$node->verify_and_stop;
done_testing();
