# Calls every route and MCP tool with odd values.  None may cause a crash or a 500.

use strict;
use warnings;

use CatalogServer;
use JSON::PP;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $node = CatalogServer->launch('odd', check_responses => 1, conf => 'catalog.worker = off');
$node->add('files', 'registered');
$node->register('files', { path => [qw(db s t)], columns => [ { name => 'id', type => 'bigint' } ] });
my $token = $node->user('boss', capabilities => [qw(admin curate ingest profile)]);
my $json  = JSON::PP->new->canonical->allow_nonref;
my @ODD   = (undef, '', -1, [undef], { a => undef });
my %VALID  = (string => 'files.db.s.t', integer => 1, number => 1, boolean => \0, array => []);
my %seen;

# Return sets of arguments in which one at a time is odd, and the other required ones are valid.
sub variations {
    my ($schema) = @_;
    my $properties = $schema->{properties} or return grep { ref } @ODD;
    my $valid = sub { return $_[0]{pattern} ? 'mcp:dataset:(registered,files,db.s.t)' : $VALID{ $_[0]{type} // '' } // {} };
    my %valid = map { $_ => $valid->($properties->{$_}) } @{ $schema->{required} // [] };
    my @all  = (\%valid);
    for my $name (sort keys %$properties) {
        push @all, map { +{ %valid, $name => $_ } } $properties->{$name}{type} ? @ODD[ 0 .. 2 ] : @ODD;
    }
    return @all;
}

sub try_request {
    my ($method, $path, $body) = @_;
    my $response = $node->request($token, $method, $path, $body);
    $seen{ $response->{status} }++;
    fail("$method $path " . $json->encode($body) . " gives $response->{status}: $response->{content}")
      if $response->{status} >= 500 || $response->{content} =~ /server's log has the reason/;
    return;
}

for my $tool ($node->tools($token)) {
    for my $action (@{ $tool->{inputSchema}{properties}{action}{enum} // [undef] }) {
        for my $arguments (variations($tool->{inputSchema})) {
            $arguments->{action} = $action if defined $action;
            try_request(POST => '/mcp', CatalogServer::tool_call($tool->{name}, $arguments));
        }
    }
}

my $paths = $node->get(undef, '/openapi.json')->{paths};
for my $path (sort keys %$paths) {
    my $url = $path =~ s/\{fqn\}/s.t/r =~ s/\{connection\}/files/r =~ s/\{\w+\}/1/r;
    for my $method (sort keys %{ $paths->{$path} }) {
        my $operation = $paths->{$path}{$method};
        my $body      = $operation->{requestBody};
        try_request(uc $method, $url, $_) for $body ? variations($body->{content}{'application/json'}{schema}) : undef;
        try_request(uc $method, "$url?$_->{name}=-1") for grep { $_->{in} eq 'query' } @{ $operation->{parameters} };
    }
}

cmp_ok($seen{$_}, '>', 100, "many were answered with $_") for 200, 400;
unlike(slurp_file($node->logfile), qr/terminated by signal|exited with exit code/, 'no process ended');
$node->verify_and_stop;
done_testing();
