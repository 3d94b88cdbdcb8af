# The response schemas of /openapi.json are true and complete, and the portal's types follow them.
#
# The first part only makes requests, on a catalog that uses every feature, so that every operation answers and
# every object of every schema occurs.  A new operation or object needs a request here.  The second part checks the responses.

use strict;
use warnings;

use CatalogServer;
use DataHubMock qw(dataset_urn entity);
use Everything;
use IPC::Run ();
use JSON::PP qw(decode_json encode_json);
use PostgreSQL::Test::Utils qw(slurp_file);
use Receiver;
use Test::More;
use TrinoMock qw(table);

my $node = CatalogServer->launch('schemas', check_responses => 1);
Everything::load($node);
my $admin   = $node->user('boss', capabilities => [qw(admin curate ingest profile query execute)]);
my $analyst = $node->token('analyst');
my $trino   = TrinoMock->new(catalogs => { ice => 'iceberg' },
    tables => [ table('ice.s.t', privileges => [ [ 'ann', 'SELECT', 'NO', 'USER', undef ] ]), table('ice.s.u') ]);
$node->alter('ice', { url => $trino->url });

my ($ADMIN, $TABLES) = ('/api/v1/admin/catalog', '/v1/catalog/tables');
my ($orders, $customers, $events) = map { "mcp:dataset:(postgres,here,postgres.shop.$_)" } qw(orders customers events);
my $governed = 'mcp:dataset:(trino,lake,lake.area_0.table_0)';
my $amount   = 'mcp:column:(postgres,here,postgres.shop.orders,amount)';

sub rpc  { my @call = @_; return $node->rpc($admin, @call) }
sub get  { my ($path) = @_; return $node->get($admin, $path) }
sub post { my @request = @_; return $node->answer($admin, POST => @request) }
sub job  { my @request = @_; return $node->await_job($admin, POST => @request) }

sub apply {
    my ($ref, @changes) = @_;
    return rpc('apply', ref => $ref, changes => \@changes);
}

sub use_connections {
    $node->query(<<~'SQL');
        CREATE TYPE shop.size AS ENUM ('small');
        CREATE TABLE shop.shirts (size shop.size);
        CREATE TABLE shop.events (id int UNIQUE, kind text, email text) PARTITION BY RANGE (id);
        CREATE TABLE shop.events_all PARTITION OF shop.events DEFAULT;
        INSERT INTO shop.events SELECT n, 'kind ' || n % 3, n || '@example.com' FROM generate_series(1, 5000) n;
        CREATE VIEW shop.broken AS SELECT 1 / (id - id) AS x FROM shop.orders;
        CREATE VIEW shop.amounts AS SELECT amount FROM shop.orders;
        CREATE INDEX ON shop.shirts (size);
        CREATE FUNCTION shop.keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
        CREATE TRIGGER keep BEFORE INSERT ON shop.shirts FOR EACH ROW EXECUTE FUNCTION shop.keep();
        CREATE RULE stay AS ON DELETE TO shop.shirts DO INSTEAD NOTHING;
        ALTER TABLE shop.customers ALTER email TYPE varchar(99);
        ANALYZE shop.events;
        GRANT SELECT ON ALL TABLES IN SCHEMA shop TO scanner;
        SQL
    rpc('add_connection', name => 'shipping',   kind => 'api',     options => { document => slurp_file('examples/shipping.yaml') });
    rpc('add_connection', name => 'storefront', kind => 'graphql', options => { document => slurp_file('examples/storefront.graphql') });
    rpc('add_connection', name => 'partial', kind => 'api', options => { document => encode_json({ openapi => '3.0.0',
        paths => { '/a' => { get => { parameters => [ { name => 'bare' }, {} ] } }, '/b' => { '$ref' => '#/missing' } } }) });
    rpc('test_connection', name => 'ice');
    rpc('request_scan', connection => 'here');

    # The scan waits for Trino until its progress has been read.
    $trino->faults({ act => 'queue' });
    my $scan = post("$ADMIN/scans");
    CatalogTest::comes_true(sub { @{ get('/api/v1/views/scan_progress')->{rows} } && @{ get("$ADMIN/scans")->{running} } });
    $trino->faults;
    $node->await('SELECT finished_at IS NOT NULL FROM catalog.jobs WHERE id = $1', $scan->{job});
    get("$ADMIN/$_") for qw(scans documents documents/shipping settings);
    rpc('download_document', ref => get('/api/v1/views/documents')->{rows}[0]{ref});
    rpc('update_settings', settings => rpc('settings'));
    $node->answer($admin, PUT => "$ADMIN/settings", { scan_interval => '2h', retention => { audit => '365d' } });

    rpc('add_connection', name => 'brief', kind => 'registered');
    my $brief = rpc('register', connection => 'brief', datasets => { path => ['t'] })->{ref};
    rpc($_, ref => $brief) for qw(unregister schema_history fetch);
    rpc('drop_connection', name       => 'brief');
    rpc('purge',           connection => 'brief');
    return;
}

