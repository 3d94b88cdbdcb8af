# When max_worker_processes runs out, scans of hung sources do not hold up other work.

use strict;
use warnings;

use CatalogTest;
use SilentServer;
use Test::More;

# The launcher has one of these slots.
my $node = CatalogTest->launch('slots', preload => 'catalog',
    conf => "max_worker_processes = 4\nmax_logical_replication_workers = 0");
my $silent = SilentServer->new;

sub await_reading {
    my ($count) = @_;
    return $node->await(q{SELECT count(*) = $1 FROM catalog.scan_progress WHERE phase = 'reading'}, $count);
}

$node->query('CREATE DATABASE other');
$node->safe_psql('other', 'CREATE EXTENSION catalog; CREATE TABLE t (id int)');

subtest "workers give way to another database's scan" => sub {
    $node->add("hung$_", 'trino', { url => $silent->url }) for 1, 2;
    await_reading(2);
    $node->safe_psql('other', q{SELECT catalog_add_connection('here', 'postgres')});
    ok($node->poll_query_until('other', 'SELECT count(*) = 1 FROM catalog.datasets'), 'the other database is scanned');
    await_reading(2);
    is($node->query('SELECT count(*) FROM catalog.scans'), 0, 'the hung scans get their slots back, and have not failed');
    $node->query("SELECT catalog_drop_connection('hung$_')") for 1, 2;
};

subtest 'with no slot for a worker, the scheduler scans' => sub {
    $node->append_conf('postgresql.conf', 'max_worker_processes = 2');
    $node->restart;
    $node->add('hung', 'trino', { url => $silent->url });
    await_reading(1);
    $node->query(q{CREATE TABLE t (id int); SELECT catalog_add_connection('here', 'postgres')});
    ok($node->await('SELECT count(*) = 1 FROM catalog.datasets'), 'and is stopped when it holds another scan up');
    like($node->query(q{SELECT error FROM catalog.scans WHERE connection = 'hung'}), qr/interrupted/,
        'which counts as a failure, so that the hung source waits longer each time');
};

subtest 'with no slot for a worker, the scheduler runs profiles' => sub {
    $node->query(q{SELECT catalog_drop_connection('hung'); CREATE VIEW slow AS SELECT pg_sleep(4)::text AS nap});
    $node->scan('here');
    my $job = $node->query(q{SELECT catalog_request_profile('mcp:dataset:(postgres,here,postgres.public.slow)') -> 'job'});
    $node->await('SELECT finished_at IS NOT NULL FROM catalog.jobs WHERE id = $1', $job);
    is($node->query('SELECT status, error FROM catalog.jobs WHERE id = $1', $job), 'succeeded|', 'a slow profile is not stopped as a stalled scan would be');
};

$node->verify_and_stop;
done_testing();
