-- The end of every update script.

SELECT catalog_store.migrate_rows();
