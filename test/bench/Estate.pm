# The seeded estate that the benchmarks scan and read.
package Estate;

use strict;
use warnings;

use Exporter   qw(import);
use File::Temp qw(tempdir);

use Bench qw(output_of psql timed_psql expect);

our @EXPORT_OK = qw(
  $DATASETS $SCAN $files estate_file new_catalog new_trino_catalog expect_estate scan_estate latency_ms
);

our $DATASETS = 100_000;
our $SCAN     = q{SELECT FROM catalog_scan('estate')};
our $files    = tempdir('bench-XXXXXX', DIR => $ENV{HOME}, CLEANUP => 1);

my $COLUMNS_IN_EACH = 20;
my $FETCH_SECONDS   = 3;

# Writes the estate in one of the forms of bench-estate.mjs, and returns the file's name.
sub estate_file {
    my ($form, $count) = @_;
    my $file = "$files/$form.sql";
    output_of('sh', '-c', 'node test/node/bench-estate.mjs "$1" "$2" >"$3"', 'sh', $form, $count, $file);
    return $file;
}

# An empty catalog with the one connection "estate".  The options are a SQL expression.
sub new_catalog {
    my ($kind, $options) = @_;
    psql(
        'DROP EXTENSION IF EXISTS catalog',
        'CREATE EXTENSION catalog',
        "SELECT catalog_add_connection('estate', '$kind', $options)", 'CHECKPOINT'
    );
    return;
}

sub new_trino_catalog {
    my ($url) = @_;
    return new_catalog('trino', "jsonb_build_object('url', '$url')");
}

sub expect_estate {
    my ($datasets) = @_;
    expect('SELECT count(*), sum(cardinality(column_names)) FROM catalog_store.dataset WHERE removed_at IS NULL',
        $datasets . '|' . $datasets * $COLUMNS_IN_EACH);
    expect(q{SELECT count(*) FROM catalog.scans WHERE status <> 'ok'}, 0);
    return;
}

sub scan_estate {
    my ($url) = @_;
    new_trino_catalog($url);
    my $ms = timed_psql('\timing on', $SCAN);
    expect_estate($DATASETS);
    return $ms;
}

# Further arguments set the script's variables, and the seed.
sub latency_ms {
    my ($script, $role, @given) = @_;
    my %variables = (datasets => $DATASETS, seed => 1, @given);
    my $report    = output_of(qw(pgbench --no-vacuum --protocol prepared --client 1), '--random-seed', $variables{seed},
        '--time', $FETCH_SECONDS, (map { ('--define', "$_=$variables{$_}") } keys %variables), '--username', $role,
        '--file', "test/bench/$script.sql");
    my ($per_second) = $report =~ /^tps = ([\d.]+)/m;
    return 1000 / $per_second;
}

1;
