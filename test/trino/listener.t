# A real Trino's HTTP event listener reports to the catalog, and MCP runs statements on it.

use strict;
use warnings;

use CatalogServer;
use Test::More;
use TrinoServer;

my $trino = TrinoServer->with_extras;
my $node  = CatalogServer->launch('listener', port => $trino->extra('event_port'), conf => 'catalog.worker = off');
$trino->fresh_schemas('iceberg.heard');
$node->add('w', 'trino', { url => $trino->url, detail_budget => '0s' });
$node->exclude('w', $trino->all_but('iceberg.heard'));

# Trino was started first, so its token is already fixed: make the catalog accept that one.
$node->user('listener', capabilities => ['ingest']);
$node->query(q{UPDATE catalog_store.token SET hash = sha256($1)}, $trino->extra('event_token'));
my $agent = $node->user('agent', capabilities => ['execute']);

sub tool {
    my ($name, %arguments) = @_;
    return $node->tool($agent, $name, %arguments)->{structuredContent};
}

is(tool('trino_execute', sql => 'CREATE TABLE iceberg.heard.a AS SELECT nationkey AS id, name FROM tpch.tiny.nation')->{update_count},
    25, 'trino_execute writes');
is_deeply(tool('trino_query', sql => 'SELECT count(*) FROM a', catalog => 'iceberg', schema => 'heard')->{rows}, [ [25] ], 'trino_query reads');

$trino->run('CREATE TABLE iceberg.heard.b AS SELECT upper(name) AS shout FROM iceberg.heard.a');
$node->await(q{SELECT count(*) = 1 FROM catalog.calls WHERE sql LIKE '%heard.b AS%'});
is($node->query(q{SELECT author, source_user FROM catalog.calls WHERE sql LIKE '%heard.b AS%'}), 'listener|test', "another client's statement is heard of");
$node->scan('w');
is(tool('lineage', reference => 'mcp:column:(trino,w,iceberg.heard.b,shout)', max_hops => 1)->{edges}[0]{from_ref},
    'mcp:column:(trino,w,iceberg.heard.a,name)', 'with its lineage');
is($node->query(q{SELECT count(*) FROM catalog.calls WHERE sql LIKE '%heard.a AS%'}), 1, 'and our own is recorded once');

subtest 'a copy through the PostgreSQL connector' => sub {
    my $legacy = $trino->start_legacy;
    $legacy->safe_psql('postgres', 'CREATE TABLE people (id int, name text)');
    $node->add('crm', 'postgres', { conninfo => $legacy->connstr('postgres') . ' user=postgres' });
    $node->scan('crm');
    $trino->run('CREATE TABLE iceberg.heard.names AS SELECT name FROM legacy.public.people');
    $node->await(q{SELECT count(*) = 1 FROM catalog.calls WHERE sql LIKE '%heard.names AS%'});
    $node->scan('w');

    my $verdict = q{SELECT catalog_check_migration('crm', 'ALTER TABLE people DROP ' || $1) ->> 'verdict'};
    my $copies  = q{SELECT jsonb_path_query_array(catalog_impact($1), '$.dependents[*] ? (@.via == "lineage").ref')};
    my $name    = 'mcp:column:(postgres,crm,postgres.public.people,name)';
    is_deeply($node->json($copies, $name), [], 'is not connected with its source');
    $node->alter('w', { same_as => { legacy => 'mcp:space:(postgres,crm,postgres)' } });
    is_deeply($node->json($copies, $name), ['mcp:column:(trino,w,iceberg.heard.names,name)'], 'until same_as is set');
    is($node->query($verdict, 'name'), 'breaking', 'which the check of a migration follows too');
    $legacy->stop;
};

subtest 'the large event of 20 branches over 300 columns' => sub {
    my @columns = map { "c$_" } 1 .. 300;
    my $branch  = 'SELECT ' . join(', ', map { "$_ + %d AS $_" } @columns) . ' FROM iceberg.heard.wide';
    $trino->run('CREATE TABLE iceberg.heard.wide AS SELECT ' . join(', ', map { "1 AS $_" } @columns));
    $trino->run('CREATE TABLE iceberg.heard.united AS ' . join ' UNION ALL ', map { $branch =~ s/%d/$_/gr } 1 .. 20);
    $node->await(q{SELECT count(*) = 1 FROM catalog.calls WHERE sql LIKE '%heard.united AS%'});
    $node->scan('w');
    is(tool('lineage', reference => 'mcp:column:(trino,w,iceberg.heard.united,c300)', max_hops => 1)->{edges}[0]{from_ref},
        'mcp:column:(trino,w,iceberg.heard.wide,c300)', 'is recorded with its lineage');
};

$trino->run('DROP SCHEMA iceberg.heard CASCADE');
$node->verify_and_stop;
done_testing;
