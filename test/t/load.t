# Tests that memory and file descriptors do not grow under a mixed load, and that old history is deleted.
# LOAD_SECONDS sets how long the load runs; `make soak` uses ten minutes.

use strict;
use warnings;

use CatalogServer;
use List::Util              qw(max min);
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;
use Time::HiRes qw(time);
use Workload;

my $SECONDS = $ENV{LOAD_SECONDS} // 15;
my $TABLE   = 'mcp:dataset:(postgres,here,postgres.churn.t1)';

my $node = CatalogServer->launch('load', conf => "$Workload::SETTINGS\ncatalog.history_retention = 0\ncatalog.call_retention = 0");
my $workload = Workload->new($node);
my $token    = $node->user('client', capabilities => ['curate']);

my $statements = $workload->statements;
$statements->{read} = "SELECT count(catalog_fetch('$TABLE')), count(catalog_search('table')), count(catalog_impact('$TABLE'))";
$statements->{call} = q{SELECT catalog_record_call('lake', 'INSERT INTO lake.area_0.table_1 SELECT * FROM lake.area_0.table_2')};
$statements->{profile} = "SELECT catalog_profile('mcp:dataset:(postgres,here,postgres.public.steady)') IS NOT NULL";
$node->query(q{CREATE TABLE steady AS SELECT n, md5(n::text) FROM generate_series(1, 100) n; SELECT count(*) FROM catalog_scan('here')});

# For each long-lived process, the samples of its private memory (kB) and open descriptors in each third of the run.
my %samples;
my $scan_errors = '';

sub sample {
    my ($third) = @_;
    for (split /\n/, $node->query(<<~'SQL')) {
        SELECT pid, coalesce(nullif(application_name, ''), backend_type) FROM pg_stat_activity
        WHERE application_name LIKE 'workload-%' OR backend_type = 'catalog launcher' OR backend_type LIKE 'catalog http%'
        SQL
        my ($pid, $name) = split /[|]/;
        push @{ $samples{"$name $pid"}{memory}[$third] }, slurp_file("/proc/$pid/status") =~ /^RssAnon:\s+(\d+)/m;

        # The files of tables are not counted: PostgreSQL keeps them open, up to its own limit.
        push @{ $samples{"$name $pid"}{descriptors}[$third] }, scalar grep { (readlink() // '') !~ m{/(?:base|global)/\d} } glob "/proc/$pid/fd/*";
    }
    return;
}

$workload->start;
for my $third (0 .. 2) {
    my $until = time + $SECONDS / 3;
    do {
        $node->rpc($token, @$_) for ([ fetch => ref => $TABLE ], [ search => query => 'note' ]) x 10;
        $node->request($token, POST => '/api/v1/rpc/apply', { ref => $TABLE, changes => 'no list' });
        sample($third);
        $scan_errors .= $node->query(q{SELECT error FROM catalog.scan_history WHERE status = 'failed'});
    } while (time < $until);
}
is($workload->stop, '', 'no session met an error');
is($scan_errors,    '', 'no scan failed');
ok(scalar $workload->acknowledged($_), "an $_ was acknowledged") for qw(apply import);
$workload->lost_nothing('nothing is lost');

# A leak raises a process's lowest sample, while work in progress only raises its peaks.  So the minimum of the
# last third is compared with the maximum of the first.
cmp_ok(scalar keys %samples, '>', scalar keys %$statements, 'the sessions and the workers were watched');
for my $process (sort keys %samples) {
    my ($memory, $descriptors) = @{ $samples{$process} }{qw(memory descriptors)};
    note("$process: ", join(' ', map { min @$_ } @$memory), ' kB');
    cmp_ok(min(@{ $memory->[2] }), '<', max(@{ $memory->[0] }) + 4096, "$process: memory is flat") if !$ENV{SANITIZE};
    cmp_ok(min(@{ $descriptors->[2] }), '<=', max(@{ $descriptors->[0] }) + 2, "$process: descriptors are flat");
}

$node->query('SELECT catalog_request_scan()');
ok($node->await(<<~'SQL'), 'scans, calls, jobs and profiles past their retention have been deleted');
    SELECT (SELECT count(*) FROM catalog.scan_history) < 5 AND NOT EXISTS (TABLE catalog.calls)
       AND (SELECT count(*) FROM catalog.jobs) < 5 AND (SELECT count(*) FROM catalog_store.profile_history) < 5
    SQL

$node->verify_and_stop;
done_testing();
