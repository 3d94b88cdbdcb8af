-- Set-up for the SQL parser's benchmark.  It registers the tables in :tables, and loads into the table "cases" the
-- statements of :cases (one JSON object a line) whose ids are listed in :ids.
SELECT FROM catalog_register('estate', :'tables');

CREATE TABLE cases AS
SELECT c ->> 'sql' AS sql, c ->> 'catalog' AS default_catalog, c ->> 'schema' AS default_schema, c -> 'columns' AS columns
FROM string_to_table(:'cases', E'\n') line, CAST(line AS jsonb) c
WHERE c ->> 'id' = ANY (string_to_array(:'ids', ' '));
