# Benchmarks a notifier: 100,000 events must reach a receiver on loopback, in a time that is in proportion to their
# number and with the memory that 10,000 take.
package Notify;

use strict;
use warnings;

use HTTP::Tiny  ();
use Time::HiRes qw(CLOCK_MONOTONIC clock_gettime);

use Bench qw(psql peak_bytes expect with_server medians compare limit);

my $KEY = 'whsec_' . 'abcd' x 8;

# Posts the log's last events to a new receiver.  Returns the milliseconds and the peak private memory.
sub deliver {
    my ($events) = @_;
    my ($ms, $bytes);
    with_server(
        'bench-receiver.mjs', $events,
        sub {
            my ($url) = @_;
            psql(<<~"SQL");
                SELECT FROM catalog_add_notifier('bench', '$url', jsonb_build_object('cursor', (
                    SELECT cursor FROM catalog.events ORDER BY cursor DESC OFFSET $events LIMIT 1)), '{"signing_key": "$KEY"}')
                SQL
            my $start = clock_gettime(CLOCK_MONOTONIC);
            $bytes = peak_bytes('CALL catalog_run_due()');
            $ms    = 1000 * (clock_gettime(CLOCK_MONOTONIC) - $start);

            my $received = HTTP::Tiny->new(proxy => undef, http_proxy => undef)->get($url)->{content};
            die "the receiver has $received events of $events\n" if $received ne $events;
            expect('SELECT pending FROM catalog.notifiers', 0);
            psql(q{SELECT FROM catalog_drop_notifier('bench')});
        }
    );
    return ($ms, $bytes);
}

sub notify {
    psql('CREATE EXTENSION catalog', q{SELECT FROM catalog_add_connection('estate', 'registered')},
        map { <<~"SQL" } 0 .. 10);
        SELECT FROM catalog_register('estate', (SELECT jsonb_agg(jsonb_build_object('path', ARRAY['lake', 'area_$_', 'table_' || n]))
                                                FROM generate_series(1, 10000) n))
        SQL

    # This first call builds the search index, so that the measured calls only post events.
    psql('CALL catalog_run_due()', 'VACUUM ANALYZE');
    my %figure = medians(
        sub {
            my ($few_ms,  $few_bytes)  = deliver(10_000);
            my ($many_ms, $many_bytes) = deliver(100_000);
            return (few_ms => $few_ms, many_ms => $many_ms, many_bytes => $many_bytes, growth => $many_bytes - $few_bytes);
        }
    );
    compare('100,000 events to a receiver / ten times 10,000', $figure{many_ms}, 10 * $figure{few_ms}, 1.2);
    limit('Peak private memory while posting them', $figure{many_bytes} / 1e6, 32,   'MB');
    limit('Its growth from 10,000 events',          $figure{growth} / 1e3,     1024, 'kB');
    return;
}

return (notify => \&notify);
