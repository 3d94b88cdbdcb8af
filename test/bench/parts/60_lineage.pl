# Benchmarks walking lineage, against recursive CTEs, and recording calls and Trino events.
package Lineage;

use strict;
use warnings;

use Bench  qw(psql expect wall_ms medians compare limit);
use Estate qw(new_catalog latency_ms);

my $CALLS = 10_000;

sub walk {
    new_catalog('registered', q{'{}'});
    psql('test/bench/lineage/graph.sql');
    expect('SELECT count(*) >= 1000000 FROM catalog_store.lineage_edge', 't');

    # Confirm that catalog_lineage and the baselines return the same edges.
    for my $case ([ 'by_levels', 'table_7', 3 ], [ 'by_levels', 'top_0', 24 ], [ 'by_paths', 'top_0', 24 ]) {
        my ($baseline, $table, $hops) = @{$case};
        my $start = "'mcp:dataset:(registered,estate,lake.$table)'";
        expect(<<~"SQL", 't');
            SELECT count(*) >= 48 AND bool_and(ours.hops IS NOT NULL AND theirs.hops IS NOT NULL)
            FROM catalog_lineage($start, 'downstream', $hops) ours
            FULL JOIN $baseline($start, $hops) theirs USING (hops, from_ref, to_ref)
            SQL
    }

    my %ms = medians(
        sub {
            return (
                (map { $_ => latency_ms("lineage/$_", 'postgres') } qw(walk walk_cte diamonds diamonds_cte)),
                persona => latency_ms('lineage/walk', 'walker'),
            );
        }
    );
    compare('Three hops in a million edges / recursive CTE',     $ms{walk},     $ms{walk_cte},     1);
    compare('The same with a persona / recursive CTE',           $ms{persona},  $ms{walk_cte},     1);
    compare('Walk of 12 stacked diamonds / path-tracking CTE', $ms{diamonds}, $ms{diamonds_cte}, 0.1);
    return;
}

# Runs a pgbench script $CALLS times and returns the seconds.  The sequence restarts, so a second run is a replay.
sub seconds_for {
    my ($script) = @_;
    psql('ALTER SEQUENCE event_number RESTART');
    return wall_ms(qw(pgbench --no-vacuum --protocol prepared --client 1 --random-seed 1),
        '--transactions', $CALLS, '--file', "test/bench/lineage/$script.sql") / 1000;
}

sub calls {
    my $stored = 'SELECT (SELECT count(*) FROM catalog.calls), (SELECT count(*) FROM catalog_store.lineage_edge), '
      . '(SELECT sum(calls) FROM catalog_store.dataset_use)';
    new_catalog('trino', q{'{"url": "http://127.0.0.1:9", "catalog": "lake", "schema": "area", "paused": true}'});
    psql('test/bench/lineage/statements.sql');

    limit('Record 10,000 calls, a transaction each', seconds_for('call'), 60, 's');
    expect(q{SELECT count(*) FROM catalog.calls WHERE cardinality(reads) = 2 AND writes IS NOT NULL}, $CALLS);
    expect(q{SELECT count(*) > 30000 FROM catalog.lineage WHERE kind <> 'table'},                     't');

    limit('Record 10,000 Trino events', seconds_for('event'), 60, 's');
    expect('SELECT count(*) FROM catalog.calls', 2 * $CALLS);
    my $before = psql($stored);
    limit('Replay them, adding nothing', seconds_for('event'), 60, 's');
    expect($stored, $before);
    return;
}

return (walk => \&walk, calls => \&calls);