sub use_curation {
    my @changes = (
        { change_type => 'add_owner',               detail => 'sales' },
        { change_type => 'add_tag',                 detail => 'gold' },
        { change_type => 'set_domain',              detail => 'Sales' },
        { change_type => 'set_classification',      detail => 'CONFIDENTIAL' },
        { change_type => 'set_custom_property',     target => 'tier',                detail => 'one' },
        { change_type => 'set_structured_property', target => 'days',                detail => [ 30, 'or so' ] },
        { change_type => 'add_documentation',       target => 'https://example.com', detail => 'More' },
        { change_type => 'add_documentation',       target => 'https://example.org' },
        { change_type => 'add_curated_query',       detail => 'All', query_sql => 'TABLE orders' },
        { change_type => 'raise_incident',          target => 'Late' },
        { change_type => 'raise_incident',          target => 'Early', detail => 'By a day' },
        { change_type => 'add_context_document',    target => 'Notes', detail => 'Some' },
        { change_type => 'update_description',      column => 'amount', detail => 'In cents' });
    rpc('apply', ref => $orders, changes => [ @changes, { change_type => 'set_domain', detail => 'None' } ], options => { dry_run => \1 });
    my $applied = apply($orders, @changes);
    apply($orders, { change_type => 'resolve_incident', target => $applied->{resulting_state}{incidents}{value}[0]{id}, detail => 'Came' });
    rpc('rollback', changeset_id => $applied->{changeset_id}, options => { dry_run => \1, skip_conflicts => \1 });
    apply($customers, { change_type => 'add_tag', detail => 'brief' });
    rpc('rollback_change', change_id => rpc('history', ref => $customers)->[0]{change_id});
    rpc('move', from_ref => $orders, to_ref => $events, options => { dry_run => \1 });
    apply($orders =~ s/orders/shirts/r, { change_type => 'add_tag', column => 'size', detail => 'gold' });
    $node->query(q{ALTER TABLE shop.shirts RENAME size TO fit; SELECT catalog_scan('here')});
    rpc('follow_renames', connection => 'here', options => { dry_run => $_ }) for \1, \0;
    rpc('changes_since');
    rpc($_) for qw(events_since events_before);
    rpc('history_page', ref => $orders, only_differences => \1);
    return;
}

