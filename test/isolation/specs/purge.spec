# Tests that a purge delays nobody who works on another connection, and that nothing is written to its own connection
# without its noticing.

setup
{
    CREATE ROLE regress_ann;
    CREATE FUNCTION d(connection text, name text) RETURNS mcp_ref LANGUAGE sql RETURN mcp_dataset('registered', connection, ARRAY['c', 's', name]);
    CREATE FUNCTION describe(ref mcp_ref, description text) RETURNS jsonb LANGUAGE sql
    RETURN catalog_apply(ref, jsonb_build_object('change_type', 'update_description', 'detail', description)) -> 'aspects_written';
    CREATE FUNCTION note(connection text) RETURNS boolean LANGUAGE sql
    RETURN catalog_record_call(connection, 'INSERT INTO c.s.b SELECT x FROM c.s.a') IS NOT NULL;
    CREATE FUNCTION capture(ref mcp_ref) RETURNS boolean LANGUAGE sql
    RETURN catalog_capture(jsonb_build_object('text', 'Cents', 'refs', ARRAY[ref])) IS NOT NULL;
    CREATE FUNCTION copy_across(name text) RETURNS jsonb LANGUAGE sql RETURN catalog_record_openlineage(jsonb_build_object(
        'job', jsonb_build_object('namespace', 'n', 'name', 'j'),
        'inputs', ARRAY[jsonb_build_object('namespace', 'old', 'name', 'c.s.' || name)],
        'outputs', ARRAY[jsonb_build_object('namespace', 'new', 'name', 'c.s.' || name)])) -> 'edges';
    DO $$
    BEGIN
        PERFORM catalog_add_connection(name, 'registered', jsonb_build_object('namespaces', name)) FROM unnest(ARRAY['old', 'new']) AS name;
        PERFORM catalog_register(connection, jsonb_build_object('path', ARRAY['c', 's', name],
                                                                'columns', ARRAY[jsonb_build_object('name', 'x', 'type', 'int')]))
        FROM unnest(ARRAY['old', 'new']) AS connection, unnest(ARRAY['a', 'b', 'c']) AS name;
        PERFORM describe(d('old', 'a'), 'first'), note('old'), copy_across('a'), catalog_grant(d('new', 'b'), 'regress_ann', 'read'),
                catalog_create_token('regress_ann', 'ann');
    END
    $$;
}

# Reinstall the extension, so that every permutation begins with the same ids.
teardown
{
    DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM catalog_verify()); END $$;
    SET client_min_messages = warning;
    SET debug_discard_caches = 0;    -- or installing takes minutes
    DROP EXTENSION catalog CASCADE;
    CREATE EXTENSION catalog;
    DROP ROLE regress_ann;
}

session purger
step drop { SELECT catalog_drop_connection('old') -> 'dropped' AS dropped; }
step begin { BEGIN; }
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) AS connections FROM catalog.connections; }
step purge { SELECT catalog_purge('old') -> 'purged' AS purged; }
step commit { COMMIT; }

session holder
setup { SET client_min_messages = warning; }
step hold { BEGIN; }
step describe_held { SELECT describe(d('old', 'b'), 'held'); }
step capture_held { SELECT capture(d('old', 'b')); }
step copy_held { SELECT copy_across('b'); }
step add_held { SELECT catalog_add_connection('old', 'registered') -> 'name' AS added; }
step work_held { SELECT describe(d('new', 'c'), 'held'), note('new'); }
step add_many { SELECT count(catalog_add_connection('c' || n, 'registered')) AS added FROM generate_series(1, 70) AS n; }
step work_on_many { SELECT count(*) FILTER (WHERE note('c' || n)) AS recorded FROM generate_series(1, 70) AS n; }
step release { COMMIT; }

session other
step work { SELECT describe(d('new', 'a'), 'other'), note('new'), capture(d('new', 'b')); }
step move { SELECT catalog_move(d('new', 'a'), d('new', 'c')) -> 'aspects_written' AS moved; }
step revoke { SELECT catalog_revoke(d('new', 'b'), 'regress_ann') -> 'changed' AS revoked, catalog_revoke_token('ann') IS NOT NULL AS token; }
step add_third { SELECT catalog_add_connection('third', 'registered') -> 'name' AS added; }
step describe_old { SELECT describe(d('old', 'c'), 'late'); }
step capture_old { SELECT capture(d('old', 'c')); }
step link_old { SELECT catalog_define('data_product', jsonb_build_object('name', 'p', 'assets', ARRAY[d('old', 'c')])); }
step move_to_new { SELECT catalog_move(d('old', 'a'), d('new', 'b')); }
step add_old { SELECT catalog_add_connection('old', 'registered') -> 'name' AS added; }
step left
{
    SELECT (SELECT count(*) FROM catalog_store.subject WHERE mcp_ref_connection(ref) = 'old') AS subjects,
           (SELECT count(*) FROM catalog_store.lineage_node WHERE mcp_ref_connection(ref) = 'old') AS nodes,
           (SELECT count(*) FROM catalog_store.capture WHERE refs::text LIKE '%,old,%') AS insights;
}

# While a purge is uncommitted, work on other connections goes on, even a move of a table that has an edge from the
# purged one.  Writes to the purged connection are refused.
permutation drop begin purge work move revoke add_third describe_old capture_old link_old move_to_new add_old commit left

# Others also go on if the drop is in the purge's transaction.
permutation begin drop purge work revoke add_third commit left

# The same holds while the purge waits for a writer, whose rows it then deletes too.
permutation drop hold describe_held purge work revoke add_third describe_old release left
permutation drop hold capture_held purge release left
permutation hold copy_held drop purge release left

# It also waits for a writer of more connections than a transaction locks one by one.
permutation add_many drop hold work_on_many describe_held purge work describe_old release left

# A purge does not wait for the writers of another connection.
permutation drop hold work_held purge release

# A connection that is added again is not purged.
permutation drop hold add_held purge release

# A purge fails if its snapshot lacks some of the connection's rows, but not for another connection's.
permutation drop snapshot describe_old purge commit
permutation drop snapshot work purge commit left
