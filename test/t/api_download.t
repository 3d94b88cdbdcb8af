#!/usr/bin/perl
# Downloading a document: where credentials go, and servers that are slow or silent.
use strict;
use warnings;

use CatalogTest;
use DocumentServer qw(read_bytes);
use Test::More;

my $node    = CatalogTest->launch('api_download');
my $home    = DocumentServer->files;
my $other   = DocumentServer->files;
my $spec    = read_bytes('test/readers/openapi/library.yaml');
my $secrets = { token => 'tok-3f9a', headers => { 'X-Api-Key' => 'key-77c1' } };
my @sent    = ([ 'Bearer tok-3f9a' ], ['key-77c1']);

# For each request that the server received, its path and the values of the named headers.
sub received {
    my ($server, @headers) = @_;
    @headers = qw(authorization x-api-key) if !@headers;
    return [ map { [ $_->{url}, @{ $_->{headers} }{@headers} ] } $server->requests ];
}

subtest 'credentials go only to the configured origin' => sub {
    $node->add('keyed', 'api', { url => $home->serve('spec', $spec) . '?v=1' }, $secrets);
    is($node->scan('keyed')->{status}, 'ok', 'a scan');
    is_deeply(received($home), [ [ '/spec?v=1', @sent ] ], 'sends the token and the headers');

    $home->redirect('spec', '/moved');
    $home->redirect('moved', $other->serve('copy', $spec));
    is($node->scan('keyed')->{status}, 'ok', 'redirects are followed');
    is_deeply(received($home),  [ [ '/spec?v=1', @sent ], [ '/moved', @sent ] ], 'the same origin gets them');
    is_deeply(received($other), [ [ '/copy', undef, undef ] ],                   'another port does not');

    $node->alter('keyed', { url => $other->url('copy') });
    is($node->scan('keyed')->{status}, 'ok', 'a scan of a new address');
    is_deeply(received($other), [ [ '/copy', undef, undef ] ], 'sends none of the old secrets');
};

subtest 'a graphql connection does the same' => sub {
    my $schema = $other->serve('schema', read_bytes('test/readers/graphql/introspection.json'));
    for my $option (qw(url sdl_url)) {
        $node->add($option, 'graphql', { $option => $home->redirect('away', $schema) }, $secrets);
        is($node->scan($option)->{status}, 'ok', "$option: the scan");
        is_deeply([ received($home), received($other) ], [ [ [ '/away', @sent ] ], [ [ '/schema', undef, undef ] ] ],
            "$option: who got the secrets");
    }
};

subtest 'each header is sent once' => sub {
    my $url = $home->serve('plain', $spec);
    $node->add('basic', 'api', { url => $url }, { token => 'unused', headers => { AUTHORIZATION => 'Basic YTpi' } });
    $node->scan('basic');
    is_deeply(received($home, 'authorization'), [ [ '/plain', ['Basic YTpi'] ] ], 'a header replaces the token');

    $node->add('pasted', 'api', { url => $url }, { token => 'Bearer tok-3f9a' });
    $node->scan('pasted');
    is_deeply(received($home, 'authorization'), [ [ '/plain', ['Bearer tok-3f9a'] ] ], 'a token pasted with its scheme');

    my $endpoint = $home->serve('endpoint', read_bytes('test/readers/graphql/introspection.json'));
    $node->add('typed', 'graphql', { url => $endpoint },
        { headers => { 'content-type' => 'application/json; charset=utf-8', Accept => 'application/vnd.shop+json' } });
    $node->scan('typed');
    is_deeply(
        received($home, qw(content-type accept)),
        [ [ '/endpoint', ['application/json; charset=utf-8'], ['application/vnd.shop+json'] ] ],
        'a header replaces a default');
};

subtest 'an echoed secret is not recorded' => sub {
    $node->add('echo', 'api', { url => $home->url('echo') }, $secrets);
    for my $status (200, 500) {
        $home->serve('echo', 'tok-3f9a and key-77c1 are wrong', status => $status);
        my $error = $node->scan('echo')->{error};
        like($error, qr/no "openapi"|HTTP 500/, "HTTP $status fails");
        unlike($error, qr/tok-3f9a|key-77c1/, 'without the secrets');
    }

    my $long = join '-', 'tok', 1 .. 100;
    $node->add('long', 'api', { url => $home->serve('long', "Expired: $long") }, { token => $long });
    like($node->scan('long')->{error}, qr/begins "Expired: [*]{3}[.]*"/, 'the start of a long secret is hidden too');

    my @alike = map { "eyJhbGciOiJIUzI1NiJ9.$_" } qw(first second);
    $node->add('alike', 'api', { url => $home->serve('alike', "@alike") },
        { token => $alike[0], headers => { 'X-Id' => $alike[1] } });
    like($node->scan('alike')->{error}, qr/begins "[*]{3} [*]{3}"/, 'nor two secrets with the same prefix');
};

subtest 'a silent server fails the scan after read_timeout' => sub {
    $node->add('slow', 'api', { url => $home->url('slow'), read_timeout => '300ms' });
    for my $fault (qw(hang stall)) {
        $home->serve('slow', $spec, fault => $fault);
        like($node->scan('slow')->{error}, qr/timed out .*read_timeout is 300ms/, $fault);
    }
    is($node->json(q{SELECT catalog_test_connection('slow')})->{sqlstate}, '08006', 'its SQLSTATE');

    # The file has over fifty lines, so sending it takes longer than the timeout, but no single pause does.
    $node->query(q{SELECT catalog_alter_connection('slow', '{"read_timeout": "3s"}')});
    $home->serve('slow', $spec, drip_ms => 70);
    is($node->scan('slow')->{written}, 4, 'a slow reply that keeps coming is read');
};

subtest 'a scan of a hanging server can be cancelled' => sub {
    $node->add('hung', 'api', { url => $home->serve('hung', $spec, fault => 'hang'), read_timeout => '1h' });
    my ($psql, $output) = $node->start_query(q{SELECT catalog_scan('hung')});
    $node->await(q{SELECT count(*) = 1 FROM pg_stat_activity
                   WHERE query = 'SELECT catalog_scan(''hung'')' AND wait_event_type = 'Extension'});
    $node->query(q{SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE query = 'SELECT catalog_scan(''hung'')'});
    $psql->finish;
    like($$output, qr/57014: canceling statement due to user request/, 'pg_cancel_backend');
    like($node->error(q{SET statement_timeout = 300; SELECT catalog_test_connection('hung')}),
        qr/^57014/, 'statement_timeout');

    $home->serve('hung', $spec);
    is($node->scan('hung')->{status}, 'ok', 'the next scan works');
};

$node->verify_and_stop;
done_testing;
