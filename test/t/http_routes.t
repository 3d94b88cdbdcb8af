# Tests each REST route: what it returns, who may call it, and how /openapi.json lists it.
# http_schemas.t tests the response schemas themselves.

use strict;
use warnings;
use utf8;

use CatalogServer;
use IO::Compress::Gzip qw(gzip);
use JSON::PP;
use Test::More;

my $node = CatalogServer->launch('routes', check_responses => 1);
$node->query(<<~'SQL');
    CREATE SCHEMA sales; CREATE SCHEMA staging;
    CREATE TABLE sales.customers (id bigint PRIMARY KEY, email varchar(255));
    CREATE TABLE sales.orders (order_id bigint, customer_id bigint NOT NULL REFERENCES sales.customers, amount numeric(10, 2),
                               day date, PRIMARY KEY (order_id, day)) PARTITION BY RANGE (day);
    CREATE TABLE staging.orders (id int);
    CREATE TABLE staging."a/b.c ü" (id int);
    COMMENT ON TABLE sales.orders IS 'Customer order transactions';
    INSERT INTO sales.customers SELECT i, 'c' || i || '@example.com' FROM generate_series(1, 10) i;
    SQL
$node->add('pg-shop', 'postgres');
$node->add('vault', 'registered', { governed => \1 });
$node->register('vault', [ map { { path => [ 'db', 'hr', $_ ] } } qw(customers pay) ]);
$node->await('SELECT count(*) = 1 FROM catalog.scans');

my $admin   = $node->user('boss',    capabilities => ['admin']);
my $curator = $node->user('curator', capabilities => [qw(curate profile ingest)]);
my $reader  = $node->user('reader');
my ($ADMIN, $TABLES) = ('/api/v1/admin/catalog', '/v1/catalog/tables');
my $orders = 'pg-shop.postgres.sales.orders';
my $TIME   = qr/^\d{4}-\d\d-\d\dT[\d:.]+Z$/;

sub status { my @request = @_; return $node->request(@request)->{status} }
sub only   { my ($hash, @keys) = @_; return { map { $_ => $hash->{$_} } @keys } }

subtest 'scans' => sub {
    $node->query('ALTER TABLE sales.orders ADD discount text, ALTER amount TYPE numeric(12, 2)');
    my $job = $node->await_job($admin, POST => "$ADMIN/scans");
    is_deeply([ @$job{qw(kind status done total)}, $job->{result}{scans}[0]{changed} ], [ 'scan', 'succeeded', 1, 1, 1 ], 'a scan is a job');
    is(status($reader, GET => "/api/v1/jobs/$job->{id}"), 404, 'other roles do not see the job');
    is_deeply(only($node->get($admin, "$ADMIN/scans")->{scans}[0], qw(connection written unread)),
        { connection => 'pg-shop', written => 4, unread => [] }, 'the last scans');

    $node->add('broken', 'api', { document => '{"openapi": ' });
    like($node->await_job($admin, POST => "$ADMIN/scans", { connection => 'broken' })->{error}, qr/^broken: /, 'a failed one says why');
    is(status($admin, POST => "$ADMIN/scans", { connection => 'nil' }), 404, 'no such connection');
    is(status($reader, @$_), 403, "@$_ is for administrators")
      for [ POST => "$ADMIN/scans" ], [ PUT => "$ADMIN/settings" ], map { [ GET => "$ADMIN/$_" ] } qw(scans settings documents imports);
};

