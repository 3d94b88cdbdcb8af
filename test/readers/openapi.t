#!/usr/bin/perl
# The OpenAPI reader, through build/read-openapi.  Run from the repository's root.
use strict;
use warnings;
use utf8;

use DocumentReader     qw(corpus_cases run_reader slurp);
use Encode             qw(encode);
use IO::Compress::Gzip qw(gzip);
use JSON::PP;
use Test::More;

my $FIXTURES  = 'test/readers/openapi';
my $MALFORMED = '38000';
my $LIMIT     = '54000';
my $HEAD      = "openapi: 3.0.3\n";
my $JSON      = JSON::PP->new->utf8;

sub fixture {
    my ($name) = @_;
    return slurp("$FIXTURES/$name");
}

# What the reader makes of a document that it must accept.
sub listing {
    my ($bytes) = @_;
    my ( $status, $out, $error ) = run_reader( 'openapi', $bytes );
    die "the reader failed ($status): $error" if $status != 0;
    my @rows     = map  { $JSON->decode($_) } split /\n/, $out;
    my @datasets = grep { $_->{path} } @rows;
    return {
        datasets => \@datasets,
        names    => [ map { @{ $_->{path} } } @datasets ],
        unread   =>
          { map { ( "$_->{where}=$_->{unread}" => $_->{error} ) } grep { $_->{where} } @rows },
        warnings => [ map { $_->{warning} // () } @rows ],
        document => $rows[-1],
    };
}

# Tests that the document gives datasets with these names, in this order.
sub lists {
    my ( $bytes, $names, $title ) = @_;
    return is_deeply( listing($bytes)->{names}, $names, $title );
}

# Tests that the reader raises an error with this SQLSTATE and a matching message.
sub refuses {
    my ( $bytes, $state, $message, $title ) = @_;
    my ( $status, undef, $error ) = run_reader( 'openapi', $bytes );
    return like( ( $status >> 8 ) . " $error", qr/\A2 $state .*$message/, "refuses $title" );
}

sub boolean {
    my ($value) = @_;
    return $value ? JSON::PP::true : JSON::PP::false;
}

sub parameter {
    my ( $name, $in, $required, $type, $description ) = @_;
    return {
        name        => $name,
        in          => $in,
        required    => boolean($required),
        type        => $type,
        description => $description,
    };
}

sub operation {
    my ( $name, $method, $path, %rest ) = @_;
    return {
        path      => [$name],
        type      => 'operation',
        comment   => $rest{comment},
        columns   => [],
        structure => {
            method     => $method,
            path       => $path,
            parameters => $rest{parameters} // [],
            tags       => $rest{tags}       // [],
            deprecated => boolean( $rest{deprecated} ),
        },
    };
}

my $trace   = parameter( 'trace', 'header', 0, undef, 'For support' );
my $library = [
    operation(
        'books.add', 'POST', '/books',
        comment => 'Add a book',
        tags    => [ 'books', 'café' ]
    ),
    operation(
        'GET /books',
        'GET', '/books',
        comment    => qq{Lists "every" book.\nSlowly. 📚},
        deprecated => 1,
        parameters => [
            parameter( 'limit',  'query', 0, 'integer', 'At most' ),
            parameter( 'filter', 'query', 0, 'object' )
        ]
    ),
    operation(
        'getBook',
        'GET',
        '/books/{id}',
        comment    => "One book\n\nBy its number.",
        parameters => [
            parameter( 'id', 'path', 1, 'integer' ),
            $trace,
            parameter( 'id', 'query', 1, 'boolean' )
        ]
    ),
    operation(
        'DELETE /books/{id}', 'DELETE', '/books/{id}',
        comment    => 'Withdraw',
        parameters => [ parameter( 'id', 'path', 1, 'string' ), $trace ]
    ),
];

subtest 'one document, however it is written and saved' => sub {
    for my $name (qw(library.yaml library.json library-anchors.yaml)) {
        my $bytes    = fixture($name);
        my $text     = Encode::decode( 'UTF-8', $bytes );
        my $crlf     = $text =~ s/\n/\r\n/gr;
        my ($format) = $name =~ /[.](\w+)\z/;
        gzip( \$bytes, \my $packed ) or die 'gzip failed';

        for my $form (
            [ 'UTF-8',    $bytes,                                $text ],
            [ 'BOM',      "\xEF\xBB\xBF$bytes",                  $text ],
            [ 'CRLF',     encode( 'UTF-8', $crlf ),              $crlf ],
            [ 'UTF-16LE', encode( 'UTF-16LE', "\x{FEFF}$crlf" ), $crlf ],
            [ 'UTF-16BE', encode( 'UTF-16BE', "\x{FEFF}$text" ), $text ],
            [ 'gzip',     $packed,                               $text ],
          )
        {
            my ( $title, $saved, $body ) = @{$form};
            my $read = listing($saved);
            is_deeply( $read->{datasets}, $library, "$name, $title: datasets" );
            is_deeply(
                $read->{document},
                {
                    media_type => "application/$format",
                    filename   => "openapi.$format",
                    body       => $body
                },
                "$name, $title: document"
            );
        }
    }
};

subtest 'Swagger 2.0' => sub {
    my $read = listing( fixture('swagger.yaml') );
    is_deeply( $read->{names}, [ '007', '1.50', 'HEAD /firings', 'PATCH /firings', 'null' ],
        'names' );
    is_deeply(
        $read->{datasets}[0],
        operation(
            '007', 'POST',
            '/firings',
            tags       => ['kiln'],
            parameters => [
                parameter( 'cone', 'formData', 0, 'number' ),
                parameter( 'load', 'body',     1, 'array' )
            ]
        ),
        'parameters'
    );
    is_deeply( $read->{unread}, {}, 'all is read' );
};

subtest 'references and OpenAPI 3.2' => sub {
    my $read    = listing( fixture('references.yaml') );
    my @escaped = ( 'escaped', 'query', 0, 'string | null' );
    is_deeply(
        $read->{datasets},
        [
            operation( 'chained', 'GET', '/chain' ),
            operation( 'own',     'PUT', '/chain' ),
            operation(
                'search',       'QUERY',
                '/search/{in}', parameters => [ parameter( @escaped, 'Near' ) ]
            ),
            operation(
                'COPY /search/{in}', 'COPY',
                '/search/{in}',      parameters => [ parameter( @escaped, 'Far' ) ]
            ),
            operation( 'GET /copy',  'GET', '/copy' ),
            operation( 'PUT /copy',  'PUT', '/copy' ),
            operation( 'overridden', 'PUT', '/split' ),
        ],
        'datasets'
    );
    my %reasons = (
        'path=/elsewhere' => qr{"paths/elsewhere.yaml" of the path item points outside},
        'path=/circle'    => qr/cycle/,
        'path=/dangling'  => qr/absent" of the path item has no target/,
        'path=/included'  => qr/at line 44 is not a mapping/,
        'path=/split'     => qr{"operations/get.yaml" of an operation points outside},
    );
    is_deeply( [ sort keys %{ $read->{unread} } ], [ sort keys %reasons ], 'unread paths' );
    like( $read->{unread}{$_}, $reasons{$_}, "why $_" ) for sort keys %reasons;

    is_deeply(
        [ grep { /parameter/ } @{ $read->{warnings} } ],
        [
            map { "a parameter is left out: the \$ref $_" }
              '"#/components/parameters/circle" at line 25 is part of a cycle or of too long a chain',
            '"#/components/parameters/absent" at line 26 has no target',
            '"common.yaml#/page" at line 27 points outside the document'
        ],
        'parameters that cannot be followed'
    );
    is_deeply(
        listing("${HEAD}paths: {/a: {parameters: {\$ref: p.yaml}, get: {}, put: {}}}")->{warnings},
        ['a parameter is left out: the $ref "p.yaml" at line 2 points outside the document'],
        'a list of parameters behind a $ref is warned of once'
    );
    lists( "${HEAD}paths: {/a: {get: {\$ref: a.yaml, operationId: a}, put: {\$ref: b.yaml}}}",
        ['a'], 'an operation in another file is listed only if its operationId is beside the $ref' );

    lists( "${HEAD}x-all: {/a: {get: {}}}\npaths: {\$ref: '#/x-all'}\n",
        ['GET /a'], 'paths by $ref' );
};

subtest 'escapes in a $ref' => sub {
    for my $case (
        [ 'a%20b%C3%A9', 'a bé' ], [ 'a%2Fb', 'a/b' ], [ '~01~1~', '~1/~' ], [ '%7E1', '/' ],
        [ '100%+%zz', '100%+%zz' ], [ '%00%41', '%00A' ]
      )
    {
        my ( $token, $key ) = @{$case};
        lists( encode( 'UTF-8', "${HEAD}x-items: {'$key': {get: {}}}\npaths: {/a: {\$ref: '#/x-items/$token'}}\n" ),
            ['GET /a'], $token );
    }
};

# A scan hashes this text, so another spelling would make it rewrite unchanged datasets.
subtest 'the spelling of a structure' => sub {
    my ( undef, $out ) = run_reader( 'openapi', $HEAD . 'paths: {/a: {get: {tags: ["\b\f\n\r\t\x01 \\\\n \" /"]}}}' );
    is( $out =~ /"tags":\[(.*?)\]/ ? $1 : $out, '"\u0008\u000c\u000a\u000d\u0009\u0001 \\\\n \" /"',
        'control characters are written as \u00XX' );
};

subtest 'names' => sub {
    is_deeply(
        listing("${HEAD}paths: {/a: {get: {operationId: a}, put: {operationId: a}, post: {}}}")->{warnings},
        ['the operationId "a" is used again, so that operation is named "PUT /a"'],
        'a repeated operationId is warned of'
    );
    lists( qq(${HEAD}paths: {/a: {get: {"\xC2\xA0a": 1, x-b: {\xC2\xA0c: 1}}}}),
        ['GET /a'], 'a quoted or deep key may begin with a no-break space' );
    lists(
        "${HEAD}paths: {/a: {get: {operationId: GET /b}, put: {operationId: GET /b (2)}}, /b: {get: {}}}",
        [ 'GET /b', 'GET /b (2)', 'GET /b (3)' ],
        'a generated name that is already in use gets a number'
    );
    lists(
        '{"swagger": 2.0, "paths": {"/a": {"get": {"operationId": 12}, "put": {"operationId": 1.50}}}}',
        [ '12', '1.50' ],
        'numbers in JSON'
    );
    lists(
        '{"swagger": "2.0", "paths": {"/\u0000a": {"get": {}}, "/\u0000b": {"get": {}}, "/\\\\u0000": {"get": {}}}}',
        [ "GET /\x{FFFD}a", "GET /\x{FFFD}b", 'GET /\u0000' ],
        'NUL in JSON keys'
    );
    lists(
        '{"swagger": "2.0", "paths": {"/a": {"get": {}}, "/b": {"get": {}}, "/a": {"put": {}}}}',
        [ 'PUT /a', 'GET /b' ],
        'a repeated key in JSON'
    );
};

subtest 'repeated keys' => sub {
    my $json = <<~'JSON';
        {"openapi": "3.2.0", "paths": {
          "/a": {"get": {"tags": [], "tags": []}, "summary": "", "summary": ""},
          "/b": {"get": {}}, "/c": {"get": {},
          "get": {}},
          "\/b": {"post": {}},
          "/d": {"additionalOperations": {"COPY": {}, "COPY": {}}}},
          "x-other": {"/a": [{"/a": 1}]}}
        JSON
    for my $form ( [ JSON => $json ], [ YAML => "--- $json" ] ) {
        my ( $title, $text ) = @{$form};
        my $read = listing($text);
        is_deeply( $read->{names}, [ 'GET /a', 'POST /b', 'GET /c', 'COPY /d' ], "$title: the last counts" );
        is_deeply(
            $read->{unread},
            {
                'path=/b' => '"/b" is given again at line 5, and only the last is read',
                'path=/c' => '"get" is given again at line 4, and only the last is read',
                'path=/d' => '"COPY" is given again at line 6, and only the last is read',
            },
            "$title: paths that may have lost operations are unread"
        );
        is_deeply(
            listing( $text =~ s/"x-other".*/"paths": {}}/sr )->{warnings},
            ['"paths" is given again at line 7, and only the last counts'],
            "$title: a repeated 'paths' is warned of"
        );
    }
    is_deeply( [ keys %{ listing("${HEAD}paths: {/a: &a {get: {}}, /b: {}, /b: *a}")->{unread} } ],
        ['path=/b'], 'a repeated key whose value is an alias does not affect the anchor' );
    is_deeply( listing("${HEAD}paths: {/a: &a {get: {}}, /b: {<<: *a, get: {}}}")->{unread},
        {}, 'a merged key may be replaced' );
};

subtest 'anchors and tabs of YAML 1.2' => sub {
    my $summary = '*a.b* &é; "x" \\ &c#d';
    for my $name ( 'a.b/c', 'é', 'a#1+*' ) {
        my $text = encode( 'UTF-8', <<~"YAML" );
            ${HEAD}paths:
              /a: &$name
                get:
                  summary: '$summary'
                  tags:
                  -\tone
                  - \t two
              /b: *$name
              /c: {<<: [*$name]}
            YAML
        is_deeply(
            listing($text)->{datasets},
            [ map { operation( "GET /$_", 'GET', "/$_", comment => $summary, tags => [qw(one two)] ) } qw(a b c) ],
            encode( 'UTF-8', "the anchor &$name" )
        );
    }
    refuses( "${HEAD}a: &a.b 1\npaths: *a.c\n", $MALFORMED, qr/alias \*a[.]c has no anchor/, 'an alias with no anchor' );
    refuses( "${HEAD}a: &a.b ]\n", $MALFORMED, qr/the line is "a: &a[.]b \]"/, 'a syntax error beside such an anchor' );
};

subtest 'forms of YAML' => sub {
    my $small = "${HEAD}paths:\n  /a:\n    get: {}\n";
    my $flow  = listing('{openapi: 3.0.0, paths: {/a: {get: {}}}}');
    is_deeply( $flow->{names}, ['GET /a'], 'flow style' );
    is( $flow->{document}{media_type}, 'application/yaml', 'flow style is not JSON' );

    lists( "---\ntitle: Front matter\n---\n$small---\n", ['GET /a'], 'other documents' );
    lists( "${small}host: {{host}}\n",                   ['GET /a'], 'a key that is a mapping' );
    lists( "${HEAD}paths: {'<<': {get: {}}}",            ['GET <<'], 'a quoted << merges nothing' );
    is_deeply(
        [ map { $_->{comment} } @{ listing( fixture('yaml-1.2.yaml') )->{datasets} } ],
        [
            "\x{1F600} \\uD83D \x{FFFD} \x{FFFD} \x{FDD0}0041\n\n\\uD83D\\uDE00",
            "\tled by a tab\nsecond",
            "a\x{92}b\x{85}c\x{2028}d\x7Fe\x{FDD0}0041",
        ],
        'what only YAML 1.2 allows'
    );
};

subtest 'documents without operations' => sub {
    lists( "${HEAD}paths: {}",                    [], 'empty paths' );
    lists( "openapi: 3.1.0\nwebhooks: {a: {}}\n", [], 'only webhooks' );
    lists( "openapi: 3.2.0\ncomponents: {}\n",    [], 'only components' );
};

subtest 'what is not OpenAPI' => sub {
    refuses( $_->[1], $MALFORMED, $_->[2], $_->[0] )
      for (
        [ 'an empty file', " \n",                       qr/is empty/ ],
        [ 'a login page',  "\n<!DOCTYPE html><html>",   qr/login page: line 2/ ],
        [ 'an error body', qq({\n "error": "expired"}), qr/no "openapi".*line 1 .*"expired"/ ],
        [ 'plain text',    "\nUnauthorized",            qr/no "openapi".*line 2 .*Unauthorized/ ],
        [ 'a JSON array',  '[]',                        qr/no "openapi"/ ],
        [ 'a comment',     '# nothing',                 qr/no "openapi"/ ],
        [ 'version 4',     "paths: {}\nopenapi: 4.0.0", qr/openapi version "4.0.0" at line 2/ ],
        [ 'version 3.10',  "openapi: 3.10.0",           qr/version "3.10.0"/ ],
        [ 'version 1.2',   qq({"a": {"swagger": 1},\n"swagger": "1.2"}), qr/"1.2" at line 2/ ],
        [ 'a list for a version', 'openapi: []',             qr/version "" at line 1/ ],
        [ 'no paths',             "${HEAD}components: {}\n", qr/line 2 without "paths"/ ],
        [ 'a bare 3.1',           "openapi: 3.1.0\n",        qr/line 1 without "paths"/ ],
        [ 'null paths',           "${HEAD}paths:\n", qr/"paths" at line 2 is not a mapping/ ],
        [ 'a list of paths', qq({"swagger": "2.0",\n\n"paths": []}), qr/"paths" at line 3 is not/ ],
        [ 'paths elsewhere', "${HEAD}paths: {\$ref: p.yaml}", qr/"p.yaml".*line 2 points outside/ ],
        [ 'two documents',   "$HEAD---\n$HEAD",               qr/second .* at line 3/ ],
      );
};

subtest 'syntax errors' => sub {
    refuses( $_->[1], $MALFORMED, $_->[2], $_->[0] )
      for (
        [ 'a trailing comma', qq({"swagger": "2.0",\n"paths": {},\n}), qr/line 2: a comma has no value/ ],
        [ '... in a list',    qq({"tags": [1,\n]}),          qr/line 1: a comma has no value/ ],
        [ 'a first comment',  qq(// Draft\n{"paths": {}}),   qr/JSON at line 1: comments are not/ ],
        [ 'an inner comment', qq({\n/* a */ "paths": {}}),   qr/JSON at line 2: comments are not/ ],
        [ 'a last comment',   qq({"paths": {}}\n// End),     qr/JSON at line 2: comments are not/ ],
        [ 'single quotes',    qq({"a": 1,\n'b': 2}),         qr/line 2: strings need double quotes/ ],
        [ 'a lost quote',     qq({"a": "b, "c":\n\n"it's"}), qr/JSON at line 1: .*separator/ ],
        [ 'a no-break space', "openapi:\xC2\xA03.0.3\npaths: {}", qr/line 1 has a no-break space/ ],
        [ '... to indent',    "${HEAD}a: {}\n\xC2\xA0b\n", qr/indented with a no-break space/ ],
        [
            '... before a path',
            "${HEAD}paths:\n  /a: {get: {}}\n\xC2\xA0\xC2\xA0/b: {get: {}}\n",
            qr/line 4: the line is indented with a no-break space/
        ],
        [
            'a full-width space before a method',
            "${HEAD}paths:\n  /a:\n    get: {}\n    \xE3\x80\x80put: {}\n",
            qr/line 5: the line is indented with a full-width space/
        ],
        [ 'a lost colon', "${HEAD}paths\n\na: b\n", qr/line 2: .*':' .the line is "paths"/ ],
        [ 'cut JSON', qq({"swagger": "2.0",\n"paths": {), qr/line 2: the text ends too early/ ],
        [ 'bad indentation',  "${HEAD}paths:\n    /a: {}\n  /b: {}\n", qr/YAML at line 4: .*key/ ],
        [ 'an open quote',    "${HEAD}a: 'b\n\nc", qr/line 4: .*end of stream.*begins at line 2/ ],
        [ 'a tab to indent',  "${HEAD}paths:\n\t/a: {}\n", qr/line 3: .*indented with a tab/ ],
        [ 'a Markdown fence', "```yaml\n$HEAD",            qr/line 1: .*the line is "```yaml"/ ],
        [ 'a control code',   "$HEAD\na: \x01\n",          qr/line 3: control characters/ ],
        [ 'an unknown alias', "${HEAD}paths: *all\n",      qr/line 2: alias \*all has no anchor/ ],
        [ 'a merged scalar',  "${HEAD}paths: {<<: [a]}\n", qr/line 2: a merge key/ ],
        [ 'an error in a later document', "${HEAD}paths: {}\n---\n]", qr/YAML at line 4/ ],
      );
};

subtest 'YAML that was cut short' => sub {
    my $paths = "${HEAD}paths:\n";
    my $three = join q{}, map { "  /$_:\n    get:\n      responses: {}\n" } qw(a b c);
    my $refs  = sub {
        my $list = join ', ', map { "{\$ref: '#/components/schemas/$_'}" } @_;
        return "$paths  /a:\n    get:\n      responses: [$list]\n";
    };
    my $schemas = "components:\n  schemas:\n    a: {}\n";

    for my $case (
        [ 'after a path',     "$paths  /a:\n",           qr{line 3: path "/a" is not a} ],
        [ 'in a method',      "$paths  /a:\n    ge",     qr{line 4: path "/a" is not a} ],
        [ 'after a method',   "$paths  /a:\n    get:\n", qr{line 4: "get" of path "/a" is not} ],
        [ 'in a first field', "$paths  /a:\n    get:\n      summ", qr{line 5: "get" of path "/a"} ],
        [ 'before responses', "$paths$three  /d:\n    get:\n      summary: D\n", qr/no responses/ ],
        [ 'before a path item', "$paths  /a:\n    \$ref: '#/paths/~1b'\n", qr{~1b" of path "/a"} ],
        [
            'before components',
            $refs->('a'), qr/at line 5 has no target, and there is no "components"/
        ],
        [
            'within components', $refs->( 'a' .. 'f' ) . $schemas,
            qr{schemas/b".*nor have 4 others}
        ],
      )
    {
        my ( $title, $text, $message ) = @{$case};
        refuses( $text, $MALFORMED, qr/seems cut short.*$message.*"assume_whole"/, "a cut $title" );
        is( ( run_reader( 'openapi', "$text\n...\n" ) )[0], 0, "... unless the end is marked" );
    }

    for my $key (qw(parameters tags security)) {
        is_deeply(
            [ @{ listing("$paths  /a:\n    get:\n      $key:\n") }{qw(names warnings)} ],
            [ ['GET /a'], [qq(the document may be cut short at line 5: "$key" has no value)] ],
            "empty $key at the end are only warned of"
        );
    }
    lists( "$paths  /a:\n    get:\n      summary:\n", ['GET /a'], 'a blank summary at the end' );
    lists( $refs->( 'a' .. 'e' ) . $schemas,          ['GET /a'], 'a few dangling $refs' );
    lists( $refs->( 'a' .. 'z' ) . "${schemas}tags: []\n",
        ['GET /a'], 'many dangling $refs into a section that the file does not end in' );
    lists( $refs->('a') =~ s/responses/example/r,      ['GET /a'], 'a $ref in an example' );
    lists( $refs->('a') =~ s/components/definitions/r, ['GET /a'], 'a $ref of another version' );
    lists( "$paths  /a:\n    get:\n      summary: A\n", ['GET /a'], 'no responses anywhere' );
};

subtest 'limits' => sub {
    my $empty  = "${HEAD}paths: {}\n";
    my $nested = sub { my ( $levels, $core ) = @_; return '[' x $levels . $core . ']' x $levels };
    my $deep   = qr/nesting is deeper than 200 levels/;

    lists( "${empty}a: " . $nested->( 199, 1 ), [], '200 levels of YAML' );
    refuses(
        "${empty}a: " . $nested->( 200, 1 ),
        $LIMIT,
        qr/$deep at line 3/,
        '201 levels of YAML'
    );
    refuses( "${empty}a: " . '[' x 1_000_000,   $LIMIT, $deep, 'a million brackets' );
    refuses( "${empty}a:\n" . '- ' x 1_000_000, $LIMIT, $deep, 'a million dashes' );
    refuses( "${empty}a: " . '{<<: ' x 100_000, $LIMIT, $deep, 'merges within merges' );
    refuses(
        "${empty}a: &a " . $nested->( 150, 1 ) . "\nb: " . $nested->( 50, '*a' ),
        $LIMIT,
        qr/$deep at line 4/,
        'nesting through an alias'
    );

    my $json = '{"swagger": "2.0", "paths": {}, "a": %s}';
    lists( sprintf( $json, $nested->( 199, 1 ) ), [], '200 levels of JSON' );
    refuses(
        sprintf( $json, $nested->( 200, 1 ) ),
        $LIMIT,
        qr/$deep at line 1/,
        '201 levels of JSON'
    );

    refuses( "${empty}a: &a [*a]", $LIMIT, qr/\*a at line 3 is inside its own/, 'an alias cycle' );
    refuses( "${empty}a: &a {<<: *a}", $LIMIT, qr/inside its own/,              'a merge cycle' );

    for my $form ( '[%s]', '{<<: [%s]}' ) {
        my $bomb = "${empty}a0: &a0 {a: 1}\n";
        $bomb .= sprintf "a$_: &a$_ $form\n", join ',', ( '*a' . ( $_ - 1 ) ) x 9 for 1 .. 12;
        refuses(
            $bomb, $LIMIT,
            qr/aliases expand to more than 256 MiB at line \d+/,
            "a bomb of $form"
        );
    }

    my $fan = "${HEAD}x-item: {get: {description: " . 'a' x 100_000 . "}}\npaths:\n";
    $fan .= "  /$_: {\$ref: '#/x-item'}\n" for 1 .. 1000;
    refuses( $fan, $LIMIT, qr/\$refs and aliases expand to more than 64 MiB at line/,
        'a $ref bomb' );

    refuses(
        join( q{}, map { "%TAG !t$_! x\n" } 1 .. 101 ) . "---\n$empty",
        $LIMIT,
        qr/100 %TAG directives at line 101/,
        'many directives'
    );
    refuses( "${empty}a: " . "\x7F" x 1_000_001, $LIMIT, qr/control characters/, 'many controls' );
    refuses(
        "${empty}a: [" . '[[[[[[[[a]]]]]]]],' x 1_600_000 . ']',
        $LIMIT,
        qr/too many values to hold in memory at line 3/,
        'too many values'
    );
    refuses( $empty . q{ } x ( 64 * 1024 * 1024 ), $LIMIT, qr/larger than 64 MiB/, 'a large file' );
};

subtest 'large documents' => sub {
    my $count = 100_000;
    my $yaml  = "${HEAD}paths:\n" . join q{},
      map { "  /p$_: &a$_ {get: {operationId: same}}\n" } 1 .. $count;
    my $json = '{"swagger": "2.0", "paths": {'
      . join( ',', map { qq("/p$_": {"get": {}}) } 1 .. $count ) . '}}';
    my $wide = "${HEAD}paths: {/a: {get: {parameters: ["
      . join( ',', map { "{name: p$_}" } 1 .. $count ) . ']}}}';

    for my $case (
        [ 'YAML paths', $yaml, 'method' ],
        [ 'JSON paths', $json, 'method' ],
        [ 'parameters', $wide, 'name' ]
      )
    {
        my ( $title, $text, $key ) = @{$case};
        my ( undef, $out ) = run_reader( 'openapi', $text );
        is( scalar( () = $out =~ /[{]"$key":/g ), $count, "$count $title" );
    }
};

subtest 'the corpus' => sub {
    for my $case ( corpus_cases('openapi') ) {
        my ( $path, $expected ) = @{$case};
        my $read = listing( slurp($path) );
        is_deeply( [ $read->{names}, $read->{unread} ], [ $expected, {} ], $path );
    }
};

done_testing();
