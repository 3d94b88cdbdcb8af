-- Every form, read and printed.
SELECT input::mcp_ref AS ref, mcp_ref_entity(input) AS entity, mcp_ref_connection(input) AS connection,
       mcp_ref_path(input) AS path, mcp_ref_column(input) AS "column"
FROM unnest(ARRAY[
    'mcp:dataset:(trino,warehouse,hive.sales.orders)',
    'mcp:column:(trino,warehouse,hive.sales.orders,id)',
    'mcp:schema_document:(api,billing,"openapi.json")',
    'mcp:space:(postgres,shop,shop.public)',
    'mcp:tag:PII', 'mcp:glossary_term:7', 'mcp:glossary_node:7', 'mcp:domain:sales',
    'mcp:data_product:7', 'mcp:knowledge_page:7', 'mcp:insight:7', 'mcp:memory:7', 'mcp:call:7',
    'mcp:script:7', 'mcp:resource:7', 'mcp:asset:7']) AS input;

-- Output is canonical.
SELECT input, input::mcp_ref AS canonical
FROM unnest(ARRAY[
    'mcp:dataset:( "trino" , "w" , "hive" . sales."orders.v2" )',
    'mcp:dataset:(api,billing,GET /invoices/{id})',
    'mcp:dataset:(postgres,p,db." lead"."trail ".Mixed Case)',
    'mcp:column:(postgres,p,db.s.t,"say ""hi"", (x)")',
    'mcp:column:(postgres,p,db.s.t,address.city)',
    'mcp:schema_document:(api,billing,openapi.v2.json)',
    'mcp:dataset:(trino,w,größe.表)']) AS input;

-- Constructors quote what needs it, and the parts come back.
SELECT ref, mcp_ref_path(ref), mcp_ref_column(mcp_column(ref, 'a.b')), mcp_column(ref, 'a.b')
FROM mcp_dataset('trino', 'my,conn', ARRAY['a.b', 'c"d', 'e']) AS ref;

-- A malformed reference says where, and shows the right form.
SELECT 'dataset:(trino,w,a)'::mcp_ref;
SELECT 'mcp:datset:(trino,w,a)'::mcp_ref;
SELECT 'mcp:dataset:(trino,w)'::mcp_ref;
SELECT 'mcp:dataset:(trino,w,a..b)'::mcp_ref;
SELECT 'mcp:dataset:(trino,w,a."b)'::mcp_ref;
SELECT 'mcp:dataset:(trino,w,a) x'::mcp_ref;
SELECT 'mcp:column:(trino,w,a.b.c)'::mcp_ref;
SELECT 'mcp:tag:'::mcp_ref;
SELECT mcp_dataset('trino', 'w', '{}');
SELECT mcp_dataset('trino', 'w', ARRAY['a', NULL]);
SELECT mcp_column('mcp:tag:x', 'id');

-- Comparison is on the canonical text, and keeps letter case.
SELECT 'mcp:dataset:(k,c,"a")'::mcp_ref = 'mcp:dataset:(k,c,a)' AS needless_quotes,
       'mcp:dataset:(k,c,"a.b".c)'::mcp_ref = 'mcp:dataset:(k,c,a."b.c")' AS other_parts,
       'mcp:dataset:(k,c,Users)'::mcp_ref = 'mcp:dataset:(k,c,users)' AS other_case,
       'mcp:tag:a'::mcp_ref < 'mcp:tag:b' AS ordered;

-- Both operator classes serve a text or varchar parameter.
CREATE TABLE refs (ref mcp_ref);
INSERT INTO refs SELECT 'mcp:call:' || n FROM generate_series(1, 1000) AS n;
SET enable_seqscan = off;
SET enable_bitmapscan = off;
PREPARE by_text (text) AS SELECT ref FROM refs WHERE ref = $1;
PREPARE by_varchar (varchar) AS SELECT ref FROM refs WHERE ref = $1;
CREATE INDEX refs_hash ON refs USING hash (ref);
EXPLAIN (COSTS OFF) EXECUTE by_text ('mcp:call:7');
EXECUTE by_text ('mcp:call:7');
DROP INDEX refs_hash;
CREATE UNIQUE INDEX refs_btree ON refs (ref);
EXPLAIN (COSTS OFF) EXECUTE by_varchar ('mcp:call:8');
EXECUTE by_varchar ('mcp:call:8');

-- The longest reference fits an index even when it does not compress.
CREATE VIEW noise AS SELECT string_agg(md5(n::text), '') AS text FROM generate_series(1, 70) AS n;
INSERT INTO refs SELECT 'mcp:tag:' || left(text, 1992) FROM noise RETURNING length(ref::text);
INSERT INTO refs SELECT 'mcp:tag:' || left(text, 1993) FROM noise;

-- Binary output and input.
SELECT mcp_ref_send('mcp:tag:é');
\copy refs TO 'results/refs.bin' (FORMAT binary)
CREATE TABLE copied (ref mcp_ref);
\copy copied FROM 'results/refs.bin' (FORMAT binary)
SELECT count(*) FROM refs JOIN copied USING (ref);

DROP TABLE refs, copied;
DROP VIEW noise;
