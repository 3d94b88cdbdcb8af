#!/usr/bin/perl
# Compares the SQL parser's lineage with what Trino 434 reported in its completed-query events.
use strict;
use warnings;

use JSON::PP;
use SqlAnalyzer qw(analyze known_tables read_lines);
use Test::More;

my @cases = map { decode_json($_) } read_lines('trino-answers.jsonl');
my @answers = analyze(known_tables(), @cases);

for my $case (@cases) {
    my $answer = shift @answers;
    is_deeply [ @$answer{qw(error reads writes)} ], [ undef, @$case{qw(reads writes)} ],
      "$case->{id}: tables";
    is_deeply [ @$answer{qw(unresolved uncertain)} ], [ [], [] ], "$case->{id}: all is resolved";

    # Skip the statements for which Trino reported no column lineage, or only part of it.
    next unless $case->{columns};
    my %columns = map { $_->{name} => $_->{sources} } @{ $answer->{outputs} };
    is_deeply \%columns, $case->{columns}, "$case->{id}: columns";
}

done_testing;
