# Benchmarks whether a read costs what its answer costs: it times every read of flat/reads.txt on companies that are each
# ten times as large as the last.  It prints each read's figures, and adds a summary and the misses to the table of results.
#
#   BENCH_SIZES   the numbers of datasets (default "10000 100000 1000000")
#   BENCH_READS   a pattern; only the reads whose names match it are timed
package Flat;

use strict;
use warnings;

use List::Util qw(min sum);

use Bench   qw(psql compare limit);
use Caller  ();
use Company qw(company_database);
use Serving qw(start_serving stop_serving);

my @SIZES         = split ' ', $ENV{BENCH_SIZES} // '10000 100000 1000000';
my @ROLES         = qw(keeper spread grouped);
my $HIGHEST_RATIO = 2;
my $ROUNDS        = $ENV{BENCH_REPEATS} || 5;

# Returns the least milliseconds of a few runs.  PostgreSQL may change a plan at its sixth use, so the runs up to that
# one only warm up.  A slow read is run less often.
sub least_ms {
    my ($timer) = @_;
    my @ms = $timer->();
    push @ms, $timer->() while @ms < 10 && sum(@ms) < 1000;
    return @ms > 6 ? min(@ms[ 6 .. $#ms ]) : min(@ms);
}

# Makes every read as every role on the company of one size.  Returns a hash for each, with its "role" and its "ms".
sub time_reads {
    my ($size) = @_;
    local $ENV{PGDATABASE} = company_database($size);
    my $url = start_serving();
    my @timed;
    for my $role (@ROLES) {
        my $caller = Caller->new($role, $url, psql("SELECT catalog_create_token('$role', gen_random_uuid()::text)"));
        my @reads  = grep { $_->{name} =~ ($ENV{BENCH_READS} || '.') } $caller->reads;
        @{$_}{qw(role ms)} = ($role, least_ms($caller->timer_for($_))) for @reads;
        push @timed, @reads;
        $caller->finish;
    }
    stop_serving();
    return @timed;
}

# Adds the results of one tenfold growth.  Each of @series has a read's milliseconds by size.
sub report_growth {
    my ($small, $large, @series) = @_;
    my $ratio = sub { $_[0]{ms}{$large} / $_[0]{ms}{$small} };
    my @flat   = sort { $ratio->($a) <=> $ratio->($b) } grep { !$_->{grows} } @series;
    my @missed = grep { $ratio->($_) > $HIGHEST_RATIO } @flat;
    my $row    = sub { compare("$_[0], $large datasets / $small", @{ $_[1]{ms} }{ $large, $small }, $HIGHEST_RATIO) };

    $row->('The median of ' . @flat . ' reads', $flat[ @flat / 2 ]);
    for my $read (@missed ? @missed : $flat[-1]) {
        $row->("$read->{name} as $read->{role} (answers of $read->{bytes}{$large} and $read->{bytes}{$small} bytes)", $read);
    }
    limit("Reads that take over twice as long, $large datasets / $small", scalar @missed, 1, 'read');
    return;
}

# A read's figure is its least time of all rounds.  A round visits every size, so that a slow period of the machine
# spoils no figure.
sub flat {
    my @series;
    company_database($_) for @SIZES;
    for my $size ((@SIZES) x $ROUNDS) {
        my @timed = time_reads($size);
        for my $index (0 .. $#timed) {
            my $series = $series[$index] //= { %{ $timed[$index] }, ms => {}, bytes => {} };
            $series->{bytes}{$size} = $timed[$index]{bytes};
            $series->{found_nothing} ||= $timed[$index]{found_nothing};
            $series->{ms}{$size} = min($series->{ms}{$size} // (), $timed[$index]{ms});
        }
    }

    print {*STDERR} "Milliseconds at @SIZES datasets:\n";
    printf {*STDERR} '%9.2f' x @SIZES . "  %-8s%s\n", @{ $_->{ms} }{@SIZES}, $_->{role}, $_->{name} for @series;
    my @empty = grep { $_->{found_nothing} } @series;
    print {*STDERR} "$_->{name} found nothing for $_->{role}\n" for @empty;
    limit('Reads that found nothing', scalar @empty, 1, 'read');
    report_growth(@SIZES[ $_ - 1, $_ ], @series) for 1 .. $#SIZES;
    return;
}

return (flat => \&flat);
