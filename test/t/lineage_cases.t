# Records whole OpenLineage events, a Trino event and SQL statements, and checks the lineage that they give.
# The input comes from test/corpus.  If the folder CATALOG_CASES has events of real producers and statements
# with Trino's own answers, those are checked too.

use strict;
use warnings;

use CatalogTest;
use DocumentServer qw(read_bytes);
use File::Basename qw(basename);
use JSON::PP;
use Test::More;

my $node = CatalogTest->launch('lineage_cases');

# The connections are paused, so nothing connects to these addresses.
my %ADDRESS      = (trino => { url => 'http://127.0.0.1:9' }, postgres => { conninfo => 'host=127.0.0.1 port=9 dbname=harbour' });
my $STORED_EDGES = 'SELECT e FROM catalog_store.lineage_edge e ORDER BY serial';

sub sorted     { my @items  = @_; return [ sort @items ] }
sub document   { my ($path) = @_; return decode_json(read_bytes($path)) }
sub send_event { my ($path) = @_; return $node->json('SELECT catalog_record_openlineage($1)', document($path)) }

# Every stored edge, written as in test/corpus/openlineage/expected.json.
sub edges {
    return @{ $node->json(<<~'SQL') };
        CREATE FUNCTION pg_temp.short(ref mcp_ref) RETURNS text LANGUAGE sql
        RETURN coalesce((mcp_ref_path(ref))[3] || '.' || mcp_ref_column(ref), array_to_string(mcp_ref_path(ref), '.'), mcp_ref_name(ref));
        SELECT to_jsonb(ARRAY(
            SELECT format('%s > %s: %s%s', pg_temp.short(from_ref), pg_temp.short(to_ref), kind, CASE WHEN unresolved_by <> 0 THEN ', unresolved' END)
            FROM catalog_store.named_edge))
        SQL
}

# Runs the function, and checks that the stored edges are then the earlier ones and these.
sub adds_edges {
    my ($action, $new_edges, $name) = @_;
    my @before = edges();
    $action->();
    return is_deeply(sorted(edges()), sorted(@before, @{$new_edges}), $name);
}

sub check_replay {
    my @paths  = @_;
    my $before = $node->query($STORED_EDGES);
    send_event($_) for reverse @paths;
    return is($node->query($STORED_EDGES), $before, 'a replay in reverse changes nothing');
}

sub check_statements {
    my ($connection, $tables_path, $statements_path) = @_;
    $node->add($connection, 'registered');
    $node->register($connection, document($tables_path));
    my @statements = map { decode_json($_) } split /\n/, read_bytes($statements_path);
    is($node->query(<<~'SQL', \@statements, $connection), q{}, 'each has the expected tables and columns');
        SELECT c ->> 'id' FROM jsonb_array_elements($1) c, catalog_sql_lineage(c ->> 'sql', $2, c ->> 'catalog', c ->> 'schema') got
        WHERE (got -> 'reads', got -> 'writes') IS DISTINCT FROM (c -> 'reads', c -> 'writes')
           OR c -> 'columns' <> 'null' AND got -> 'columns' IS DISTINCT FROM c -> 'columns'
        SQL
    is($node->query(<<~'SQL', \@statements, $connection), scalar @statements, 'and is recorded');
        SELECT count(catalog_record_call($2, c ->> 'sql', jsonb_build_object('catalog', c -> 'catalog', 'schema', c -> 'schema')))
        FROM jsonb_array_elements($1) c
        SQL
    return;
}

# Catalogs all tables of a connection that have edges, and returns the columns that feed one column.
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

sub check_public_events {
    my ($cases) = @_;
    my @namespaces = qw(
      trino://trino.example.com:8080 hive://test-hadoop:9083=hive hive://dataproc-producer-test-m:9083=hive
      file:/tmp/cll_test=hive spark://localhost:10000=spark
    );
    $node->add('lake', 'trino', { url => 'http://127.0.0.1:9', paused => \1, namespaces => join q{,}, @namespaces });
    $node->add('food', 'postgres', { conninfo => 'host=127.0.0.1 port=9 dbname=food_delivery', paused => \1, namespaces => 'postgres://postgres' });

    # Each event, with the number of edges that it adds and of its datasets that match no connection.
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
        my $result = send_event("$cases/openlineage/$case->[0].json");
        is_deeply([ $case->[0], $result->{edges_added}, scalar grep { !$_->{ref} } @{ $result->{unmatched} } ], $case, $case->[0]);
    }
    check_replay(map { "$cases/openlineage/$_->[0].json" } @expected);

    is(upstream(qw(lake trino iceberg.mart.revenue revenue)), 'orders.total', 'Trino\'s columns');
    is(upstream(qw(lake trino hive.default.t2 a)),            't1.a',         'Spark\'s');
    is(upstream(qw(lake trino spark.demo_schema.target_table day)), 'source_table.id', 'dbt\'s');
    is(upstream(qw(food postgres food_delivery.public.popular_orders_day_of_week order_day_of_week)),
        'top_delivery_times.order_placed_on', 'Airflow\'s');

    is($node->json(q{SELECT catalog_record_trino_event('lake', $1)}, document("$cases/trino-event.json"))->{edges}, 2, 'a Trino event stops at a view');
    is(upstream(qw(lake trino iceberg.gold.nation_balance nation)), 'asian_nations.name', 'and has its columns');
    return;
}

subtest 'OpenLineage events' => sub {
    my $corpus   = 'test/corpus/openlineage';
    my $expected = document("$corpus/expected.json");
    my @files    = map { $_->{event} } @{ $expected->{events} };
    is_deeply(sorted('expected.json', @files), sorted(map { basename($_) } glob "$corpus/*.json"), 'each event has an answer');

    for my $name (sort keys %{ $expected->{connections} }) {
        my ($kind, $namespaces, $tables) = @{ $expected->{connections}{$name} }{qw(kind namespaces tables)};
        $node->add($name, $kind, { %{ $ADDRESS{$kind} }, paused => \1, namespaces => $namespaces });
        $node->register($name,
            [ map { { path => [ split /[.]/ ], columns => [ map { { name => $_, type => 'varchar' } } @{ $tables->{$_} } ] } } sort keys %{$tables} ]);
    }
    for my $case (@{ $expected->{events} }) {
        my $result;
        adds_edges(sub { $result = send_event("$corpus/$case->{event}") }, $case->{new_edges}, "$case->{event}: edges");
        is_deeply([ map { $_->{name} } @{ $result->{unmatched} } ], $case->{unmatched}, "$case->{event}: unmatched datasets");
    }
    check_replay(map { "$corpus/$_" } @files);
};

adds_edges(
    sub { $node->query(q{SELECT catalog_record_trino_event('lakehouse', $1)}, document('test/corpus/trino/query-completed.json')) },
    [ 'hive.views.moored_now > iceberg.mart.moored: table', 'moored_now.mmsi > moored.mmsi: value', 'moored_now.captain > moored.captain: value' ],
    'a Trino event gives edges from the view that the query names, and none from the table behind it');

subtest statements => \&check_statements, 'statements', 'test/corpus/trino/tables.json', 'test/corpus/trino/statements.jsonl';

my $public = $ENV{CATALOG_CASES};
if (defined $public && -d "$public/openlineage") {
    subtest 'public events'     => \&check_public_events, $public;
    subtest 'public statements' => \&check_statements, 'cases', "$public/sql-lineage-tables.json", "$public/sql-lineage.jsonl";
}

$node->verify_and_stop;
done_testing;
