#!/usr/bin/perl
# Scanning an api connection: how a document's operations become datasets.
use strict;
use warnings;
use utf8;

use CatalogTest;
use DocumentServer qw(read_bytes read_text saved_forms);
use Encode         qw(encode);
use JSON::PP;
use Test::More;

my $node    = CatalogTest->launch('api_scan');
my $server  = DocumentServer->files;
my $library = 'test/readers/openapi/library.yaml';
my @names   = ('DELETE /books/{id}', 'GET /books', 'books.add', 'getBook');

# Scans, and returns [status, written, changed, removed, error].
sub outcome {
    my ($name) = @_;
    return [ @{ $node->scan($name) }{qw(status written changed removed error)} ];
}

sub operation {
    my ($connection, $name) = @_;
    return $node->json(q{SELECT catalog_fetch(mcp_dataset('api', $1, ARRAY[$2]))}, $connection, $name);
}

subtest 'a document given as text' => sub {
    $node->add('text', 'api', { document => read_text($library) });
    is_deeply(outcome('text'),         [ 'ok', 4, 4, 0, undef ], 'the first scan');
    is_deeply($node->datasets('text'), \@names,                  'its datasets');
    is_deeply(outcome('text'),         [ 'ok', 4, 0, 0, undef ], 'the second changes nothing');

    my $get = operation('text', 'getBook');
    is_deeply(
        [ @$get{qw(ref type comment columns)} ],
        [ 'mcp:dataset:(api,text,getBook)', 'operation', "One book\n\nBy its number.", [] ],
        'an operation');
    is_deeply([ @{ $get->{structure} }{qw(method path tags deprecated)} ],
        [ 'GET', '/books/{id}', [], JSON::PP::false ], 'its structure');
    is_deeply(
        [ map { [ @$_{qw(name in type description)}, 0 + $_->{required} ] } @{ $get->{structure}{parameters} } ],
        [
            [ 'id',    'path',   'integer', undef,         1 ],
            [ 'trace', 'header', undef,     'For support', 0 ],
            [ 'id',    'query',  'boolean', undef,         1 ]
        ],
        'its parameters');

    my $add = $node->fetch('mcp:dataset:(api,text,"books.add")');
    is_deeply([ $add->{path}, $add->{structure}{tags} ], [ ['books.add'], [ 'books', 'café' ] ],
        'a dotted operationId is one part');
    my $list = operation('text', 'GET /books');
    is_deeply([ $list->{comment}, $list->{structure}{deprecated} ],
        [ qq{Lists "every" book.\nSlowly. 📚}, JSON::PP::true ], 'a deprecated operation with no id');
};

subtest 'a document given as JSON' => sub {
    $node->add('object', 'api', { document => { swagger => '2.0', paths => { '/a' => { get => {} } } } });
    is_deeply(outcome('object'),         [ 'ok', 1, 1, 0, undef ], 'the scan');
    is_deeply($node->datasets('object'), ['GET /a'],               'its dataset');
};

subtest 'exactly one of url and document is required' => sub {
    my $add = q{SELECT catalog_add_connection('bad', 'api', $1)};
    like($node->error($add, {}), qr/^22023: give exactly one of the options "url", "document"/, 'none');
    like($node->error($add, { url => $server->url('a'), document => 'a' }), qr/^22023: give exactly one/, 'both');
};

subtest 'however it is saved and served' => sub {
    $node->add('served', 'api', { url => $server->serve('spec', read_bytes($library)) });
    is_deeply(outcome('served'),         [ 'ok', 4, 4, 0, undef ], 'the first scan');
    is_deeply($node->datasets('served'), \@names,                  'its datasets');

    my $text = read_text($library);
    for my $form (saved_forms($text)) {
        my ($title, $bytes, $headers) = @$form;
        $server->serve('spec', $bytes, headers => $headers);
        is_deeply(outcome('served'), [ 'ok', 4, 0, 0, undef ], $title);
    }
    is($node->query(q{SELECT version, media_type FROM catalog.documents WHERE connection = 'served'}),
        '1|application/yaml', 'none of them is a new version');

    my $crlf = $text =~ s/\n/\r\n/gr;
    for my $form (
        [ 'CRLF',                      encode('UTF-8',    $crlf) ],
        [ 'UTF-16 as Windows saves it', encode('UTF-16LE', "\x{FEFF}$crlf") ],
        [ 'anchors',                   read_bytes('test/readers/openapi/library-anchors.yaml') ],
        [ 'JSON',                      read_bytes('test/readers/openapi/library.json') ])
    {
        $server->serve('spec', $form->[1]);
        is_deeply(outcome('served'), [ 'ok', 4, 0, 0, undef ], $form->[0]);
    }
};

