-- The end of every update script.  The tables and functions are up to date by this point, so convert the stored rows.

SELECT catalog_store.migrate_rows();
