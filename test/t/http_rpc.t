# Tests /api/v1/rpc and /api/v1/views: results, errors, request bodies, and the tokens that authenticate them.

use strict;
use warnings;
use utf8;

use CatalogServer;
use IO::Compress::Gzip qw(gzip);
use Test::More;

my $node = CatalogServer->launch('rpc', conf => 'catalog.worker = off', check_responses => 1);
$node->add($_, 'registered') for qw(files vault);
$node->register('files', [ map { { path => [ 'db', 'sales', $_ ], columns => [ { name => 'id', type => 'bigint' } ] } } qw(a b c d größe) ]);
$node->register('vault', { path => ['keys'] });
my $admin   = $node->user('boss',    capabilities => ['admin']);
my $curator = $node->user('curator', allow => ['files'], capabilities => ['curate']);
my $reader  = $node->user('reader',  allow => ['files']);
my $ref     = 'mcp:dataset:(registered,files,db.sales.a)';
my $tagging = { ref => $ref, changes => [ { change_type => 'add_tag', detail => 'pii' } ] };

# Tests that a request gets a problem document with this status and detail, and returns the response.
sub refused {
    my ($request, $status, $detail) = @_;
    my $response = $node->request(@$request);
    is("$response->{status} $response->{headers}{'content-type'} $response->{json}{status}",
        "$status application/problem+json $status", "$request->[2] gives $status");
    like($response->{json}{detail}, $detail, '  and says why');
    return $response;
}

sub rpc_refused {
    my ($token, $name, $body, @expected) = @_;
    return refused([ $token, POST => "/api/v1/rpc/$name", $body ], @expected);
}

subtest 'results' => sub {
    is_deeply($node->rpc($reader, 'fetch', ref => $ref), $node->json("SET ROLE reader; SELECT catalog_fetch('$ref')"), 'jsonb');
    is($node->rpc($curator, 'define', entity => 'tag', definition => { name => 'gold' }), 'mcp:tag:gold', 'a scalar');
    is($node->request($reader, POST => '/api/v1/rpc/can_manage', { ref => undef })->{content}, 'null', 'NULL');
    my $rows = $node->rpc($reader, 'browse', connection => 'files', path => [qw(db sales)]);
    is_deeply([ map { $_->{name} } @$rows ], [qw(a b c d größe)], 'rows');
    like($rows->[0]{last_synced_at}, qr/^\d{4}-\d\d-\d\dT[\d:.]+\+00:00$/, 'times are in UTC');
    is_deeply($node->rpc($reader, 'lineage', ref => $ref, max_hops => 2, direction => undef), [], 'no rows; a null takes the default');
    is($node->answer($reader, POST => '/api/v1/rpc/whoami')->{role}, 'reader', 'no body is no arguments');
    is($node->answer($reader, POST => '/api/v1/rpc/whoami', "\xEF\xBB\xBF{}")->{role}, 'reader', 'a byte order mark');
};

subtest "writes record the token's name" => sub {
    is($node->rpc($curator, 'apply', %$tagging)->{changes_applied}, 1, 'an apply');
    is($node->query('SELECT written_by, token_name FROM catalog.changesets ORDER BY id DESC LIMIT 1'), 'curator|curator', 'changeset');
    $node->rpc($admin, 'update_settings', settings => { scan_interval => '2h' });
    is($node->query('SELECT actor, token_name FROM catalog.audit ORDER BY id DESC LIMIT 1'), 'boss|boss', 'audit');
};

