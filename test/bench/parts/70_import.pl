# Benchmarks an import from DataHub, against downloading the same pages and applying the same aspects.
# It runs once instead of taking a median, because one round takes over a minute.
package Import;

use strict;
use warnings;

use Time::HiRes qw(CLOCK_MONOTONIC clock_gettime);

use Bench  qw(output_of psql timed_psql peak_bytes expect with_server compare limit);
use Estate qw($DATASETS new_catalog);

my $ASPECTS = 14 * $DATASETS;
my $SIZE    = "\\set datasets $DATASETS";
my $REPORT  = q{SELECT report -> 'aspects_written', report -> 'aspects_unchanged', report -> 'edges_added' FROM catalog.imports ORDER BY id DESC LIMIT 1};

sub new_tables {
    new_catalog('trino', q{'{"url": "http://127.0.0.1:9", "paused": true}'});
    psql($SIZE, 'test/bench/import/tables.sql');
    return;
}

sub datahub {
    my ($url) = @_;
    my $import = "SELECT FROM catalog_import_datahub('$url', 'secret')";
    my $read   = output_of('node', 'test/node/bench-pages.mjs', $url, 'secret');

    psql($SIZE, 'test/bench/import/changes.sql');
    new_tables();
    my $apply = timed_psql('\timing on', 'SELECT count(catalog_apply(NULL, list)) FROM changes');
    expect('SELECT count(*) FROM catalog_store.aspect', $ASPECTS);

    new_tables();
    my $start = clock_gettime(CLOCK_MONOTONIC);
    my $peak  = peak_bytes($import);
    my $first = 1000 * (clock_gettime(CLOCK_MONOTONIC) - $start);
    expect('SELECT count(*) FROM catalog_store.aspect', $ASPECTS);
    expect($REPORT, "$ASPECTS|0|" . $DATASETS * 499 / 500);

    my $again = timed_psql('\timing on', $import);
    expect($REPORT, "0|$ASPECTS|0");

    compare('Import of 100,000 datasets / reading the pages and a bulk apply', $first, $read + $apply, 3);
    compare('The same again, unchanged / the first import', $again, $first);
    limit('Peak private memory of that import', $peak / 1e6, 256, 'MB');
    return;
}

return (import => sub { with_server('datahub-mock.mjs', $DATASETS, \&datahub) });
