# Tests that no race leaves a use of a deleted definition, a cycle, a duplicate definition, or an insight applied
# twice.

setup
{
    CREATE FUNCTION d(name text) RETURNS mcp_ref LANGUAGE sql RETURN mcp_dataset('registered', 'lake', ARRAY[name]);
    CREATE FUNCTION put(type text, detail text, VARIADIC names text[]) RETURNS jsonb LANGUAGE sql
    RETURN (SELECT catalog_apply(NULL, jsonb_agg(jsonb_build_object('ref', d(name), 'change_type', type, 'detail', detail))) -> 'changeset_id'
            FROM unnest(names) AS name);
    CREATE FUNCTION declare(name text, type text) RETURNS jsonb LANGUAGE sql RETURN catalog_register('lake', jsonb_build_object(
        'path', ARRAY[name], 'columns', ARRAY[jsonb_build_object('name', 'x', 'type', type)])) -> 'changed';
    SELECT catalog_add_connection('lake', 'registered');
    SELECT count(declare(name, 'int')) FROM unnest(ARRAY['a', 'b', 'c']) AS name;
    SELECT count(catalog_define('domain', jsonb_build_object('name', name))) FROM unnest(ARRAY['x', 'y']) AS name;
    CREATE FUNCTION nest(child text, parent text) RETURNS mcp_ref LANGUAGE sql
    RETURN catalog_define('domain', jsonb_build_object('ref', 'mcp:domain:' || child, 'parent', parent));
    CREATE FUNCTION apply_insight(name text) RETURNS mcp_ref LANGUAGE sql
    RETURN (SELECT d(name) FROM catalog_apply(d(name), jsonb_build_object('change_type', 'add_owner', 'detail', 'o'),
                                              jsonb_build_object('insight_ids', 1)));
    SELECT catalog_review(catalog_capture(jsonb_build_object('text', 'x')), 'approve') -> 'status';
}

# Reinstall the extension, so that every permutation begins with the same ids.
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
step use { SELECT put('set_domain', 'x', 'a') AS changeset; }
step delete { SELECT catalog_delete_definition('mcp:domain:x') -> 'deleted' AS deleted; }
step delete_many { SELECT count(catalog_delete_definition(('mcp:tag:t' || n)::mcp_ref)) FROM generate_series(1, 100) AS n; }
step nest { SELECT nest('x', 'y'); }
step define { SELECT catalog_define('domain', jsonb_build_object('name', 'z')); }
step write { SELECT catalog_write_page(jsonb_build_object('slug', 'p', 'title', 'One')); }
step insight { SELECT apply_insight('a'); }
step commit { COMMIT; }

session two
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM catalog.aspects; }
step use_too { SELECT put('set_domain', 'x', 'b') AS changeset; }
step delete_too { SELECT catalog_delete_definition('mcp:domain:x') -> 'deleted' AS deleted; }
step force_too { SELECT catalog_delete_definition('mcp:domain:x', true) -> 'uses_removed' AS uses; }
step define_many { SELECT count(catalog_define('tag', jsonb_build_object('name', 't' || n))) FROM generate_series(1, 100) AS n; }
step use_deleted { SELECT put('add_tag', 'T7', 'b') IS NOT NULL AS tagged; }
step nest_too { SELECT nest('y', 'x'); }
step define_too { SELECT catalog_define('domain', jsonb_build_object('name', 'Z')); }
step write_too { SELECT catalog_fetch(catalog_write_page(jsonb_build_object('slug', 'p', 'title', 'Two'))) -> 'version' AS version; }
step insight_too { SELECT apply_insight('b'); }
step purge { SELECT catalog_drop_connection('lake') -> 'dropped' AS dropped, catalog_purge('lake') -> 'purged' AS purged; }
step end_too { ROLLBACK; }

session three
step use_others { SELECT count(put('add_tag', 'u' || n, 'c')) FROM generate_series(1, 100) AS n; }

# Users of one definition do not wait for each other.
permutation use use_too commit

# A definition cannot be both deleted and used, at either isolation level.
permutation use delete_too commit
permutation use force_too commit
permutation delete use_too commit
permutation snapshot use commit delete_too end_too
permutation snapshot use commit force_too end_too
permutation snapshot delete commit use_too end_too

# A deletion holds up no user of another definition, whether it is done or still waits.  A hundred names fill nearly all buckets.
permutation define_many delete_many use_others use_deleted commit
permutation use delete_too use_others commit

# Two sessions cannot each make half of a cycle.
permutation nest nest_too commit
permutation snapshot nest commit nest_too end_too

# The second writer of one name, slug or insight sees the first, and a purge waits for writers.
permutation define define_too commit
permutation write write_too commit
permutation insight insight_too commit
permutation use purge commit
