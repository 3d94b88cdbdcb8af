# Benchmarks a page of the inbox and the unread count, as the event log grows from 10,000 events to a million.
package Inbox;

use strict;
use warnings;

use List::Util qw(pairs);

use Bench qw(psql timed_psql expect new_database medians compare);

my $CALLS = 50;
my @READS = ('Inbox page' => 'SELECT * FROM catalog.inbox ORDER BY cursor DESC LIMIT 20', 'Unread count' => 'SELECT catalog_unread()');

# Returns the milliseconds of one call of each read by each watcher, once the log has this many further events.
sub read_times {
    my ($events, @watchers) = @_;
    psql("SELECT FROM add_events($events)", 'VACUUM ANALYZE');
    expect("SET ROLE $_->[0]; SELECT count(*) FROM ($READS[1]) page", 20) for pairs @watchers;
    return medians(
        sub {
            my %ms;
            for my $watcher (pairs @watchers) {
                my ($role, $watches) = @{$watcher};
                $ms{"$_->[0], watching $watches"} = timed_psql("SET ROLE $role", $_->[1], '\timing on', ($_->[1]) x $CALLS) / $CALLS for pairs @READS;
            }
            return %ms;
        }
    );
}

sub inbox {
    new_database();
    psql('CREATE EXTENSION catalog', 'test/bench/inbox/log.sql');
    my @watchers = split /[|\n]/, psql('SELECT role, watches FROM watcher');
    my %short    = read_times(10_000,  @watchers);
    my %long     = read_times(990_000, @watchers);
    compare("$_: a million events / 10,000", $long{$_}, $short{$_}, 1.5) for sort keys %long;
    return;
}

return (inbox => \&inbox);
