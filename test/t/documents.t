#!/usr/bin/perl
# Stored schema documents: their names, their versions, who may read them, and long bodies.
use strict;
use warnings;
use utf8;

use CatalogTest;
use Digest::MD5    qw(md5_hex);
use DocumentServer qw(read_bytes read_text);
use Encode         qw(encode_utf8);
use Test::More;

my $MIB     = 1024 * 1024;
my $node    = CatalogTest->launch('documents');
my $server  = DocumentServer->files;
my $library = 'test/readers/openapi/library';
my $yaml    = read_bytes("$library.yaml");
my $ref     = 'mcp:schema_document:(api,billing,"openapi.yaml")';

sub listed {
    my ($name) = @_;
    return $node->query('SELECT filename, media_type, version FROM catalog.documents WHERE connection = $1', $name);
}

subtest 'a document and its datasets' => sub {
    $node->add('billing', 'api', { url => $server->serve('spec', $yaml) });
    is($node->fetch($ref), undef, 'there is none before a scan');
    $node->scan('billing');

    my $document = $node->fetch($ref);
    is_deeply(
        [ @$document{qw(ref entity media_type version size_bytes body note)} ],
        [ $ref, 'schema_document', 'application/yaml', 1, length $yaml, read_text("$library.yaml"), undef ],
        'the document');
    is_deeply(
        $node->json(q{SELECT jsonb_agg(jsonb_build_array(f -> 'schema_document', f -> 'references'))
                      FROM catalog.datasets, catalog_fetch(ref) f}),
        [ ([ $ref, [$ref] ]) x 4 ], 'each dataset names it');
    is($node->fetch('mcp:schema_document:(api,billing,other.yaml)'),       undef, 'another filename is not found');
    is($node->fetch('mcp:schema_document:(graphql,billing,openapi.yaml)'), undef, 'nor another kind');
};

subtest 'versions' => sub {
    $node->add('changing', 'api', { url => $server->serve('changing', $yaml) });
    $node->scan('changing');
    my $first = $node->query(q{SELECT updated_at FROM catalog.documents WHERE connection = 'changing'});
    $node->scan('changing');
    is($node->query(q{SELECT version, updated_at FROM catalog.documents WHERE connection = 'changing'}),
        "1|$first", 'the same content is the same version');

    $server->serve('changing', "$yaml# A remark.\n");
    is($node->scan('changing')->{changed}, 0,              'an edit that changes no dataset');
    is(listed('changing'), 'openapi.yaml|application/yaml|2', 'is a new version');

    $server->serve('changing', read_bytes("$library.json"));
    $node->scan('changing');
    is(listed('changing'), 'openapi.json|application/json|3', 'another media type replaces the one document');

    $node->alter('changing', { filename => 'Books (v2).json' });
    $node->scan('changing');
    is(listed('changing'), 'Books (v2).json|application/json|3', 'a new name is no new version');
    is($node->fetch('mcp:dataset:(api,changing,getBook)')->{schema_document},
        'mcp:schema_document:(api,changing,"Books (v2).json")', 'the datasets follow it');
};

subtest 'the name comes from the address' => sub {
    my $count = 0;
    $server->serve($_, $yaml) for 'my api.yml', 'API.YAML', 'books.yaml.gz', 'spec.php';
    for my $case (
        [ 'my%20api.yml?v=2.json', 'my api.yml' ],
        [ 'API.YAML',              'API.YAML' ],
        [ 'books.yaml.gz',         'books.yaml' ],
        [ 'spec.php',              'openapi.yaml' ])
    {
        my $name = 'named' . ++$count;
        $node->add($name, 'api', { url => $server->url($case->[0]) });
        $node->scan($name);
        is(listed($name), "$case->[1]|application/yaml|1", $case->[0]);
    }
};

subtest 'who may read a document' => sub {
    $node->query(<<~'SQL');
        CREATE ROLE reader; CREATE ROLE denied; CREATE ROLE stranger; CREATE ROLE administrator;
        SELECT catalog_set_persona('readers', '{reader}', '{bill*}');
        SELECT catalog_set_persona('others', '{denied}', '{*}', '{billing}');
        SELECT catalog_set_persona('admins', '{administrator}', '{*}', '{}', '{admin}');
        SQL
    my $sees = sub {
        my ($role) = @_;
        return $node->query("SET ROLE $role; SELECT catalog_fetch(\$1) IS NOT NULL, count(*) FROM catalog.documents WHERE ref = \$1", $ref);
    };
    my $download = sub {
        my ($role) = @_;
        return $node->error("SET ROLE $role; SELECT catalog_download_document(\$1)", $ref);
    };

    is($sees->('reader'), 't|1', 'a persona that reaches the connection');
    like($download->('reader'), qr/^42501/, 'may not download it');
    is($download->('administrator'), '', 'an administrator may');
    for my $role (qw(denied stranger)) {
        is($sees->($role), 'f|0', "$role does not see it");
        like($download->($role), qr/^42704/, 'and is told that it does not exist');
    }

    $node->alter('billing', { governed => \1 });
    is_deeply([ map { $sees->($_) } qw(reader administrator) ], [ 'f|0', 't|1' ], 'on a governed connection a persona is not enough');
};

subtest 'a long body is cut' => sub {
    my $head = "type Query { a: Int }\n#";
    $node->add('long', 'graphql', { sdl_url => $server->url('long') });
    my $long = 'mcp:schema_document:(graphql,long,schema.graphql)';

    # The last character has four bytes, and $over of them lie past the limit.
    for my $over (0 .. 4) {
        my $kept  = $head . 'x' x ($MIB - length($head) - 4 + $over);
        my $whole = encode_utf8("$kept📚");
        my $shown = $over == 0 ? $whole : $kept;
        $server->serve('long', $whole);
        $node->scan('long');

        my ($digest, $size, $note) = @{ $node->json(<<~'SQL', $long) };
            SELECT jsonb_build_array(md5(f ->> 'body'), f -> 'size_bytes', f -> 'note') FROM catalog_fetch($1) f
            SQL
        is_deeply([ $digest, $size ], [ md5_hex($shown), $MIB + $over ], "$over bytes over: the body and its size");
        like($note // '', $over == 0 ? qr/\A\z/ : qr/first ${\length $shown} of $size bytes/, 'the note');
        is($node->query('SELECT md5(catalog_download_document($1))', $long), md5_hex($whole), 'the download is whole');
    }
};

subtest 'purging a connection deletes its document' => sub {
    $node->forget('billing');
    $node->add('billing', 'api', { url => $server->url('spec') });
    is($node->fetch($ref), undef, 'a new connection of that name has none');
};

$node->verify_and_stop;
done_testing;
