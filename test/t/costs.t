# Tests that writing one thing, or reading its lineage, reads no more in a larger catalog, and that a purge and a large
# product are linear.  It counts the rows and pages that are read, which do not depend on the speed of the machine.

use strict;
use warnings;

use CatalogTest;
use Test::More;

my $node = CatalogTest->launch('write_costs', conf => 'autovacuum = off');
$node->query(<<'SQL');
CREATE ROLE reader;
SELECT catalog_set_persona('readers', '{reader}', '{*}', '{}', '{}');
SELECT catalog_add_connection('lake', 'registered', '{"governed": true}');
CREATE FUNCTION d(n integer) RETURNS mcp_ref LANGUAGE sql RETURN mcp_dataset('registered', 'lake', ARRAY['c', 's', 't' || n::text]);

-- Each table has curation, a curated query, an edge, an insight and a grant.  Every tenth has a product with a rule.
-- One statement that cannot be parsed is repeated for each table.
CREATE PROCEDURE grow(first integer, last integer) LANGUAGE sql AS $$
    SELECT catalog_register('lake', jsonb_agg(jsonb_build_object('path', mcp_ref_path(d(n)), 'columns', '[{"name": "x", "type": "int"}]'::jsonb)))
    FROM generate_series(first, last) n;
    SELECT catalog_apply(d(n), jsonb_build_array(
               '{"change_type": "add_tag", "detail": "common"}'::jsonb,
               jsonb_build_object('change_type', 'add_curated_query', 'detail', 'q', 'query_sql', 'SELECT 1', 'query_reads', ARRAY[d(n)]))),
           catalog_record_call('lake', format('INSERT INTO c.s.t%s SELECT x FROM c.s.t%s', n, n - 1)),
           catalog_record_call('lake', 'INSERT INTO c.s.t1000000 ???'),
           catalog_capture(jsonb_build_object('text', 'Cents', 'refs', ARRAY[mcp_column(d(n), 'x')])),
           catalog_grant(d(n), 'reader', 'read')
    FROM generate_series(first, last) n;
    SELECT catalog_define('data_product', jsonb_build_object('name', 'p' || n, 'assets', ARRAY[d(n)], 'quality_checks', '[{"rule": "x > 0"}]'::jsonb))
    FROM generate_series(first, last, 10) n;
    INSERT INTO catalog_store.dataset_health (dataset_id, looked_at, checks)
    SELECT id, now(), '[{"rule": "x > 0", "status": "passed"}]' FROM catalog_store.dataset ON CONFLICT DO NOTHING;
$$;

-- Runs the statement, rolls it back, and returns how many rows, index entries and pages of our tables it read.  The
-- reader first checks many tables, because a session then loads all its grants, once.
CREATE FUNCTION cost_of(statement text) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
    so_far CONSTANT text := $q$SELECT sum(pg_stat_get_xact_tuples_returned(oid) + pg_stat_get_xact_blocks_fetched(oid)) FROM pg_class
                               WHERE relnamespace = 'catalog_store'::regnamespace$q$;
    before numeric;
    after numeric;
BEGIN
    SET LOCAL ROLE reader;
    PERFORM catalog.caller_sees(d(n)) FROM generate_series(1, 300) n;
    RESET ROLE;
    EXECUTE so_far INTO before;
    EXECUTE statement;
    RESET ROLE;
    EXECUTE so_far INTO after;
    RAISE SQLSTATE 'T0001';
EXCEPTION WHEN SQLSTATE 'T0001' THEN
    RETURN after - before;
END
$$;
SQL

my %single = (
    'a move'               => q{SELECT catalog_move(d(11), d(30))},
    'a move of a column'   => q{SELECT catalog_move(mcp_column(d(11), 'x'), mcp_column(d(30), 'x'))},
    'a move and rollback'  => q{SELECT catalog_rollback((catalog_move(d(11), d(30)) ->> 'changeset_id')::bigint)},
    'a deletion'           => q{SELECT catalog_delete_definition('mcp:data_product:p11')},
    'a change of a rule'   => q{SELECT catalog_define('data_product', '{"ref": "mcp:data_product:p11", "quality_checks": [{"rule": "x > 1"}]}')},
    'a new term'           => q{SELECT catalog_define('glossary_term', '{"name": "Revenue"}')},
    'a page'               => q{SELECT catalog_write_page(jsonb_build_object('title', 'Guide', 'body', d(11)))},
    'a classification'     => q{SELECT catalog_apply(d(1000000), '{"change_type": "set_classification", "detail": "RESTRICTED"}')},
    'an unregistration'    => q{SELECT catalog_unregister(d(11))},
    'a rename of a table'  => q{SELECT catalog_record_call('lake', 'ALTER TABLE c.s.t0 RENAME TO other')},
);
my %reads = (
    'an impact'              => q{SELECT catalog_impact(d(1000000))},
    'an impact of a column'  => q{SELECT catalog_impact(mcp_column(d(1000000), 'x'))},
    'one hop of lineage'     => q{SELECT count(*) FROM catalog_lineage(d(11), 'both', 1)},
    'an enrichment'          => q{SELECT catalog_enrich('lake', 'SELECT x FROM c.s.t11')},
    'the lineage of a query' => q{SELECT catalog_sql_lineage('SELECT * FROM c.s.t11', 'lake')},
);
%single = (%single, %reads, map { ("$_ by a reader" => "SET LOCAL ROLE reader; $reads{$_}") } keys %reads);
my %bulk = (
    'a classification that all tables inherit' => q{SELECT catalog_apply(d(11), '{"change_type": "set_classification", "detail": "RESTRICTED"}')},
    'a purge' => q{SELECT catalog_drop_connection('lake'), catalog_purge('lake')},
    'a product with a rule on each table' => q{
        SELECT catalog_define('data_product', jsonb_build_object('name', 'all', 'assets', array_agg(ref), 'quality_checks',
                                                                 jsonb_agg(jsonb_build_object('rule', (path)[3] || '.x > 0'))))
        FROM catalog_store.dataset},
);

# Returns the cost of each statement, without statistics and then with them.
sub costs {
    my %costs;
    for my $statistics ('outdated', 'current') {
        $node->query('ANALYZE') if $statistics eq 'current';
        $costs{$_}{$statistics} = $node->query('SELECT cost_of($1)', $single{$_}) for sort keys %single;
        $costs{$_}{$statistics} = $node->query('SELECT cost_of($1)', $bulk{$_}) for sort keys %bulk;

        # The next statement would be charged for passing the marks that were rolled back.
        $node->query('VACUUM catalog_store.label_mark');
    }
    return \%costs;
}

$node->query('CALL grow(1000000, 1000000); ANALYZE; CALL grow(1, 300)');
my $small = costs();
$node->query('CALL grow(301, 1500)');
my $large = costs();

for my $statistics ('outdated', 'current') {
    cmp_ok($large->{$_}{$statistics}, '<', 2 * $small->{$_}{$statistics}, "$_ is flat, with $statistics statistics") for sort keys %single;
    cmp_ok($large->{$_}{$statistics}, '<', 8 * $small->{$_}{$statistics}, "$_ is linear, with $statistics statistics") for sort keys %bulk;
}

is($node->query(q{SELECT jsonb_path_query_array(catalog_impact(d(1000000)), '$.unresolved[*].ref')}),
    $node->query(q{SELECT jsonb_build_array('mcp:call:' || max(id)) FROM catalog_store.call WHERE parse_error IS NOT NULL}),
    'impact lists only the latest of the repeated statements');

$node->verify_and_stop;
done_testing();
