# Tests that nothing committed is lost when the server or a worker is killed during scans, applies, imports and
# index merges.  CRASH_ROUNDS sets the number of kills; `make soak` uses 100.

use strict;
use warnings;

use CatalogTest;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;
use Time::HiRes qw(sleep);
use Workload;

my $node     = CatalogTest->launch('crashes', preload => 'catalog', conf => "$Workload::SETTINGS\nrestart_after_crash = on");
my $workload = Workload->new($node);

# One more session follows the event log by its cursor, and keeps the cursor of each event that it has read.
my $follow = 'INSERT INTO followed SELECT cursor FROM catalog_events_since((SELECT max(cursor) FROM followed), 1000000)';
$node->query('CREATE TABLE followed (cursor bigint PRIMARY KEY)');
$workload->statements->{follow} = $follow;

# Returns the pids of the extension's background processes in random order, with the launcher last.
sub workers {
    my (undef, $pids) = $node->psql('postgres', <<~'SQL');
        SELECT pid FROM pg_stat_activity WHERE backend_type LIKE 'catalog %' ORDER BY backend_type = 'catalog launcher', random()
        SQL
    return split /\n/, $pids;
}

my @crashes = (
    [ 'the server is killed' => sub { $node->kill_all_processes; $node->start } ],
    [   'a worker is killed' => sub {
            my $logged = -s $node->logfile;

            # The chosen worker may have exited already, so repeat until the log shows that one was killed.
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
    my ($title, $crash) = @{ $crashes[ $round % @crashes ] };
    $workload->start;
    sleep rand 1.5;
    is($workload->errors, '', "round $round: no session fails beforehand");
    $crash->();
    $workload->stop;
    $workload->lost_nothing("round $round: $title, and nothing is lost or partial");
}

$node->query(q{CREATE TABLE churn.afterwards (); SELECT catalog_request_scan('here')});
ok($node->await(q{SELECT catalog_search('afterwards') ->> 'total' = '1' AND catalog_health() #>> '{search_index,queued}' = '0'}),
    'the workers scan and index again');
is($node->query(q{SELECT count(*) FROM churned JOIN pg_attribute ON attrelid = ('churn.t' || n)::regclass AND attname = name}),
    100, 'the cataloged columns match the real tables');

$node->query($follow);
is($node->query('SELECT cursor FROM catalog.events e FULL JOIN followed f USING (cursor) WHERE f.cursor IS NULL OR e.cursor IS NULL'),
    '', 'a reader that followed the event log throughout has skipped no event, and has read none that was lost');
is($node->query(q{SELECT unnest('{dataset,column,curation}'::text[]) EXCEPT SELECT split_part(type, '.', 1) FROM catalog.events}),
    '', 'among them were events of datasets, columns and curation');

$node->verify_and_stop;
done_testing();
