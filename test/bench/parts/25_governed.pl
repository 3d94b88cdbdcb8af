# Benchmarks how much grants slow down fetching and browsing, against the same calls by an administrator.
package Governed;

use strict;
use warnings;

use List::Util qw(pairs);

use Bench  qw(psql expect with_trino medians compare);
use Estate qw($DATASETS scan_estate latency_ms);

# The roles of grants.sql, with the number of datasets that each may read.
my @CALLERS = (in_20_groups => 1_000, in_1000_groups => 50_000);
my @READS   = (
    fetch_granted     => 'Fetch',
    browse_sources    => 'Browse the connections',
    browse_connection => 'Browse a connection',
    browse_schema     => 'Browse a schema',
);

sub governed {
    my ($url) = @_;
    scan_estate($url);
    psql('test/bench/grants.sql');

    # Confirm that the roles get their datasets: a read that found nothing would look fast.
    expect('SELECT count(*) FROM catalog.grants', 50_000);
    for my $caller (pairs @CALLERS) {
        my ($role, $granted) = @{$caller};
        expect("SET ROLE $role; SELECT dataset_count FROM catalog_browse('estate')", $granted);
        expect(<<~"SQL", 1_000);
            SET ROLE $role;
            SELECT count(catalog_fetch(format('mcp:dataset:(trino,estate,lake.area_%s.table_%s)', n / 500, n)))
            FROM generate_series(0, 99999, 2) n WHERE n % 2000 < 40
            SQL
    }

    for my $read (pairs @READS) {
        my ($script, $what) = @{$read};
        my %ms = medians(sub { map { $_ => latency_ms($script, $_) } 'postgres', map { $_->key } pairs @CALLERS });
        compare(sprintf('%s, holding %d,000 grants / administrator', $what, $_->value / 1000), $ms{ $_->key }, $ms{postgres}, 1.5)
          for pairs @CALLERS;
    }
    return;
}

return (governed => sub { with_trino($DATASETS, \&governed) });
