# An import from DataHub that fails gives a clear error, writes nothing, and leaves its token in no file.

use strict;
use warnings;

use CatalogTest;
use DataHubMock;
use IPC::Run;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $TOKEN    = 'hunter2hunter2';
my $DATASETS = 3000;
my $node     = CatalogTest->launch('failures', preload => 'catalog', conf => "catalog.worker = off\nwal_compression = off");
my $mock     = DataHubMock->new($DATASETS);
$mock->configure(token => $TOKEN);
$node->add('lake', 'trino', { url => 'http://127.0.0.1:9', paused => \1 });
$node->query(<<~'SQL', $DATASETS);
    CREATE ROLE curator; SELECT catalog_set_persona('curators', '{curator}', '{*}', '{}', '{curate,ingest}');
    SELECT catalog_register('lake', jsonb_agg(jsonb_build_object('path', ARRAY['lake', 'area_' || n / 500, 'table_' || n],
        'columns', (SELECT jsonb_agg(jsonb_build_object('name', 'c' || c, 'type', 'varchar')) FROM generate_series(0, 9) c))))
    FROM generate_series(0, $1::integer - 1) n
    SQL

my $CALL = sprintf q{SELECT catalog_import_datahub('%s', '%s')}, $mock->url, $TOKEN;

sub error_of {
    my ($url, $token, $options) = @_;
    return $node->error('SELECT catalog_import_datahub($1, $2, $3)', $url, $token, $options // {});
}

like(error_of($mock->url,                    "not$TOKEN"), qr/^38000: DataHub refused the token/,        'a wrong token');
like(error_of($mock->url,                    undef),       qr/^38000: DataHub refused the token/,        'no token');
like(error_of($mock->url . '/stray',         $TOKEN),      qr/^38000: .* did not answer with a page of/, 'a wrong path');
like(error_of($TOKEN,                        $mock->url),  qr/^22023: "url" must be/,                    'swapped arguments');
like(error_of("http://me:$TOKEN\@127.0.0.1", $TOKEN),      qr/^22023: "url" must be/,                    'a password in the address');
like(error_of($mock->url, $TOKEN, { platfrom => 'x' }),          qr/^22023.*platform/s, 'an unknown option');
like(error_of($mock->url, $TOKEN, { connection => 'x' }),        qr/^42704/,            'an unknown connection');
like(error_of($mock->url, $TOKEN, { catalog_mapping => ['x'] }), qr/^22023/,            'a mapping that is not an object');
like($node->error("SET ROLE curator; $CALL"), qr/^42501/, 'it is for administrators');
like($node->error("$CALL, 1 / 0"),            qr/^22012/, 'a statement that fails elsewhere');

my $stopped = DataHubMock->new;
$stopped->stop;
like(error_of($stopped->url, $TOKEN), qr/^08001: could not read .* could not connect/, 'a server that is down');

for my $case (
    [ { type => 'query', status => 403 },                      qr/^38000: the token may not read .* type query/ ],
    [ { type => 'dataset', page => 2, status => 500, body => "echo $TOKEN" }, qr/^38000: .* HTTP 500/ ],
    [ { type => 'dataset', page => 2, act => 'cut' },          qr/^08006: .* cut short/ ],
    [ { type => 'dataset', page => 2, act => 'circle' },       qr/^38000: .* in a circle/ ],
    [ { type => 'tag', status => 200, body => '{"results": []}' }, qr/^38000: .*0[.]14/s ])
{
    $mock->configure(faults => [ $case->[0] ]);
    like($node->error($CALL), $case->[1], "a fault: $case->[1]");
}

$mock->configure(faults => [ { type => 'dataset', page => 3, act => 'hang' } ]);
my $output;
my $hanging = IPC::Run::start([ qw(psql -XAtq -d), $node->connstr('postgres'), '-c', $CALL ], '>&', \$output);
ok($node->await(q{SELECT status = 'running' AND done = 600 AND started_by = 'postgres' FROM catalog.imports}), 'other sessions see its progress');
like($node->error($CALL), qr/^55000: another import is running/, 'one runs at a time');
like($node->error(q{SELECT catalog_import_dbt('lake', '{"nodes": {}}')}), qr/^55000/, 'which also holds for dbt');
$node->query(q{SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE query LIKE 'SELECT catalog_import_datahub%'});
$hanging->finish;
like($output, qr/canceling statement/, 'it can be cancelled');
$mock->configure(faults => []);

# Another session locks one of the last tables, so this import fails after it has written several changesets.
my $last_table = 'mcp:dataset:(trino,lake,lake.area_5.table_2999)';
my ($input, $held) = (qq{BEGIN; SELECT catalog_apply('$last_table', '{"change_type": "update_description", "detail": "Mine"}') IS NULL;\n}, '');
my $holder = IPC::Run::start([ qw(psql -XAtq -d), $node->connstr('postgres') ], \$input, \$held);
$holder->pump until $held;
like($node->error("SET lock_timeout = '100ms'; $CALL"), qr/^55P03/, 'an import fails while it writes');
is($node->query('SELECT (SELECT count(*) FROM catalog.changesets) + (SELECT count(*) FROM catalog.imports) + (SELECT count(*) FROM catalog.lineage)'), 0, 'no failed import left anything behind');

my $waiting = IPC::Run::start([ qw(psql -XAtq -d), $node->connstr('postgres'), '-c', $CALL ], '>&', \$output);
$node->await(q{SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'});
$input = "COMMIT;\n";
$_->finish for $holder, $waiting;
is($node->query(q{SELECT status, source, dry_run, report -> 'aspects_written', report -> 'aspects_kept', report -> 'lineage_edges',
                         jsonb_array_length(report -> 'changesets') > 1 FROM catalog.imports}),
    sprintf('succeeded|datahub|f|%d|1|%d|t', 14 * $DATASETS - 1, $DATASETS - 6), 'the next one finishes, and keeps what was written while it waited');
is($node->query('SET ROLE curator; SELECT count(*) FROM catalog.imports'), 0, 'only administrators see imports');

$node->query('CHECKPOINT');
my @files = ($node->logfile, grep { -f } glob join ' ', map { $node->data_dir . "/$_/*" } 'pg_wal', 'base/*');
is_deeply([ grep { index(slurp_file($_), $TOKEN) >= 0 } @files ], [], 'the token is in no log line, WAL record or table');
ok(scalar(grep { index(slurp_file($_), $mock->url) >= 0 } @files) >= 3, 'the same search does find the address');

$node->verify_and_stop;
done_testing();
