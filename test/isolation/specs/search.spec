# A search sees every committed change, even during a merge or a rebuild, and no writer waits for the index.

setup
{
    SET client_min_messages = warning;
    CREATE FUNCTION hits(query text) RETURNS text LANGUAGE sql
    RETURN (SELECT coalesce(string_agg(name, ' '), 'none') FROM catalog_find(query) WHERE fallback IS NULL);
    CREATE FUNCTION change(change_type text, detail text) RETURNS jsonb LANGUAGE sql
    RETURN catalog_apply('mcp:dataset:(registered,lake,s.t)', jsonb_build_object('change_type', change_type, 'detail', detail)) -> 'changes_applied';
    DO $$ BEGIN
        PERFORM catalog_add_connection('lake', 'registered'), catalog_register('lake', jsonb_build_object('path', ARRAY['s', 't']));
        IF NOT EXISTS (SELECT FROM catalog.definitions WHERE slug = 'beast') THEN
            PERFORM catalog_define('glossary_term', jsonb_build_object('name', 'Beast'));
        END IF;
        PERFORM catalog_reindex();
    END $$;
}

teardown
{
    DO $$ BEGIN
        PERFORM catalog_drop_connection('lake'), catalog_purge('lake'), catalog_delete_definition('mcp:glossary_term:beast');
    END $$;
    DROP FUNCTION hits, change;
}

session curator
step c_begin    { BEGIN; }
step c_describe { SELECT change('update_description', 'zebra'); }
step c_term     { SELECT change('add_glossary_term', 'beast'); }
step c_find     { SELECT hits('zebra'); }
step c_commit   { COMMIT; }
step c_rollback { ROLLBACK; }

session other
step o_begin    { BEGIN; }
step o_comment  { SELECT catalog_register('lake', jsonb_build_object('path', ARRAY['s', 't'], 'comment', 'okapi')) -> 'changed' AS changed; }
step o_synonym  { SELECT catalog_define('glossary_term', jsonb_build_object('ref', 'mcp:glossary_term:beast', 'synonyms', ARRAY['okapi'])) IS NOT NULL AS done; }
step o_many     { SELECT catalog_register('lake', jsonb_agg(jsonb_build_object('path', ARRAY['many' || n]))) -> 'changed' AS changed FROM generate_series(1, 1000) n; }
step o_commit   { COMMIT; }

session indexer
step i_begin    { BEGIN; }
step i_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT hits('zebra'); }
step i_rebuild  { SELECT catalog_reindex() ? 'indexed' AS done; }
step i_merge    { CALL catalog_run_due(); }
step i_find     { SELECT hits('zebra'); }
step i_commit   { COMMIT; }

session reader
step r_find      { SELECT hits('zebra'); }
step r_find_both { SELECT hits('zebra okapi'); }
step r_find_many { SELECT hits('many 1000'); }

# A change is seen by its writer, by others from its commit, and by nobody after a rollback.
permutation c_begin c_describe c_find r_find c_commit r_find
permutation c_begin c_describe c_find c_rollback c_find r_find

# Two writers of one dataset, neither of which sees the other, with a merge between their commits.
permutation c_begin c_describe o_begin o_comment o_commit i_merge r_find_both c_commit r_find_both i_merge r_find_both

# A term gets a synonym while it is being given to a dataset.
permutation c_describe c_begin c_term o_synonym i_merge c_commit r_find_both
permutation c_describe o_begin o_synonym c_term i_merge r_find_both o_commit r_find_both

# Small and large writers do not wait for a rebuild, and their changes stay queued when it empties the queue.
permutation r_find i_begin i_rebuild c_describe o_many r_find r_find_many i_commit r_find r_find_many

# A REPEATABLE READ transaction searches the index as of its snapshot, and cannot overwrite a newer index.
permutation i_snapshot c_describe o_many i_find i_rebuild i_commit i_find
