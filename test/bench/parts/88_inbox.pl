# Benchmarks a page of the inbox and the unread count, as the event log grows from 10,000 events to a million.
package Inbox;

use strict;
use warnings;

use List::Util qw(pairs);

use Bench qw(psql timed_psql expect new_database medians compare);

my $CALLS = 50;
my @READS = ('Inbox page' => 'SELECT * FROM catalog.inbox ORDER BY cursor DESC LIMIT 20', 'Unread count' => 'SELECT catalog_unread()');

sub call_ms {
    my ($database, $role, $read) = @_;
    local $ENV{PGDATABASE} = $database;
    return timed_psql("SET ROLE $role", $read, '\timing on', ($read) x $CALLS) / $CALLS;
}

# Makes the database "short_log", and the benchmark's own as a copy of it with a longer log.
sub make_logs {
    {
        local $ENV{PGDATABASE} = 'short_log';
        new_database();
        psql('CREATE EXTENSION catalog', 'test/bench/inbox/log.sql', 'SELECT FROM add_events(10000)', 'VACUUM ANALYZE');
    }
    new_database('short_log');
    psql('SELECT FROM add_events(990000)', 'VACUUM ANALYZE', 'CHECKPOINT');
    return;
}

sub inbox {
    make_logs();
    for my $watcher (pairs split /[|\n]/, psql('SELECT role, watches FROM watcher')) {
        my ($role, $watches) = @{$watcher};
        expect("SET ROLE $role; SELECT count(*) FROM ($READS[1]) page", 20);
        for my $pair (pairs @READS) {
            my ($what, $read) = @{$pair};
            my %ms = medians(sub { (long => call_ms($ENV{PGDATABASE}, $role, $read), short => call_ms('short_log', $role, $read)) });
            compare("$what, watching $watches: a million events / 10,000", @ms{qw(long short)}, 1.5);
        }
    }
    return;
}

return (inbox => \&inbox);
