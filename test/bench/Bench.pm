# Helpers that all benchmarks share: they run and time programs, take medians, and collect the table of results.
package Bench;

use strict;
use warnings;

use Exporter   qw(import);
use IO::Select ();
use IPC::Open2 qw(open2);
use List::Util qw(max pairs sum);
use Time::HiRes qw(CLOCK_MONOTONIC clock_gettime);

our @EXPORT_OK = qw(
  @PSQL output_of psql timed_psql wall_ms peak_bytes expect new_database write_file
  with_server with_trino medians compare limit print_table
);

our @PSQL = qw(psql -XqAt -v ON_ERROR_STOP=1);

my @rows;

# Runs a program and returns its output without the last newline.  Dies if the program fails.
sub output_of {
    my @command = @_;
    open my $pipe, '-|', @command or die "cannot run $command[0]: $!\n";
    my $output = do { local $/ = undef; <$pipe> };
    close $pipe or die "this failed: @command\n";
    chomp $output;
    return $output;
}

# Runs the steps in one new psql session and returns its output.  A step is a statement, a psql command or the
# name of a .sql file.
sub psql {
    my @steps = @_;
    return output_of(@PSQL, map { (/[.]sql\z/ ? '-f' : '-c', $_) } @steps);
}

# Runs the steps as psql() does, and returns the total milliseconds of the statements that ran under \timing.
sub timed_psql {
    my @steps = @_;
    return sum(psql(@steps) =~ /^Time: ([\d.]+) ms/mg);
}

# Runs a program and returns the elapsed milliseconds, including its start-up.
sub wall_ms {
    my @command = @_;
    my $start   = clock_gettime(CLOCK_MONOTONIC);
    output_of(@command);
    return 1000 * (clock_gettime(CLOCK_MONOTONIC) - $start);
}

sub _private_bytes {
    my ($pid) = @_;
    open my $file, '<', "/proc/$pid/status" or die "cannot read the memory of process $pid: $!\n";
    my ($kibibytes) = map { /^RssAnon:\s+(\d+)/ } <$file>;
    close $file;
    return 1024 * $kibibytes;
}

# Runs a statement and returns the peak private memory of its backend, sampled every 5 ms.  The statement must
# print nothing (use SELECT FROM ...), because the first output is taken to mean that it has finished.
sub peak_bytes {
    my ($statement) = @_;
    my $psql = open2(my $from, my $to, @PSQL);
    print {$to} "SELECT pg_backend_pid();\n";
    chomp(my $backend = <$from>);
    print {$to} "$statement;\nSELECT 'done';\n";

    my $answer = IO::Select->new($from);
    my $peak   = 0;
    $peak = max($peak, _private_bytes($backend)) until $answer->can_read(0.005);
    close $to;
    waitpid $psql, 0;
    return $peak;
}

# Dies unless the query returns the wanted text.  Benchmarks use this to confirm that the timed work was really done.
sub expect {
    my ($query, $wanted) = @_;
    my $got = psql($query);
    die "expected $wanted but got $got from: $query\n" if $got ne $wanted;
    return;
}

sub write_file {
    my ($name, $mode, $text) = @_;
    open my $file, $mode, $name or die "cannot write $name: $!\n";
    print {$file} $text;
    close $file or die "cannot write $name: $!\n";
    return;
}

# Makes the database that PGDATABASE names anew: empty, or as a copy of another.
sub new_database {
    my ($original) = @_;
    my $create = "CREATE DATABASE $ENV{PGDATABASE}" . ($original ? " TEMPLATE $original STRATEGY file_copy" : '');
    output_of(@PSQL, '-d', 'postgres', '-c', "DROP DATABASE IF EXISTS $ENV{PGDATABASE}", '-c', $create);
    return;
}

# Starts a mock server from test/node with this many datasets, calls $body with its URL, and then stops it.
sub with_server {
    my ($script, $datasets, $body) = @_;
    my $pid = open2(my $from, my $to, 'node', "test/node/$script", $datasets);
    my $url = <$from> // die "$script did not start\n";
    chomp $url;
    $body->($url);
    close $to;
    waitpid $pid, 0;
    return;
}

sub with_trino {
    my ($datasets, $body) = @_;
    return with_server('bench-trino.mjs', $datasets, $body);
}

sub _median {
    my @figures = @_;
    my @sorted  = sort { $a <=> $b } @figures;
    return ($sorted[ $#sorted / 2 ] + $sorted[ @sorted / 2 ]) / 2;
}

# Calls $round several times and returns the median of each figure, by name.  $round measures our code and its
# baselines once each and returns (name => figure) pairs, so a slow period of the machine affects them all alike.
sub medians {
    my ($round) = @_;
    my %figures;
    for (1 .. $ENV{BENCH_REPEATS} || 5) {
        push @{ $figures{ $_->key } }, $_->value for pairs $round->();
    }
    return map { $_ => _median(@{ $figures{$_} }) } keys %figures;
}

sub _duration {
    my ($ms) = @_;
    return sprintf '%.0f us', $ms * 1000 if $ms < 1;
    return sprintf $ms < 10 ? '%.1f ms' : '%.0f ms', $ms;
}

sub _verdict {
    my ($met) = @_;
    return $met ? 'met' : 'MISSED';
}

# Adds a result row that compares our time with the baseline's, both in milliseconds.  $highest is the largest
# ratio that meets the target.  Without it, the row is only for information.
sub compare {
    my ($measure, $ours, $baseline, $highest) = @_;
    my $ratio = $ours / $baseline;
    my @goal  = defined $highest ? ("<= $highest", _verdict($ratio <= $highest)) : ('none', '');
    push @rows, [ $measure, _duration($ours), _duration($baseline), sprintf('%.2f', $ratio), @goal ];
    return;
}

# Adds a result row for a figure that has no baseline and must stay under $bound.
sub limit {
    my ($measure, $ours, $bound, $unit) = @_;
    push @rows, [ $measure, sprintf('%.0f %s', $ours, $unit), '', '', "< $bound $unit", _verdict($ours < $bound) ];
    return;
}

# Prints the result rows as a Markdown table, in the form that docs/performance.md uses.
sub print_table {
    my @table = ([qw(Measure Ours Baseline Ratio Target Result)], @rows);
    my @widths;
    for my $column (0 .. $#{ $table[0] }) {
        push @widths, max map { length $_->[$column] } @table;
    }
    splice @table, 1, 0, [ map { '-' x $_ } @widths ];
    my $format = '| ' . join(' | ', map { "%-${_}s" } @widths) . " |\n";
    printf $format, @{$_} for @table;
    return;
}

1;