sub use_definitions {
    my %product = (
        name => 'Everything', domain => 'Sales', owner => 'sales', status => 'ACTIVE', version => '1', consumers => ['bi'],
        documentation => 'https://example.com', sla => { freshness => 'daily', availability => '99%', qualityScore => 0.9 },
        assets        => [ { fqn => 'shop.orders', role => 'fact' }, { fqn => 'shop.customers', column => 'id' }, { fqn => 'area_0.table_1' } ],
        qualityChecks => [ { rule => 'orders.amount > 0', severity => 'critical' }, { rule => 'customers.id > 0' } ]);
    my %term = (term => 'Turnover', status => 'approved', formula => 'sum(amount)', relatedTerms => [qw(Revenue Unknown)],
        tables => [ { fqn => 'shop.orders', column => 'amount', relationship => 'SOURCE' }, { fqn => 'shop.customers' } ]);
    for ([ 'data-products', \%product, { name => 'Brief' } ], [ 'glossary/terms', \%term, { term => 'Brief' } ]) {
        my ($kind, $whole, $bare) = @$_;
        my $url = post("/v1/catalog/$kind", $whole)->{url};
        $node->answer($admin, PUT    => $url, get($url));
        $node->answer($admin, DELETE => post("/v1/catalog/$kind", $bare)->{url});
    }
    rpc('delete_definition', ref => rpc('define', entity => 'tag', definition => { name => 'short', display_name => 'Short' }));
    rpc('members', ref => 'mcp:tag:gold');
    rpc('members_after', ref => 'mcp:tag:gold');
    rpc('write_page', page => { slug => 'bare', title => 'Bare' });
    my $insight = rpc('capture', record => { text => 'Old', refs => [ $orders, dataset_urn('no.such.table') ],
        suggested_changes => [ { change_type => 'add_tag', detail => 'old' } ] });
    rpc('review', insight => $insight, decision => 'approve');
    rpc('capture', record => { entity => 'memory', text => 'Kept' });
    rpc('forget', memory => rpc('capture', record => { entity => 'memory', text => 'Brief' }));
    $node->query(q{UPDATE catalog_store.capture SET review_note = repeat('x', 2000000) WHERE text = 'Old'});
    rpc($_) for qw(oversized clear_oversized);
    rpc('delete_insight', insight => rpc('capture', record => { text => 'Mistaken' }));
    return;
}

sub use_lineage {
    my $select = 'SELECT id FROM ice.s.t';
    my %page   = (columns => [ { name => 'id', type => 'bigint' } ], data => [ [1] ], stats => { state => 'FINISHED' });
    $trino->faults({ sql => '^SELECT id|^SELECT [(]', body => encode_json({ id => 'query', %page }) });
    rpc('promote_call', call => rpc('execute', connection => 'ice', sql => $select)->{call}, name => 'Ids');
    rpc('execute', connection => 'ice', sql => 'SELECT (');
    $trino->faults({ sql => '^INSERT', status => 400, body => 'no' });
    rpc('execute', connection => 'ice', sql => "INSERT INTO ice.s.u $select", options => { raise => \0 });
    $trino->faults;

    rpc('record_call', connection => 'ice', sql => "INSERT INTO ice.s.u $select");
    rpc('record_call', connection => 'here', sql => 'SELECT amount FROM shop.orders');
    rpc('sql_lineage', sql => "INSERT INTO ice.s.u $select WHERE id > 0", connection => 'ice');
    rpc('sql_lineage', sql => "TRUNCATE TABLE ice.s.u; INSERT INTO ice.s.u $select", connection => 'ice');
    rpc('add_edge', from_ref => $orders, to_ref => $events, options => { dry_run => \1 });
    rpc($_, from_ref => $orders, to_ref => $events) for qw(add_edge remove_edge);
    rpc('enrich', connection => 'here', sql => 'SELECT * FROM shop.orders, shop.amounts');
    rpc('enrich_dataset', ref => $orders);
    rpc('record_script_run', run => { script => 'odd', status => 'succeeded', queries => [ { connection => 'ice', sql => 'SELECT (' } ] });

    my %query = (metadata => { queryId => 'q1', query => $select, queryState => 'FINISHED' }, context => { user => 'ann' },
        ioMetadata => { inputs => [] }, createTime => '2024-01-01T00:00:00Z', endTime => '2024-01-01T00:00:01Z');
    rpc('record_trino_event', connection => 'ice', event => \%query);
    post('/api/v1/lineage/trino/ice', { %query, context => { user => 'ann', source => 'catalog' } });

    my %run = (eventType => 'COMPLETE', run => { runId => 'r' }, job => { namespace => 'etl', name => 'load' },
        inputs => [ { namespace => 's3://bucket', name => 'file' } ], outputs => [ { namespace => 'mysql://crm', name => 'crm.people' } ]);
    rpc('record_openlineage', event => \%run);
    rpc('register', connection => 'lake', datasets => { path => [qw(bi board)], class => 'dashboard', upstream => [$amount] });
    post('/api/v1/lineage',       \%run);
    post('/api/v1/lineage/batch', [ \%run, {} ]);
    rpc('unmatched_edges');
    my $shirts = $orders =~ s/orders/shirts/r;
    rpc('fetch', ref => $_) for $customers, $shirts, split /\n/, $node->query(q{SELECT ref FROM catalog.all_datasets WHERE class <> 'data'});
    for my $ref ($orders, $shirts, $amount, $governed, 'mcp:resource:1', 'mcp:column:(postgres,here,postgres.shop.customers,id)') {
        rpc($_, ref => $ref) for qw(lineage impact);
    }
    return;
}

