# Tests a disk that fills up during scans, applies, imports and index merges: first the disk of the tables, and then
# that of the WAL.  Nothing committed may be lost, and everything must work again once there is space.

use strict;
use warnings;

# The test restarts itself in a mount namespace of its own, where any user may mount a small file system.
BEGIN {
    my @unshare = qw(unshare --map-current-user --keep-caps --mount);
    if (!$ENV{HAS_OWN_MOUNTS} && system(@unshare, 'true') == 0) {
        local $ENV{HAS_OWN_MOUNTS} = 1;
        exec @unshare, $^X, (map { "-I$_" } @INC), $0;
    }
}

use CatalogTest;
use PostgreSQL::Test::Utils qw(run_log slurp_file system_or_bail);
use Test::More;
use Time::HiRes qw(sleep time);
use Workload;

plan skip_all => 'this machine allows no user namespace' if !$ENV{HAS_OWN_MOUNTS};

my $node = CatalogTest->launch('full_disk', preload => 'catalog',
    conf => "$Workload::SETTINGS\nwal_recycle = off", init => { extra => [qw(--encoding UTF8 --locale C.UTF-8 --username postgres --wal-segsize 1)] });

# Moves a folder of the data directory onto a 200 MB file system.  Returns the name of the file that fill() will
# write to use up its free space.
sub onto_small_disk {
    my ($name) = @_;
    my $folder = $node->data_dir . "/$name";
    rename $folder, "$folder.old" and mkdir $folder or BAIL_OUT("cannot move $folder: $!");
    system_or_bail(qw(mount -t tmpfs -o), 'size=200m,mode=700', 'small', $folder);
    system_or_bail('cp', '-a', "$folder.old/.", $folder);
    return "$folder/filler";
}

$node->stop;
my %filler = map { $_ => onto_small_disk($_) } qw(base pg_wal);
$node->start;
my $workload = Workload->new($node);

# Fills a disk until the server log matches $symptom.  It keeps writing, because the server may free space meanwhile.
sub fill {
    my ($disk, $symptom) = @_;
    my ($logged, $deadline) = (-s $node->logfile, time + 90);
    until (slurp_file($node->logfile, $logged) =~ $symptom || time > $deadline) {
        run_log([ qw(dd if=/dev/zero bs=1M oflag=append conv=notrunc), "of=$filler{$disk}" ], '2>', '/dev/null');
        sleep 0.1;
    }
    return like(slurp_file($node->logfile, $logged), $symptom, "the disk of $disk is full");
}

$workload->start;
fill(base => qr/No space left on device/);
for my $name (sort keys %{ $workload->statements }) {
    like($node->error($workload->statements->{$name}), qr/\A(?:\z|53100: |55000: .*import)/, "$name works or says why not");
}
$workload->stop;
ok($node->fetch('mcp:dataset:(registered,trio,a)')->{description}, 'reads go on');
unlink $filler{base};
$workload->lost_nothing('nothing is lost or partial');

$workload->start;
fill(pg_wal => qr/PANIC: .*No space left on device/);
$node->kill_all_processes;
unlink $filler{pg_wal};
$node->start;
$workload->stop;
$workload->lost_nothing('nothing is lost or partial after a full WAL disk has stopped the server');

is($node->error($workload->statements->{$_}), '', "$_ works again") for sort keys %{ $workload->statements };
$node->stop;
system_or_bail('umount', $node->data_dir . "/$_") for keys %filler;
done_testing();
