-- Tests last_synced_at in catalog_browse, as_of for spaces, and the schema history of removed columns.
BEGIN;
SELECT no_plan();

SELECT catalog_add_connection('up', 'registered') AS a,
       catalog_register('up', '[{"path": ["s", "kept"]}, {"path": ["lone", "t"]}]') AS b,
       catalog_register('up', '{"path": ["s", "t"], "columns": [{"name": "old", "type": "int"}]}') AS c,
       catalog_register('up', '{"path": ["s", "t"], "columns": [{"name": "new", "type": "int"}]}') AS d,
       clock_timestamp() AS registered \gset

SELECT isnt_empty($$SELECT catalog_schema_history('mcp:column:(registered,up,s.t,old)')$$, 'a removed column has a history');
SELECT throws_ok($$SELECT catalog_schema_history('mcp:column:(registered,up,s.t,never)')$$, '42704', NULL,
                 'one that never existed has none');

SELECT catalog_unregister('mcp:dataset:(registered,up,s.t)') AS a,
       catalog_unregister('mcp:dataset:(registered,up,lone.t)') AS b, clock_timestamp() AS unregistered \gset
SELECT cmp_ok(last_synced_at, '>', :'registered', format('unregistering syncs %s', name))
FROM (SELECT * FROM catalog_browse() UNION ALL SELECT * FROM catalog_browse('up')) b;
SELECT results_eq($$SELECT name, dataset_count FROM catalog_browse('up')$$, $$VALUES ('s', 1::bigint)$$,
                  'and an emptied space is not listed');

SELECT catalog_register('up', '{"path": ["lone", "t"]}') AS a \gset
SELECT is(catalog_fetch('mcp:space:(registered,up,lone)', at) ->> 'dataset_count', expected, title)
FROM (VALUES (:'registered'::timestamptz, '1', 'a space exists before its only table is removed'),
             (:'unregistered', NULL, 'it does not exist while the table is removed'), (NULL, '1', 'it exists again after the table returns')) AS t (at, expected, title);

CREATE FUNCTION pg_temp.spec(b jsonb) RETURNS jsonb LANGUAGE sql
RETURN jsonb_build_object('document', jsonb_build_object('openapi', '3.0.0', 'paths',
    jsonb_build_object('/a', '{"get": {"operationId": "a"}}'::jsonb, '/b', b)));
SELECT catalog_add_connection('api', 'api', pg_temp.spec('{"get": {"operationId": "b"}}')) AS a \gset
SELECT finished_at AS first FROM catalog_scan('api') \gset
SELECT catalog_alter_connection('api', pg_temp.spec('{"$ref": "b.yaml"}')) AS a \gset
SELECT finished_at AS second FROM catalog_scan('api') \gset
SELECT is(ARRAY(SELECT last_synced_at FROM catalog_browse('api')), ARRAY[:'second', :'first']::timestamptz[],
          'an unread operation keeps the time of the scan that read it');

SELECT is_empty('SELECT * FROM catalog_verify()', 'catalog_verify() finds nothing');
SELECT * FROM finish();
ROLLBACK;
