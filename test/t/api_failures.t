#!/usr/bin/perl
# Bad and oversized documents fail the scan with their cause, and leave the catalog as it was.
use strict;
use warnings;

use CatalogTest;
use DocumentServer qw(gzipped read_bytes);
use JSON::PP;
use Test::More;

my $MIB    = 1024 * 1024;
my $node   = CatalogTest->launch('api_failures');
my $server = DocumentServer->files;
my $yaml   = read_bytes('test/readers/openapi/library.yaml');
my $json   = read_bytes('test/readers/openapi/library.json');
my $empty  = "openapi: 3.0.3\npaths: {}\n";

# The number of live datasets and the document's version.
sub stored {
    return $node->query(<<~'SQL');
        SELECT count(*), (SELECT version FROM catalog.documents) FROM catalog.datasets WHERE NOT removed
        SQL
}

# Serves the bytes, and tests that the scan fails with this error and changes nothing.
sub fails {
    my ($title, $sqlstate, $message, $bytes, %how) = @_;
    $server->serve('spec', $bytes, %how);
    my $scan = $node->scan('library');
    like("$scan->{status}: " . ($scan->{error} // ''), qr/^failed: .*$message/, $title);
    is(stored(), '4|1', "$title: the datasets and the document stay");
    is($node->json(q{SELECT catalog_test_connection('library')})->{sqlstate}, $sqlstate, "$title: its SQLSTATE");
    return;
}

$node->add('library', 'api', { url => $server->serve('spec', $yaml) });
is($node->scan('library')->{status}, 'ok', 'the good document is read');

subtest 'replies that are not documents' => sub {
    my $login = $server->serve('login', "\n<!DOCTYPE html>\n<form>Sign in</form>");
    fails('a redirect to a login page', '38000', qr/login page: line 2/, '', status => 302, headers => { location => $login });
    fails('an error with status 200', '38000', qr/no "openapi".*line 1 .*expired/, '{"error": "expired"}');
    fails('no content',     '38000', qr/the document is empty/,                '',      status => 204);
    fails('HTTP 401',       '38000', qr/HTTP 401: it wants other credentials/, $empty,  status => 401);
    fails('HTTP 404',       '38000', qr/HTTP 404: Moved/,                      'Moved', status => 404);
    fails('a redirect loop', '08001', qr/redirected more than 5 times/, '', status => 302, headers => { location => '/spec' });
};

subtest 'damaged documents' => sub {
    my $lines = 10;
    my ($head) = $json =~ /\A((?:.*\n){$lines})/;
    fails('cut JSON', '38000', qr/line $lines: the text ends too early/, $head =~ s/\n\z//r);
    fails('cut YAML', '38000', qr/cut short at line 25/, $yaml =~ s/(?<=\n)        - name: filter.*//sr);
    fails('a cut .gz file', '38000', qr/gzip file is cut short/, substr gzipped($yaml), 0, 300);
    fails('a cut reply', '08006', qr/was cut short/, $yaml, fault => 'cut', headers => { 'retry-after' => 3600 });
    fails('a cut Content-Encoding', '38000', qr/cut short/, substr(gzipped($yaml), 0, 250), headers => { 'content-encoding' => 'gzip' });
    fails('a syntax error', '38000', qr/invalid YAML at line 10: .*tab/, $yaml =~ s/ +(operationId: books)/\t$1/r);
};

subtest 'a cut that leaves well-formed YAML' => sub {
    my $whole = "openapi: 3.1.0\npaths:\n" . join '', map { "  /$_:\n    get:\n      summary: All the $_\n" } qw(a b);
    my $scan  = sub {
        my ($bytes) = @_;
        $server->serve('plain', $bytes);
        my $row = $node->scan('plain');
        return $row->{error} // "removed $row->{removed}";
    };
    $node->add('plain', 'api', { url => $server->url('plain') });
    is($scan->($whole), 'removed 0', 'the whole file');
    like($scan->($whole =~ s/All\K.*//sr), qr/cut short at line 5: the stored version/, 'a cut in a value');
    like($scan->($whole =~ s/\/b.*//sr),   qr/cut short at line 6: the stored version/, 'a cut in the indentation');
    is_deeply($node->datasets('plain'), [ 'GET /a', 'GET /b' ], 'neither removes anything');
    is($scan->($whole =~ s/ the b//r),     'removed 0', 'a shorter last line is an edit');
    is($scan->($whole =~ s/\n  \/b.*//sr), 'removed 1', 'so are fewer lines');

    my $assume = sub { $node->alter('plain', { assume_whole => $_[0] }) };
    for my $case ([ 'the stored version', $whole =~ s/ the a\n\K.*//sr =~ s/ the a//r ], [ 'the text alone', $whole =~ s/\/b:\n\K.*//sr ]) {
        my ($title, $text) = @$case;
        $scan->($whole);
        like($scan->($text), qr/cut short.*scan it once with the option "assume_whole"/, "refused by $title");
        $assume->(JSON::PP::true);
        is($scan->($text), 'removed 1', 'assume_whole accepts it');
        $assume->(undef);
        is($scan->($text), 'removed 0', 'and is needed only once');
    }
    $node->forget('plain');
};

subtest 'limits' => sub {
    my $aliases = "${empty}a0: &a0 [1]\n";
    $aliases .= "a$_: &a$_ [" . join(',', ('*a' . ($_ - 1)) x 9) . "]\n" for 1 .. 12;
    my $bomb = gzipped("${empty}#" . ' ' x (65 * $MIB));

    fails('an alias bomb', '54000', qr/aliases expand to more than 256 MiB at line \d+/, $aliases);
    fails('deep YAML',     '54000', qr/deeper than 200 levels at line 3/, "${empty}a: " . '[' x 1e6);
    fails('deep JSON',     '54000', qr/deeper than 200 levels at line 1/, '{"a":' x 1e6);
    fails('a .gz bomb',    '54000', qr/the document is larger than 64 MiB/, $bomb);
    fails('a Content-Encoding bomb', '54000', qr/the document is larger than 64 MiB/, $bomb, headers => { 'content-encoding' => 'gzip' });
    fails('an endless reply',        '54000', qr/the reply .* is larger than 64 MiB/, ' ' x $MIB, fault => 'endless');
    like(
        $node->error(q{SELECT catalog_add_connection('huge', 'api', jsonb_build_object('document', repeat(' ', $1)))}, 64 * $MIB + 1),
        qr/^54000: "document" is larger than 64 MiB/, 'a text past 64 MiB');
};

subtest 'afterwards' => sub {
    $server->serve('spec', $yaml);
    is_deeply([ @{ $node->scan('library') }{qw(status changed consecutive_failures)} ], [ 'ok', 0, 0 ],
        'the good document changes nothing');

    $server->stop;
    like($node->scan('library')->{error}, qr/could not connect to http:/, 'a server that is gone');
    is(stored(), '4|1', 'removes nothing');
};

$node->verify_and_stop;
done_testing;
