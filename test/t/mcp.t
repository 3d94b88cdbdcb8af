# MCP: the tools through the official legacy and modern clients, and the protocol's edge cases.

use strict;
use warnings;
use utf8;

use CatalogServer;
use JSON::PP;
use NodeServer;
use Test::More;
use TrinoMock qw(table);

my $json = JSON::PP->new->utf8->canonical;
my $node = CatalogServer->launch('mcp', check_responses => 1, conf => 'catalog.worker = off');
my $mock = TrinoMock->new(catalogs => { hive => 'memory' },
    tables => [ table('hive.s.orders'), table('hive.s.copy'), table('hive.s.wide', columns => [ map { [ "column_$_", 'varchar' ] } 1 .. 3000 ]) ]);
$node->add('lake', 'trino', { url => $mock->url, detail_budget => '0s' });
$node->add('vault', 'registered');
$node->register('vault', { path => ['keys'] });
$node->scan('lake');
$node->query('CREATE ROLE nobody');
my %tokens = (
    nobody => $node->token('nobody'),
    reader => $node->user('reader', allow => ['lake']),
    map { $_ => $node->user($_, allow => ['lake'], capabilities => [$_]) } qw(curate query execute));
my $orders  = 'mcp:dataset:(trino,lake,hive.s.orders)';
my $READING = 'search fetch browse lineage impact changes check_migration';
my $client;

