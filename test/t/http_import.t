# An import over HTTP: it is answered at once, goes on as a job, and its token is written nowhere.

use strict;
use warnings;

use CatalogServer;
use DataHubMock qw(dataset_urn entity);
use PostgreSQL::Test::Utils qw(run_command);
use SilentServer;
use Test::More;

my $node = CatalogServer->launch('import', check_responses => 1, conf => "catalog.worker = off\nlog_min_messages = debug1");
my $mock = DataHubMock->new;
$node->add('lake', 'trino', { url => $mock->url, paused => \1 });
$node->register('lake', { path => [qw(hive s t)] });
my $admin  = $node->user('boss', capabilities => ['admin']);
my $reader = $node->user('reader');
my $SECRET = 'hush-hush-datahub-token';
my @POST   = (POST => '/api/v1/admin/catalog/imports');
my $ref    = 'mcp:dataset:(trino,lake,hive.s.t)';

subtest 'an error before the import starts is the response' => sub {
    is($node->request($reader, @POST, { url => $mock->url, token => $SECRET })->{status}, 403, 'a caller who is no administrator');
    is($node->request($admin, @POST, $_)->{status}, 400, 'a bad argument')
      for {}, { url => 'ftp://x', token => $SECRET }, { url => $mock->url, token => $SECRET, options => { dryrun => \1 } };
    is($node->query('SELECT count(*) FROM catalog.jobs'), 0, 'and leaves no job');
};

subtest 'DataHub' => sub {
    $mock->configure(token => $SECRET, entities => [ entity(dataset_urn('hive.s.t'), datasetProperties => { description => 'From DataHub' }) ]);
    my $job = $node->await_job($admin, @POST, { url => $mock->url, token => $SECRET, platform => 'trino' });
    is($job->{status}, 'succeeded', 'an import is a job') or diag $job->{error};
    is($node->fetch($ref)->{description}, 'From DataHub', 'which writes curation');
    is($node->query('SELECT DISTINCT token_name FROM catalog.changesets'), 'boss', 'in the name of the HTTP token');
    is($node->get($admin, $job->{result}{report_url})->{report}{source}, 'datahub', 'and has a report');

    $job = $node->await_job($admin, @POST, { url => $mock->url, token => "$SECRET-wrong" });
    like("$job->{status} $job->{error}", qr/^failed .*token/, 'a later failure is its error');
    is_deeply([ map { "$_->{status} $_->{source}" } @{ $node->get($admin, $POST[1])->{imports} } ],
        [ 'failed datahub', 'succeeded datahub' ], 'both are listed');
    my $cursor = $node->get($admin, "$POST[1]?limit=1")->{next_cursor};
    is($node->get($admin, "$POST[1]?limit=1&from_cursor=$cursor")->{imports}[0]{status}, 'succeeded', 'and a cursor leads to the second');
};

subtest 'an import that hangs' => sub {
    my $silent  = SilentServer->new;
    my %import  = (url => $silent->url, token => $SECRET);
    my $started = $node->request($admin, @POST, \%import);
    is("$started->{status} " . $node->get($admin, $started->{json}{url})->{status}, '202 running', 'is answered while it runs');
    is($node->request($admin, @POST, \%import)->{status}, 409, 'a second import is refused meanwhile');

    $node->query(q{SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE backend_type = 'catalog http executor'});
    like($node->get($admin, $started->{json}{url})->{error}, qr/interrupted/, 'it fails when its executor is terminated');
};

subtest 'dbt' => sub {
    my $model    = { resource_type => 'model', database => 'hive', schema => 's', name => 't', alias => 't', tags => ['dbt'] };
    my $manifest = { metadata => { dbt_schema_version => 'https://schemas.getdbt.com/dbt/manifest/v12.json', project_name => 'p' },
                     nodes    => { 'model.p.t' => $model } };
    is($node->await_job($admin, @POST, { connection => 'lake', manifest => $manifest })->{status}, 'succeeded', 'the import of a manifest succeeds');
    is_deeply($node->fetch($ref)->{aspects}{tags}{value}, ['dbt'], 'and writes its tags');
};

my @places = ($node->data_dir, $node->logfile);
$node->verify_and_stop;
isnt((run_command([ 'grep', '-rl', 'From DataHub', @places ]))[0], '', 'what was written is found in the files');
is((run_command([ 'grep', '-rl', $SECRET, @places ]))[0], '', 'the token is in no table, WAL or log');
done_testing();
