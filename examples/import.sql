-- Imports the shop's dbt project.  Run it after curation.sql: the report then lists a description that it kept.

\set manifest `cat examples/manifest.json`

SET ROLE keeper;
SELECT catalog_import_dbt('shop', :'manifest');
RESET ROLE;
