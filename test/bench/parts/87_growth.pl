# Benchmarks writes whose cost must be in proportion to their work: a purge, a long history, and many writes in one
# transaction after the planner has seen nearly empty tables.
package Growth;

use strict;
use warnings;

use List::Util qw(pairs);

use Bench   qw(psql timed_psql expect new_database medians compare limit);
use Company qw(copy_company);

my $BATCH = 2000;

# What is written, and a statement that writes one of them for each n.
my @WRITES = (
    calls   => q{catalog_record_call('estate', 'INSERT INTO a.b.t' || n || ' SELECT 1 FROM a.b.s' || n)},
    grants  => q{catalog_grant(mcp_space('trino', 'estate', ARRAY['a', 's' || n]), 'writer', 'read')},
    applies => q{catalog_apply(mcp_dataset('trino', 'estate', ARRAY['a', 's' || n, 't']), '{"change_type": "add_tag", "detail": "new"}')},
    tokens  => q{catalog_create_token('writer', 'token ' || n)},
);

sub new_analyzed_catalog {
    new_database();
    psql(
        'CREATE EXTENSION catalog', 'DROP ROLE IF EXISTS writer', 'CREATE ROLE writer',
        q{SELECT FROM catalog_add_connection('estate', 'trino', '{"url": "http://127.0.0.1:9", "paused": true}')},
        q{SELECT FROM catalog_register('estate', (SELECT jsonb_agg(jsonb_build_object('path', ARRAY['a', 's' || n, 't']))
                                                  FROM generate_series(0, 5999) n))},
        'VACUUM ANALYZE'
    );
    return;
}

sub late_writes {
    for my $write (pairs @WRITES) {
        my ($what, $call) = @{$write};
        my @batches = map { "SELECT count($call) FROM generate_series($_ * $BATCH, ($_ + 1) * $BATCH - 1) n" } 0 .. 2;
        my %ms      = medians(
            sub {
                new_analyzed_catalog();
                my @ms = psql('BEGIN', '\timing on', @batches, '\timing off', 'COMMIT') =~ /^Time: ([\d.]+) ms/mg;
                return (first => $ms[0], third => $ms[2]);
            }
        );
        compare("The third 2,000 $what of a transaction / the first", @ms{qw(third first)}, 1.5);
    }
    return;
}

sub long_history {
    new_analyzed_catalog();
    psql('test/bench/growth/incidents.sql');
    expect(q{SELECT count(*) FROM catalog_store.change}, 1460);
    limit('History of 730 incidents, raised and resolved', psql(q{SELECT pg_total_relation_size('catalog_store.change') / 1000}), 1500, 'kB');
    return;
}

sub purge_ms {
    my ($datasets) = @_;
    copy_company($datasets);
    psql(q{SELECT FROM catalog_drop_connection('estate')});
    my $ms = timed_psql('\timing on', q{SELECT FROM catalog_purge('estate')});
    expect(q{SELECT count(*) FROM catalog_store.lineage_edge}, 0);
    return $ms;
}

sub growth {
    late_writes();
    long_history();
    compare('Purge of 100,000 datasets / ten times that of 10,000', purge_ms(100_000), 10 * purge_ms(10_000), 1.5);
    return;
}

return (growth => \&growth);
