-- Makes :tables tables of 20 columns.  Table n copies five columns from table n / 10, so all descend from table 0.

CREATE EXTENSION catalog;
SELECT FROM catalog_add_connection('estate', 'trino', '{"url": "http://127.0.0.1:9", "paused": true}');
CREATE FUNCTION table_ref(n integer) RETURNS mcp_ref LANGUAGE sql IMMUTABLE RETURN mcp_dataset('trino', 'estate', ARRAY['a', 'b', 't' || n]);

SELECT FROM catalog_register('estate', (
    SELECT jsonb_agg(jsonb_build_object('path', mcp_ref_path(table_ref(n)), 'columns', (
        SELECT jsonb_agg(jsonb_build_object('name', 'c' || i, 'type', 'varchar')) FROM generate_series(1, 20) i)))
    FROM generate_series(0, :tables - 1) n));
SELECT FROM generate_series(1, :tables - 1) n, catalog_record_call(
    'estate', format('INSERT INTO a.b.t%s (c1, c2, c3, c4, c5) SELECT c1, c2, c3, c4, c5 FROM a.b.t%s', n, n / 10));

-- The baseline: the changes that would classify another column in each table.
CREATE TABLE by_hand AS
SELECT jsonb_agg(jsonb_build_object('ref', table_ref(n), 'column', 'c20', 'change_type', 'set_classification', 'detail', 'RESTRICTED')) AS changes
FROM generate_series(0, :tables - 1) n;
VACUUM ANALYZE;
