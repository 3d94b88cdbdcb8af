-- Unpacks the JSON in staged_batch into rows of datasets and columns, for plain.sql to insert.  They are sorted by
-- the primary keys of its tables, which is the baseline's best case.

CREATE TABLE staged_dataset AS
SELECT first + position AS id, d -> 'path' ->> 0 AS catalog, d -> 'path' ->> 1 AS schema, d -> 'path' ->> 2 AS name,
       d ->> 'type' AS type, d ->> 'comment' AS comment
FROM staged_batch, jsonb_array_elements(datasets) WITH ORDINALITY AS e (d, position)
ORDER BY 1;

CREATE TABLE staged_column AS
SELECT first + e.position AS dataset_id, c.position::integer, c.name, c.type, c.nullable, c.comment
FROM staged_batch, jsonb_array_elements(datasets) WITH ORDINALITY AS e (d, position),
     ROWS FROM (jsonb_to_recordset(d -> 'columns') AS (name text, type text, nullable boolean, comment text))
         WITH ORDINALITY AS c (name, type, nullable, comment, position)
ORDER BY 1, 2;

VACUUM (FREEZE, ANALYZE) staged_batch, staged_dataset, staged_column;
