-- Imports the shop's dbt project.  Run it after curation.sql, so that the report shows a curated description that
-- the import did not overwrite.

\set manifest `cat examples/manifest.json`

SET ROLE keeper;
SELECT catalog_import_dbt('shop', :'manifest');
RESET ROLE;