subtest 'errors' => sub {
    my $hidden = rpc_refused($reader, 'fetch', { ref => 'mcp:dataset:(registered,vault,keys)' }, 404, qr/no such/);
    is($node->request($reader, POST => '/api/v1/rpc/fetch', { ref => 'mcp:dataset:(registered,nil,keys)' })->{content},
        $hidden->{content}, 'hidden and missing look the same');
    is(rpc_refused($reader, 'fetch', { ref => 'mcp:dataset:(' }, 400, qr/mcp_ref/)->{json}{sqlstate}, '22P02', 'with the SQLSTATE');
    rpc_refused($reader, 'fetch', { reff => $ref },                  400, qr/did you mean "ref"/);
    rpc_refused($reader, 'fetch', {},                                400, qr/"ref" is missing/);
    rpc_refused($reader, 'fetch', { ref => [] },                     400, qr/"ref" must be a string/);
    rpc_refused($reader, 'lineage', { ref => $ref, max_hops => {} }, 400, qr/must be a number/);
    rpc_refused($reader, 'fetch', [],                                400, qr/JSON object/);
    rpc_refused($reader, 'fetch', '{"ref": ',                        400, qr/json/);
    rpc_refused($reader, 'fetch', qq({"ref": "\xE9"}),               400, qr/not UTF-8/);
    rpc_refused($reader, 'fetch', '{"ref": "\u0000"}',               400, qr/Unicode/);
    rpc_refused($reader, 'fetch', '[' x 201,                         413, qr/deeper than 200/);
    rpc_refused($reader, 'fetch', { ref => 'mcp:tag:' . 'x' x 3000 }, 413, qr/2000|2,000/);
    rpc_refused($reader, 'apply', $tagging,                          403, qr/permission denied/);
    rpc_refused($admin,  'purge', { connection => 'files' },         409, qr/files/);
    rpc_refused($admin,  'pg_sleep', {},                             404, qr/no function/);
    rpc_refused($admin,  'page_view', {},                            404, qr/no function/);
    like(rpc_refused($admin, 'scan', {}, 404, qr/not served/)->{json}{hint}, qr/request_scan/, 'the hint names the alternative');
    is(refused([ $admin, GET => '/api/v1/rpc/fetch' ], 405, qr/POST/)->{headers}{allow}, 'POST', 'Allow');
    refused([ $admin, GET => '/api/v2/x' ],          404, qr/no such route/);
    refused([ $admin, GET => '/api/v1/views/a%00' ], 400, qr/NUL/);
};

subtest 'bodies' => sub {
    my $limit = 16 * 1024 * 1024;
    my $whole = '{}' . ' ' x ($limit - 2);
    gzip(\$whole, \my $packed);
    gzip(\"$whole ", \my $bomb);
    my @post = ($reader, POST => '/api/v1/rpc/whoami');
    is($node->answer(@post, $whole)->{role}, 'reader', 'as large as the limit');
    is($node->answer(@post, $packed, { 'content-encoding' => 'gzip' })->{role}, 'reader', 'the same in gzip');
    refused([ @post, "$whole " ], 413, qr/16 MiB/);
    my @chunks = ($whole, ' ');
    refused([ @post, sub { shift @chunks } ], 413, qr/16 MiB/);
    refused([ @post, $bomb, { 'content-encoding' => 'gzip' } ], 413, qr/inflated/);
    refused([ @post, substr($packed, 0, 99), { 'content-encoding' => 'gzip' } ], 400, qr/cut short/);
    refused([ @post, '{}', { 'content-encoding' => 'br' } ], 415, qr/gzip/);
    refused([ 'cat_0', @post[ 1, 2 ], $whole ], 401, qr/not known/);

    my $text = 'é' x 400_000;
    my $state = $node->rpc($curator, 'apply', ref => $ref, changes => { change_type => 'update_description', detail => $text });
    ok($state->{resulting_state}{description}{value} eq $text, 'a large body goes to an executor and back');
};

