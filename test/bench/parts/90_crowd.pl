# Benchmarks a whole company at work: 100 readers with different grants send the requests of the portal's pages, while a
# scan and curators write.  The baseline is the same load from one reader.
#
#   BENCH_CROWD_DATASETS   the size of the company (default 500000)
package Crowd;

use strict;
use warnings;

use JSON::PP   qw(decode_json encode_json);
use List::Util qw(max pairmap);

use Bench   qw(@PSQL output_of psql expect write_file with_trino medians compare limit);
use Company qw(copy_company);
use Estate  qw($files);
use Serving qw(start_serving stop_serving peak_kb);

my $DATASETS         = $ENV{BENCH_CROWD_DATASETS} // 500_000;
my $SCANNED_DATASETS = 20_000;
my $CONNECTIONS      = 100;
my $SECONDS          = 15;
my $EDITS_A_SECOND   = 10;

sub start {
    my @command = @_;
    open my $output, '-|', @command or die "cannot run $command[0]: $!\n";
    return $output;
}

sub finish {
    my ($output) = @_;
    my $text = do { local $/ = undef; <$output> };
    close $output or die "a part of the crowd's load failed\n";
    return $text;
}

# Runs the load of bench-crowd.mjs beside scans and curators, and returns its figures as (name => figure) pairs.
sub run_load {
    my (%load) = @_;
    write_file("$files/crowd.json", '>', encode_json({ %load, seconds => $SECONDS, connections => $CONNECTIONS, schemas => $DATASETS / 100 }));
    my $scans    = start(@PSQL, '-c', "CALL keep_scanning($SECONDS)");
    my $curators = start(qw(pgbench --no-vacuum --protocol prepared --client 2 --file test/bench/crowd/curate.sql),
        '--rate', $EDITS_A_SECOND, '--time', $SECONDS, '--define', "datasets=$DATASETS");
    my $readers = start('node', 'test/node/bench-crowd.mjs', "$files/crowd.json");
    my %figure  = (kb => peak_kb($SECONDS));
    @figure{qw(per_second p50 p95 p99 failures)} = split ' ', finish($readers);
    finish($_) for $curators, $scans;
    return %figure;
}

sub crowd {
    my ($source) = @_;
    copy_company($DATASETS);
    psql("SELECT FROM catalog_add_connection('busy', 'trino', jsonb_build_object('url', '$source', 'governed', true))",
        q{SELECT FROM catalog_scan('busy')}, 'test/bench/crowd/users.sql');
    my @users = map { { number => $_, token => psql("SELECT catalog_create_token('user_$_', 'user_$_')") } } 0 .. 99;
    my $term  = psql(q{SELECT ref FROM catalog.definitions WHERE entity = 'glossary_term' AND name = 'Term 995'});

    my $url      = start_serving('catalog.worker = on');
    my $requests = decode_json(output_of('node', 'test/node/bench-visit.mjs', $url, $users[99]{token}, $term));
    print {*STDERR} 'A visit sends ', scalar @{$requests}, " requests.\n";

    my ($peak_kb, $failures) = (0, 0);
    my $run = sub {
        my ($name, @callers) = @_;
        my %figure = run_load(url => $url, requests => $requests, users => \@callers);
        $peak_kb = max($peak_kb, $figure{kb});
        $failures += $figure{failures};
        return pairmap { ("$name $a" => $b) } %figure;
    };
    $run->('warm-up', @users);
    my %median = medians(sub { return ($run->('one', $users[50]), $run->('all', @users)) });
    expect(q{SELECT status, changed FROM catalog.scans WHERE connection = 'busy'}, 'ok|1000');
    stop_serving();

    # A throughput of at least 80% is at most 1.25 times the time for each request.
    compare('Crowd, time for each request, 100 users / one', map({ 1000 / $median{"$_ per_second"} } qw(all one)), 1.25);
    compare("Crowd, $_ of the response times, 100 users / one", @median{ "all $_", "one $_" }) for qw(p50 p95 p99);
    limit('Crowd, failed requests',                       $failures,       1,   'errors');
    limit('Crowd, peak private memory of all processes', $peak_kb / 1024, 512, 'MB');
    return;
}

return (crowd => sub { with_trino($SCANNED_DATASETS, \&crowd) });
