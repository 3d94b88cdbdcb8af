# An OpenLineage event does not wait for a writer of its pipeline, which is then registered in the background.

setup
{
    DO $$ BEGIN PERFORM catalog_add_connection('lake', 'registered', jsonb_build_object('namespaces', 'lake')); END $$;
}

teardown
{
    DO $$
    BEGIN
        ASSERT NOT EXISTS (SELECT FROM catalog_verify());
        PERFORM catalog_drop_connection('lake');
        PERFORM catalog_purge('lake');
    END
    $$;
}

session writer
step begin_writing { BEGIN; SELECT catalog_register('lake', jsonb_build_object('path', ARRAY['n', 'j'], 'class', 'pipeline')) -> 'written' AS written; }
step write_other { BEGIN; SELECT catalog_register('lake', jsonb_build_object('path', ARRAY['c', 's', 't'])) -> 'written' AS written; }
step lock_all { BEGIN; SELECT count(catalog_store.lock_all_datasets(id)) FROM catalog_store.connection WHERE name = 'lake'; }
step end_writing { COMMIT; }
step give_up { ROLLBACK; }

session sender
step take_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM catalog.all_datasets; }
step send
{
    SELECT catalog_record_openlineage(jsonb_build_object(
        'run', jsonb_build_object('runId', '1'), 'job', jsonb_build_object('namespace', 'n', 'name', 'j'),
        'outputs', ARRAY[jsonb_build_object('namespace', 'lake', 'name', 'c.s.t')])) -> 'pipeline' AS pipeline;
}
step commit { COMMIT; }
step run_due { CALL catalog_run_due(); }
step show { SELECT name, jsonb_array_length(catalog_fetch(ref) -> 'runs') AS runs FROM catalog.all_datasets WHERE class = 'pipeline'; }

permutation begin_writing send give_up show run_due show
permutation take_snapshot begin_writing end_writing send commit show send show

# The same holds for a writer of the whole connection, such as a scan.
permutation lock_all send end_writing show run_due show
permutation take_snapshot lock_all end_writing send commit show send show

# A writer of another dataset does not delay the pipeline.
permutation write_other send show end_writing
