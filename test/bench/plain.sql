-- The baseline for a scan's writes: inserts the same datasets and columns into two plain tables, which have only the
-- indexes that any catalog would need.

CREATE TABLE plain_dataset (LIKE staged_dataset, PRIMARY KEY (id), UNIQUE (catalog, schema, name));
CREATE TABLE plain_column (LIKE staged_column, PRIMARY KEY (dataset_id, position));
CHECKPOINT;

\timing on
BEGIN;
INSERT INTO plain_dataset SELECT * FROM staged_dataset;
INSERT INTO plain_column SELECT * FROM staged_column;
COMMIT;
\timing off

DROP TABLE plain_dataset, plain_column;
