#!/usr/bin/env perl
# Runs the benchmarks and prints their results.  tools/bench calls this in a built copy of the checkout, after it
# has started a private cluster.  Each file of parts/ returns (name => function) pairs, one for each benchmark.
# Every benchmark starts with an empty database.
use strict;
use warnings;

use List::Util qw(pairkeys);

use Bench qw(new_database print_table);

local $ENV{PGDATABASE} = 'bench';
local $ENV{PGOPTIONS}  = '-c client_min_messages=warning';

sub parts_of {
    my ($file) = @_;
    my @parts = do "./$file";
    die "cannot load $file: $@\n" if @parts < 2;
    return @parts;
}

my @parts  = map { parts_of($_) } glob 'test/bench/parts/*.pl';
my %part   = @parts;
my @chosen = @ARGV ? @ARGV : pairkeys @parts;

for my $name (grep { !$part{$_} } @chosen) {
    die "no such part: $name (there are: @{[ pairkeys @parts ]})\n";
}
for my $name (@chosen) {
    print {*STDERR} "== $name\n";
    new_database();
    $part{$name}->();
}
print_table();