sub use_profiles {
    rpc('alter_connection', name => 'here', options => { profile => \1 });
    job("$ADMIN/scans", { connection => 'here' });
    $node->await(q{SELECT bool_and(finished_at IS NOT NULL) FROM catalog.jobs WHERE kind = 'profile' AND target = 'here'});
    rpc('alter_connection', name => 'here', options => { profile => \0 });
    rpc('cancel_job', id => rpc('request_profile', ref => $orders)->{job});
    job("$TABLES/shop.events/profile", { options => { exact_rows => 1000, sample_rows => 1000 } });
    rpc('run_checks', ref => $_) for $orders, 'mcp:data_product:everything';
    for my $token ($admin, $analyst) {
        $node->rpc($token, 'last_profile', ref => $_) for $orders, $events, $governed;
        $node->get($token, "$TABLES/shop.$_/profile") for qw(orders events);
    }
    my $url = '/v1/catalog/data-products';
    $node->answer($admin, PUT => "$url/everything", get("$url/everything"));
    return;
}

sub use_imports {
    my $hub = DataHubMock->new;
    apply('mcp:dataset:(trino,ice,ice.s.t)', { change_type => 'update_description', detail => 'Ours' });
    $hub->configure(entities => [
        entity(dataset_urn('ice.s.t'), datasetProperties => { description => 'Theirs' },
            editableSchemaMetadata => { editableSchemaFieldInfo => [ { fieldPath => 'gone', description => 'Gone' } ] }),
        entity(dataset_urn('ice.s.u'),    datasetProperties => { description => 'Theirs' }),
        entity(dataset_urn('ice.s.none'), datasetProperties => { description => 'Theirs' }),
        entity('urn:li:glossaryTerm:cost', glossaryTermInfo => { name => 'Cost', definition => 'Outlay' }) ]);
    my $import = job("$ADMIN/imports", { url => $hub->url, token => 'secret' })->{id};
    job("$ADMIN/imports", { connection => 'here', manifest => decode_json(slurp_file('examples/manifest.json')), dry_run => \1 });
    get("$ADMIN/imports$_") for '', "/$import";

    # One changeset of the import is overwritten, and another has made a term that is in use.
    apply('mcp:dataset:(trino,ice,ice.s.u)', { change_type => 'update_description', detail => 'Ours' },
        { change_type => 'add_glossary_term', detail => 'Cost' });
    rpc('rollback_import', import_id => $import, skip_conflicts => \1);
    return;
}

sub use_inbox {
    rpc('watch', ref => $orders, options => { types => ['curation.*'], upstream => \1 });
    apply($orders, { change_type => 'add_tag', detail => 'watched' });
    my ($newest) = @{ get('/api/v1/views/inbox?read=false&order=cursor.desc')->{rows} };
    is("$newest->{type} $newest->{watch}", "curation.changed $orders", 'an event reaches the inbox over HTTP');
    get('/api/v1/views/watches');
    rpc('unread');
    is(rpc('mark_read', cursor => $newest->{cursor})->{unread}, 0, 'and is marked as read');
    rpc('unwatch', ref => $customers);
    return;
}

