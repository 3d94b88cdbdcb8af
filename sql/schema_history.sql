-- The schema history that scans record, renames, and fetching an earlier version.
\pset format unaligned
SET client_min_messages = warning;
\set t '''mcp:dataset:(postgres,here,contrib_regression.public.t)'''
\set scan 'SELECT changed, removed FROM catalog_scan(''here'')'

SELECT clock_timestamp() AS before_all \gset
CREATE TABLE t (a int, b text, c date NOT NULL, d int);
SELECT catalog_add_connection('here', 'postgres') ->> 'name' AS added;
:scan;
SELECT clock_timestamp() AS at_first \gset

-- Columns that only shift have not changed their order.
ALTER TABLE t DROP COLUMN a, ADD COLUMN e bool, ALTER d TYPE bigint, ALTER c DROP NOT NULL;
:scan;
ALTER TABLE t DROP COLUMN b, ADD COLUMN b varchar(9);
:scan;

-- A comment is a change, but makes no version.
COMMENT ON COLUMN t.b IS 'again';
:scan;

ALTER TABLE t RENAME TO u;
:scan;
SELECT clock_timestamp() AS while_gone \gset
SELECT d -> 'removed' AS removed, d ->> 'removed_reason' AS reason, d ->> 'renamed_to' AS renamed_to
FROM catalog_fetch(:t) AS d;

CREATE VIEW t AS SELECT c, d, e, b FROM u;
:scan;
SELECT removed, removed_reason, renamed_to FROM catalog.datasets WHERE ref = :t;

SELECT version, change_type, column_name, previous_type, new_type, changed_by FROM catalog_schema_history(:t);
SELECT version, change_type FROM catalog_schema_history(mcp_column(:t, 'd'));

-- Fetch the dataset as it was at earlier times.
SELECT moment, d -> 'schema_version' AS version, d ->> 'type' AS type, d -> 'removed' AS removed,
       jsonb_path_query_array(d, '$.columns[*].name') AS columns
FROM (VALUES ('before all', :'before_all'::timestamptz), ('at first', :'at_first'),
             ('while gone', :'while_gone'), ('now', clock_timestamp())) AS m (moment, at),
     catalog_fetch(:t, at) AS d;

-- When a new table takes the old name, it becomes that dataset, and no rename is recorded.
CREATE TABLE orders (id int);
CREATE TABLE orders_new (id int, total numeric);
:scan;
ALTER TABLE orders RENAME TO orders_old;
ALTER TABLE orders_new RENAME TO orders;
:scan;
SELECT name, removed, renamed_to, column_count FROM catalog.datasets WHERE name LIKE 'orders%' ORDER BY ref;

-- A move to another schema counts as a rename, and a drop does not.
CREATE SCHEMA attic;
ALTER TABLE orders_old SET SCHEMA attic;
DROP TABLE orders;
:scan;
SELECT name, renamed_to FROM catalog.datasets WHERE name IN ('orders', 'orders_old') AND removed ORDER BY ref;

SELECT * FROM catalog_verify();
SELECT catalog_drop_connection('here') ->> 'dropped' AS dropped, catalog_purge('here') ->> 'purged' AS purged;
DROP SCHEMA attic CASCADE;
DROP TABLE u CASCADE;
