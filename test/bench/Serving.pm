# Turns the HTTP server of the benchmarks' cluster on and off, which restarts PostgreSQL, and watches its memory.
package Serving;

use strict;
use warnings;

use Exporter qw(import);
use HTTP::Tiny;
use IO::Socket::INET;
use List::Util  qw(max min sum);
use Time::HiRes qw(sleep time);

use Bench qw(output_of psql write_file);

our @EXPORT_OK = qw(start_serving stop_serving peak_kb);

sub _restart {
    return output_of(qw(pg_ctl restart --silent --mode fast), '--pgdata', $ENV{PGHOST}, '--log', "$ENV{PGHOST}.log");
}

# Turns the HTTP server on, and returns its URL once it is ready.  The arguments are further lines of postgresql.conf.
sub start_serving {
    my @settings = @_;
    my $port     = IO::Socket::INET->new(LocalAddr => '127.0.0.1', Listen => 1)->sockport;
    my $workers  = min(output_of('nproc'), 4);
    write_file("$ENV{PGHOST}/postgresql.conf", '>>', "include_if_exists = 'http.conf'\n");
    write_file("$ENV{PGHOST}/http.conf", '>', join "\n", <<~"END", @settings);
        shared_preload_libraries = 'catalog'
        max_worker_processes = 16
        catalog.worker = off
        catalog.http_listen = '127.0.0.1:$port'
        catalog.http_database = '$ENV{PGDATABASE}'
        catalog.http_workers = $workers
        catalog.http_rate_limit = 0
        END
    _restart();
    for (1 .. 300) {
        return "http://127.0.0.1:$port" if HTTP::Tiny->new(http_proxy => undef)->get("http://127.0.0.1:$port/readyz")->{success};
        sleep 0.1;
    }
    die "the HTTP server did not start\n";
}

sub stop_serving {
    unlink "$ENV{PGHOST}/http.conf";
    _restart();
    return;
}

# A process that has just exited counts as 0.
sub _private_kb {
    my ($pid) = @_;
    open my $file, '<', "/proc/$pid/status" or return 0;
    my @kb = map { /^RssAnon:\s+(\d+)/ } <$file>;
    close $file;
    return sum(0, @kb);
}

# Returns the peak total private memory of the catalog's background processes over the next $seconds.  A single sample
# would not do, because their memory varies with the buffers in use, and scan workers come and go.
sub peak_kb {
    my ($seconds) = @_;
    my ($peak, $end) = (0, time + $seconds);
    while (time < $end) {
        my @pids = split /\n/, psql(q{SELECT pid FROM pg_stat_activity WHERE backend_type LIKE 'catalog %'});
        $peak = max($peak, sum(map { _private_kb($_) } @pids));
        sleep 0.5;
    }
    return $peak;
}

1;
