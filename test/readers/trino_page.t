#!/usr/bin/perl
# Parsing a page of Trino's answer.  Plain rows are read without json-c, and must come out as json-c reads them.
# Run from the repository's root.
use strict;
use warnings;

use DocumentReader qw(run_reader);
use JSON::PP;
use Test::More;

# Returns what a scan reads from a page, after checking that json-c alone reads the same.  In "rows", a value that is
# neither a string nor an integer is 0.
sub parsed {
    my ($title, $page) = @_;
    my @results;
    for my $arguments ([], ['with trees']) {
        my ($status, $out, $error) = run_reader('trino-page', $page, @{$arguments});
        die "$title: $error" if $status != 0;
        push @results, decode_json($out);
    }
    is_deeply({ %{ $results[0] }, plain => 0 }, { %{ $results[1] }, plain => 0 }, "$title: the same as with trees");
    return $results[0];
}

sub check_rows {
    my ($plain, @cases) = @_;
    for my $case (@cases) {
        my ($title, $members, $rows) = @{$case};
        is_deeply(parsed($title, qq({$members, "id": "q"})), { id => 'q', rows => $rows, plain => $plain }, $title);
    }
    return;
}

subtest 'plain rows' => sub {
    my $longest = '9' x 18;
    check_rows(
        1,
        [ 'each kind of value',  qq("data":[["a","",0,10,null],[$longest]]),          [ [ 'a', '', 0, 10, 0 ], [$longest] ] ],
        [ 'white space',         qq( "data"\n:\t[ [ "a" ,\r1 ] , [ null ] ] ),        [ [ 'a', 1 ], [0] ] ],
        [ 'escapes',             q("data":[["\u0073\"\\\\\n\/","],["]]),              [ [ "s\"\\\n/", '],[' ] ] ],
        [ 'NUL and a surrogate', q("data":[["\u0000","\ud83d.","\ud83d\ude00"]]),     [ [ "\x{FFFD}", "\x{FFFD}.", "\x{1F600}" ] ] ],
        [ 'UTF-8',               qq("data":[["\xE2\x82\xAC"]]),                       [ ["\x{20AC}"] ] ],
        [ 'a nested "data"',     q("x":{"data":[["inner"]]},"data":[["outer"]]),      [ ['outer'] ] ],
        [ 'brackets in a key',   q("[{\"data\"":["data"],"data":[["a"]]),             [ ['a'] ] ],
        [ 'many rows',           '"data":[' . join(',', map { "[$_,$_]" } 1 .. 1000) . ']', [ map { [ $_, $_ ] } 1 .. 1000 ] ]);
};

subtest 'pages that are left to json-c' => sub {
    check_rows(
        0,
        [ 'no list',          q("x":1),                                  [] ],
        [ 'no rows',          q("data":[]),                              [] ],
        [ 'an empty row',     q("data":[["a"],[]]),                      [ ['a'], [] ] ],
        [ 'other values',     q("data":[["a",true,-1,2.5,1e3,["b"],{}]]), [ [ 'a', 0, -1, 0, 0, 0, 0 ] ] ],
        [ 'a long number',    q("data":[[1000000000000000000]]),         [ ['1000000000000000000'] ] ],
        [ 'invalid UTF-8',    qq("data":[["a\xFFb"]]),                   [ ["a\x{FFFD}b"] ] ],
        [ 'a value "data"',   q("x":"data","data":[["a"]]),              [ ['a'] ] ],
        [ 'two lists',        q("data":[["early"]],"d\u0061ta":[["late"]]), [ ['late'] ] ],
        [ 'a list, then null', q("data":[["early"]],"data":null),        [] ]);
};

subtest 'invalid pages' => sub {
    my $start = '{"id":"q","data":[["kept"]';
    for my $end ('', ']', ',]}', ']} x', '}}', ',["a",]]}', ',["a" "b"]]}', ',["\x"]]}', ',["a', ',["a\\', ',[nul', ',[nulll]]}',
        "]}\0", '],"x":' . '[' x 2000)
    {
        my $title = 'a page that ends in ' . JSON::PP->new->allow_nonref->encode(substr $end, 0, 20);
        ok(parsed($title, "$start$end")->{error}, $title);
    }
};

subtest 'the most values of a plain page' => sub {
    for my $case ([ 2**21, 1 ], [ 2**21 + 1, 0 ]) {
        my ($count, $plain) = @{$case};
        my (undef, $out) = run_reader('trino-page', '{"data":[[' . join(',', (7) x $count) . ']]}');
        is($out =~ tr/7//, $count, "all of $count values are read");
        like(substr($out, -20), qr/"plain":$plain/, $plain ? 'as plain rows' : 'by json-c');
    }
};

done_testing();
