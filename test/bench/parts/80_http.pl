# Benchmarks fetching over HTTP, against the same call under pgbench, and watches memory under a long load.
package Http;

use strict;
use warnings;

use List::Util qw(sum);

use Bench   qw(output_of psql write_file with_trino medians compare limit);
use Estate  qw($DATASETS $files scan_estate);
use Serving qw(start_serving stop_serving peak_kb);

my $SECONDS      = 3;
my $SOAK_SECONDS = 60;
my $CLIENTS      = 8;

# Sends fetches with wrk, and calls $meanwhile while they run.  Returns the mean milliseconds between responses and
# the number of failed requests.  A fetch that finds nothing counts as failed.
sub wrk {
    my ($url, $connections, $seconds, $meanwhile) = @_;
    my @command = (qw(wrk --threads 1 --timeout 30s), '--connections', $connections, '--duration', "${seconds}s",
        '--script', "$files/fetch.lua", "$url/api/v1/rpc/fetch");
    open my $pipe, '-|', @command or die "cannot run wrk: $!\n";
    $meanwhile->() if $meanwhile;
    my $report = do { local $/ = undef; <$pipe> };
    close $pipe or die "wrk failed\n";
    my ($per_second) = $report =~ m{^Requests/sec:\s+([\d.]+)}m;
    return (1000 / $per_second, sum(0, map { /(\d+)/g } $report =~ /^\s*(?:Socket errors|Non-2xx or 3xx responses):(.*)/mg));
}

sub http_ms {
    my ($url, $connections) = @_;
    my ($ms,  $errors)      = wrk($url, $connections, $SECONDS);
    die "$errors requests failed\n" if $errors;
    return $ms;
}

sub pgbench_ms {
    my ($clients) = @_;
    my $report = output_of(qw(pgbench --no-vacuum --protocol prepared --username web --file test/bench/fetch.sql),
        '--client', $clients, '--time', $SECONDS, '--define', "datasets=$DATASETS");
    my ($per_second) = $report =~ /^tps = ([\d.]+)/m;
    return 1000 / $per_second;
}

sub http {
    my ($source) = @_;
    scan_estate($source);
    psql('DROP ROLE IF EXISTS web', 'CREATE ROLE web LOGIN', q{SELECT catalog_set_persona('web', '{web}', '{estate}')}, 'VACUUM ANALYZE');
    my $token = psql(q{SELECT catalog_create_token('web', 'bench')});
    write_file("$files/fetch.lua", '>', <<~"END");
        wrk.headers["Authorization"] = "Bearer $token"
        function request()
            local n = math.random(0, $DATASETS - 1)
            return wrk.format("POST", nil, nil, ('{"ref": "mcp:dataset:(trino,estate,lake.area_%d.table_%d)"}'):format(math.floor(n / 500), n))
        end
        END

    my $url = start_serving();
    http_ms($url, $CLIENTS);
    my %ms = medians(sub { return map { ("sql $_" => pgbench_ms($_), "http $_" => http_ms($url, $_)) } 1, $CLIENTS });
    compare('Fetch over HTTP / pgbench, one client',       $ms{'http 1'},        $ms{'sql 1'},        2);
    compare("Fetch over HTTP / pgbench, $CLIENTS clients", $ms{"http $CLIENTS"}, $ms{"sql $CLIENTS"}, 2);

    wrk($url, 200, 5);
    my @peaks;
    my (undef, $errors) = wrk($url, 200, $SOAK_SECONDS, sub { @peaks = map { peak_kb($SOAK_SECONDS / 3) } 1 .. 3 });
    limit('200 HTTP connections for a minute: failures',         $errors,                1,    'errors');
    limit('200 HTTP connections for a minute: growth of memory', $peaks[-1] - $peaks[0], 2048, 'kB');

    stop_serving();
    return;
}

return (http => sub { with_trino($DATASETS, \&http) });
