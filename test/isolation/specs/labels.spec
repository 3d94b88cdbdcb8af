# Tests that a label reaches a copy however the classification, the edge and a profile overlap, and that none of them
# waits for another.

setup
{
    SET client_min_messages = warning;
    CREATE TABLE origin AS SELECT 'flu' AS x;
    CREATE TABLE near AS TABLE origin;
    CREATE TABLE far AS TABLE origin;
    CREATE FUNCTION change(name text, change_type text, detail text) RETURNS boolean LANGUAGE sql
    RETURN catalog_apply(mcp_column(catalog_resolve(name), 'x'), jsonb_strip_nulls(jsonb_build_object('change_type', change_type, 'detail', detail))) IS NOT NULL;
    DO $$ BEGIN
        PERFORM catalog_add_connection('here', 'postgres');
        PERFORM catalog_scan('here');
    END $$;
}

teardown
{
    DO $$ BEGIN
        PERFORM catalog_drop_connection('here'), catalog_purge('here');
    END $$;
    DROP FUNCTION change;
    DROP TABLE origin, near, far;
}

session one
step begin1     { BEGIN; }
step classify   { SELECT change('public.origin', 'set_classification', 'RESTRICTED') AS done; }
step declassify { SELECT change('public.origin', 'remove_classification', NULL) AS done; }
step copy_far   { SELECT catalog_record_call('here', 'INSERT INTO public.far SELECT x FROM public.near') IS NOT NULL AS done; }
step commit1    { COMMIT; }

session two
step begin2     { BEGIN; }
step snapshot2  { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM origin; }
step copy_near  { SELECT catalog_record_call('here', 'INSERT INTO public.near SELECT x FROM public.origin') IS NOT NULL AS done; }
step tag_near   { SELECT change('public.near', 'set_classification', 'CONFIDENTIAL') AS done; }
step profile2   { SELECT catalog_profile(catalog_resolve('public.near')) IS NOT NULL AS done; }
step commit2    { COMMIT; }

session three
step profile3   { SELECT catalog_profile(catalog_resolve('public.near')) IS NOT NULL AS done; }
step show
{
    SELECT ARRAY(SELECT (mcp_ref_path(ref))[3] FROM catalog.sensitive_columns ORDER BY 1) AS listed,
           (SELECT count(*) FROM catalog_store.label_mark) AS marks,
           (SELECT count(data) FROM catalog_store.profile_column) AS stored;
}

# The classification and the edge, with either commit first.
permutation profile3 begin1 begin2 classify copy_near commit1 commit2 show
permutation profile3 begin1 begin2 classify copy_near commit2 commit1 show

# Two edges of one chain.
permutation classify begin1 begin2 copy_near copy_far commit2 commit1 show

# The classification and a profile of the copy, with either commit first.
permutation copy_near begin1 begin2 classify profile2 commit1 commit2 show
permutation copy_near profile3 begin1 begin2 profile2 classify commit1 commit2 show
permutation copy_near begin1 begin2 classify profile2 commit2 commit1 show

# The edge's transaction has a snapshot from before the classification and the profile.
permutation snapshot2 classify profile3 copy_near commit2 show

# A mark is deleted when its label goes, unless the column gets another meanwhile.
permutation classify copy_near declassify show
permutation classify copy_near begin1 begin2 tag_near declassify commit1 commit2 show
