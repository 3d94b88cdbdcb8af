# Builds the "company": a catalog with curation, lineage, calls and grants in proportion to its datasets.
# company/setup.sql describes it.  Each size is built once in a run, in a database of its own.
package Company;

use strict;
use warnings;

use Exporter   qw(import);
use List::Util qw(max);

use Bench qw(@PSQL psql expect new_database);

our @EXPORT_OK = qw(company_database copy_company);

# Runs scripts of company/ at the same time, each in its own session, for the datasets numbered $first to $last.
sub _run_together {
    my ($first, $last, @scripts) = @_;
    my @command = (@PSQL, '-v', "first=$first", '-v', "last=$last", '-o', '/dev/null', '-c', 'SET synchronous_commit = off');
    my %session;
    for my $script (@scripts) {
        open $session{$script}, '-|', @command, '-f', "test/bench/company/$script.sql" or die "cannot run psql: $!\n";
    }
    close $session{$_} or die "company/$_.sql failed\n" for @scripts;
    return;
}

sub _grow {
    my ($from, $to) = @_;
    _run_together($from, $to - 1, @{$_}) for [qw(datasets)], [qw(curation calls)], [qw(activity)];
    psql('SELECT FROM catalog_reindex()', 'VACUUM ANALYZE', 'CHECKPOINT');
    expect("SET ROLE $_; SELECT dataset_count FROM catalog_browse() WHERE name = 'estate'", $to / 100) for qw(spread grouped);
    return;
}

# Returns the name of a database that holds the company with this many datasets, a multiple of 10,000.  It is grown
# from a copy of the largest smaller one.  Later benchmarks share it, so only read it.
sub company_database {
    my ($size) = @_;
    my $from = max(0, grep { $_ <= $size } psql('SELECT datname FROM pg_database') =~ /^company_(\d+)$/mg);
    local $ENV{PGDATABASE} = "company_$size";
    if ($from < $size) {
        print {*STDERR} "Building the company with $size datasets.\n";
        new_database($from ? "company_$from" : ());
        psql($from ? 'SELECT FROM catalog_resume()' : 'test/bench/company/setup.sql');
        _grow($from, $size);
    }
    return "company_$size";
}

# Replaces the benchmark's own database with a copy of the company.
sub copy_company {
    my ($size) = @_;
    new_database(company_database($size));
    psql('SELECT FROM catalog_resume()');
    return;
}

1;
