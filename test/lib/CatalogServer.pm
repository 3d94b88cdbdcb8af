package CatalogServer;

# A node whose catalog is served over HTTP on a free loopback port, and a client for it.

use strict;
use warnings;
use parent 'CatalogTest';

use Carp qw(croak);
use HTTP::Tiny;
use IO::Socket::INET;
use IPC::Run ();
use JSON::PP;
use MIME::Base64 qw(encode_base64);
use PostgreSQL::Test::Utils ();
use Test::More ();

my $json = JSON::PP->new->utf8->canonical->allow_nonref;

# HTTP::Tiny's status for a request that failed before it was answered.
my $NO_RESPONSE = 599;

# Takes the options of CatalogTest's launch, and "port".  Rates are not limited unless "conf" says so.
# With "check_responses", every response is recorded, and verify_and_stop checks them all against /openapi.json.
sub launch {
    my ($class, $name, %options) = @_;
    my $port = $options{port} // PostgreSQL::Test::Cluster::get_free_port();
    my $conf = join "\n", "catalog.http_listen = '127.0.0.1:$port'", 'catalog.http_rate_limit = 0',
      'max_worker_processes = 16', $options{conf} // '';
    my $node = $class->SUPER::launch($name, preload => 'catalog', %options, conf => $conf);
    $node->{http_port} = $port;
    $node->{responses} = [] if $options{check_responses};
    $node->await_status('/healthz', 200);
    return $node;
}

