# The server or a worker is killed among scans, applies, imports and index merges.
# CRASH_ROUNDS sets how often; `make soak` has 100.

use strict;
use warnings;

use CatalogTest;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;
use Time::HiRes qw(sleep);
use Workload;

my $node     = CatalogTest->launch('crashes', preload => 'catalog', conf => "$Workload::SETTINGS\nrestart_after_crash = on");
my $workload = Workload->new($node);

# Those at work, or else the launcher.
sub workers {
    my (undef, $pids) = $node->psql('postgres', <<~'SQL');
        SELECT pid FROM pg_stat_activity WHERE backend_type LIKE 'catalog %' ORDER BY backend_type = 'catalog launcher', random()
        SQL
    return split /\n/, $pids;
}

my @blows = (
    [ 'the server is killed' => sub { $node->kill_whole; $node->start } ],
    [   'a worker is killed' => sub {
            my $logged = -s $node->logfile;

            # One that has just ended by itself is no victim.
            until (slurp_file($node->logfile, $logged) =~ /terminated by signal 9/) {
                kill KILL => (workers())[0] // ();
                sleep 0.3;
            }
            $node->wait_for_log(qr/ready to accept connections/, $logged);
        }
    ],
    [ 'the workers are terminated' => sub { kill TERM => workers() } ],
);

for my $round (1 .. $ENV{CRASH_ROUNDS} // 6) {
    my ($title, $blow) = @{ $blows[ $round % @blows ] };
    $workload->start;
    sleep rand 1.5;
    is($workload->errors, '', "round $round: no session fails beforehand");
    $blow->();
    $workload->stop;
    $workload->lost_nothing("round $round: $title, and nothing is lost or partial");
}

$node->query(q{CREATE TABLE churn.afterwards (); SELECT catalog_request_scan('here')});
ok($node->await(q{SELECT catalog_search('afterwards') ->> 'total' = '1' AND catalog_health() #>> '{search_index,queued}' = '0'}),
    'the workers scan and index again');
is($node->query(q{SELECT count(*) FROM churned JOIN pg_attribute ON attrelid = ('churn.t' || n)::regclass AND attname = name}),
    100, 'and the catalog is as the tables are');

$node->verify_and_stop;
done_testing();
