-- The tables and the chosen statements of the SQL parser's cases, from the variables tables, cases and ids.
SELECT FROM catalog_register('estate', :'tables');

CREATE TABLE cases AS
SELECT c ->> 'sql' AS sql, c ->> 'catalog' AS default_catalog, c ->> 'schema' AS default_schema, c -> 'columns' AS columns
FROM string_to_table(:'cases', E'\n') line, CAST(line AS jsonb) c
WHERE c ->> 'id' = ANY (string_to_array(:'ids', ' '));
