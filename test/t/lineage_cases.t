# Events of real producers, and statements with Trino's own answers, through the public functions.

use strict;
use warnings;

use CatalogTest;
use DocumentServer qw(read_bytes);
use JSON::PP;
use Test::More;

my $cases = $ENV{CATALOG_CASES};
plan skip_all => 'CATALOG_CASES names no folder' if !defined $cases || !-d "$cases/openlineage";

my $node = CatalogTest->launch('lineage_cases');

sub document {
    my ($name) = @_;
    return decode_json(read_bytes("$cases/$name.json"));
}

sub send_event {
    my ($name) = @_;
    return $node->json('SELECT catalog_record_openlineage($1)', document("openlineage/$name"));
}

sub upstream {
    my ($connection, $kind, $path, $column) = @_;
    my $ref = "mcp:column:($kind,$connection,$path,$column)";
    $node->query(<<~'SQL', $connection, $ref);
        SELECT catalog_register($1, jsonb_build_object('path', mcp_ref_path(ref)))
        FROM catalog_store.lineage_node WHERE mcp_ref_entity(ref) = 'dataset' AND mcp_ref_connection(ref) = $1
        SQL
    return $node->query(<<~'SQL', $ref);
        SELECT string_agg((mcp_ref_path(from_ref))[3] || '.' || mcp_ref_column(from_ref), ' ') FROM catalog_lineage($1, 'upstream', 1)
        SQL
}

my @namespaces = qw(
  trino://trino.example.com:8080 hive://test-hadoop:9083=hive hive://dataproc-producer-test-m:9083=hive
  file:/tmp/cll_test=hive spark://localhost:10000=spark
);
$node->add('lake', 'trino', { url => 'http://127.0.0.1:9', paused => \1, namespaces => join q{,}, @namespaces });
$node->add('food', 'postgres', { conninfo => 'host=127.0.0.1 port=9 dbname=food_delivery', paused => \1, namespaces => 'postgres://postgres' });

subtest OpenLineage => sub {
    # New edges, and datasets that match no connection.
    my @expected = (
        [ 'airflow-postgres-start',    1, 0 ], [ 'airflow-postgres-complete', 0, 0 ],
        [ 'airflow-bigquery-complete', 0, 3 ], [ 'airflow-dag-complete',      0, 0 ],
        [ 'spark-columns-start',       2, 0 ], [ 'spark-columns-complete',    0, 0 ],
        [ 'spark-hive-complete',       1, 0 ], [ 'spark-running-output-only', 0, 2 ],
        [ 'spark-jdbc-complete',       0, 1 ], [ 'hive-complete',             1, 0 ],
        [ 'dbt-model-start',           1, 0 ], [ 'dbt-model-complete',        0, 0 ],
        [ 'trino-handbuilt-complete',  2, 0 ],
    );
    for my $case (@expected) {
        my $result = send_event($case->[0]);
        is_deeply([ $case->[0], $result->{edges_added}, scalar @{ $result->{unmatched} } ], $case, $case->[0]);
    }
    my $stored = 'SELECT e FROM catalog_store.lineage_edge e ORDER BY serial';
    my $before = $node->query($stored);
    send_event($_->[0]) for reverse @expected;
    is($node->query($stored), $before, 'a replay in reverse changes nothing');

    is(upstream(qw(lake trino iceberg.mart.revenue revenue)), 'orders.total', 'Trino\'s columns');
    is(upstream(qw(lake trino hive.default.t2 a)),            't1.a',         'Spark\'s');
    is(upstream(qw(lake trino spark.demo_schema.target_table day)), 'source_table.id', 'dbt\'s');
    is(upstream(qw(food postgres food_delivery.public.popular_orders_day_of_week order_day_of_week)),
        'top_delivery_times.order_placed_on', 'Airflow\'s');
};

subtest 'a Trino event' => sub {
    is($node->json(q{SELECT catalog_record_trino_event('lake', $1)}, document('trino-event'))->{edges}, 2, 'stops at a view');
    is(upstream(qw(lake trino iceberg.gold.nation_balance nation)), 'asian_nations.name', 'and has its columns');
};

subtest statements => sub {
    $node->add('cases', 'registered');
    $node->query(q{SELECT catalog_register('cases', $1)}, document('sql-lineage-tables'));
    my @statements = map { decode_json($_) } split /\n/, read_bytes("$cases/sql-lineage.jsonl");
    is($node->query(<<~'SQL', \@statements), q{}, 'each has the tables and columns that Trino gives');
        SELECT c ->> 'id' FROM jsonb_array_elements($1) c, catalog_sql_lineage(c ->> 'sql', 'cases', c ->> 'catalog', c ->> 'schema') got
        WHERE (got -> 'reads', got -> 'writes') IS DISTINCT FROM (c -> 'reads', c -> 'writes')
           OR c -> 'columns' <> 'null' AND got -> 'columns' IS DISTINCT FROM c -> 'columns'
        SQL
    is($node->query(<<~'SQL', \@statements), scalar @statements, 'and is recorded');
        SELECT count(catalog_record_call('cases', c ->> 'sql', jsonb_build_object('catalog', c -> 'catalog', 'schema', c -> 'schema')))
        FROM jsonb_array_elements($1) c
        SQL
};

$node->verify_and_stop;
done_testing;