sub ask {
    my ($role, $method, $params) = @_;
    return $client->ask({ token => $tokens{$role} // $role, method => $method, params => $params // {} });
}

sub call {
    my ($role, $name, %arguments) = @_;
    my $answer = ask($role, callTool => { name => $name, arguments => \%arguments });
    return $answer->{result} // $answer;
}

sub result {
    my @call   = @_;
    my $result = call(@call);
    BAIL_OUT("$call[1]: " . $json->encode($result)) if $result->{isError} || $result->{error};
    return $result->{structuredContent};
}

sub error_text {
    my @call   = @_;
    my $result = call(@call);
    return $result->{isError} ? $result->{content}[0]{text} : 'no error';
}

sub knowledge { my ($action, %arguments) = @_; return result(curate => 'apply_knowledge', action => $action, %arguments) }

for my $era (qw(negotiating legacy modern)) {
    $client = NodeServer->start('mcp-client.mjs', $era, $node->url . '/mcp');
    subtest "the $era client" => sub {
        my %offered = map { $_ => join ' ', map { $_->{name} } @{ ask($_, 'listTools')->{result}{tools} } } keys %tokens;
        is_deeply(\%offered, {
            nobody => '', reader => "$READING memory_capture", curate => "$READING apply_knowledge memory_capture",
            query => "$READING memory_capture trino_query", execute => "$READING memory_capture trino_query trino_execute" },
            'each is offered what it may use');
        is(call(reader => $_)->{code}, -32602, "and cannot call $_") for qw(trino_query nothing);
        like(ask('cat_0', 'listTools')->{error}, qr/not known|401/, 'a bad token');

        my $fetched = call(reader => 'fetch', reference => $orders);
        is($fetched->{structuredContent}{columns}[0]{name}, 'id', 'fetch');
        is_deeply(JSON::PP->new->decode($fetched->{content}[0]{text}), $fetched->{structuredContent}, 'as text too');
        like(error_text(reader => 'fetch', reference => 'mcp:dataset:(registered,vault,keys)'), qr/does not exist\nFind its/, 'a hidden dataset looks missing');

        my $applied = knowledge(apply => reference => $orders, changes => [ { change_type => 'update_description', detail => "Für $era" } ]);
        is(result(reader => 'fetch', reference => 'orders')->{description}, "Für $era", 'apply');
        is(result(reader => 'search', query => "fur $era")->{results}[0]{ref}, $orders, 'search');
        my $listed = knowledge(list_changesets => reference => $orders, limit => 1)->{changesets}[0];
        is("$listed->{changeset_id} $listed->{token_name}", "$applied->{changeset_id} curate", 'list_changesets');
        is(knowledge('list_changesets')->{changesets}[0]{changeset_id}, $applied->{changeset_id}, 'of all entities');
        knowledge(rollback => changeset_id => $applied->{changeset_id});
        ok(!exists result(reader => 'fetch', reference => $orders)->{description}, 'rollback');
    };
}

subtest 'the schemas fit the functions' => sub {
    is($node->query(<<~'SQL'), '', 'every property is an argument, and every argument a property');
        SET ROLE execute;
        CREATE TEMP TABLE listed AS SELECT jsonb_array_elements(catalog_http.list_tools()) AS t;
        SET ROLE curate;
        CREATE TEMP TABLE more AS SELECT jsonb_array_elements(catalog_http.list_tools()) AS t;
        RESET ROLE;
        WITH property AS (SELECT t ->> 'name', jsonb_object_keys(t #> '{inputSchema,properties}' #- '{action}' #- '{part}' #- '{part_offset}')
                          FROM (TABLE listed UNION TABLE more) tools),
             argument AS (SELECT t.name, unnest(f.argument_names)::text COLLATE "default"
                          FROM catalog_http.tools() t JOIN catalog_store.http_function f ON starts_with(f.name, 'tool_' || t.name))
        (TABLE property EXCEPT TABLE argument) UNION (TABLE argument EXCEPT TABLE property)
        SQL
    like(error_text(reader => 'fetch', ref => $orders), qr/did you mean "reference"/, 'a wrong argument is named');
    like(error_text(curate => 'apply_knowledge', action => 'aply'), qr/did you mean "apply"/, 'as is a wrong action');
};

subtest 'knowledge' => sub {
    my $changes = [ { change_type => 'add_tag', detail => 'cents' } ];
    my @ids = map { result(reader => 'memory_capture', text => $_, refs => ['s.orders'], suggested_changes => $changes)->{id} } qw(right wrong);
    like(result(reader => 'memory_capture', text => 'mine')->{ref}, qr/^mcp:memory:/, 'a memory');
    is_deeply([ map { $_->{text} } @{ knowledge(review => reference => $orders)->{insights} } ], [qw(right wrong)], 'insights are listed for review');
    my $cursor = knowledge(review => limit => 1)->{next_cursor};
    knowledge(approve => insight_ids => [ $ids[0] ]);
    my $rest = knowledge(review => limit => 1, from_cursor => $cursor);
    is_deeply([ $rest->{insights}[0]{text}, $rest->{next_cursor} ], [ 'wrong', undef ], 'a cursor misses none after a decision');
    like(error_text(curate => 'apply_knowledge', action => 'list_changesets', from_cursor => $cursor), qr/does not belong/, 'it fits no other list');
    my $newest = knowledge(list_changesets => limit => 1);
    is_deeply(knowledge(list_changesets => limit => 1, from_cursor => $newest->{next_cursor})->{changesets},
        [ knowledge(list_changesets => limit => 2)->{changesets}[1] ], 'changesets have a cursor too');
    knowledge(reject  => insight_ids => [ $ids[1] ], note => 'no');
    knowledge(apply   => reference => $orders, changes => $changes, insight_ids => [ $ids[0] ]);
    is($node->query(q{SELECT string_agg(status, ' ' ORDER BY id) FROM catalog.insights}), 'applied rejected', 'and are decided');

    my $body = join ' ', map { "wört$_" } 1 .. 9000;
    my $page = knowledge(apply => sink => 'knowledge_page', page => { slug => 'guide', title => 'Guide', body => $body });
    my $part = result(reader => 'fetch', reference => $page->{ref});
    my $read = $part->{body};
    while (my $cut = $part->{omitted}[0]) {
        chop $read;
        $part = result(reader => 'fetch', reference => $page->{ref}, map { $_ => $cut->{$_} } qw(part part_offset));
        $read .= $part->{value};
    }
    ok($read eq $body, 'a long page is read in parts');
    knowledge(rollback => changeset_id => $page->{changeset_id}, sink => 'knowledge_page');
    like(error_text(reader => 'fetch', reference => $page->{ref}), qr/does not exist/, 'and is rolled back');
};

subtest 'results are bounded' => sub {
    my $wide = call(reader => 'fetch', reference => 'wide');
    cmp_ok(length $wide->{content}[0]{text}, '<', 25_000, 'a wide table is cut');
    my $part = $wide->{structuredContent};
    like($part->{for_the_rest}, qr/call again/, 'and says how to go on');
    my @columns = @{ $part->{columns} };
    while (my $cut = $part->{omitted}[0]) {
        $part = result(reader => 'fetch', reference => 'wide', map { $_ => $cut->{$_} } qw(part part_offset));
        push @columns, @{ $part->{value} };
    }
    is_deeply([ map { $_->{name} } @columns ], [ map { "column_$_" } 1 .. 3000 ], 'which gives every column once');
    like(error_text(reader => 'fetch', reference => 'wide', part => $_), qr/no such part/, "no part $_") for qw(/columns/3000 /name/x /nil);
    my $hits = result(reader => 'search', query => 'hive', limit => 2);
    is("$hits->{total} $hits->{next_offset} $hits->{facets}{connection}[0]{value}", '3 2 lake', 'a search says how to get more, or fewer');
    is(result(reader => 'browse', connection => 'lake', path => [qw(hive s)])->{entries}[1]{ref}, $orders, 'browse');
};

subtest 'Trino' => sub {
    my $finished = '"id": "q", "stats": {"state": "FINISHED"}';
    my $insert   = 'INSERT INTO hive.s.copy SELECT * FROM hive.s.orders';
    $mock->faults(
        { sql => '^INSERT', body => qq/{$finished, "updateCount": 1}/ },
        { sql => 'nowhere', body => '{"id": "q", "stats": {"state": "FAILED"}, "error": {"errorName": "TABLE_NOT_FOUND", "message": "no such table"}}' },
        { sql => 'orders', body => qq/{$finished, "columns": [{"name": "a", "type": "bigint"}, {"name": "m", "type": "map"}], "data": [[null, {"k": null}]]}/ });
    my $result = result(query => 'trino_query', sql => 'SELECT * FROM hive.s.orders');
    is_deeply($result->{rows}, [ [ undef, { k => undef } ] ], 'rows keep their nulls');
    is_deeply($result->{enrichment}{tables}[0]{tags}, ['cents'], 'and come with context');
    like(error_text(query => 'trino_query', sql => 'SELECT * FROM nowhere'), qr/no such table/, 'a failure');
    is($node->query(q{SELECT count(*) FROM catalog.calls WHERE status = 'failed'}), 1, 'is recorded');

    like(error_text(execute => 'trino_query', sql => $insert), qr/read-only/, 'trino_query never writes');
    is(scalar $mock->heard('INSERT'), 0, 'and does not send the statement to Trino');
    is(result(execute => 'trino_execute', sql => $insert)->{update_count}, 1, 'trino_execute does');
    is(scalar $mock->heard('INSERT'), 1, 'once');
    is(result(reader => 'lineage', reference => 'copy')->{edges}[0]{from_ref}, $orders, 'lineage');
    like(result(reader => 'impact', reference => $orders)->{dependents}[0]{ref}, qr/copy/, 'impact');
    like(result(reader => 'check_migration', connection => 'lake', sql => 'DROP TABLE orders', catalog => 'hive', schema => 's')
          ->{findings}[0]{dependents}[0]{ref}, qr/copy/, 'check_migration');
};

subtest 'the protocol' => sub {
    my $MODERN = '2026-07-28';
    my $post   = sub {
        my ($body, %headers) = @_;
        my $response = $node->request($tokens{reader}, POST => '/mcp', ref $body eq 'HASH' ? { jsonrpc => '2.0', id => 1, %$body } : $body, \%headers);
        return wantarray ? ($response->{status}, $response->{json}) : "$response->{status} " . ($response->{json}{error}{code} // 'ok');
    };
    my $modern = sub {
        my ($method, $version, %headers) = @_;
        my %meta = ('io.modelcontextprotocol/protocolVersion' => $version, 'io.modelcontextprotocol/clientCapabilities' => {});
        return $post->({ method => $method, params => { name => 'browse', _meta => \%meta } },
            'mcp-protocol-version' => $version, 'mcp-method' => $method, 'mcp-name' => 'browse', %headers);
    };
    my %cases = (
        'a call'                => [ scalar $modern->('tools/call', $MODERN), '200 ok' ],
        'a name in base64'      => [ scalar $modern->('tools/call', $MODERN, 'mcp-name' => '=?base64?YnJvd3Nl?='), '200 ok' ],
        'another name'          => [ scalar $modern->('tools/call', $MODERN, 'mcp-name' => 'fetch'), '400 -32020' ],
        'another method'        => [ scalar $modern->('tools/call', $MODERN, 'mcp-method' => 'tools/list'), '400 -32020' ],
        'another version'       => [ scalar $modern->('tools/list', $MODERN, 'mcp-protocol-version' => '2025-11-25'), '400 -32020' ],
        'an unknown version'    => [ scalar $modern->('tools/list', '2099-01-01'), '400 -32022' ],
        'a listed version'      => [ scalar $modern->('tools/list', '2025-11-25'), '200 ok' ],
        'a modern ping'         => [ scalar $modern->('ping', $MODERN), '404 -32601' ],
        'no _meta'              => [ scalar $post->({ method => 'tools/list' }, 'mcp-protocol-version' => $MODERN), '400 -32602' ],
        'a legacy ping'         => [ scalar $post->({ method => 'ping' }), '200 ok' ],
        'no such legacy method' => [ scalar $post->({ method => 'resources/list' }), '200 -32601' ],
        'an old version'        => [ scalar $post->({ method => 'ping' }, 'mcp-protocol-version' => '2020-01-01'), '400 -32022' ],
        'a cursor'              => [ scalar $post->({ method => 'tools/list', params => { cursor => 'x' } }), '200 -32602' ],
        'a null id'             => [ scalar $post->({ method => 'ping', id => undef }), '400 -32600' ],
        'a notification'        => [ scalar $post->('{"jsonrpc": "2.0", "method": "notifications/initialized"}'), '202 ok' ],
        'one of an old version' => [ scalar $post->('{"jsonrpc": "2.0", "method": "x"}', 'mcp-protocol-version' => '2020-01-01'), '400 -32022' ],
        'a modern one'          => [ scalar $post->('{"jsonrpc": "2.0", "method": "x"}', 'mcp-protocol-version' => $MODERN), '202 ok' ],
        'bad JSON'              => [ scalar $post->('{'), '400 -32700' ],
        'an empty batch'        => [ scalar $post->([]), '400 -32600' ]);
    is($cases{$_}[0], $cases{$_}[1], $_) for sort keys %cases;

    my $ping   = '{"jsonrpc": "2.0", "id": 1, "method": "ping"}';
    my $padded = $node->send_bytes(join "\r\n", 'POST /mcp HTTP/1.1', 'Host: localhost', "Authorization: Bearer $tokens{reader}",
        "MCP-Protocol-Version: 2025-11-25 \t", 'Content-Length: ' . length $ping, '', $ping);
    like(scalar <$padded>, qr/^HTTP\S+ 200/, 'spaces after a header');

    my (undef, $found) = $modern->('server/discover', $MODERN);
    is("@{ $found->{result} }{qw(resultType cacheScope)} $found->{result}{supportedVersions}[0]", "complete private $MODERN", 'server/discover');
    my (undef, $batch) = $post->([ map { { jsonrpc => '2.0', id => $_, method => 'initialize', params => { protocolVersion => $_ } } } '2025-03-26', 'x"y' ]);
    is_deeply([ map { "$_->{id} $_->{result}{protocolVersion}" } @$batch ], [ '2025-03-26 2025-03-26', 'x"y 2025-11-25' ], 'a batch, ids and versions');
    is($node->request($tokens{reader}, $_ => '/mcp')->{status}, 405, $_) for qw(GET DELETE);
};

$node->verify_and_stop;
done_testing();
