# Tests which events each kind of change gives, which of them are breaking, and who may see them.

use strict;
use warnings;

use CatalogServer;
use Test::More;

my $node = CatalogServer->launch('event_types', conf => "catalog.worker = off\nclient_min_messages = warning", check_responses => 1);
my $cursor = 0;

sub table { my ($name) = @_; return "mcp:dataset:(postgres,here,postgres.s.$name)" }

# Returns the events since the last call, as lines such as "! column.removed s.t,c", in which "!" means breaking.
sub news {
    my ($role) = @_;
    my $events = $node->json(($role ? "SET ROLE $role; " : '') . 'SELECT jsonb_agg(e) FROM catalog_events_since($1) e', $cursor) // [];
    $cursor = $events->[-1]{cursor} if @$events && !$role;
    return [ map { ($_->{breaking} ? '! ' : '') . "$_->{type} " . (($_->{ref} // $_->{connection}) =~ s/^.*?,(?:here,postgres[.]|reg,)|[)]$//gr) } @$events ];
}

sub last_detail {
    my ($type, $role) = @_;
    return $node->json('SET ROLE ' . ($role // 'postgres') . '; SELECT detail FROM catalog_events_before(NULL, 1, $1)', { types => [$type] });
}

sub after_scan {
    my ($sql) = @_;
    $node->query("SET search_path = s; $sql");
    $node->scan('here');
    return news();
}

sub history {
    my ($ref) = @_;
    return $node->query('SELECT change_type, previous_type, new_type FROM catalog_schema_history($1) WHERE version > 1', $ref);
}

$node->query(<<~'SQL');
    CREATE ROLE reader; CREATE ROLE manager; CREATE ROLE outsider;
    CREATE SCHEMA s
        CREATE TABLE orders (id int PRIMARY KEY, total numeric, note text, spare text, state text)
        CREATE TABLE lines (order_id int, n int)
        CREATE TABLE lonely (id int)
        CREATE TABLE secret (id int PRIMARY KEY)
        CREATE VIEW totals AS SELECT id, total FROM orders
        CREATE VIEW notes AS SELECT note FROM orders
        CREATE VIEW open AS SELECT id FROM orders WHERE state = 'open';
    SQL
$node->add('here', 'postgres', { governed => \1 });
$node->add('reg', 'registered');

subtest 'datasets and columns' => sub {
    is_deeply(after_scan(''), ['dataset.created here'], 'the first scan is one event');
    is_deeply(last_detail('dataset.created'), { connection => 'here', first_scan => JSON::PP::true, datasets => 7 }, 'which counts the datasets');
    is_deeply(after_scan(''),                                 [],                          'a scan that finds no change has none');
    is_deeply(after_scan(q{COMMENT ON TABLE lonely IS 'Hi'}), [],                          'nor has a comment');
    is_deeply(after_scan('CREATE TABLE fresh (id int)'),      ['dataset.created s.fresh'], 'a new table');
    is_deeply(after_scan('ALTER TABLE orders DROP spare, ADD extra int'), [ 'column.added s.orders,extra', 'column.removed s.orders,spare' ],
        'a column that nothing reads');
    is_deeply(after_scan('ALTER TABLE orders DROP note CASCADE'), [ 'dataset.removed s.notes', '! column.removed s.orders,note' ],
        'a dependent counts although the same scan removes it');
    is_deeply(after_scan('ALTER TABLE orders ALTER state SET NOT NULL'),  ['! column.changed s.orders,state'], 'NOT NULL narrows a column in a filter');
    is_deeply(after_scan('ALTER TABLE orders ALTER state DROP NOT NULL'), ['column.changed s.orders,state'],   'and dropping it does not');
    is_deeply(after_scan('ALTER TABLE lonely ALTER id TYPE smallint, ALTER id SET NOT NULL'), ['column.changed s.lonely,id'], 'one event for a column');
    is_deeply(last_detail('column.changed'),
        { column => 'id', previous_type => 'integer', type => 'smallint', previous_nullable => JSON::PP::true, nullable => JSON::PP::false },
        'with both changes');
    is_deeply(after_scan('DROP TABLE fresh'),            ['dataset.removed s.fresh'],  'a dropped table');
    is_deeply(after_scan('CREATE TABLE fresh (id int)'), ['dataset.returned s.fresh'], 'that returns');
    is_deeply(after_scan('CREATE VIEW reads AS TABLE fresh'), ['dataset.created s.reads'], 'and gets a reader');
    is_deeply(after_scan('DROP TABLE fresh CASCADE'), [ '! dataset.removed s.fresh', 'dataset.removed s.reads' ], 'and is dropped with it');
    after_scan('CREATE TABLE fresh (id int)');
    is_deeply(after_scan('DROP TABLE fresh'), ['dataset.removed s.fresh'], 'a reader that went earlier does not count');
    is_deeply(after_scan('ALTER TABLE lonely RENAME TO alone'), ['dataset.renamed s.lonely'], 'a rename is one event');
};

subtest 'definitions and keys' => sub {
    is_deeply(after_scan(q{CREATE OR REPLACE VIEW open AS SELECT id FROM orders WHERE state = 'new'}), ['dataset.redefined s.open'], 'a view');
    is(history(table('open')), 'DATASET_REDEFINED||', 'which is in the schema history');
    is_deeply(after_scan('ALTER TABLE lines ADD PRIMARY KEY (order_id, n), ADD UNIQUE (n), ADD FOREIGN KEY (order_id) REFERENCES orders'),
        [ 'column.changed s.lines,order_id', 'column.changed s.lines,n', ('key.changed s.lines') x 3 ], 'three keys');
    is_deeply(after_scan('ALTER TABLE lines RENAME CONSTRAINT lines_order_id_fkey TO other'), [], 'the name of a key is no change');
    is_deeply(after_scan('ALTER TABLE lines DROP CONSTRAINT lines_n_key'), ['key.changed s.lines'], 'a key that nothing points at');
    is_deeply(after_scan('ALTER TABLE orders DROP CONSTRAINT orders_pkey CASCADE'), [ 'key.changed s.lines', '! key.changed s.orders' ], 'and one that is used');
    is(join("\n", grep {/^KEY/} split /\n/, history(table('lines'))), <<~'TEXT' =~ s/\n$//r, 'all are in the schema history');
        KEY_REMOVED|FOREIGN KEY (order_id)|
        KEY_REMOVED|UNIQUE (n)|
        KEY_ADDED||PRIMARY KEY (order_id, n)
        KEY_ADDED||UNIQUE (n)
        KEY_ADDED||FOREIGN KEY (order_id)
        TEXT
    unlike(history('mcp:column:(postgres,here,postgres.s.lines,n)'), qr/FOREIGN/, 'a column has only the keys that it is part of');

    $node->query('UPDATE catalog_store.scan SET release = NULL');
    is_deeply(after_scan('CREATE UNIQUE INDEX ON alone (id)'), [], 'a key that version 0.1.0 could not see is not news');
};

subtest 'what narrows a type' => sub {
    my @narrower = ('bigint>integer', 'varchar(20)>varchar(10)', 'text>varchar(10)', 'numeric(10,2)>numeric(10,4)', 'numeric>numeric(30)',
        'integer>numeric(9)', 'integer>text', 'timestamp(6)>timestamp(3)', 'date>boolean', 'array(bigint)>array(integer)', 'a(>a(1', 'double>real');
    my @wider = ('integer>bigint', 'character varying(10)>text', 'varchar(10)>VARCHAR(20)', 'decimal(10, 2)>decimal(12, 4)', 'integer>numeric',
        'real>double precision', 'timestamp(3) with time zone>timestamp(6) with time zone');
    my @changes = (@narrower, @wider);
    my $columns = sub { my ($side) = @_; return [ map { { name => "c$_", type => (split />/, $changes[$_])[$side] } } 0 .. $#changes ] };
    $node->register('reg', [ { path => [qw(d s t)], columns => $columns->(0) }, { path => [qw(d s copy)], columns => $columns->(0) } ]);
    $node->query(q{SELECT catalog_record_call('reg', 'INSERT INTO d.s.copy SELECT * FROM d.s.t')});
    is_deeply(news(), [ 'dataset.created d.s.copy', 'dataset.created d.s.t' ], 'a registration has an event for each dataset');
    $node->register('reg', { path => [qw(d s t)], columns => $columns->(1) });
    is_deeply([ map { /^!.*,c(\d+)/ ? $changes[$1] : () } @{ news() } ], \@narrower, 'all but a wider form of the same type');
};

subtest 'scans' => sub {
    $node->add('far', 'postgres', { conninfo => $node->connstr('later') . ' user=postgres' });
    $node->scan('far') for 1, 2;
    is_deeply(news(), ['scan.failed far'], 'only the first of several failures is an event');
    like(last_detail('scan.failed')->{error}, qr/"later" does not exist/, 'with its error');
    $node->query('CREATE DATABASE later');
    $node->scan('far') for 1, 2;
    is_deeply(news(), [ 'dataset.created far', 'scan.recovered far' ], 'and the first success');
    is(last_detail('scan.recovered')->{failures}, 2, 'which counts the failures');
};

subtest 'curation, incidents, checks and runs' => sub {
    my $apply = sub { return $node->json('SELECT catalog_apply($1, $2, $3)', table('orders'), $_[0], $_[1] // {}) };
    my @changes = ({ change_type => 'add_tag', detail => 'a' }, { change_type => 'add_tag', detail => 'a', column => 'id' },
        { change_type => 'update_description', detail => 'Orders' });
    $apply->(\@changes, { dry_run => \1 });
    is_deeply(news(), [], 'a dry run has no event');
    my $changeset = $apply->(\@changes)->{changeset_id};
    is_deeply(news(), [ 'curation.changed s.orders', 'curation.changed s.orders,id' ], 'one for each entity');
    is_deeply($node->json('SELECT detail FROM catalog.events WHERE ref = $1 AND type = $2', table('orders'), 'curation.changed'),
        { changeset_id => $changeset, action => 'apply', aspects => [qw(description tags)] }, 'which names its aspects');

    $apply->({ change_type => 'raise_incident', target => 'Late', detail => 'No rows' });
    $apply->({ change_type => 'resolve_incident', target => last_detail('incident.raised')->{id} });
    is_deeply(news(), [ 'incident.raised s.orders', 'incident.resolved s.orders' ], 'an incident');

    $node->query(q{SELECT catalog_define('data_product', $1)},
        { name => 'Sales', assets => [ table('orders') ], quality_checks => [ { rule => 'total > 0', severity => 'critical' } ] });
    my $check = sub { $node->query("$_[0]; SELECT catalog_run_checks(\$1)", table('orders')); return [ grep { !/^curation/ } @{ news() } ] };
    is_deeply($check->('INSERT INTO s.orders VALUES (1, 1)'),  [],                                                      'a rule that passes');
    is_deeply($check->('INSERT INTO s.orders VALUES (2, -1)'), [ 'check.failed s.orders', 'incident.raised s.orders' ], 'then fails');
    is_deeply($check->('INSERT INTO s.orders VALUES (3, -1)'), [],                                                      'and fails again');
    is_deeply($check->('DELETE FROM s.orders WHERE total < 0'), [ 'check.recovered s.orders', 'incident.resolved s.orders' ], 'and passes');

    $node->add('lake', 'trino', { url => 'http://127.0.0.1:9', paused => \1 });
    $node->query('SELECT catalog_record_openlineage($1)',
        { eventType => $_, job => { namespace => 'etl', name => 'load' }, run => { runId => '7' }, outputs => [ { namespace => 'trino://127.0.0.1:9', name => 'a.b.c' } ] })
      for qw(START FAIL FAIL);
    is_deeply([ map {s/ .*,/ /r} @{ news() } ], [ 'dataset.created etl.load', 'run.failed etl.load' ], 'a run that fails, and says so twice');
};

subtest 'who sees what' => sub {
    $node->query(q{SELECT catalog_set_persona('staff', '{reader,manager}', '{here,far}', '{}', '{curate}')});
    $node->query(q{SELECT catalog_grant($1, 'reader', 'discover'), catalog_grant($1, 'manager', 'manage')}, table($_)) for qw(lines alone);
    is($node->query(q{SET ROLE outsider; SELECT count(*) FROM catalog.events}), 0, 'a role without a persona sees nothing');
    is($node->query(q{SET ROLE reader; SELECT string_agg(DISTINCT coalesce(mcp_ref_name(subject), type || ' ' || connection), ', ')
                      FROM catalog.events WHERE connection IS NOT NULL}),
        'dataset.created far, lines', 'a reader sees its datasets and the first scan of an open connection, but no failed scan');

    after_scan('ALTER TABLE lines ADD FOREIGN KEY (n) REFERENCES secret');
    is(last_detail('key.changed')->{references}, table('secret'), 'a key names its target');
    is_deeply(last_detail('key.changed', 'reader'), { key => 'foreign', change => 'added', columns => ['n'], references => undef }, 'unless that is hidden');
    $node->query(q{SELECT catalog_grant($1, 'reader', 'discover')}, table('secret'));
    is(last_detail('key.changed', 'reader')->{references}, table('secret'), 'at the time of reading');

    $node->query(q{CREATE ROLE other; SELECT catalog_set_persona('others', '{other}', '{here}', '{}', '{}'), catalog_grant($1, 'other', 'discover')}, table('lines'));
    my $request = $node->query(q{SET ROLE reader; SELECT catalog_request_access($1, 'curate', 'To fix it')}, table('lines'));
    $node->query('SET ROLE manager; SELECT catalog_decide_access($1, false)', $request);
    my $insight = $node->query('SET ROLE reader; SELECT catalog_capture($1)', { text => 'Stale', refs => [ table('lines') ] });
    $node->query('SET ROLE reader; SELECT catalog_capture($1)', { text => 'Mine', entity => 'memory' });
    my @all = ('access.requested s.lines', 'access.decided s.lines', "insight.captured $insight");
    is_deeply(news('reader'),  \@all, 'the author sees a request and an insight, and a memory has no event');
    is_deeply(news('manager'), \@all, 'as does who may decide them');
    is_deeply(news('other'),   [],    'but not another reader of the table');
    $node->query(q{SELECT catalog_revoke($1, 'manager')}, table('lines'));
    is_deeply(news('manager'), [], 'nor who has lost the right');
    news();
};

subtest 'over HTTP and MCP' => sub {
    my $token = $node->user('keeper', capabilities => ['admin']);
    my $all   = $node->rpc($token, 'events_since');
    is(scalar @$all, $node->query('SELECT count(*) FROM catalog_store.event'), 'an administrator reads all events');
    my $tool = sub { return $node->tool($token, 'changes', reference => 'here.postgres.s.orders', breaking => \1, limit => 2, @_)->{structuredContent} };
    my $page = $tool->();
    is_deeply([ map { $_->{type} } @{ $page->{events} } ], [qw(key.changed column.changed)], 'the tool "changes" gives the newest first');
    is_deeply([ map { $_->{type} } @{ $tool->(from_cursor => $page->{next_cursor})->{events} } ], ['column.removed'], 'and then the older ones');
    like($node->tool($token, 'changes', connection => 'hree')->{content}[0]{text}, qr/connection "hree" does not exist/, 'a mistyped connection is an error');
    is_deeply($node->tool($token, 'changes', connection => 'here', since => '9000-01-01')->{structuredContent}, { events => [] }, 'but a quiet one is not');
};

subtest 'sentences' => sub {
    is($node->query(<<~'SQL'), <<~'TEXT' =~ s/\n$//r, 'the first event of each type');
        SELECT DISTINCT ON (type) catalog_store.event_sentence(type, ref, actor, detail) FROM catalog.events
        WHERE type <> 'scan.failed' ORDER BY type, cursor
        SQL
        manager rejected the request of reader for the level "curate" on here.postgres.s.lines.
        reader asked for the level "curate" on here.postgres.s.lines.
        The rule "total > 0" failed on here.postgres.s.orders.
        The rule "total > 0" passes again on here.postgres.s.orders.
        The column here.postgres.s.orders.extra was added.
        The column here.postgres.s.orders.state may no longer be null.
        The column here.postgres.s.orders.spare was removed.
        postgres changed the description, tags of here.postgres.s.orders.
        The first scan of here found 7 datasets.
        here.postgres.s.open was redefined.
        here.postgres.s.notes was removed.
        here.postgres.s.lonely was renamed to here.postgres.s.alone.
        here.postgres.s.fresh is back.
        postgres raised the incident "Late" on here.postgres.s.orders.
        postgres resolved the incident "Late" on here.postgres.s.orders.
        reader submitted insight 1 for review.
        A primary key of here.postgres.s.lines on (order_id, n) was added.
        A run of lake.etl.load failed.
        Scans of far work again.
        TEXT
};

subtest 'other changes beside a rename' => sub {
    after_scan(<<~'SQL');
        CREATE TABLE old (id int PRIMARY KEY, gone text, wide bigint, kept text);
        CREATE TABLE child (id int REFERENCES old, size bigint, code int UNIQUE);
        CREATE VIEW of_old AS SELECT gone, wide FROM old;
        SQL
    $node->query(q{SELECT catalog_grant($1, 'reader', 'discover')}, table('old'));
    my $before = $cursor;
    is_deeply([ sort @{ after_scan('DROP VIEW of_old; ALTER TABLE old DROP gone, ALTER wide TYPE int, ADD more int; ALTER TABLE old RENAME TO new') } ],
        [ '! column.changed s.old,wide', '! column.removed s.old,gone', '! dataset.renamed s.old', 'column.added s.new,more', 'dataset.removed s.of_old' ],
        'a renamed table tells of its columns, and the foreign key that points at it is the same');
    is_deeply(last_detail('column.changed'),
        { column => 'wide', previous_type => 'bigint', type => 'integer', to_ref => 'mcp:column:(postgres,here,postgres.s.new,wide)' }, 'with the new name');
    is($node->query('SET ROLE reader; SELECT type FROM catalog_events_since($1) ORDER BY type', $before),
        "column.removed\ndataset.renamed", 'a reader of the old name learns no name or type of the new one');
    my $of_new = q{SELECT type FROM catalog_events_before(NULL, 5, jsonb_build_object('under', $1::text))};
    is($node->query($of_new, table('new')), "column.added\ndataset.renamed", 'the rename is among the events of the new name');
    is($node->query("SET ROLE reader; $of_new", table('new')), '', 'but not for a reader who guesses that name');

    is_deeply(after_scan('ALTER TABLE child ALTER size TYPE int, ALTER size SET NOT NULL; ALTER TABLE child RENAME size TO bulk'),
        [ 'column.renamed s.child,size', 'column.changed s.child,size' ], 'a column that is renamed and narrowed');
    is_deeply(after_scan('ALTER TABLE new RENAME id TO key; ALTER TABLE child RENAME id TO parent; ALTER TABLE child DROP CONSTRAINT child_code_key'),
        [ 'column.renamed s.child,id', '! column.renamed s.new,id', 'key.changed s.child' ], 'a key outlasts the rename of its column');
    is(last_detail('key.changed')->{key}, 'unique', 'unlike the one that was dropped');
};

subtest 'dropping and purging a connection' => sub {
    $node->query(q{SELECT catalog_drop_connection('here')});
    is_deeply(news(), ['dataset.removed here'], 'the drop is one event');
    $node->add('here', 'postgres');
    is_deeply(after_scan(''), ['dataset.returned here'], 'as is the scan that finds it all again');
    $node->query(q{BEGIN; SELECT catalog_drop_connection('here'); SELECT catalog_purge('here'); COMMIT});
    is($node->query(q{SELECT string_agg(DISTINCT connection, ' ') FROM catalog_store.event}), 'far lake reg', 'a purge deletes its events, even those of its own transaction');
};

$node->verify_and_stop;
done_testing();
