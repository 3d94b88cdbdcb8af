# Tests that a role which may register only a part of a governed connection holds up only work on the datasets that it
# wrote.  Ann has the schema a, and Bob the schema b.  The teardown checks the kept counts.

setup
{
    CREATE ROLE regress_ann;
    CREATE ROLE regress_bob;
    CREATE FUNCTION put(schema text, name text, class text DEFAULT 'data') RETURNS jsonb LANGUAGE sql
    RETURN catalog_register('lake', jsonb_build_object('path', ARRAY['db', schema, name], 'class', class)) -> 'changed';
    CREATE FUNCTION take(schema text, name text) RETURNS jsonb LANGUAGE sql
    RETURN catalog_unregister(mcp_dataset('postgres', 'lake', ARRAY['db', schema, name])) -> 'changed';
    CREATE VIEW counts AS SELECT string_agg(name || '=' || dataset_count::text, ' ') AS counts FROM catalog_browse('lake', ARRAY['db']);
    GRANT SELECT ON counts TO PUBLIC;
    DO $$
    BEGIN
        PERFORM catalog_add_connection('lake', 'postgres', jsonb_build_object('governed', true));
        PERFORM put('a', 'old'), put('b', 'old');
        PERFORM catalog_set_persona('all', ARRAY['regress_ann', 'regress_bob'], ARRAY['*'], capabilities => ARRAY['ingest']);
        PERFORM catalog_grant('mcp:space:(postgres,lake,db.a)', 'regress_ann', 'curate'),
                catalog_grant('mcp:space:(postgres,lake,db.b)', 'regress_bob', 'curate');
    END
    $$;
}

teardown
{
    DO $$
    BEGIN
        ASSERT NOT EXISTS (SELECT FROM catalog_verify());
        PERFORM catalog_drop_connection(name) FROM catalog.connections;
        PERFORM catalog_purge('lake'), catalog_drop_persona('all');
    END
    $$;
    DROP VIEW counts;
    DROP FUNCTION put, take;
    DROP ROLE regress_ann, regress_bob;
}

session ann
setup { SET ROLE regress_ann; BEGIN; }
step a_put { SELECT put('a', 'new'); }
step a_take { SELECT take('a', 'old'); }
step a_reclass { SELECT put('a', 'old', 'dashboard'); }
step a_many { SELECT count(put('a', 't' || n)) FROM generate_series(1, 60) AS n; }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }
teardown { RESET ROLE; }

session bob
setup { SET ROLE regress_bob; }
step b_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE counts; }
step b_put { SELECT put('b', 'new'); }
step b_take { SELECT take('b', 'old'); }
step b_commit { COMMIT; }
step b_count { TABLE counts; }
teardown { RESET ROLE; }

session admin
setup { SET client_min_messages = warning; }
step begin { BEGIN; }
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE counts; }
step put_same { SELECT put('a', 'new'); }
step put_old { SELECT put('a', 'old'); }
step put_beside { SELECT put('a', 'beside'); }
step put_in_b { SELECT put('b', 'other'); }
step take_same { SELECT take('a', 'old'); }
step scan { SELECT status FROM catalog_scan('lake'); }
step drop { SELECT catalog_drop_connection('lake') -> 'dropped' AS dropped; }
step commit { COMMIT; }
step rollback { ROLLBACK; }
step count { TABLE counts; }

# Writers of different datasets do not wait, even in one schema.
permutation a_put a_take a_many b_put b_take put_beside count a_commit count
permutation a_reclass b_put put_beside a_commit count

# Nor do they fail under REPEATABLE READ.
permutation b_snapshot a_put a_commit b_put b_count b_commit count

# The second writer of one dataset waits, and then sees what the first did.
permutation a_put put_same a_commit count
permutation a_put put_same a_rollback count
permutation a_take take_same a_commit count
permutation a_take put_old a_commit count

# With an older snapshot it fails, even where that snapshot shows nothing to change.
permutation snapshot a_put put_same a_commit rollback count
permutation snapshot a_take a_commit put_old rollback count
permutation snapshot a_put a_commit drop rollback count

# A scan or a drop waits for the written dataset, but no registration waits behind them.
permutation a_put scan b_put a_take a_commit count
permutation a_put drop b_put a_commit

# A session remembers the counts of a role with grants.  They follow each commit, also that of an older transaction.
permutation begin put_in_b a_put a_commit b_count commit b_count put_beside b_take b_count
