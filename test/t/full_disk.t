# The disk fills up under scans, applies, imports and index merges: first the tables', then the WAL's too.

use strict;
use warnings;

# A mount namespace of its own lets any user have a small file system.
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

# Returns a file that can take up the rest of the folder's new disk.
sub onto_small_disk {
    my ($name) = @_;
    my $folder = $node->data_dir . "/$name";
    rename $folder, "$folder.old" and mkdir $folder or BAIL_OUT("cannot move $folder: $!");
    system_or_bail(qw(mount -t tmpfs -o), 'size=200m,mode=700', 'small', $folder);
    system_or_bail('cp', '-a', "$folder.old/.", $folder);
    return "$folder/ballast";
}

$node->stop;
my %ballast = map { $_ => onto_small_disk($_) } qw(base pg_wal);
$node->start;
my $workload = Workload->new($node);

# Until the log says so, with whatever is freed meanwhile taken as well.
sub fill {
    my ($disk, $symptom) = @_;
    my ($logged, $deadline) = (-s $node->logfile, time + 90);
    until (slurp_file($node->logfile, $logged) =~ $symptom || time > $deadline) {
        run_log([ qw(dd if=/dev/zero bs=1M oflag=append conv=notrunc), "of=$ballast{$disk}" ], '2>', '/dev/null');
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
unlink $ballast{base};
$workload->lost_nothing('nothing is lost or partial');

$workload->start;
fill(pg_wal => qr/PANIC: .*No space left on device/);
$node->kill_whole;
unlink $ballast{pg_wal};
$node->start;
$workload->stop;
$workload->lost_nothing('nor after the server has stopped for it');

is($node->error($workload->statements->{$_}), '', "$_ works again") for sort keys %{ $workload->statements };
$node->stop;
system_or_bail('umount', $node->data_dir . "/$_") for keys %ballast;
done_testing();