subtest 'views' => sub {
    my $names = sub {
        my $page = $node->get($reader, "/api/v1/views/datasets?$_[0]");
        return join(' ', map { $_->{name} } @{ $page->{rows} }) . '|' . ($page->{next_offset} // 'end');
    };
    is($names->(''),                               'a b c d größe|end', 'only what the caller may see');
    is($names->('limit=2&order=name.desc'),        'größe d|2',         'a page');
    is($names->('limit=2&offset=3&order=name'),    'd größe|end',       'the last page');
    is($names->('name=gr%C3%B6%C3%9Fe&name=b'),    'b größe|end',       'a repeated filter matches either value');
    is($names->("ref=$ref&removed=false"),         'a|end',             'a reference and a boolean');
    is($names->('tags=pii'),                       'a|end',             'an array');
    is($names->('name=%27%29+OR+true+--%22%7D%5C'), '|end',             'a value is never run as SQL');
    refused([ $reader, GET => '/api/v1/views/datasets?nam=a' ],       400, qr/did you mean "name"/);
    refused([ $reader, GET => '/api/v1/views/datasets?order=1;--' ],  400, qr/unknown column/);
    refused([ $reader, GET => '/api/v1/views/datasets?limit=1001' ],  400, qr/1 to 1000/);
    refused([ $reader, GET => '/api/v1/views/datasets?removed=meh' ], 400, qr/boolean/);
    refused([ $admin,  GET => '/api/v1/views/pg_authid' ],            404, qr/no view/);
    for my $view (split /\n/, $node->query("SELECT viewname FROM pg_views WHERE schemaname = 'catalog'")) {
        is(ref $node->get($admin, "/api/v1/views/$view?limit=1")->{rows}, 'ARRAY', $view);
    }
};

subtest 'tokens' => sub {
    my $unauthorized = sub { return rpc_refused($_[0], 'whoami', {}, 401, $_[1]) };
    like($unauthorized->(undef, qr/no bearer token/)->{headers}{'www-authenticate'}, qr/^Bearer/, 'the challenge');
    $unauthorized->("${reader}0", qr/not known/);
    $unauthorized->($node->token('reader', 'brief', '1 ms'), qr/expired/);

    my $parent = $node->token('reader', 'parent', '1 hour');
    my $child  = $node->rpc($parent, 'create_token', role => 'reader', name => 'child', expires => '10 years');
    is($node->query("SELECT count(DISTINCT expires_at) FROM catalog.tokens WHERE name IN ('parent', 'child')"), 1, 'a token expires no later than the one that made it');
    is($node->rpc($child, 'whoami')->{role}, 'reader', 'it works');
    rpc_refused($admin, 'create_token', { role => 'reader', name => 'x' }, 403, qr/member/);
    is_deeply($node->json("SELECT catalog_revoke_token('parent')")->{also_revoked}, ['child'], 'and is revoked with it');
    $unauthorized->($_, qr/revoked/) for $parent, $child;

    my $token = $node->user('passing');
    $node->query('GRANT passing TO reader');
    my $borrowed = $node->rpc($reader, 'create_token', role => 'passing', name => 'borrowed');
    is($node->rpc($borrowed, 'whoami')->{role}, 'passing', 'a member of a role can make a token for it');
    my $second = $node->rpc($borrowed, 'create_token', role => 'passing', name => 'second');
    my $third  = $node->rpc($second,   'create_token', role => 'passing', name => 'third');
    is($node->rpc($third, 'whoami')->{role}, 'passing', 'and that token can make others');
    $node->query('REVOKE passing FROM reader');
    $unauthorized->($borrowed, qr/no longer a member/);
    $unauthorized->($_, qr/lapsed with the token that made it/) for $second, $third;
    is($node->query(q{SELECT string_agg(name || ' ' || status, ', ' ORDER BY name) FROM catalog.tokens WHERE role = 'passing'}),
        'borrowed lapsed, passing active, second lapsed, third lapsed', 'and the view agrees');
    $node->query('ALTER ROLE passing SUPERUSER');
    $unauthorized->($token, qr/superuser/);
    $node->query('DROP ROLE passing; CREATE ROLE passing');
    $unauthorized->($token, qr/role is gone/);
};

subtest "a request never runs as the previous request's role" => sub {
    my %tokens = (boss => $admin, curator => $curator, reader => $reader);
    for my $role ((sort keys %tokens) x 2) {
        $node->request($admin, POST => "/api/v1/rpc/$_", { name => 'nil' }) for qw(drop_persona browse);
        is($node->rpc($tokens{$role}, 'whoami')->{role}, $role, "$role in the worker");
        gzip(\'{}', \my $packed);
        is($node->answer($tokens{$role}, POST => '/api/v1/rpc/whoami', $packed, { 'content-encoding' => 'gzip' })->{role},
            $role, 'and in an executor');
    }
};

subtest 'the extension is dropped and created again' => sub {
    $node->query('DROP EXTENSION catalog');
    rpc_refused($reader, 'whoami', {}, 503, qr/not installed/);
    $node->query('CREATE SCHEMA "Odd one"; GRANT USAGE ON SCHEMA "Odd one" TO PUBLIC; CREATE EXTENSION catalog SCHEMA "Odd one"');
    $node->query('ALTER DATABASE postgres SET search_path = "Odd one"');
    my $token = $node->user('newcomer');
    is($node->rpc($token, 'whoami')->{role}, 'newcomer', 'in another schema');
    is_deeply($node->get($token, "/api/v1/views/datasets?ref=$ref")->{rows}, [], 'where mcp_ref is found too');
};

$node->verify_and_stop;
done_testing();
