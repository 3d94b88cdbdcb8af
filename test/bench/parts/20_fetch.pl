# Benchmarks fetching a dataset that has no curation, against reading the same document by primary key.
package Fetch;

use strict;
use warnings;

use Bench  qw(psql expect with_trino medians compare);
use Estate qw($DATASETS scan_estate latency_ms);

sub fetch {
    my ($url) = @_;
    scan_estate($url);
    psql('test/bench/readers.sql');

    # Confirm that the role gets every document: a fetch that found nothing would look fast.
    expect(<<~"SQL", $DATASETS);
        SET ROLE analyst;
        SELECT count(*) FROM generate_series(0, $DATASETS - 1) n
        JOIN prebuilt ON ref = 'mcp:dataset:(trino,estate,lake.area_' || n / 500 || '.table_' || n || ')'
        WHERE catalog_fetch(ref) = document
        SQL

    my %ms = medians(
        sub {
            return (
                prebuilt => latency_ms('prebuilt', 'analyst'),
                admin    => latency_ms('fetch',    'postgres'),
                persona  => latency_ms('fetch',    'analyst'),
            );
        }
    );
    compare('Fetch as an administrator / primary-key read', $ms{admin},   $ms{prebuilt}, 3);
    compare('Fetch with a persona / primary-key read',      $ms{persona}, $ms{prebuilt}, 3);
    return;
}

return (fetch => sub { with_trino($DATASETS, \&fetch) });
