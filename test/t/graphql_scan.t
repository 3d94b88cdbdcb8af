#!/usr/bin/perl
# Scanning a graphql connection whose schema is a file: SDL or introspection JSON.
use strict;
use warnings;
use utf8;

use CatalogTest;
use DocumentServer qw(graphql_js gzipped read_text saved_forms);
use Encode         qw(encode);
use JSON::PP;
use Test::More;

my $node    = CatalogTest->launch('graphql_scan');
my $server  = DocumentServer->files;
my $shop    = read_text('test/readers/graphql/shop.graphql');
my @queries = map { "query.$_" } qw(orders receipt reports reports.sales reports.updated version);
my ($introspection) = map { $_->{answer} } graphql_js(introspect => $shop);

# Scans, and returns [status, written, changed, removed, error].
sub outcome {
    my ($name) = @_;
    return [ @{ $node->scan($name) }{qw(status written changed removed error)} ];
}

sub body {
    my ($name) = @_;
    return $node->json('SELECT to_jsonb(catalog_download_document(ref)) FROM catalog.documents WHERE connection = $1', $name);
}

subtest 'SDL given as text' => sub {
    $node->add('text', 'graphql', { document => $shop });
    is_deeply(outcome('text'),         [ 'ok', 7, 7, 0, undef ],        'the scan');
    is_deeply($node->datasets('text'), [ 'mutation.cancel', @queries ], 'its datasets');
    is(body('text'), $shop, 'the document is the text');

    my $orders = $node->fetch('mcp:dataset:(graphql,text,query.orders)');
    is_deeply(
        [ @$orders{qw(type comment schema_document)}, $orders->{structure}{returns} ],
        [
            'query', qq{Orders, newest first.\n\n  Indented, with a café and """ in it.},
            'mcp:schema_document:(graphql,text,"schema.graphql")', '[Order!]!'
        ],
        'a field');
    is_deeply(
        [ map { [ @$_{qw(name type comment)}, 0 + $_->{nullable} ] } @{ $orders->{columns} } ],
        [
            [ 'first',  'Int!',        'How many, at most.', 0 ],
            [ 'filter', 'OrderFilter', undef,                1 ],
            [ 'grid',   '[[Int!]]!',   undef,                0 ],
            [ 'since',  'Instant',     undef,                1 ]
        ],
        'its arguments are the columns');
    like($node->error(q{SELECT catalog_alter_connection('text', $1)}, { sdl_url => $server->url('a') }),
        qr/^22023: give exactly one of the options "url", "sdl_url", "document"/, 'sdl_url is refused beside document');
};

subtest 'however it is saved and served' => sub {
    $node->add('served', 'graphql', { sdl_url => $server->serve('shop', encode('UTF-8', $shop)) });
    is_deeply(outcome('served'), [ 'ok', 7, 7, 0, undef ], 'the first scan');
    for my $form (saved_forms($shop)) {
        my ($title, $bytes, $headers) = @$form;
        $server->serve('shop', $bytes, headers => $headers);
        is_deeply(outcome('served'), [ 'ok', 7, 0, 0, undef ], $title);
    }
    is($node->query(q{SELECT version FROM catalog.documents WHERE connection = 'served'}), 1, 'none is a new version');

    my @bodies;
    for my $form ([ CRLF => $shop =~ s/\n/\r\n/gr ], [ introspection => $introspection ], [ 'in data' => qq({"data": $introspection}) ]) {
        $server->serve('shop', encode('UTF-8', $form->[1]));
        is_deeply(outcome('served'), [ 'ok', 7, 0, 0, undef ], $form->[0]);
        push @bodies, body('served');
    }
    my ($original, @stored) = graphql_js(print => $shop, @bodies);
    is_deeply(\@stored, [ ({ answer => $original->{answer} }) x 3 ], 'graphql-js builds the same schema from each');
};

subtest 'a schema that needs repair' => sub {
    my $subgraph = read_text('test/readers/graphql/subgraph.graphql');
    $node->add('subgraph', 'graphql', { document => $subgraph });
    my $scan = $node->scan('subgraph');
    is($scan->{status}, 'ok', 'is read');
    like("@{ $scan->{warnings} }", qr/"AWSDateTime" is never defined/, 'with a warning');
    is_deeply([ map { keys %$_ } graphql_js(build => $subgraph, body('subgraph')) ], [qw(error answer)],
        'graphql-js builds only the stored form');
};

subtest 'a bad file removes nothing' => sub {
    my $bytes = encode('UTF-8', $shop);
    my $before = body('served');
    for my $case (
        [ 'a login page',   '38000', qr/login page: line 1/,                      '<html><form>' ],
        [ 'a syntax error', '38000', qr/line 15: expected ":", found "ID"/,       $bytes =~ s/id: ID!/id ID!/r ],
        [ 'cut SDL',        '38000', qr/line 15: .*the document ends/,            $bytes =~ s/id: ID!\K.*//sr ],
        [ 'SDL cut between types', '38000', qr/line 5: .*"ShopMutation" is used but never/, $bytes =~ s/type ShopMutation.*//sr ],
        [ 'cut JSON',       '38000', qr/line 1: the text ends too early/,         substr $introspection, 0, 200 ],
        [ 'deep nesting',   '54000', qr/deeper than 200 levels/,                  'type Query { a: ' . '[' x 1e6 ],
        [ 'a gzip bomb',    '54000', qr/larger than 64 MiB/,                      gzipped(' ' x 2**20) x 65 ])
    {
        my ($title, $sqlstate, $message, $served) = @$case;
        $server->serve('shop', $served);
        like($node->scan('served')->{error}, $message, $title);
        is($node->json(q{SELECT catalog_test_connection('served')})->{sqlstate}, $sqlstate, "$title: its SQLSTATE");
    }
    is_deeply($node->datasets('served'), [ 'mutation.cancel', @queries ], 'the datasets stay');
    is(body('served'), $before, 'and the document');
};

subtest 'a last type with no body' => sub {
    my $bare = "type Query { a: Int }\ntype Mutation\n";
    $node->add('bare', 'graphql', { sdl_url => $server->serve('bare', $bare) });
    like("@{ $node->scan('bare')->{warnings} }", qr/line 2: .*"Mutation" has no body/, 'is warned of');
    $server->serve('bare', "$bare\{ m: Int }\n");
    is_deeply(outcome('bare'), [ 'ok', 2, 1, 0, undef ], 'a body is added');
    $server->serve('bare', $bare);
    like($node->scan('bare')->{error}, qr/cut short at line 2: .*"assume_whole"/, 'losing the body again counts as a truncation');
    $node->query(q{SELECT catalog_alter_connection('bare', '{"assume_whole": true}')});
    is_deeply(outcome('bare'), [ 'ok', 1, 0, 1, undef ], 'unless it is assumed whole');
};

subtest 'browsing' => sub {
    my $browse = sub {
        my ($path) = @_;
        return [ split /\n/, $node->query(q{SELECT name, level, dataset_count FROM catalog_browse('text', $1)}, $path) ];
    };
    is_deeply($browse->('{}'), [ 'mutation|namespace|1', 'query|namespace|6' ], 'the roots');
    is_deeply(
        $browse->('{query}'),
        [ 'orders|operation|1', 'receipt|operation|1', 'reports|namespace|2', 'reports|operation|1', 'version|operation|1' ],
        'a namespace is a field too');
    is_deeply($browse->('{query,reports}'),       [ 'sales|operation|1', 'updated|operation|1' ], 'its fields');
    is_deeply($browse->('{query,reports,sales}'), ['year|column|'],                               'arguments');
};

subtest 'excluding mutations' => sub {
    $node->exclude('text', 'mutation');
    is_deeply(outcome('text'),         [ 'ok', 6, 0, 1, undef ], 'the scan');
    is_deeply($node->datasets('text'), \@queries,                'only queries are left');

    $node->exclude('text', undef);
    is_deeply(outcome('text'), [ 'ok', 7, 1, 0, undef ], 'they return');
};

$node->verify_and_stop;
done_testing;
