# Transactions that record lineage never wait for each other, in whatever order they record edges.

setup
{
    DO $$
    BEGIN
        PERFORM catalog_add_connection('lake', 'registered', jsonb_build_object('namespaces', 'lake'));
        PERFORM catalog_register('lake', jsonb_build_object('path', ARRAY['c', 's', name],
                                                            'columns', ARRAY[jsonb_build_object('name', 'x', 'type', 'int')]))
        FROM unnest(ARRAY['a', 'b', 'c', 'd']) AS name;
    END
    $$;
    CREATE FUNCTION note(sql text) RETURNS boolean LANGUAGE sql
    RETURN catalog_record_call('lake', sql, jsonb_build_object('catalog', 'c', 'schema', 's')) IS NOT NULL;
    CREATE FUNCTION send(side text, name text) RETURNS jsonb LANGUAGE sql RETURN catalog_record_openlineage(jsonb_build_object(
        'run', jsonb_build_object('runId', '1'), 'job', jsonb_build_object('namespace', 'n', 'name', 'j'),
        side, ARRAY[jsonb_build_object('namespace', 'lake', 'name', 'c.s.' || name)])) -> 'edges';
}

teardown
{
    DROP FUNCTION note, send;
    DO $$
    BEGIN
        ASSERT NOT EXISTS (SELECT FROM catalog_verify());
        PERFORM catalog_drop_connection('lake');
        PERFORM catalog_purge('lake');
    END
    $$;
}

session first
setup { BEGIN; }
step ab { SELECT note('INSERT INTO b SELECT x FROM a'); }
step cd { SELECT note('INSERT INTO d SELECT x FROM c'); }
step input { SELECT send('inputs', 'a'); }
step commit { COMMIT; }

session second
setup { BEGIN; }
step cd_too { SELECT note('INSERT INTO d SELECT x FROM c'); }
step ab_changed { SELECT note('INSERT INTO b SELECT x + 1 FROM a'); }
step output { SELECT send('outputs', 'b'); }
step commit_too { COMMIT; }

session third
step earlier { SELECT note('INSERT INTO b SELECT x FROM a'), note('INSERT INTO d SELECT x FROM c'); }
step drop { SELECT catalog_drop_connection('lake') -> 'dropped' AS dropped; }
step purge { SELECT catalog_purge('lake') -> 'purged' AS purged; }
step add { SELECT catalog_add_connection('lake', 'registered') -> 'name' AS added; }
step walk
{
    SELECT from_ref, to_ref, kind FROM catalog_lineage('mcp:column:(registered,lake,c.s.b,x)')
    UNION ALL SELECT from_ref, to_ref, kind FROM catalog_lineage('mcp:dataset:(registered,lake,c.s.b)');
}
step count { SELECT count(*) AS edges, catalog_fetch('mcp:dataset:(registered,lake,c.s.a)') -> 'popularity' AS reads FROM catalog.lineage; }

# Two transactions add the same edges in opposite orders.  Each edge appears once, and neither a counted read
# nor the change from "copy" to "value" is lost.
permutation ab cd_too cd ab_changed commit commit_too walk count

# The same holds when the edges exist already.
permutation earlier ab cd_too cd ab_changed commit commit_too walk count

# The exception: OpenLineage events of one run wait for each other, so that each sees the other's datasets.
permutation input output commit commit_too walk

# A purge waits for transactions that are recording lineage, so that it deletes their rows too.
permutation ab drop purge commit add commit_too
