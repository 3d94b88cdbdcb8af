-- Tests that a page of the audit trail reads few of its rows, in each natural order and with each natural filter.
BEGIN;
SELECT no_plan();
\ir lib/buffers.psql

INSERT INTO catalog_store.audit (at, actor, action, object)
SELECT now() + n * interval '1 second', CASE WHEN n % 1000 = 500 THEN 'seldom' ELSE 'often' END,
       CASE WHEN n % 1000 = 700 THEN 'revoke' ELSE 'grant' END, 'table ' || n % 2000
FROM generate_series(1, 10000) n;
ANALYZE catalog_store.audit;

CREATE FUNCTION pg_temp.check_page(parameters jsonb) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    before CONSTANT bigint := rows_read_so_far('audit');
    page CONSTANT jsonb := catalog_http.page_view('audit', parameters || '{"limit": 3}');
BEGIN
    RETURN NEXT is(jsonb_array_length(page -> 'rows'), 3, format('a page with %s is full', parameters));
    RETURN NEXT cmp_ok(rows_read_so_far('audit') - before, '<', 50::bigint, 'and reads few rows');
END $$;

SELECT pg_temp.check_page(parameters) FROM jsonb_array_elements('[
    {}, {"order": "at.desc"}, {"order": "id.desc"}, {"actor": "often"}, {"actor": "seldom", "order": "id.desc"},
    {"action": "revoke"}, {"object": "table 1999"}]') AS parameters;

SELECT * FROM finish();
ROLLBACK;
