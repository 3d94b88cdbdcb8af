-- catalog_register() and catalog_unregister().
\pset format unaligned
SET client_min_messages = warning;
\set keys '''mcp:dataset:(registered,uploads,scratch.uploads.keys)'''

SELECT catalog_add_connection('uploads', 'registered'), catalog_add_connection('hooks', 'webhook');

-- The table and its edge are there when the call returns.
SELECT catalog_register('uploads', '{"path": ["scratch", "uploads", "keys"], "type": "table", "comment": null,
    "columns": [{"name": "id", "type": "bigint", "nullable": false}], "source": "mcp:resource:42"}');
SELECT jsonb_pretty(catalog_fetch(:keys));
SELECT catalog_fetch('mcp:resource:42');

-- Registering the same again changes nothing, and adds no edge.
SELECT catalog_register('uploads', '[{"path": ["scratch", "uploads", "keys"], "type": "table", "comment": null,
    "columns": [{"name": "id", "type": "bigint", "nullable": false}], "source": "mcp:resource:42"}]');
SELECT from_ref, to_ref, origin FROM catalog.lineage;

-- A key that is left out keeps its value, and a new source file replaces the old one's edge.
SELECT catalog_register('uploads', '{"path": ["scratch", "uploads", "keys"], "comment": "API keys"}') -> 'changed' AS changed;
SELECT catalog_register('uploads', '{"path": ["scratch", "uploads", "keys"], "source": "mcp:asset:7"}') -> 'changed' AS changed;
SELECT comment, column_count FROM catalog.datasets WHERE ref = :keys;
SELECT from_ref, to_ref, origin FROM catalog.lineage;
SELECT catalog_fetch('mcp:resource:42') IS NULL AS old_file_is_gone;

SELECT catalog_unregister(:keys);
SELECT catalog_unregister(:keys) -> 'changed' AS changed_again;
SELECT removed, removed_reason FROM catalog.datasets WHERE ref = :keys;
SELECT catalog_register('uploads', '{"path": ["scratch", "uploads", "keys"],
    "columns": [{"name": "key", "type": "text", "comment": "hashed"}, {"name": "id", "type": "bigint"}]}') -> 'changed' AS changed;
SELECT version, change_type, column_name, previous_type, new_type, changed_by = current_user AS by_me
FROM catalog_schema_history(:keys);

-- Register more datasets than fit into one batch, and then change some of them.
CREATE FUNCTION pg_temp.events(total int, wide_every int) RETURNS jsonb LANGUAGE sql RETURN (
    SELECT jsonb_agg(jsonb_build_object('path', ARRAY['events', 't' || n], 'source', 'mcp:asset:' || n % 10,
        'columns', CASE WHEN n % wide_every = 0 THEN '[{"name": "a", "type": "int"}]' ELSE '[]' END::jsonb))
    FROM generate_series(1, total) AS n);
SELECT catalog_register('hooks', pg_temp.events(1200, 5000));
SELECT catalog_register('hooks', pg_temp.events(1300, 2));
SELECT catalog_register('hooks', '[]');
SELECT count(*) AS edges FROM catalog.lineage;
SELECT name, level, dataset_count, last_synced_at IS NOT NULL AS synced FROM catalog_browse();

-- One bad dataset makes the whole call fail, and the error says which it is.
SELECT catalog_register('hooks', '[{"path": ["fine"]}, {"path": ["bad"], "colums": []}]');
SELECT catalog_register('hooks', '[{"path": ["twice"]}, {"path": ["twice"]}]');
SELECT count(*) AS stored FROM catalog.datasets WHERE name IN ('fine', 'twice');

-- On a scanned connection, a scan removes a registered table only once it has seen it.
SELECT catalog_add_connection('here', 'postgres') ->> 'name' AS added;
SELECT catalog_register('here', '{"path": ["contrib_regression", "public", "soon"]}') -> 'changed' AS changed;
SELECT written, removed FROM catalog_scan('here');
CREATE TABLE soon (id int);
SELECT written, changed, removed FROM catalog_scan('here');
DROP TABLE soon;
SELECT written, removed FROM catalog_scan('here');

-- Names on a Trino connection are stored in lower case, as Trino reports them.
SELECT catalog_add_connection('lake', 'trino', '{"url": "http://127.0.0.1:9", "paused": true}') ->> 'name' AS added;
SELECT catalog_register('lake', '{"path": ["Hive", "Tmp", "Größe"], "columns": [{"name": "ID", "type": "bigint"}]}') ->> 'ref' AS ref;
SELECT catalog_fetch('mcp:column:(trino,lake,HIVE.tmp.GRÖßE,Id)') ->> 'ref' AS found;

SELECT * FROM catalog_verify();
SELECT name, catalog_drop_connection(name) -> 'datasets_removed' AS removed, catalog_purge(name) -> 'datasets_forgotten' AS forgotten
FROM unnest('{uploads,hooks,here,lake}'::text[]) AS name;
SELECT count(*) AS edges FROM catalog_store.lineage_edge;
SELECT * FROM catalog_verify();