sub use_access {
    rpc('set_persona', name => 'brief', roles => ['analyst'], allow => ['here']);
    rpc('drop_persona', name => 'brief');
    $node->rpc($analyst, 'create_token', role => 'analyst', name => 'brief');
    rpc('revoke_token', name => 'brief');
    rpc('set_space_owners', space => 'mcp:space:(trino,lake,lake)', roles => ['steward']);
    rpc('grant', ref => $orders, role => 'analyst', level => 'read');
    rpc($_, ref => $orders) for qw(grants can_manage);
    rpc('may', capability => 'curate');
    rpc('revoke', ref => $orders, role => 'analyst');

    my $table = "$TABLES/area_0.table_0";
    post("$table/grants", { role => 'steward', level => 'read' });
    get($_) for "$table/grants", "$table/can-manage", "$TABLES/ice.s.t/grants";
    $node->answer($admin, DELETE => "$table/grants?role=steward");
    my $request = $node->rpc($analyst, 'request_access', ref => $governed, level => 'manage', reason => 'Mine');
    rpc('decide_access', request_id => $request, approve => \0);
    $request = $node->answer($analyst, POST => "$table/access-requests", { level => 'manage', reason => 'Mine' })->{id};
    post("/v1/catalog/access-requests/$request/decision", { approve => \0 });
    return;
}

sub use_notifiers {
    my $receiver = Receiver->new;
    rpc('add_notifier', name => 'hook', url => $receiver->url);
    rpc($_, name => 'hook') for qw(test_notifier drop_notifier);
    return;
}

sub use_operations {
    rpc($_) for qw(resume reindex health);
    get($_) for qw(/healthz /readyz /metrics);
    $node->tools($admin);
    $node->request($admin, POST => '/mcp', $_)
      for '{', { jsonrpc => '2.0', method => 'notifications/initialized' }, [ { jsonrpc => '2.0', id => 1, method => 'ping' } ];
    rpc('resolve', name => undef);
    rpc($_, ref => undef) for qw(can_manage download_document enrich_dataset);
    $node->request($admin, POST => '/api/v1/rpc/fetch', { ref => 'mcp:dataset:(' });

    $node->query('INSERT INTO catalog_store.bound_principal VALUES (-1); ALTER TABLE catalog_store.search_state RENAME TO broken');
    rpc($_) for qw(verify health);
    $node->query('DELETE FROM catalog_store.bound_principal WHERE principal_id = -1; ALTER TABLE catalog_store.broken RENAME TO search_state');
    return;
}

# With curation switched off, reads leave keys out or empty.
sub read_without_curation {
    my $set = sub {
        my ($provider, $state) = @_;
        $node->query('ALTER SYSTEM SET catalog.semantic_provider = $1; SELECT pg_reload_conf()', $provider);
        ok(CatalogTest::comes_true(sub { rpc('health')->{enrichment} eq $state }), "curation is $state");
    };
    my $provider = $node->query('SHOW catalog.semantic_provider');
    $set->('noop', 'off');
    rpc('fetch', ref => $_) for $orders, $amount;
    rpc($_, ref => $orders) for qw(impact enrich_dataset);
    rpc('check_migration', connection => 'here', sql => 'DROP TABLE shop.orders; what');
    get($_) for "$TABLES/shop.orders", '/v1/catalog/search';
    $set->($provider, 'ok');
    return;
}

# Reads every view and every entity.  A reader gets nulls in places where an administrator gets values.
sub read_everything {
    my ($token) = @_;
    my %refs = map { $_ => 1 } $amount, 'mcp:space:(trino,lake,lake.area_0)', 'mcp:script:nightly', 'mcp:asset:7', 'mcp:resource:0';
    for my $view (split /\n/, $node->query(q{SELECT viewname FROM pg_views WHERE schemaname = 'catalog'})) {
        my $rows = $node->get($token, "/api/v1/views/$view?limit=1000")->{rows};
        $refs{ $_->{ref} } = 1 for grep { $_->{ref} && $view ne 'columns' } @$rows;
    }
    $node->request($token, POST => '/api/v1/rpc/fetch', { ref => $_ }) for sort keys %refs;
    $node->get($token, "$TABLES/$_") for qw(shop.orders shop.events shop.revenue shop.customers/schema-history shop.orders/schema-history ice.s.t);
    $node->get($token, "/v1/catalog/$_")
      for qw(tables glossary/terms data-products access-requests search search?q=amount browse),
      map { "browse?level=tables&dataSource=$_" } qw(here shipping storefront);
    $node->get($token, '/v1/catalog/browse?dataSource=here&schema=shop&table=orders');

    $node->rpc($token, 'whoami');
    $node->rpc($token, 'resolve', name => 'shop.orders');
    $node->rpc($token, 'schema_history', ref => $orders);
    $node->rpc($token, 'browse', %$_) for {}, { connection => 'here' }, { connection => 'here', path => [qw(postgres shop orders)] };
    for my $query ('', 'orders', 'revenu', 'custmers', 'cents') {
        $node->rpc($token, $_, query => $query) for qw(search find);
    }
    return;
}

