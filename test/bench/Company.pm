# Builds the "company": a catalog with curation, lineage, calls and grants in proportion to its datasets.
# company/setup.sql describes it.
package Company;

use strict;
use warnings;

use Exporter qw(import);

use Bench qw(@PSQL psql expect);

our @EXPORT_OK = qw(new_company grow_company);

sub new_company {
    psql('test/bench/company/setup.sql');
    return;
}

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

# Grows the company from one number of datasets to another.  Both are multiples of 10,000.
sub grow_company {
    my ($from, $to) = @_;
    _run_together($from, $to - 1, @{$_}) for [qw(datasets)], [qw(curation calls)], [qw(activity)];
    psql('SELECT FROM catalog_reindex()', 'VACUUM ANALYZE', 'CHECKPOINT');
    expect(q{SET ROLE spread; SELECT dataset_count FROM catalog_browse() WHERE name = 'estate'},  $to / 100);
    expect(q{SET ROLE grouped; SELECT dataset_count FROM catalog_browse() WHERE name = 'estate'}, $to / 100);
    return;
}

1;
