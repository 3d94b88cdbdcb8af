# Trino's client protocol when the server, or a proxy in front of it, misbehaves.

use strict;
use warnings;

use CatalogTest;
use List::Util qw(uniq);
use MIME::Base64 qw(encode_base64);
use Test::More;
use TrinoMock qw(failure table);

my $node   = CatalogTest->launch('trino_protocol');
my @paths  = map { "lake.s.t$_" } 1 .. 5;
my %estate = (catalogs => { lake => 'memory' }, tables => [ map { table($_) } @paths ], page_rows => 2);
my $mock   = TrinoMock->new(%estate);
my $tables = 'information_schema.tables';

$node->add('w', 'trino', { url => $mock->url });

sub scan_with {
    my @faults = @_;
    $mock->faults(@faults);
    return $node->scan('w');
}

sub requests_for {
    my ($pattern) = @_;
    return join ' ', map { "$_->{method}$_->{page}" } $mock->heard($pattern);
}

sub leaves_unread {
    my ($title, $reason, %fault) = @_;
    my $scan = scan_with({ sql => $tables, page => 2, %fault });
    is_deeply([ @{$scan}{qw(status removed)}, map { $_->{path} } @{ $scan->{unread} } ], [ 'partial', 0, 'lake' ], $title);
    return like($scan->{unread}[0]{error}, $reason, "$title: the reason");
}

subtest 'paging' => sub {
    is(scan_with()->{status}, 'ok', 'a scan');
    is_deeply($node->datasets('w'), \@paths, 'has the rows of every page');
    is(requests_for($tables), 'POST0 GET1 GET2 GET3', 'asks for each once, and cancels nothing');

    is(scan_with({ sql => $tables, page => 2, act => 'queue', times => 3 })->{written}, 5, 'pages without rows');
    is(scan_with({ members => { stats => { state => 'FINISHED' } } })->{written}, 5, 'a FINISHED page that links on');
};

subtest 'a busy server is asked again' => sub {
    for my $status (429, 502, 503, 504) {
        my $scan = scan_with(map { { sql => $tables, page => $_, status => $status, body => 'busy', times => 1 } } 0, 2);
        is("$scan->{status} $scan->{written}", 'ok 5', "HTTP $status");
        is(requests_for($tables), 'POST0 POST0 GET1 GET2 GET2 GET3', 'the same request is repeated');
    }

    scan_with({ sql => $tables, status => 429, headers => { 'retry-after' => 1 }, times => 1 });
    my ($refused, $repeated) = $mock->heard($tables);
    cmp_ok($repeated->{at} - $refused->{at}, '>=', 990, 'not before Retry-After');

    leaves_unread('Retry-After beyond read_timeout', qr/HTTP 429/, status => 429, headers => { 'retry-after' => 9999 });
    leaves_unread('a 503 that lasts', qr/HTTP 503: busy/, status => 503, body => 'busy');
    is(requests_for($tables), 'POST0 GET1' . ' GET2' x 6 . ' DELETE2', 'six attempts, and then a cancel');
    leaves_unread('a lost query', qr/HTTP 410/, status => 410, body => '');
    is(requests_for($tables), 'POST0 GET1 GET2 DELETE2', 'is not asked for again');
};

subtest 'a truncated reply' => sub {
    my $scan = scan_with({ sql => $tables, page => 2, act => 'cut', times => 2 });
    is("$scan->{status} $scan->{written}", 'ok 5', 'is asked for again');
    is_deeply($scan->{warnings}, [], 'and no row comes twice');
    leaves_unread('cut every time', qr/cut short/, act => 'cut');
};

subtest 'an invalid reply is not mistaken for the last page' => sub {
    leaves_unread('half a document', qr/invalid JSON/, body => '{"id": "query", "data": [["s", "t3"');
    leaves_unread('an empty body',   qr/invalid JSON/, body => '');
    leaves_unread('a login page',    qr/invalid JSON/, body => '<html>Sign in</html>');
    leaves_unread('deep nesting',    qr/deeper than 200/, body => '[' x 100_000);
    leaves_unread("other JSON: $_",  qr/no query id/, body => $_) for '{}', 'null', '[1]';
    leaves_unread('an id alone',     qr/ends before the query has finished/, body => '{"id": "query"}');
    leaves_unread('a lost link',     qr/ends before the query has finished/, members => { nextUri => undef });
    leaves_unread("a link of '$_'",  qr/nextUri is not an address/, members => { nextUri => $_, stats => { state => 'FINISHED' } })
      for 7, '';
    leaves_unread('a link to no web address', qr/not http or https/, members => { nextUri => 'next/page' });
    leaves_unread('spooled data', qr/not a list of rows/, members => { data => { segments => [] } });
    leaves_unread('a row without a name', qr/lacks a name/, members => { data => [ [ 's', undef, 'VIEW' ] ] });
    leaves_unread('a circle', qr/links to itself/, act => 'loop');
    leaves_unread('a page without end', qr/larger than 64 MiB/, act => 'flood');
    is_deeply($node->datasets('w'), \@paths, 'every dataset is still there');
};

