# An open transaction that has imported from dbt keeps others from importing only into the same connection.

setup
{
    SELECT count(catalog_add_connection(name, 'trino', jsonb_build_object('url', 'https://127.0.0.1:9', 'paused', true)))
    FROM unnest(ARRAY['a', 'b']) AS name;
    CREATE FUNCTION import(connection text) RETURNS boolean LANGUAGE sql
    RETURN catalog_import_dbt(connection, jsonb_build_object('nodes', jsonb_build_object())) IS NOT NULL;
}

teardown
{
    DROP FUNCTION import;
    DO $$ BEGIN PERFORM catalog_drop_connection(name), catalog_purge(name) FROM unnest(ARRAY['a', 'b']) AS name; END $$;
}

session first
setup { BEGIN; }
step import { SELECT import('a'); }
step commit { COMMIT; }

session second
step import_same { SELECT import('a'); }
step import_other { SELECT import('b'); }

permutation import import_other import_same commit import_same