# Starts a standby that serves HTTP on a port of its own, and waits until it is ready.
# Takes the options of CatalogTest's standby, and "host", a name of the loopback address.
sub standby {
    my ($self, %options) = @_;
    my $port    = PostgreSQL::Test::Cluster::get_free_port();
    my $host    = $options{host} // '127.0.0.1';
    my $standby = $self->SUPER::standby(conf => "catalog.http_listen = '$host:$port'\n" . ($options{conf} // ''));
    $standby->{http_port} = $port;
    $standby->await_status('/readyz', 200);
    return $standby;
}

sub http_port { my ($self) = @_; return $self->{http_port} }
sub url       { my ($self) = @_; return "http://127.0.0.1:$self->{http_port}" }

# Makes a role with a persona of the same name, and returns a token for it.
# Options: allow (default all connections), deny, capabilities.
sub user {
    my ($self, $role, %persona) = @_;
    my @lists = map { '{' . join(',', @$_) . '}' } $persona{allow} // ['*'], $persona{deny} // [],
      $persona{capabilities} // [];
    $self->query(qq{CREATE ROLE "$role"; SELECT catalog_set_persona(\$1, ARRAY[\$1], \$2, \$3, \$4)}, $role, @lists);
    return $self->token($role);
}

# Makes a token for a role that exists.  By default the token has the role's name.
sub token {
    my ($self, $role, $name, $expires) = @_;
    return $self->query('SELECT catalog_create_token($1, $2, $3)', $role, $name // $role, $expires);
}

# Returns HTTP::Tiny's response, with a JSON body decoded under "json".  A request body that is a hash or an array is sent as JSON.
sub request {    ## no critic (ProhibitManyArgs)
    my ($self, $token, $method, $path, $body, $headers) = @_;
    my %request = (headers => { (defined $token ? (authorization => "Bearer $token") : ()), %{ $headers // {} } });
    if (defined $body) {
        $request{content} = ref $body && ref $body ne 'CODE' ? $json->encode($body) : $body;
        $request{headers}{'content-type'} //= 'application/json';
    }
    my $client   = HTTP::Tiny->new(timeout => 120, proxy => undef, http_proxy => undef, max_redirect => 0);
    my $response = $client->request($method, $self->url . $path, \%request);
    $response->{json} = $json->decode($response->{content})
      if ($response->{headers}{'content-type'} // '') =~ /json/ && length $response->{content};
    push @{ $self->{responses} }, [ $method, $path, $response->{status}, $response->{headers}{'content-type'} // '', $response->{content} ]
      if $self->{responses} && $response->{status} != $NO_RESPONSE;
    return $response;
}

# Returns the JSON of a response, and dies unless the request succeeded.
sub answer {
    my ($self, @request) = @_;
    my $response = $self->request(@request);
    croak "$request[1] $request[2] gave $response->{status}: $response->{content}" if !$response->{success};
    return $response->{json};
}

sub get {
    my ($self, $token, $path) = @_;
    return $self->answer($token, GET => $path);
}

sub rpc {
    my ($self, $token, $name, %arguments) = @_;
    return $self->answer($token, POST => "/api/v1/rpc/$name", \%arguments);
}

# The body of a request to /mcp that calls a tool.
sub tool_call {
    my ($name, $arguments) = @_;
    return { jsonrpc => '2.0', id => 1, method => 'tools/call', params => { name => $name, arguments => $arguments } };
}

# Calls an MCP tool and returns its result, in which isError may be set.
sub tool {
    my ($self, $token, $name, %arguments) = @_;
    return $self->answer($token, POST => '/mcp', tool_call($name, \%arguments))->{result};
}

# The tools that are offered to the token's role.
sub tools {
    my ($self, $token) = @_;
    return @{ $self->answer($token, POST => '/mcp', { jsonrpc => '2.0', id => 1, method => 'tools/list' })->{result}{tools} };
}

# Opens a connection, sends these bytes, and returns the socket.
sub send_bytes {
    my ($self, $bytes) = @_;
    my $socket = IO::Socket::INET->new("127.0.0.1:$self->{http_port}") or croak "could not connect: $!";
    print {$socket} $bytes;
    return $socket;
}

# Sends a POST and does not wait.  Reading the socket to its end gives the whole response.
sub begin_post {
    my ($self, $token, $path, $body) = @_;
    my $text = $json->encode($body);
    return $self->send_bytes(join "\r\n", "POST $path HTTP/1.1", 'Host: localhost', 'Connection: close',
        "Authorization: Bearer $token", 'Content-Length: ' . length $text, '', $text);
}

# Waits until a GET has this status, and dies if it never does.
sub await_status {
    my ($self, $path, $status, $token) = @_;
    return CatalogTest::comes_true(sub { $self->request($token, GET => $path)->{status} == $status })
      || croak "timed out waiting for $status from $path";
}

# Makes a request that must be answered with 202, and returns its job once that has ended.
sub await_job {
    my ($self, $token, @request) = @_;
    my $accepted = $self->request($token, @request);
    croak "$request[1] gave $accepted->{status}: $accepted->{content}" if $accepted->{status} != 202;
    $self->await(q{SELECT status IN ('succeeded', 'failed') FROM catalog.jobs WHERE id = $1}, $accepted->{json}{job});
    return $self->get($token, $accepted->{headers}{location});
}

# Checks responses against /openapi.json, and returns the findings of test/node/check-responses.mjs.
# Each is [ method, path, status, content type, body ].  By default they are the recorded ones.
sub check_responses {
    my ($self, @responses) = @_;
    my $folder = PostgreSQL::Test::Utils::tempdir();
    PostgreSQL::Test::Utils::append_to_file("$folder/document", $self->request(undef, GET => '/openapi.json')->{content});
    for (@responses ? @responses : @{ $self->{responses} }) {
        my ($method, $path, $status, $type, $body) = @$_;
        PostgreSQL::Test::Utils::append_to_file("$folder/responses",
            join("\t", $method, $path =~ s/[?].*//sr, $status, $type =~ s/;.*//r, encode_base64($body // '', '')) . "\n");
    }
    IPC::Run::run([ qw(node test/node/check-responses.mjs), "$folder/document", "$folder/responses" ], \undef, \my $findings)
      or croak 'the responses could not be checked';
    return $json->decode($findings);
}

sub verify_and_stop {
    my ($self) = @_;
    if ($self->{responses}) {
        my $found = $self->check_responses;
        Test::More::is(join("\n", @{ $found->{mismatches} }), '', "all $found->{checked} responses fit their schemas");
    }
    return $self->SUPER::verify_and_stop;
}

1;