use_connections();
use_curation();
use_definitions();
use_lineage();
use_profiles();
use_imports();
use_inbox();
use_access();
use_notifiers();
use_operations();
read_without_curation();
read_everything($_) for $admin, $analyst;

subtest 'the schemas are complete' => sub {
    my $found = $node->check_responses;
    is_deeply($found->{document_errors}, [], 'the document is valid OpenAPI') or diag explain $found->{document_errors};
    is(join("\n", @{ $found->{untyped} }), '', 'every operation and every key has a schema');
    is(join("\n", @{ $found->{unseen} }),  '', 'every operation has answered, and every object has occurred');

    my $document   = get('/openapi.json');
    my @operations = map { values %$_ } values %{ $document->{paths} };
    unlike(encode_json([ $document->{components}, map { $_->{responses} } @operations ]),
        qr/"additionalProperties":false/, 'a later release may add keys');

    my %ids   = map { $_->{operationId} => 1 } @operations;
    my @names = split /\n/, $node->query('SELECT name FROM catalog_store.response_notation');
    my %count;
    is_deeply([ grep { $count{$_}++ } @names ], [], 'no name has two entries');
    is_deeply([ grep { /^[a-z]/ && !$ids{$_} } @names ], [], 'and no entry is for an operation that does not exist');
};

subtest 'what is wrong is caught' => sub {
    my $dataset = rpc('fetch', ref => $orders);
    my %without = %$dataset;
    delete $without{columns};
    my @wrong = (
        [ 'an unknown key',        qr/additional properties colour/, { %$dataset, colour => 1 } ],
        [ 'a nested unknown key',  qr{/structure must NOT have},     { %$dataset, structure => { %{ $dataset->{structure} }, colour => 1 } } ],
        [ 'a missing key',         qr/required property 'columns'/,  \%without ],
        [ 'a null',                qr{/name must be string},         { %$dataset, name => undef } ],
        [ 'a value of no variant', qr{/entity must be equal},        { %$dataset, entity => 'chart' } ]);
    my $found = $node->check_responses(map { [ POST => '/api/v1/rpc/fetch', 200, 'application/json', encode_json($_) ] }
          $dataset, map { $_->[2] } @wrong);
    is(scalar @{ $found->{mismatches} }, scalar @wrong, 'only the real response fits');
    like($found->{mismatches}[$_], $wrong[$_][1], $wrong[$_][0]) for 0 .. $#wrong;

    $found = $node->check_responses([ GET => '/api/v1/views/jobs', 200, 'application/json', '{"rows": [], "next_offset": null, "next_cursor": null}' ]);
    my %unseen = map { $_ => 1 } @{ $found->{unseen} };
    ok($unseen{view_jobs} && $unseen{'#/components/schemas/Job'}, 'an empty response does not count');
};

subtest 'a jsonb column without a schema is caught' => sub {
    $node->query(q{CREATE VIEW catalog.later AS SELECT '{}'::jsonb AS shape; CREATE FUNCTION outdate_the_document() RETURNS int RETURN 1});
    like("@{ $node->check_responses([ GET => '/healthz', 200, 'application/json', '{}' ])->{untyped} }", qr{later.*/shape$}, 'and named');
    $node->query('DROP VIEW catalog.later; DROP FUNCTION outdate_the_document');
};

subtest "the portal's types" => sub {
    my $document = $node->request(undef, GET => '/openapi.json')->{content};
    ok(IPC::Run::run([qw(node test/node/portal-types.mjs)], \$document, \my $types), 'can be generated');
    ok($types eq slurp_file('src/web/api/generated.ts'), 'and are up to date') or diag 'Run test/node/update-portal-types.sh.';
};

$node->verify_and_stop;
done_testing();
