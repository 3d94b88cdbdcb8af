#!/usr/bin/perl
# Scanning a live graphql-js endpoint.
use strict;
use warnings;

use CatalogTest;
use DocumentServer qw(graphql_js read_text);
use Test::More;

my $TOKEN  = 'tok-5d20';
my $node   = CatalogTest->launch('graphql_endpoint');
my $shop   = read_text('test/readers/graphql/shop.graphql');
my $server = DocumentServer->graphql($shop, $TOKEN);

sub scan_endpoint {
    my ($name, $path, $token) = @_;
    $node->add($name, 'graphql', { url => $server->url($path) }, { token => $token // $TOKEN });
    return $node->scan($name);
}

# Everything about a connection's datasets but their references.
sub listing {
    my ($name) = @_;
    return $node->json(<<~'SQL', $name);
        SELECT jsonb_agg(jsonb_build_array(path, type, comment, catalog_fetch(ref) -> 'structure',
                   (SELECT jsonb_agg(jsonb_build_array(name, type, nullable, comment) ORDER BY position)
                    FROM catalog.columns c WHERE c.dataset = d.ref)) ORDER BY path)
        FROM catalog.datasets d WHERE connection = $1 AND NOT removed
        SQL
}

sub document {
    my ($name) = @_;
    return $node->fetch("mcp:schema_document:(graphql,$name,schema.graphql)");
}

subtest 'an endpoint gives the same datasets as its SDL' => sub {
    is_deeply([ @{ scan_endpoint('live', 'graphql') }{qw(status written)} ], [ 'ok', 7 ], 'the scan');
    $node->add('text', 'graphql', { document => $shop });
    $node->scan('text');
    is_deeply(listing('live'), listing('text'), 'the datasets');

    my ($original, $stored) = graphql_js(print => $shop, document('live')->{body});
    is_deeply($stored, { answer => $original->{answer} }, 'graphql-js builds the same schema from the document');
    is_deeply([ $node->scan('live')->{changed}, @{ document('live') }{qw(version media_type)} ],
        [ 0, 1, 'application/graphql' ], 'a second scan changes nothing');
    is($node->json(q{SELECT catalog_test_connection('live')})->{detail}, 'a document with 7 datasets', 'a test');
};

subtest 'older servers' => sub {
    is(scan_endpoint('recent', '2021')->{status}, 'ok', 'one that lacks @oneOf is read');
    is_deeply(listing('recent'), listing('text'), 'with deprecated arguments');

    is(scan_endpoint('old', 'old')->{status}, 'ok', 'one of 2018 is read');
    is_deeply($node->datasets('old'), $node->datasets('text'), 'with every field');
    is_deeply([ map { keys %$_ } graphql_js(build => map { document($_)->{body} } qw(recent old)) ],
        [qw(answer answer)], 'graphql-js builds their documents');
};

subtest 'refusals' => sub {
    like(scan_endpoint('closed', 'closed')->{error}, qr/introspection has been disabled/, 'introspection is off');
    like(scan_endpoint('denied', 'graphql', 'wrong')->{error}, qr/HTTP 401: it wants other credentials/, 'a wrong token');
    like(scan_endpoint('lost', 'nowhere')->{error}, qr/HTTP 404/, 'a wrong path');

    my $files = DocumentServer->files;
    $node->add('gated', 'graphql', { url => $files->serve('graphql', '', status => 401) });
    $node->scan('gated');
    is_deeply([ map { $_->{method} } $files->requests ], ['POST'], 'refused credentials are not tried again');

    $files->serve('graphql', '<html>Sign in</html>');
    like($node->scan('gated')->{error}, qr/login page/, 'a login page');
    $files->serve('graphql', '', fault => 'hang');
    $node->query(q{SELECT catalog_alter_connection('gated', '{"read_timeout": "300ms"}')});
    like($node->scan('gated')->{error}, qr/timed out/, 'a hang');
};

subtest 'a changing schema' => sub {
    $server->set_schema($shop =~ s/year: Int!/year: String!/r =~ s/  version: .*\n//r);
    is_deeply([ @{ $node->scan('live') }{qw(status changed removed)} ], [ 'ok', 1, 1 ], 'the scan');
    is(document('live')->{version}, 2, 'a new version of the document');
    is( $node->query(<<~'SQL'), 'year|Int!|String!', 'the history of an argument');
        SELECT column_name, previous_type, new_type
        FROM catalog_schema_history('mcp:dataset:(graphql,live,query.reports.sales)') WHERE version = 2
        SQL
};

$node->verify_and_stop;
done_testing;
