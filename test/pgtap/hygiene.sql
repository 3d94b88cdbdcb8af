-- Tests the rules that every object of the extension must follow: comments, search_path, privileges and dumping.
BEGIN;
SELECT no_plan();

CREATE TEMP VIEW member AS
SELECT d.classid, d.objid, pg_describe_object(d.classid, d.objid, 0) AS name
FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid
WHERE d.refclassid = 'pg_extension'::regclass AND d.deptype = 'e' AND e.extname = 'catalog';
CREATE TEMP VIEW routine AS SELECT p.* FROM pg_proc p JOIN member ON classid = 'pg_proc'::regclass AND objid = p.oid;
CREATE TEMP VIEW stored AS SELECT * FROM pg_class WHERE relnamespace = 'catalog_store'::regnamespace;

SELECT cmp_ok((SELECT count(*) FROM member), '>', 100::bigint, 'the members are found');
SELECT is_empty($$SELECT name FROM member WHERE obj_description(objid, classid::regclass::name) IS NULL
                  AND name !~ '^(sequence|operator family)' AND (name !~ '^type' OR name = 'type mcp_ref')$$, 'every object has a comment');
SELECT is_empty($$SELECT proname FROM routine WHERE (prosecdef OR prolang = (SELECT oid FROM pg_language WHERE lanname = 'plpgsql'))
                  AND NOT coalesce('search_path=pg_catalog, pg_temp' = ANY (proconfig), false)$$, 'search_path is pinned');
SELECT is_empty($$SELECT relname FROM pg_class WHERE relnamespace = 'catalog'::regnamespace
                  AND reloptions IS DISTINCT FROM '{security_barrier=true}'$$, 'every public view is a barrier');
SELECT is_empty($$SELECT relname FROM stored, aclexplode(relacl) WHERE grantee <> relowner
                  UNION ALL SELECT proname FROM routine WHERE pronamespace = 'catalog_store'::regnamespace
                  AND has_function_privilege('public', oid, 'EXECUTE')$$, 'only the owner has rights in catalog_store');
SELECT is_empty($$SELECT oprname FROM pg_operator JOIN pg_proc p ON p.oid = oprcode
                  WHERE oprleft = 'mcp_ref'::regtype AND NOT proleakproof$$, 'comparisons are leakproof');
SELECT is_empty($$SELECT proname FROM routine
                  WHERE prosqlbody::text ~ format(':eqop %s ', '=(mcp_ref,mcp_ref)'::regoperator::oid)$$,
                'no parsed body sorts or groups references: pg_upgrade would create it before their operator classes');
SELECT is_empty($$SELECT opcname FROM pg_opclass WHERE opcintype = 'mcp_ref'::regtype AND NOT amvalidate(oid)$$,
                'the operator classes are valid');

SELECT set_eq($$SELECT relname FROM stored WHERE relkind IN ('r', 'S')
                AND oid NOT IN (SELECT unnest(extconfig) FROM pg_extension WHERE extname = 'catalog')$$,
              ARRAY['activation', 'bound_principal', 'key_target', 'label_backlog', 'name_lock', 'pending_grant', 'recorded_rename', 'rights_generation', 'search_page', 'search_queue',
                    'search_segment', 'search_state', 'space_count', 'structure_writer', 'temporary_table', 'temporary_table_serial_seq'],
              'only these are left out of a dump');
SELECT is_empty($$SELECT name FROM member JOIN pg_class c ON classid = 'pg_class'::regclass AND objid = c.oid
                  WHERE relkind IN ('r', 'p', 'm', 'S') AND c.oid NOT IN (SELECT oid FROM stored WHERE relkind IN ('r', 'S'))$$,
                'and nothing else holds data');
SELECT is_empty($$SELECT relname FROM stored WHERE relhastriggers$$, 'no trigger or foreign key disturbs a restore');
SELECT has_pk('catalog_store', relname, format('%s has the key that a publication FOR ALL TABLES demands', relname))
FROM stored WHERE relkind = 'r';
SELECT is_empty(format('TABLE %s', oid::regclass), format('%s has no seed row', relname)) FROM stored WHERE relkind = 'r';

SELECT results_eq($$SELECT string_agg(attname, ' ' ORDER BY attnum) COLLATE "default" FROM pg_attribute
                    WHERE (attrelid = 'catalog.datasets'::regclass AND attnum <= 11) OR (attrelid = 'catalog.columns'::regclass AND attnum <= 10)
                    GROUP BY attrelid ORDER BY attrelid$$,
                  ARRAY['ref kind connection path name type removed comment description tags classification',
                        'dataset ref position name type nullable comment description tags classification'],
                  'the views begin with their documented columns');

-- is_under() must compare paths in the index's collation.  In the database's collation it could not use the index,
-- and its range would include other spaces.
CREATE FUNCTION pg_temp.plan_of(query text) RETURNS SETOF text LANGUAGE plpgsql SET enable_seqscan = off
AS $$ BEGIN RETURN QUERY EXECUTE 'EXPLAIN ' || query; END $$;
SELECT alike(string_agg(line, ' '), '%Index Cond: ((connection_id = 1) AND (path >%', 'a space is a range of the index on paths')
FROM pg_temp.plan_of($$SELECT FROM catalog_store.dataset WHERE connection_id = 1 AND catalog_store.is_under(path, '{a}')$$) AS line;

-- catalog_verify() reports rows that are corrupted on purpose.  Other tests rely on it to find nothing.
SELECT catalog_register(catalog_add_connection('c', 'registered') ->> 'name', '{"path": ["t"], "source": "mcp:asset:1"}') AS a \gset
UPDATE catalog_store.dataset SET version = 3, path = '{u}';
DELETE FROM catalog_store.lineage_node;
INSERT INTO catalog_store.dataset_estimate VALUES (-1);
SELECT set_eq('SELECT problem FROM catalog_verify()',
              ARRAY['gap in the schema history', 'reference differs from connection and path', 'edge with a missing end',
                    'row of a missing dataset'], 'catalog_verify() reports integrity problems');

SELECT * FROM finish();
ROLLBACK;
