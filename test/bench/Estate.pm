# Loads the "estate" into a catalog and times reads of it.  In the benchmarks, the estate is the generated set of
# datasets (see test/node/bench-tables.mjs), and also the name of the connection that holds them.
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

# Writes $count datasets to a SQL file and returns its name.  $form is register, stage or create: see bench-estate.mjs.
sub estate_file {
    my ($form, $count) = @_;
    my $file = "$files/$form.sql";
    output_of('sh', '-c', 'node test/node/bench-estate.mjs "$1" "$2" >"$3"', 'sh', $form, $count, $file);
    return $file;
}

# Recreates the extension and adds one connection, "estate".  $options is a SQL expression.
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

# Dies unless the catalog holds this many datasets with all their columns, and every scan succeeded.
sub expect_estate {
    my ($datasets) = @_;
    expect('SELECT count(*), sum(cardinality(column_names)) FROM catalog_store.dataset WHERE removed_at IS NULL',
        $datasets . '|' . $datasets * $COLUMNS_IN_EACH);
    expect(q{SELECT count(*) FROM catalog.scans WHERE status <> 'ok'}, 0);
    return;
}

# Scans the mock Trino at $url into an empty catalog, and returns the milliseconds that the scan took.
sub scan_estate {
    my ($url) = @_;
    new_trino_catalog($url);
    my $ms = timed_psql('\timing on', $SCAN);
    expect_estate($DATASETS);
    return $ms;
}

# Runs test/bench/$script.sql under pgbench as $role, and returns the mean milliseconds of one transaction.
# Further (name => value) pairs set the script's variables; "seed" is also pgbench's random seed.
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
