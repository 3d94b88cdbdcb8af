# Benchmarks labels that follow the data: classifying a column that has many copies, and reading those.
package Sensitivity;

use strict;
use warnings;

use Bench qw(psql timed_psql expect new_database medians compare);

my $CLASSIFY = q{SELECT FROM catalog_apply(mcp_column(table_ref(0), 'c1'), '{"change_type": "set_classification", "detail": "RESTRICTED"}')};
my @PAGES    = map { "SELECT * FROM catalog.sensitive_columns WHERE ref > mcp_column(table_ref($_), 'c1') ORDER BY ref LIMIT 100" } 500 .. 599;
my $FETCHES  = 'SELECT count(catalog_fetch(table_ref(n))) FROM generate_series(0, 999) n';

sub milliseconds {
    my ($statement) = @_;
    return timed_psql($statement, '\timing on', $statement);
}

# Returns the times of one round on this many tables, all but the first of which are copies.
sub round {
    my ($tables) = @_;
    my %ms;
    new_database();
    psql("\\set tables $tables", 'test/bench/sensitivity/copies.sql');
    $ms{plain_fetch} = milliseconds($FETCHES) / 1000;
    $ms{classify}    = timed_psql('\timing on', $CLASSIFY);
    psql('VACUUM ANALYZE');
    expect(q{SELECT count(*) FROM catalog.sensitive_columns}, $tables);
    $ms{fetch}   = milliseconds($FETCHES) / 1000;
    $ms{page}    = timed_psql($PAGES[0], '\timing on', @PAGES) / @PAGES;
    $ms{by_hand} = timed_psql('\timing on', 'SELECT count(catalog_apply(NULL, changes)) FROM by_hand');
    return map { ("$_ $tables" => $ms{$_}) } keys %ms;
}

sub sensitivity {
    my %ms = medians(sub { return (round(1000), round(10_000)) });
    compare('Classifying a column with 10,000 copies / classifying each copy', @ms{ 'classify 10000', 'by_hand 10000' }, 1);
    compare('The same / ten times that with 1,000 copies',                     $ms{'classify 10000'}, 10 * $ms{'classify 1000'}, 1.5);
    compare('A page of 10,000 sensitive columns / of 1,000',                   @ms{ 'page 10000', 'page 1000' },         1.5);
    compare('Fetch of a copy that inherits / before anything is classified',   @ms{ 'fetch 10000', 'plain_fetch 10000' }, 2);
    return;
}

return (sensitivity => \&sensitivity);
