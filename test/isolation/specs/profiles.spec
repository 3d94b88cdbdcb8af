# Tests that a profile never leaves values of a RESTRICTED column stored, however it overlaps with the apply that
# classifies the column.

setup
{
    SET client_min_messages = warning;
    CREATE TABLE patients AS SELECT 1 AS id, 'flu' AS diagnosis;
    CREATE FUNCTION patients() RETURNS mcp_ref LANGUAGE sql
    RETURN mcp_dataset('postgres', 'here', ARRAY[current_database()::text, 'public', 'patients']);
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
    DROP FUNCTION patients;
    DROP TABLE patients;
}

session curator
step c_begin    { BEGIN; }
step c_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT patients() IS NOT NULL AS begun; }
step c_classify { SELECT catalog_apply(mcp_column(patients(), 'diagnosis'),
                                       jsonb_build_object('change_type', 'set_classification', 'detail', 'RESTRICTED')) -> 'changes_applied' AS applied; }
step c_commit   { COMMIT; }

session profiler
step p_begin    { BEGIN; }
step p_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT patients() IS NOT NULL AS begun; }
step p_profile  { SELECT catalog_profile(patients()) #> ARRAY['columns', '1', 'values_withheld'] AS withheld; }
step p_commit   { COMMIT; }

session auditor
step a_stored   { SELECT name FROM catalog_store.profile_column WHERE data IS NOT NULL ORDER BY position; }

# Under READ COMMITTED, the second session waits for the first and then sees what it wrote.
permutation c_begin c_classify p_profile c_commit a_stored
permutation p_begin p_profile c_classify p_commit a_stored

# Under REPEATABLE READ, the second session's snapshot cannot see what the first wrote, so it fails.
permutation p_snapshot c_classify p_profile p_commit a_stored
permutation c_snapshot p_profile c_classify c_commit c_classify a_stored
