# Benchmarks what events add to a rescan that finds every dataset changed.
package Events;

use strict;
use warnings;

use Bench  qw(psql timed_psql expect with_trino medians compare);
use Estate qw($SCAN new_trino_catalog);

my $DATASETS = 10_000;
my @ARRAYS   = qw(column_names column_types column_nullable column_comments);

# The mock's tables never change.  So each of these edits the stored datasets, and the rescan finds the difference.
# Columns that only changed places give a new version and a new search entry, as the others do, but no event.
my %EARLIER = (
    moved    => join(', ', map {"$_ = $_\[2:2] || $_\[1:1] || $_\[3:]"} @ARRAYS),
    added    => join(', ', map {"$_ = trim_array($_, 1)"} @ARRAYS),
    narrowed => q{column_types[1] = 'json'},
);

# Returns the milliseconds of a rescan and its commit.
sub rescan {
    my ($url, $change) = @_;
    new_trino_catalog($url);
    psql($SCAN, "UPDATE catalog_store.dataset SET hash = 0, $EARLIER{$change}", 'VACUUM ANALYZE', 'CHECKPOINT');
    my $ms = timed_psql('\timing on', $SCAN);
    expect('SELECT count(*) FROM catalog_store.dataset_version',       $DATASETS);
    expect('SELECT count(*) FROM catalog.events WHERE ref IS NOT NULL', $change eq 'moved' ? 0 : $DATASETS);
    return $ms;
}

sub events {
    my ($url) = @_;
    my %ms = medians(sub { map { $_ => rescan($url, $_) } sort keys %EARLIER });
    compare('Rescan that adds a column to 10,000 datasets / one with no event',   $ms{added},    $ms{moved}, 1.2);
    compare('Rescan that narrows a column of 10,000 datasets / one with no event', $ms{narrowed}, $ms{moved}, 1.2);
    return;
}

return (events => sub { with_trino($DATASETS, \&events) });