subtest 'settings and metrics' => sub {
    $node->answer($admin, PUT => "$ADMIN/settings", { scan_interval => '90m' });
    is($node->get($admin, "$ADMIN/settings")->{scan_interval}, '90m', 'a changed setting is read back');
    is(status($admin, PUT => "$ADMIN/settings", { scan_interval => '1m' }), 400, 'a scan interval that is too short is refused');

    my $metrics = $node->request($admin, GET => '/metrics')->{content};
    like($metrics, qr/^catalog_scan_status\{connection="broken",status="failed"\} 1$/m, 'a status');
    like($metrics, qr/^catalog_scan_age_seconds\{connection="pg-shop"\} [\d.]+$/m,      'an age');
    like($metrics, qr/^catalog_http_responses_total\{code="202"\} 2$/m,                 'a count');
    is_deeply([ grep { !/^(?:# (?:HELP|TYPE) \w+ .+|\w+(?:\{.+\})? -?[\d.]+)$/ } split /\n/, $metrics ], [], "in Prometheus's format");
    unlike($node->request($reader, GET => '/metrics')->{content}, qr/scan/, 'scans are for administrators');
    is(status(undef, GET => '/metrics'), 401, 'metrics need a token');
};

subtest 'browse' => sub {
    my $tree = $node->get($reader, '/v1/catalog/browse?level=schemas&dataSource=pg-shop');
    my $schemas = $tree->{databases}[0]{schemas};
    like(delete $_->{lastSyncedAt}, $TIME, 'lastSyncedAt') for @$schemas;
    is_deeply([ @$tree{qw(dataSource type)}, $tree->{databases}[0]{name}, $schemas ],
        [ 'pg-shop', 'POSTGRESQL', 'postgres', [ map { { name => $_, tableCount => 2 } } qw(sales staging) ] ], 'schemas');
    is($node->get($reader, '/v1/catalog/browse')->{dataSources}[1]{name}, 'pg-shop', 'sources');
    my $table = $node->get($reader, '/v1/catalog/browse?dataSource=pg-shop&schema=sales&table=orders')->{databases}[0]{schemas}[0]{tables}[0];
    is("$table->{fqn} $table->{columns}[0]{name}", "$orders order_id", 'columns');
    is(status($reader, GET => "/v1/catalog/browse?$_"), 400, $_) for qw(level=schemas level=schema datasource=x);
};

subtest 'tables' => sub {
    $node->rpc($curator, 'apply', ref => 'mcp:dataset:(postgres,pg-shop,postgres.sales.orders)', changes => [
        { change_type => 'add_owner', detail => 'data-team' }, { change_type => 'add_tag', detail => 'finance' },
        { change_type => 'set_classification', detail => 'RESTRICTED', column => 'amount' } ]);
    my $table = $node->get($reader, "$TABLES/$orders");
    is_deeply(only($table, qw(fqn name description database schema partitioning owner tags popularity)),
        { fqn => $orders, name => 'orders', description => 'Customer order transactions', database => 'postgres', schema => 'sales',
          partitioning => { type => 'RANGE', columns => ['day'] }, owner => 'data-team', tags => ['finance'], popularity => 0 }, 'a table');
    ok(exists $table->{$_}, $_) for qw(rowCount sizeBytes lastUpdatedAt qualityScore);
    is_deeply($table->{columns}[0],
        { name => 'order_id', type => 'bigint', nullable => JSON::PP::false, primaryKey => JSON::PP::true, description => undef }, 'a column');
    is_deeply(only($table->{columns}[1]{foreignKey}, qw(table column)), { table => 'customers', column => 'id' }, 'a foreign key');
    is($table->{columns}[2]{classification}, 'RESTRICTED', 'its curation');

    is($node->get($reader, "$TABLES/$_")->{fqn}, $orders, $_)
      for 'sales.orders', 'postgres.sales.orders', 'mcp:dataset:(postgres,pg-shop,postgres.sales.orders)';
    is($node->get($reader, "$TABLES/%22a%2Fb.c%20%C3%BC%22")->{fqn}, 'pg-shop.postgres.staging."a/b.c ü"', 'an odd name');
    like($node->request($reader, GET => "$TABLES/orders")->{json}{detail}, qr/ambiguous.*sales.*staging/, 'an ambiguous one');
    is(status($reader, GET => "$TABLES/customers"), 200, 'a hidden table of the same name makes no ambiguity');
    is(status($admin,  GET => "$TABLES/customers"), 400, 'a visible one does');
    is(status($reader, GET => "$TABLES/$_"), 404, "$_ is not found") for qw(ales.orders vault.db.hr.pay pay/grants pay/can-manage);

    my $page = $node->get($reader, "$TABLES?limit=3");
    my $rest = $node->get($reader, "$TABLES?limit=3&offset=$page->{nextOffset}");
    is_deeply([ (map { $_->{name} } @{ $page->{tables} }, @{ $rest->{tables} }), $rest->{nextOffset} ],
        [ 'customers', 'orders', 'a/b.c ü', 'orders', undef ], 'pages of what the caller may discover');
    is_deeply($node->get($reader, "$TABLES?limit=3&fromCursor=$page->{nextCursor}"), $rest, 'a cursor gives the same page');
    is(status($reader, GET => "$TABLES?schema=hr&fromCursor=$page->{nextCursor}"), 400, 'but not with another filter');
    my $first = $node->get($admin, "$TABLES?schema=hr&limit=1");
    my $after = $node->get($admin, "$TABLES?schema=hr&limit=1&fromCursor=$first->{nextCursor}");
    is_deeply([ @{ $first->{tables} }, @{ $after->{tables} } ], $node->get($admin, "$TABLES?schema=hr")->{tables}, 'a cursor within a schema');
    is(scalar @{ $node->get($admin, "$TABLES?dataSource=vault&schema=hr")->{tables} }, 2, 'filters');
    is(status($reader, GET => "$TABLES?$_"), 400, $_) for qw(limit=0 limit=x offset=-1);

    my %changes = map { $_->{changeType} => $_ } @{ $node->get($reader, "$TABLES/$orders/schema-history")->{changes} };
    like($changes{COLUMN_ADDED}{timestamp}, $TIME, 'the schema history');
    is_deeply(only($changes{COLUMN_ADDED}, qw(version column columnType)), { version => 2, column => 'discount', columnType => 'text' }, 'an addition');
    is("@{ $changes{COLUMN_TYPE_CHANGED} }{qw(previousType newType)}", 'numeric(10,2) numeric(12,2)', 'a new type');
};

subtest 'profiles' => sub {
    my $url = "$TABLES/sales.customers/profile";
    like($node->request($reader, GET => $url)->{json}{detail}, qr/not been profiled/, 'none yet');
    is(status($reader, POST => $url), 403, 'profiling needs the capability');
    is($node->await_job($curator, POST => $url)->{status}, 'succeeded', 'a profile is a job');
    my $profile = $node->get($curator, $url);
    like($profile->{profiledAt}, $TIME, 'its time');
    my ($id, $email) = @{ $profile->{columns} };
    is("@$profile{qw(tableFqn rowCount)} @$id{qw(nullCount nullRatio distinctCount min max mean)} $id->{histogram}{buckets}[0]{count} $email->{maxLength}",
        'pg-shop.postgres.sales.customers 10 0 0 10 1 10 5.5 1 15', 'its figures');
    is_deeply(only($node->get($reader, $url)->{columns}[0], qw(distinctCount max)), { distinctCount => 10, max => undef }, 'a reader gets counts but no values');
    is($node->get($reader, "$TABLES/sales.customers")->{qualityScore}, $node->fetch($profile->{ref})->{quality}{score} // 'none', 'the score');
};

subtest 'search' => sub {
    my $found = $node->get($reader, '/v1/catalog/search?q=customer+transactions&type=TABLE&tags=finance&limit=20');
    is("@$found{qw(query totalResults)}", 'customer transactions 1', 'the query and the total');
    is_deeply(only($found->{results}[0], qw(type fqn name tags owner popularity qualityScore)),
        { type => 'TABLE', fqn => $orders, name => 'orders', tags => ['finance'], owner => 'data-team', popularity => 0, qualityScore => undef }, 'a hit');
    is($found->{results}[0]{highlights}{description}[0], '<em>Customer</em> order <em>transactions</em>', 'highlights');
    is_deeply($found->{facets}{dataSource}, [ { value => 'pg-shop', count => 1 } ], 'facets');
    is(join(' ', map { $node->get($_, '/v1/catalog/search?dataSource=vault')->{totalResults} } $reader, $admin), '0 2', 'only what the caller sees');
};

subtest 'access' => sub {
    $node->answer($admin, POST => "$TABLES/pay/grants", { role => 'reader', level => 'discover' });
    is_deeply([ map { "$_->{grantee} $_->{level} $_->{grantedBy}" } @{ $node->get($reader, "$TABLES/pay/grants")->{grants} } ],
        ['reader discover boss'], 'grants');
    ok(!$node->get($reader, "$TABLES/pay/can-manage")->{canManage}, 'can-manage');
    my $request = $node->answer($reader, POST => "$TABLES/pay/access-requests", { level => 'manage', reason => 'mine' });
    is("$request->{status} $request->{fqn}", 'pending vault.db.hr.pay', 'a request');
    ok($node->get($admin, '/v1/catalog/access-requests?status=pending')->{requests}[0]{canDecide}, 'an administrator may decide it');
    my @decision = (POST => "/v1/catalog/access-requests/$request->{id}/decision", { approve => \1 });
    is(status($reader, @decision), 403, 'the requester may not');
    $node->answer($admin, @decision);
    ok($node->get($reader, "$TABLES/pay/can-manage")->{canManage}, 'the approval grants the level');
    $node->answer($admin, DELETE => "$TABLES/pay/grants?role=reader");
    is(status($reader, GET => "$TABLES/pay"), 404, 'a revoke hides the table again');
};

subtest 'definitions' => sub {
    my %kinds = (
        'glossary/terms' => [ terms => definition => {
            term => 'Revenue', definition => 'Income from sales', domain => 'Finance', synonyms => ['Top Line'],
            relatedTerms => [ 'ARPU', 'Net Revenue' ], formula => 'SUM(orders.amount)', owner => 'finance-team',
            tables => [ { fqn => $orders, column => 'amount', relationship => 'SOURCE' } ] } ],
        'data-products' => [ dataProducts => description => {
            id => 'dp-sales', name => 'Sales Analytics', description => 'Curated', domain => 'Finance', owner => 'data-team',
            sla => { freshness => '< 1 hour', availability => '99.9%', qualityScore => '> 0.95' },
            assets => [ { type => 'TABLE', fqn => 'pg-shop.postgres.sales.customers', role => 'dimension' } ], consumers => ['bi'],
            qualityChecks => [ { rule => 'customers.id > 0', severity => 'CRITICAL' } ],
            documentation => 'https://docs.example.com/sales', status => 'ACTIVE', version => '2.3.0' } ]);
    for my $kind (sort keys %kinds) {
        my ($list, $text, $given) = @{ $kinds{$kind} };
        is(status($reader, POST => "/v1/catalog/$kind", $given), 403, "$kind: not for a reader");
        is(status($curator, POST => "/v1/catalog/$kind", { %$given, colour => 1 }), 400, 'an unknown key');
        my $made = $node->request($curator, POST => "/v1/catalog/$kind", $given);
        is($made->{status}, 201, 'made') or diag $made->{content};
        my $url = $made->{headers}{location};
        is_deeply(only($node->get($reader, $url), keys %$given), $given, 'and read as it was given');
        $node->answer($curator, PUT => $url, { $text => 'New' });
        is_deeply(only($node->get($reader, "/v1/catalog/$kind")->{$list}[0], keys %$given), { %$given, $text => 'New' }, 'changed and listed');
        $node->answer($curator, DELETE => $url);
        is(status($reader, GET => $url), 404, 'deleted');
    }
};

subtest 'definitions are paged by a cursor' => sub {
    for ([ 'glossary/terms', 'terms', 'glossary_term', 'data-products' ], [ 'data-products', 'dataProducts', 'data_product', 'glossary/terms' ]) {
        my ($route, $list, $entity, $other_route) = @$_;
        my @refs = map { $node->query('SELECT catalog_define($1, $2)', $entity, { name => $_->[0], slug => $_->[1] }) }
          [qw(Same a)], [qw(Same b)], [qw(Same c)], [qw(Zero d)];
        my @expected = (sort(@refs[ 0 .. 2 ]), $refs[3]);
        my $first    = $node->get($reader, "/v1/catalog/$route?limit=2");
        $node->query('SELECT catalog_delete_definition($1)', $expected[0]);
        my $rest = $node->get($reader, "/v1/catalog/$route?limit=2&fromCursor=$first->{nextCursor}");
        is_deeply([ map { $_->{ref} } @{ $first->{$list} }, @{ $rest->{$list} } ], \@expected, "$route: among equal names, and despite a deletion");
        is_deeply([ $first->{nextOffset}, @$rest{qw(nextOffset nextCursor)} ], [ 2, undef, undef ], 'the last page has no next');
        is(status($reader, GET => "/v1/catalog/$_"), 400, 'a cursor that is malformed, or of another list')
          for "$route?fromCursor=x", "$other_route?fromCursor=$first->{nextCursor}";
        $node->query('SELECT catalog_delete_definition($1)', $_) for @expected[ 1 .. 3 ];
    }
};

subtest 'the response of a GET can be sent back with PUT' => sub {
    my $column  = 'mcp:column:(postgres,pg-shop,postgres.sales.customers,id)';
    my @domains = map { $node->query('SELECT catalog_define($1, $2)', 'domain', { name => 'Same name', slug => $_ }) } qw(one two);
    my %shared  = (name => 'Whole', domain => $domains[1], owners => [ { id => 'a', type => 'DATA_STEWARD' }, { id => 'b' } ]);
    for ([ 'glossary/terms', glossary_term => { mappings => [ { ref => $column } ], related_terms => ['Unknown'] }, 'definition', 'tables' ],
        [ 'data-products', data_product => { assets => [ { ref => $column } ], sla => { quality_score => '0.9' },
                quality_checks => [ { rule => 'customers.id > 0' } ] }, 'description', 'assets' ])
    {
        my ($kind, $entity, $own, $text, $members) = @$_;
        my $ref    = $node->query('SELECT catalog_define($1, $2)', $entity, { %shared, %$own });
        my $url    = "/v1/catalog/$kind/whole";
        my $before = $node->fetch($ref);
        my $got    = $node->get($curator, $url);
        my $put    = $node->answer($curator, PUT => $url, $got);
        is_deeply($node->fetch($ref), $before, "$kind: an unchanged response changes nothing");

        my $changed = $node->answer($curator, PUT => $url, { %$put, $text => 'New', ref => 'mcp:tag:other', $members => [ @{ $got->{$members} }, { fqn => $orders } ] });
        is_deeply([ @$changed{ 'ref', $text }, map { $_->{column} } @{ $changed->{$members} } ], [ $ref, 'New', 'id', undef ], 'the response of a PUT can be sent back too');
        is_deeply(only($node->fetch($ref), qw(owners domain)), only($before, qw(owners domain)), 'the second owner and the domain are kept');
        is($node->answer($curator, PUT => $url, { owner => 'c' })->{owner}, 'c', 'a different owner replaces them');

        like($node->request($curator, PUT => $url, { %$got, ownr => 'c' })->{content}, qr/"status": 400.*ownr.*owner/, 'a misspelt key is an error');
        like($node->request($curator, POST => "/v1/catalog/$kind", { ref => $ref })->{content}, qr/"status": 400.*read-only/, 'as is a read-only one in a POST');
        is(status($reader, PUT => $url, $got), 403, 'not for a reader');
    }
    my $schema = $node->get(undef, '/openapi.json')->{paths}{'/v1/catalog/data-products/{slug}'}{put}{requestBody}{content}{'application/json'}{schema};
    is_deeply([ grep { $schema->{properties}{$_}{readOnly} } sort keys %{ $schema->{properties} } ], [qw(health ref url)], 'OpenAPI names the read-only keys');
};

subtest 'OpenLineage' => sub {
    $node->add('lake', 'trino', { url => $node->url, paused => \1 });
    my $event = sub {
        my @ends = map { [ { namespace => 'trino://127.0.0.1:' . $node->http_port, name => "hive.s.$_" } ] } @_;
        return { eventType => 'COMPLETE', run => { runId => "@_" }, job => { namespace => 'etl', name => "@_" }, inputs => $ends[0], outputs => $ends[1] };
    };
    $node->register('lake', [ map { { path => [ 'hive', 's', $_ ] } } qw(a b c) ]);
    gzip(\encode_json($event->(qw(a b))), \my $packed);
    is(status($curator, POST => '/api/v1/lineage', sub { substr $packed, 0, 50, '' }, { 'content-encoding' => 'gzip' }), 200, 'in chunks of gzip');
    my $batch = $node->answer($curator, POST => '/api/v1/lineage/batch', [ {}, $event->(qw(b c)) ]);
    is("$batch->{status} $batch->{summary}{successful} $batch->{failed_events}[0]{index}", 'partial_success 1 0', 'a batch');
    is(scalar @{ $node->get($reader, "$TABLES/HIVE.S.C")->{lineage}{upstream} }, 2, 'both are recorded');
    is(status($reader, POST => '/api/v1/lineage', $event->(qw(a c))), 403, 'recording needs the capability ingest');
};

subtest 'OpenAPI' => sub {
    my $text  = $node->request(undef, GET => '/openapi.json');
    my $paths = $text->{json}{paths};
    my @operations = map { values %$_ } values %$paths;
    is_deeply([ grep { !$_->{summary} } @operations ], [], 'every operation has a summary');
    is_deeply($paths->{'/api/v1/rpc/fetch'}{post}{requestBody}{content}{'application/json'}{schema}{required}, ['ref'], 'and its arguments');
    is_deeply([ sort grep { $paths->{$_}{get} && $paths->{$_}{get}{security} } keys %$paths ], [qw(/healthz /openapi.json /readyz)], 'only three routes need no token');
    for my $path (sort keys %$paths) {
        for my $method (grep { !$paths->{$path}{$_}{security} } keys %{ $paths->{$path} }) {
            my $status = status(undef, uc $method, $path =~ s/\{\w+\}/1/r);
            fail("$method $path gives $status without a token") if $status != 401;
        }
    }
    is_deeply([ grep { !$paths->{"/api/v1/rpc/$_"} } split /\n/, $node->query(<<~'SQL') ], [], 'every public function is served, or left out with a reason');
        SELECT substr(proname, 9) FROM pg_proc WHERE proname LIKE 'catalog\_%' AND prokind = 'f' AND pronamespace = 'public'::regnamespace
        EXCEPT SELECT name FROM catalog_store.http_exception WHERE left_out IS NOT NULL
        SQL

    $node->add('self', 'api', { url => $node->url . '/openapi.json', filename => qq{ü "x".json}, paused => \1 });
    is($node->scan('self')->{written}, scalar @operations, 'the catalog catalogs its own API');
    is($node->get($admin, "$ADMIN/documents")->{documents}[0]{connection}, 'self', 'lists its document');
    my $file = $node->request($admin, GET => "$ADMIN/documents/self");
    ok($file->{content} eq $text->{content}, 'and downloads it');
    is($file->{headers}{'content-disposition'}, "attachment; filename*=UTF-8''%C3%BC%20%22x%22.json", 'as a file');
    is(status($reader, GET => "$ADMIN/documents/self"), 403, 'for administrators');
};

$node->verify_and_stop;
done_testing();
