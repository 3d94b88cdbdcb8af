# Tests that the benchmark "flat" covers the whole public interface, so that a new read cannot go unmeasured.

use strict;
use warnings;

use lib 'test/bench';

use CatalogTest;
use ReadList qw(unlisted_entries);
use Test::More;

my $node    = CatalogTest->launch('bench_reads');
my @writers = split /\n/, $node->query(q{SELECT proname FROM pg_proc WHERE starts_with(proname, 'catalog_') AND provolatile = 'v'});

is_deeply([ unlisted_entries(@writers) ], [], 'test/bench/flat/reads.txt has every view, function, route and tool that reads');
ok((grep { $_ eq 'function catalog_apply' } unlisted_entries()), 'an entry that it lacks is noticed');

$node->verify_and_stop;
done_testing();