subtest 'a connection that cannot be listed' => sub {
    my @faults = (
        [ qr/PERMISSION_DENIED: Access Denied/, '38000', failure('PERMISSION_DENIED', 'Access Denied') ],
        [ qr/HTTP 401: it wants other credentials/, '38000', status => 401 ],
        [ qr/HTTP 500: broken/, '38000', status => 500, body => 'broken' ],
        [ qr/invalid JSON/,     '08P01', body   => 'hello' ]);
    for my $case (@faults) {
        my ($reason, $sqlstate, %fault) = @{$case};
        my $scan = scan_with(\%fault);
        like("$scan->{status} $scan->{removed} $scan->{error}", qr/^failed 0 .*$reason/, "the scan fails: $reason");
        is($node->json(q{SELECT catalog_test_connection('w')})->{sqlstate}, $sqlstate, 'and so does a test');
    }
    $mock->faults;
    is($node->json(q{SELECT catalog_test_connection('w')})->{detail}, 'Trino mock', 'a test that succeeds');

    my $gone = TrinoMock->new;
    $node->add('gone', 'trino', { url => $gone->url });
    $gone->stop;
    like($node->scan('gone')->{error}, qr/could not connect to \Q${\ $gone->url}/, 'a server that has stopped');
};

subtest 'credentials go only to the connection\'s own origin' => sub {
    my $other = TrinoMock->new(%estate);
    my $sent  = sub { [ uniq map { $_->{headers}{authorization} // 'nothing' } $_[0]->heard ] };
    my %ways  = (
        password => [ 'pw-51c0',  'Basic ' . encode_base64('ann:pw-51c0', '') ],
        token    => [ 'tok-3f9a', 'Bearer tok-3f9a' ]);
    for my $name (sort keys %ways) {
        my ($secret, $header) = @{ $ways{$name} };
        $node->add($name, 'trino', { url => $mock->url, user => 'ann' }, { $name => $secret });
        for my $how (qw(link redirect)) {
            $mock->faults({ $how => $other->url });
            is($node->scan($name)->{written}, 5, "$name: a $how to another port is followed");
            is_deeply([ $sent->($mock), $sent->($other) ], [ [$header], ['nothing'] ], 'without it');
        }

        $other->faults({ status => 401 });
        like($node->scan($name)->{error}, qr/HTTP 401: credentials go only to \Q${\ $mock->url}/, 'a refusal there says why');
        $mock->faults({ link => $other->url });
        $node->scan($name);
        is_deeply([ map { $_->{headers}{authorization} } grep { $_->{method} eq 'DELETE' } $other->faults ],
            [undef], 'nor does a cancel carry it');

        for my $echo ([ status => 500, body => "bad $header" ], [ failure('DENIED', "bad $header or $secret") ]) {
            $mock->faults({ @{$echo} });
            my $value = $header =~ s/^\w+ //r;
            like($node->scan($name)->{error}, qr/^(?!.*(?:\Q$value\E|$secret)).*(?:HTTP 500|DENIED)/, 'an echo of it is not recorded');
        }
    }
};

subtest 'the user and credentials that are sent' => sub {
    my $headers_of = sub {
        my ($name, $options, $secrets) = @_;
        $node->add($name, 'trino', { url => $mock->url, %{$options} }, $secrets);
        $mock->faults;
        $node->query('SELECT catalog_test_connection($1)', $name);
        my ($first) = $mock->heard;
        return [ $first->{url}, @{ $first->{headers} }{qw(x-trino-user authorization)} ];
    };
    is_deeply($headers_of->('plain', {}), [ '/v1/statement', 'catalog', undef ], 'the default user');
    is_deeply($headers_of->('bearer', {}, { token => 'Bearer tok-3f9a' }),
        [ '/v1/statement', undef, 'Bearer tok-3f9a' ], 'a token names its own user, and may come with its scheme');
    is_deeply($headers_of->('proxied', { url => $mock->url . '/trino//', user => 'ann' }),
        [ '/trino/v1/statement', 'ann', undef ], 'an address with a path');
    like($node->error(q{SELECT catalog_add_connection('bad', 'trino', $1)}, { url => $mock->url . $_ }),
        qr/^22023: .*query string or a fragment/, "an address that ends in $_") for '/?a=1', '/?', '/#top';
};

$node->verify_and_stop;
done_testing;
