# Tests that writers of the same datasets run one at a time, and that they block nothing else.

setup
{
    CREATE TABLE t (id int);
    CREATE FUNCTION t_with(type text) RETURNS jsonb LANGUAGE sql RETURN jsonb_build_object(
        'path', ARRAY['t'], 'columns', ARRAY[jsonb_build_object('name', 'x', 'type', type)]);
    SELECT count(catalog_add_connection(name, kind))
    FROM (VALUES ('here', 'postgres'), ('a', 'registered'), ('b', 'registered')) AS c (name, kind);
}

teardown
{
    DROP TABLE t;
    DROP FUNCTION t_with;
    DO $$
    BEGIN
        ASSERT NOT EXISTS (SELECT FROM catalog_verify());
        PERFORM catalog_drop_connection(name) FROM catalog.connections;
        PERFORM catalog_purge(name) FROM unnest(ARRAY['here', 'a', 'b']) AS name;
    END
    $$;
}

session first
setup { SET client_min_messages = warning; BEGIN; }
step register { SELECT catalog_register('a', t_with('int')) -> 'changed' AS changed; }
step scan { SELECT status, changed FROM catalog_scan('here'); }
step drop { SELECT catalog_drop_connection('a') -> 'datasets_removed' AS removed; }
step commit { COMMIT; }

session second
setup { SET client_min_messages = warning; }
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM catalog.datasets; }
step register_too { SELECT catalog_register('a', t_with('text')) -> 'changed' AS changed; }
step register_other { SELECT catalog_register('b', t_with('int')) -> 'changed' AS changed; }
step scan_too { SELECT status, changed FROM catalog_scan('here'); }
step drop_too { SELECT catalog_drop_connection('a') -> 'datasets_removed' AS removed; }
step request { SELECT catalog_request_scan('here') -> 'requested' AS requested; }
step pause { SELECT catalog_alter_connection('here', jsonb_build_object('paused', true)) -> 'options' AS options; }
step read { SELECT count(*) FROM catalog.datasets; }
step still_due { SELECT next_scan_at <= now() AS due FROM catalog.connections WHERE name = 'here'; }
step history { SELECT version, change_type, new_type FROM catalog_schema_history('mcp:dataset:(registered,a,t)'); }
step rollback { ROLLBACK; }

# Two concurrent registrations of the same new table are both stored, one after the other.
permutation register register_too commit history

# A registration whose snapshot predates another's commit fails, rather than overwriting it.
permutation snapshot register commit register_too rollback history

# The second of two concurrent scans waits for the first, and then finds nothing to change.
permutation scan scan_too commit

# A scan blocks neither reads, nor other connections, nor changes to its own connection's options.  A scan that is
# requested meanwhile is still due afterwards.
permutation scan read register_other request pause commit still_due

# When a drop races with a registration, no live dataset remains, whichever comes first.
permutation register drop_too commit
permutation drop register_too commit
