# Imports whole dbt manifests.  Those of test/corpus/dbt are compared with its expected.json.  If the folder
# CATALOG_CASES has manifests that dbt itself wrote, they are imported too, and compared with their own contents.

use strict;
use warnings;

use CatalogTest;
use Digest::MD5 qw(md5_hex);
use DocumentServer qw(read_bytes);
use File::Basename qw(basename);
use JSON::PP;
use Test::More;

my $CORPUS = 'test/corpus/dbt';
my $node   = CatalogTest->launch('dbt_cases');

sub sorted { my @items = @_; return [ sort @items ] }

sub check_manifest {
    my ($file, $expected) = @_;
    my ($connection, $tables) = @{$expected}{qw(project tables)};
    my $manifest = decode_json(read_bytes("$CORPUS/$file"));
    my $import   = sub { return $node->json('SELECT catalog_import_dbt($1, $2)', $connection, $manifest) };

    $node->add($connection, 'registered');
    $node->register($connection,
        [ map { { path => [ split /[.]/ ], columns => [ map { { name => $_, type => 'text' } } @{ $tables->{$_} } ] } } sort keys %{$tables} ]);
    my $report = $import->();

    is_deeply($node->json(<<~'SQL', $connection), $expected->{aspects}, 'the aspects of tables and columns');
        SELECT jsonb_object_agg(name, aspects)
        FROM (SELECT concat_ws('.', (mcp_ref_path(ref))[3], mcp_ref_column(ref)), jsonb_object_agg(aspect, value)
              FROM catalog.aspects WHERE mcp_ref_connection(ref) = $1 GROUP BY 1) AS written (name, aspects)
        SQL
    my $edges = $node->json(<<~'SQL', 'mcp:script:dbt-import-' . md5_hex($expected->{project}));
        SELECT to_jsonb(ARRAY(SELECT (mcp_ref_path(from_ref))[3] || ' > ' || (mcp_ref_path(to_ref))[3]
                              FROM catalog.lineage WHERE origin = 'dbt' AND recorded_by = $1))
        SQL
    is_deeply(sorted(@{$edges}), sorted(@{ $expected->{edges} }), "the edges, recorded under the project's id");
    is_deeply([ map { $_->{unique_id} } @{ $report->{not_imported} } ], $expected->{not_imported}, 'the skipped nodes');
    is_deeply([ map { "$_->{unique_id}: $_->{part}" } @{ $report->{parts_not_imported} } ], $expected->{parts_not_imported}, 'the skipped parts');
    is_deeply($import->()->{changesets}, [], 'a second import writes nothing');
    return;
}

# Catalogs the tables that each manifest names, and checks that its descriptions and dependencies arrive.
sub check_public_manifests {
    my ($cases) = @_;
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
        is_deeply([ @{$report}{qw(not_imported parts_not_imported)} ], [ [], [] ], "$name: nothing is skipped");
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
    return;
}

my $answers = decode_json(read_bytes("$CORPUS/expected.json"));
is_deeply(sorted('expected.json', keys %{$answers}), sorted(map { basename($_) } glob "$CORPUS/*.json"), 'each manifest has an answer');
subtest $_ => \&check_manifest, $_, $answers->{$_} for sort keys %{$answers};

my $public = $ENV{CATALOG_CASES};
subtest 'public manifests' => \&check_public_manifests, $public if defined $public && -d "$public/dbt";

$node->verify_and_stop;
done_testing();
