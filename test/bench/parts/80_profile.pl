# Benchmarks an exact profile against hand-written queries, and a sampled profile against ANALYZE.
package Profile;

use strict;
use warnings;

use List::Util qw(min);

use Bench qw(psql timed_psql expect medians compare);

my $ROWS = $ENV{BENCH_PROFILE_ROWS} || 1_000_000;

sub profile_ms {
    my ($table) = @_;
    return timed_psql('\timing on', "SELECT catalog_profile('mcp:dataset:(postgres,here,bench.public.$table)') IS NULL");
}

sub profile {
    local $ENV{BENCH_REPEATS} = min($ENV{BENCH_REPEATS} || 3, 3);
    psql("\\set rows $ROWS", 'test/bench/profile/tables.sql');

    my %exact = medians(sub { (ours => profile_ms('facts'), by_hand => timed_psql('test/bench/profile/by_hand.sql')) });
    expect('test/bench/profile/differences.sql', '133|');
    compare('Exact profile, 20 columns / a grouped query for each', $exact{ours}, $exact{by_hand}, 1.1);

    my %sampled = medians(sub { (ours => profile_ms('many_facts'), analyze => timed_psql('\timing on', 'ANALYZE many_facts')) });
    expect(<<~"SQL", 't');
        SELECT abs((p -> 'row_count')::bigint - 10 * $ROWS) <= 2 * (p #> '{sample,row_count_margin}')::bigint
               AND abs((p #> '{columns,4,null_ratio}')::numeric - 0.3) <= 2 * (p #> '{sample,ratio_margin}')::numeric
        FROM catalog_last_profile('mcp:dataset:(postgres,here,bench.public.many_facts)') AS p
        SQL
    compare('Sampled profile, ten times the rows / ANALYZE', $sampled{ours}, $sampled{analyze}, 5);
    return;
}

return (profile => \&profile);
