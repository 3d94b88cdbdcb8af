# Tests concurrent applies: those to one entity take turns and none is lost, others do not wait, and the change
# feed is in commit order.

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
step tag_a { SELECT put('add_tag', 'One', 'a') AS changeset; }
step own_a { SELECT put('add_owner', 'one', 'a') AS changeset; }
step own_b { SELECT put('add_owner', 'one', 'b') AS changeset; }
step redeclare { SELECT declare('a', 'text') AS changed; }
step undo { SELECT catalog_rollback(1) -> 'changeset_id' AS changeset; }
step savepoint { SAVEPOINT s; }
step back { ROLLBACK TO s; }
step commit { COMMIT; }
step abort { ROLLBACK; }

session two
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM catalog.aspects; }
step tag_a_too { SELECT put('add_tag', 'two', 'a') AS changeset; }
step same_tag_b { SELECT put('add_tag', 'ONE', 'b') AS changeset; }
step own_a_too { SELECT put('add_owner', 'two', 'a') AS changeset; }
step own_c_too { SELECT put('add_owner', 'two', 'c') AS changeset; }
step own_abc { SELECT put('add_owner', 'two', 'a', 'b', 'c') AS changeset; }
step undo_too { SELECT catalog_rollback(1) -> 'changeset_id' AS changeset; }
step move { SELECT catalog_move(d('a'), d('c')) -> 'aspects_written' AS moved; }
step end_too { ROLLBACK; }

session three
step own_cba { SELECT put('add_owner', 'three', 'c', 'b', 'a') AS changeset; }

session reader
step listen { LISTEN catalog_changes; }
step unlisten { UNLISTEN *; }
step look { SELECT mcp_ref_name(ref) AS name, aspect, version, jsonb_path_query_array(value, '$[*].id', silent => true) AS ids,
                   CASE aspect WHEN 'tags' THEN value END AS tags FROM catalog.aspects ORDER BY 1, 2; }
step feed { SELECT cursor, changeset_id FROM catalog_changes_since(); }
step feed_on { SELECT cursor, changeset_id FROM catalog_changes_since(1); }

# Two applies to one aspect both take effect, whether or not the aspect existed.
permutation tag_a tag_a_too commit look
permutation own_a_too tag_a tag_a_too abort look

# Two spellings of one new tag become one tag.
permutation tag_a same_tag_b commit look

# Two applies name the same datasets in opposite orders, and both wait for the middle one. They would deadlock if
# they locked in the order given.
permutation own_b own_abc own_cba(own_abc) commit look

# A REPEATABLE READ writer whose snapshot lacks the other's write fails, whether or not the dataset was curated
# before.
permutation snapshot tag_a commit tag_a_too end_too look
permutation own_a_too snapshot tag_a tag_a_too commit end_too look

# An apply does not wait for an uncommitted registration of the same dataset.
permutation redeclare tag_a_too commit look

# A rollback sees the write that it waited for, and only one of two rollbacks happens.
permutation own_a_too own_a undo_too commit
permutation own_a_too undo undo_too commit look

# A move includes the write that it waited for.
permutation own_a_too tag_a move commit look

# A late commit with a lower id comes later in the feed; only commits are announced.
permutation listen own_a own_c_too feed commit feed_on unlisten
permutation listen savepoint own_a back own_b commit feed unlisten
