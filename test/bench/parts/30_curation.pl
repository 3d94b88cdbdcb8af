# Benchmarks applying changes, and fetching a dataset that has every aspect.
package Curation;

use strict;
use warnings;

use Bench  qw(psql timed_psql expect with_trino medians compare);
use Estate qw($DATASETS new_trino_catalog scan_estate latency_ms $SCAN);

my $CURATED = 5000;

# Times one apply of $size changes and rolls it back.  The division fails unless all of them were written.
sub bulk_ms {
    my ($size) = @_;
    return timed_psql('BEGIN', '\timing on', "SELECT 1 / (catalog_apply(NULL, changes) ->> 'aspects_written' = '$size')::int FROM bulk WHERE size = $size",
        '\timing off', 'ROLLBACK');
}

sub apply {
    my ($url) = @_;
    scan_estate($url);
    psql('ALTER DATABASE bench SET synchronous_commit = off', q{SELECT catalog_define('tag', '{"name": "audited"}')},
        'test/bench/curation/plain.sql', 'test/bench/curation/tagging.sql', 'VACUUM ANALYZE', 'CHECKPOINT');

    my $round = 0;
    my %ms    = medians(
        sub {
            my @seed = (seed => ++$round);
            return (
                upsert => latency_ms('curation/upsert', 'postgres', @seed),
                apply  => latency_ms('curation/apply',  'postgres', @seed),
                narrow => latency_ms('curation/tag',    'postgres', width => 5),
                wide   => latency_ms('curation/tag',    'postgres', width => 5000),
                few    => bulk_ms(1000),
                many   => bulk_ms(10_000),
            );
        }
    );
    expect(q{SELECT count(*) > 1000 FROM catalog_store.changeset}, 't');
    compare('Apply of one change / upsert and history insert',      $ms{apply}, $ms{upsert},   5);
    compare('Apply of 10,000 changes / ten times that of 1,000',    $ms{many},  10 * $ms{few}, 1.2);
    compare('One more tag among 5,000 tagged columns / among five', $ms{wide},  $ms{narrow},   1.5);
    return;
}

sub curated_fetch {
    my ($url) = @_;
    new_trino_catalog($url);
    psql($SCAN, 'test/bench/curation/curate.sql', 'test/bench/readers.sql');
    expect(q{SELECT count(*) FROM prebuilt WHERE (SELECT count(*) FROM jsonb_object_keys(document -> 'aspects')) = 12}, $CURATED);

    my %ms = medians(
        sub {
            return map { $_ => latency_ms($_, 'analyst', datasets => $CURATED) } qw(prebuilt fetch);
        }
    );
    compare('Fetch, fully curated / primary-key read', $ms{fetch}, $ms{prebuilt}, 3);
    return;
}

return (apply => sub { with_trino($DATASETS, \&apply) }, curated => sub { with_trino($CURATED, \&curated_fetch) });
