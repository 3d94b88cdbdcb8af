# Tests that different kinds of curation writers take their locks in the same order, so that they do not deadlock,
# and that a writer that loses a race gets one of our own errors.

# The extension is recreated because the steps name a changeset by its id, and earlier specs have used ids.
setup
{
    SET debug_discard_caches = 0;    -- or installing takes minutes
    DROP EXTENSION catalog;
    CREATE EXTENSION catalog;
    CREATE FUNCTION d(name text) RETURNS mcp_ref LANGUAGE sql RETURN mcp_dataset('registered', 'lake', ARRAY[name]);
    CREATE FUNCTION put(type text, detail text, VARIADIC refs mcp_ref[]) RETURNS jsonb LANGUAGE sql
    RETURN (SELECT catalog_apply(NULL, jsonb_agg(jsonb_build_object('ref', ref, 'change_type', type, 'detail', detail))) -> 'aspects_written'
            FROM unnest(refs) AS ref);
    CREATE FUNCTION define(entity text, VARIADIC pairs text[]) RETURNS mcp_ref LANGUAGE sql
    RETURN catalog_define(entity, jsonb_object(pairs));
    SELECT catalog_add_connection('lake', 'registered');
    SELECT count(catalog_register('lake', jsonb_build_object('path', ARRAY[name]))) FROM unnest(ARRAY['a', 'b']) AS name;
    SELECT put('add_tag', 'gone', d('a')), put('update_description', 'kept', d('a'));
    SELECT catalog_delete_definition('mcp:tag:gone', true) -> 'deleted';
    SELECT count(define('data_product', 'name', name)) FROM unnest(ARRAY['p', 'q']) AS name;
}

# The extension is recreated so that every permutation begins with the same ids.
teardown
{
    DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM catalog_verify()); END $$;
    SET client_min_messages = warning;
    SET debug_discard_caches = 0;    -- or installing takes minutes
    DROP EXTENSION catalog CASCADE;
    CREATE EXTENSION catalog;
}

session one
setup { BEGIN; }
step hold_a { SELECT put('add_owner', 'one', d('a')) AS written; }
step slug { SELECT define('data_product', 'ref', 'mcp:data_product:p', 'slug', 'z'); }
step new_tag { SELECT define('tag', 'name', 'new', 'description', 'one'); }
step lock_connections { LOCK catalog_store.connection; }
step commit { COMMIT; }

session two
step move { SELECT catalog_move(d('a'), d('b')) -> 'aspects_written' AS moved; }
step undelete { SELECT catalog_rollback(3) -> 'aspects_written' AS restored; }
step slug_too { SELECT define('data_product', 'ref', 'mcp:data_product:q', 'slug', 'z'); }
step new_tag_too { SELECT define('tag', 'name', 'NEW', 'description', 'two'); }
step health { SELECT h -> 'ready' AS ready, h -> 'authorization' AS authorization FROM catalog_health() AS h; }
step done { }

session three
step add_asset { SELECT define('data_product', 'ref', 'mcp:data_product:p', 'assets', d('a')::text); }
step own_both { SELECT put('add_owner', 'three', 'mcp:data_product:p', d('a')) AS written; }
step use_deleted { SELECT put('add_tag', 'gone', d('a')) AS written; }

# While a move of a dataset waits, the dataset is added to a data product, and a third writer changes both.
permutation hold_a move add_asset own_both(move) commit

# One session rolls back the deletion of a tag, while another revives the tag by using it.
permutation hold_a undelete use_deleted(undelete) commit

# Two sessions give two data products the same slug, or define the same new tag.
permutation slug slug_too commit
permutation new_tag new_tag_too commit

# When another session has locked a table, catalog_health() reports that after a short timeout instead of hanging.
permutation lock_connections health(*) done commit
