# Statements run on a real Trino, and the lineage of its views.

use strict;
use warnings;

use CatalogTest;
use Test::More;
use TrinoServer;

my $trino = TrinoServer->new;
my $node  = CatalogTest->launch('trino_lineage');
my $user  = "lineage-$$";

$trino->fresh_schemas(qw(iceberg.flow iceberg.flow_views));
$node->add('w', 'trino', { url => $trino->url, user => $user, catalog => 'iceberg', schema => 'flow', detail_budget => '0s' });
$node->exclude('w', $trino->all_but(qw(iceberg.flow iceberg.flow_views)));

sub execute {
    my ($sql, $options) = @_;
    return $node->json(q{SELECT catalog_execute('w', $1, $2)}, $sql, $options // {});
}

# Returns what is upstream of a table ("schema.table") or of a column ("schema.table,column").
sub upstream {
    my ($name) = @_;
    return $node->query(<<~'SQL', 'mcp:' . ($name =~ /,/ ? 'column' : 'dataset') . ":(trino,w,iceberg.$name)");
        SELECT string_agg(concat_ws('.', (mcp_ref_path(from_ref))[3], mcp_ref_column(from_ref)) || ':' || origin, ' ')
        FROM catalog_lineage($1, 'upstream', 1)
        SQL
}

subtest 'tables' => sub {
    is(execute('CREATE TABLE a AS SELECT nationkey AS id, name, regionkey FROM tpch.tiny.nation;')->{update_count}, 25, 'a statement writes');
    execute('CREATE TABLE "B" AS SELECT * FROM a WHERE regionkey = 1');
    is_deeply([ map { $_->{type} } @{ $node->fetch('mcp:dataset:(trino,w,iceberg.flow.b)')->{columns} } ], [qw(bigint varchar bigint)],
        'its table is fetchable at once');
    is(upstream('flow.b,name'), 'a.name:sql', 'so that the next statement\'s star is resolved');

    execute('MERGE INTO b USING a ON a.id = b.id WHEN MATCHED THEN UPDATE SET regionkey = a.id + 1');
    is(upstream('flow.b,regionkey'), 'a.id:sql a.regionkey:sql', 'a MERGE adds its edges');
    like($node->error(q{SELECT catalog_execute('w', 'INSERT INTO a SELECT * FROM nowhere')}), qr/^38000.*TABLE_NOT_FOUND/, 'a failure is raised');
};

subtest 'queries' => sub {
    my $result = execute(q{SELECT 1.50 AS d, 2.5e-3 AS f, nan() AS n, MAP(ARRAY[1], ARRAY['x']) AS m, DATE '2024-01-02' AS t});
    is_deeply([ $result->{columns}[0], $result->{rows} ], [ { name => 'd', type => 'decimal(3, 2)' }, [ [ '1.50', 2.5e-3, 'NaN', { 1 => 'x' }, '2024-01-02' ] ] ],
        'values come as Trino gives them');

    $result = execute('SELECT * FROM tpch.sf100.lineitem', { max_rows => 5 });
    is_deeply([ scalar @{ $result->{rows} }, !!$result->{truncated} ], [ 5, 1 ], 'rows are capped');
    like($node->error(q{SELECT catalog_execute('w', 'SELECT max(comment) FROM tpch.sf100.lineitem', '{"timeout": "1s"}')}), qr/^08/, 'so is time');
    is_deeply([ map { $_->[2] } grep { $_->[0] =~ /lineitem/ } @{ $trino->queries_of($user) } ], [qw(USER_CANCELED USER_CANCELED)],
        'and neither query runs on');
};

subtest 'only reading' => sub {
    $node->query(q{CREATE ROLE reader; SELECT catalog_set_persona('readers', '{reader}', '{w}', capabilities => '{query}')});
    my $run = q{SET ROLE reader; SELECT catalog_execute('w', $1)};
    is($node->json($run, $_)->{enrichment}{tables}[0]{name}, 'a', "$_ runs, and has its table's context")
      for 'DESCRIBE a', 'SHOW CREATE TABLE a', 'SHOW STATS FOR a', 'EXPLAIN SELECT * FROM a', 'EXPLAIN ANALYZE TABLE a';
    like($node->error($run, 'EXPLAIN CREATE TABLE memory.default.planned AS SELECT 1 a'), qr/^42501/, 'a plan that would leave a table is refused');
};

subtest 'views' => sub {
    $trino->run('CREATE VIEW iceberg.flow.v AS SELECT * FROM iceberg.flow.a',
        'CREATE MATERIALIZED VIEW iceberg.flow.m AS SELECT upper(name) AS shout FROM iceberg.flow.v');
    execute('CREATE VIEW flow_views.elsewhere AS SELECT id FROM b');
    is($node->scan('w')->{status}, 'ok', 'a scan');
    is(join(q{ }, map { upstream($_) } 'flow.v,name', 'flow.m,shout'), 'a.name:view v.name:view', 'reads views and materialized views');
    is(upstream('flow_views.elsewhere'), 'b:sql b:view', 'also one that was made under the connection\'s defaults');

    $trino->run(map { "CREATE OR REPLACE VIEW iceberg.$_" } 'flow.v AS SELECT name FROM iceberg.flow.b', 'flow_views.elsewhere AS TABLE iceberg.flow.a');
    $trino->run('DROP TABLE iceberg.flow.b');
    $node->scan('w');
    is(join(q{ }, map { upstream($_) } 'flow.v', 'flow_views.elsewhere'), 'b:view a:view', 'a new definition replaces the old one\'s edges');
    ok($node->fetch('mcp:dataset:(trino,w,iceberg.flow.b)')->{removed}, 'a scan removes a table that a call made');
};

$trino->run(map { "DROP SCHEMA iceberg.$_ CASCADE" } qw(flow flow_views));
$node->verify_and_stop;
done_testing;