subtest 'a changing document' => sub {
    my $publish = sub {
        return $server->serve('changing', "openapi: 3.0.3\npaths:\n" . join '', map { "  $_\n" } @_);
    };
    my $kept = '/kept: {get: {operationId: kept}}';
    my @all  = ($kept, '/split: {get: {operationId: one}, put: {}}', '/splitter: {get: {operationId: gone}}');
    $node->add('changing', 'api', { url => $publish->(@all) });
    is_deeply(outcome('changing'), [ 'ok', 4, 4, 0, undef ], 'the first scan');

    $server->requests;
    $publish->($kept, sprintf '/split: {$ref: "%s"}', $server->serve('split.yaml', 'get: {}'));
    my $scan = $node->scan('changing');
    is_deeply([ @$scan{qw(status written removed)}, map { $_->{path} } @{ $scan->{unread} } ],
        [ 'partial', 1, 1, '/split' ], 'a path item behind an external $ref is unread');
    like($scan->{unread}[0]{error}, qr/split.yaml" of the path item points outside/, 'with the reason');
    is_deeply($node->datasets('changing'), [ 'PUT /split', 'kept', 'one' ], 'only its operations are kept from removal');
    is_deeply([ map { $_->{url} } $server->requests ], ['/changing'], 'the $ref is not downloaded');

    $publish->('/kept: {get: {operationId: kept, summary: New}}');
    is_deeply(outcome('changing'), [ 'ok', 1, 1, 2, undef ], 'they are removed once their path is deleted');
    is(operation('changing', 'kept')->{comment}, 'New', 'a comment follows the document');
    ok(operation('changing', 'one')->{removed}, 'a removed operation can still be fetched');

    $publish->(@all);
    $node->scan('changing');
    is_deeply($node->datasets('changing'), [ 'PUT /split', 'gone', 'kept', 'one' ], 'they return');
};

subtest 'an operation that can no longer be read' => sub {
    my $head = "openapi: 3.0.3\npaths:\n";
    my $get  = "  /b: {get: {operationId: b}}\n";
    $node->add('hidden', 'api', { url => $server->serve('hidden', "$head$get") });
    $node->scan('hidden');
    for my $case (
        [ 'behind an external $ref', "  /b: {get: {\$ref: b.yaml}}\n",       ['b'] ],
        [ 'under a repeated path',   "$get  /b: {post: {operationId: c}}\n", [qw(b c)] ])
    {
        my ($title, $paths, $names) = @$case;
        $server->serve('hidden', "$head$paths");
        is_deeply([ map { $_->{path} } @{ $node->scan('hidden')->{unread} } ], ['/b'], "$title: unread");
        is_deeply($node->datasets('hidden'), $names, "$title: its dataset stays, with no duplicate");
    }
};

subtest 'awkward names and text' => sub {
    my $long = 'x' x 2000;
    $node->add('awkward', 'api', { document => <<~"JSON" });
        {"swagger": "2.0", "paths": {"/a": {
          "get": {"operationId": " a(\\"b\\"), c ", "summary": "nul\\u0000 half\\ud83d", "tags": ["\\u0000\\udc00"]},
          "put": {"operationId": "$long"},
          "post": {"operationId": "Case"}, "head": {"operationId": "case"}}}}
        JSON
    my $scan = $node->scan('awkward');
    is_deeply([ $scan->{status}, scalar @{ $scan->{unread} } ], [ 'partial', 1 ], 'an overlong name is unread');
    is_deeply($node->datasets('awkward'), [ ' a("b"), c ', 'Case', 'case' ], 'the others are kept as written');
    my $odd = operation('awkward', ' a("b"), c ');
    is_deeply([ $odd->{comment}, $odd->{structure}{tags} ],
        [ "nul\x{FFFD} half\x{FFFD}", ["\x{FFFD}\x{FFFD}"] ], 'what PostgreSQL cannot store is replaced');
};

subtest 'browsing' => sub {
    is($node->query(q{SELECT level, dataset_count, last_synced_at IS NOT NULL FROM catalog_browse() WHERE name = 'text'}),
        'source|4|t', 'the source');
    is($node->query(q{SELECT name, level, ref FROM catalog_browse('text')}), <<~'ROWS' =~ s/\n\z//r, 'its operations');
        DELETE /books/{id}|operation|mcp:dataset:(api,text,DELETE /books/{id})
        GET /books|operation|mcp:dataset:(api,text,GET /books)
        books.add|operation|mcp:dataset:(api,text,"books.add")
        getBook|operation|mcp:dataset:(api,text,getBook)
        ROWS
};

subtest 'testing a connection' => sub {
    $node->add('tested', 'api', { url => $server->serve('tested', read_bytes($library)) });
    is_deeply(
        $node->json(q{SELECT catalog_test_connection('tested')}),
        { connection => 'tested', ok => JSON::PP::true, detail => 'a document with 4 datasets' },
        'it reads the document');
    is( $node->query(<<~'SQL'), '', 'and stores nothing');
        SELECT ref FROM catalog.datasets WHERE connection = 'tested'
        UNION ALL SELECT ref FROM catalog.documents WHERE connection = 'tested'
        SQL
};

$node->verify_and_stop;
done_testing;
