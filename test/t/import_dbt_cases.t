# Manifests that dbt itself wrote.

use strict;
use warnings;

use CatalogTest;
use Test::More;

my $cases = $ENV{CATALOG_CASES};
plan skip_all => 'CATALOG_CASES names no folder' if !defined $cases || !-d "$cases/dbt";

my $node = CatalogTest->launch('dbt_cases');

for my $name (qw(postgres-v7 duckdb-v12)) {
    $node->add($name, 'registered');
    $node->query(<<~'SQL', $name, "$cases/dbt/$name/manifest.json");
        SET client_min_messages = warning;
        DROP TABLE IF EXISTS manifest, node;
        CREATE TABLE manifest AS SELECT pg_read_file($2)::jsonb AS document;
        CREATE TABLE node AS
        SELECT key, value, mcp_dataset('registered', $1, ARRAY[value ->> 'database', value ->> 'schema', coalesce(value ->> 'identifier', value ->> 'alias')]) AS ref
        FROM manifest, jsonb_each((document -> 'nodes') || (document -> 'sources')) WHERE key ~ '^(model|seed|source)';
        SELECT catalog_register($1, jsonb_build_object('path', mcp_ref_path(ref), 'columns', ARRAY(
            SELECT jsonb_build_object('name', name, 'type', 'text') FROM jsonb_object_keys(value -> 'columns') AS name)))
        FROM node
        SQL
    my $import = 'SELECT catalog_import_dbt($1, document) FROM manifest';
    my $report = $node->json($import, $name);
    is_deeply([ @{$report}{qw(not_imported parts_not_imported)} ], [ [], [] ], "$name: all of it lands");
    is($node->query(<<~'SQL'), 't|t', 'descriptions');
        SELECT count(*) > 10, bool_and(coalesce(a.value = w.text, false))
        FROM (SELECT ref, value -> 'description' FROM node
              UNION ALL SELECT mcp_column(ref, c.key), c.value -> 'description' FROM node, jsonb_each(node.value -> 'columns') c) AS w (ref, text)
        LEFT JOIN catalog.aspects a ON a.ref = w.ref AND aspect = 'description' WHERE w.text <> '""'
        SQL
    is($node->query(<<~'SQL'), "$report->{lineage_edges}|t", "lineage is dbt's own child_map");
        SELECT count(*), bool_and(l.origin IS NOT NULL)
        FROM manifest, jsonb_each(document -> 'child_map') AS fed JOIN node parent USING (key) JOIN node child ON fed.value ? child.key
        LEFT JOIN catalog.lineage l ON (l.from_ref, l.to_ref) = (parent.ref, child.ref)
        SQL
    is_deeply($node->json($import, $name)->{changesets}, [], 'a second import writes nothing');
}
is($node->query(q{SELECT tags FROM catalog.datasets WHERE connection = 'postgres-v7' AND name = 'stg_customers'}), '{postgres,test}', 'tags');

$node->verify_and_stop;
done_testing();
