-- catalog_import_dbt: what it imports, what a later import changes, bad input, and who may call it.
BEGIN;
SELECT no_plan();
\ir lib/curation.psql

CREATE FUNCTION node(type text, name text, more jsonb DEFAULT '{}') RETURNS jsonb LANGUAGE sql
RETURN jsonb_build_object(type || '.shop.' || name,
    jsonb_build_object('resource_type', type, 'database', NULL, 'schema', 'sales', 'name', name) || more);
CREATE FUNCTION manifest(nodes jsonb, project text DEFAULT 'shop') RETURNS jsonb LANGUAGE sql
RETURN jsonb_build_object('metadata', jsonb_build_object('project_name', project), 'nodes', nodes,
    'sources', node('source', 'people', '{"schema": "HR", "identifier": "pay", "description": "Pay", "source_meta": {"owner": "hr"}}'),
    'groups', '{"group.shop.finance": {"name": "finance", "owner": {"email": "finance@example.com"}}}'::jsonb);
CREATE FUNCTION edges() RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(concat_ws(' ', (mcp_ref_path(from_ref))[2], (mcp_ref_path(to_ref))[2], origin), ', ' ORDER BY from_ref) FROM catalog.lineage);

CREATE TABLE project AS SELECT manifest(
    node('model', 'fct_orders', '{"alias": "orders", "description": "Orders", "tags": ["daily", "gold"], "group": "finance",
        "config": {"tags": "Gold", "meta": {"owner": ["ops"], "sla": {"hours": 4}, "rows": 7, "unset": null}},
        "columns": {"EMAIL": {"name": "EMAIL", "description": "Address", "config": {"tags": ["pii"], "meta": {"masked": true}}},
                    "gone": {"name": "gone", "description": "Dropped"}},
        "depends_on": {"nodes": ["model.shop.inner", "model.shop.unbuilt"]}}')
    || node('model', 'inner', '{"config": {"materialized": "ephemeral"}, "depends_on": {"nodes": ["model.shop.deeper", "seed.shop.refunds"]}}')
    || node('model', 'deeper', '{"config": {"materialized": "ephemeral"}, "depends_on": {"nodes": ["source.shop.people", "model.shop.inner"]}}')
    || node('seed', 'refunds', '{"description": "Refunds"}') || node('model', 'unbuilt')
    || node('test', 'orders', '{"description": "Not a table"}')) AS manifest;

SELECT put(d('sales.refunds'), 'update_description', 'Mine') AS a \gset
SELECT catalog_import_dbt('lake', manifest, '{"dry_run": true}') AS dry FROM project \gset
SELECT is((SELECT count(*) FROM catalog.changesets) + (SELECT count(*) FROM catalog.definitions), 1::bigint, 'a dry run writes nothing');
SELECT catalog_import_dbt('lake', manifest) AS report FROM project \gset
SELECT is(:'dry'::jsonb - '{import_id,dry_run,changesets}'::text[], :'report'::jsonb - '{import_id,dry_run,changesets}'::text[], 'a dry run gives the same report');

SELECT is((SELECT jsonb_object_agg(aspect, value) FROM catalog.aspects WHERE ref = d('sales.orders')),
          '{"description": "Orders", "tags": ["daily", "gold"],
            "owners": [{"id": "ops", "type": "TECHNICAL_OWNER"}, {"id": "finance@example.com", "type": "TECHNICAL_OWNER"}],
            "custom_properties": {"owner": "[\"ops\"]", "sla": "{\"hours\": 4}", "rows": "7"}}', 'a model');
SELECT is((SELECT jsonb_object_agg(aspect, value) FROM catalog.aspects WHERE ref = c('sales.orders', 'email')),
          '{"description": "Address", "tags": ["pii"], "custom_properties": {"masked": "true"}}', 'a column');
SELECT is(ARRAY[val(d('hr.pay'), 'description') #>> '{}', val(d('hr.pay'), 'owners') #>> '{0,id}'], '{Pay,hr}', 'a source');
SELECT is(val(d('sales.refunds'), 'description'), '"Mine"', 'what a person wrote is kept');
SELECT is(edges(), 'pay orders dbt, refunds orders dbt', 'lineage passes through ephemeral models');
SELECT is(jsonb_path_query_array(:'report', '$.not_imported[*].unique_id'), '["model.shop.inner", "model.shop.deeper", "model.shop.unbuilt"]', 'nodes without a table are reported');
SELECT is(jsonb_path_query_array(:'report', '$.parts_not_imported[*].part'), '["column gone", "upstream: model.shop.unbuilt"]', 'so are a missing column and a missing upstream table');
SELECT is(catalog_import_dbt('lake', manifest) -> 'changesets', '[]', 'a second import writes nothing') FROM project;

SELECT catalog_remove_edge(from_ref, to_ref) ->> 'changeset_id' AS removed FROM catalog.lineage WHERE (mcp_ref_path(from_ref))[2] = 'pay' \gset
SELECT is(catalog_import_dbt('lake', manifest) -> 'edges_added', '0', 'an import does not restore an edge that a person removed') FROM project;
SELECT is(edges(), 'refunds orders dbt', 'so it stays away');
SELECT catalog_rollback(:removed) AS a \gset

SELECT is(catalog_import_dbt('lake', manifest(node('model', 'orders', '{"description": "Other"}'), 'other')) @> '{"aspects_written": 0, "aspects_kept": 1, "edges_removed": 0}',
          true, 'another project neither replaces nor removes');
SELECT put(d('sales.orders'), 'add_owner', 'person') AS a, declare('sales.orders', 'id') AS b \gset
SELECT catalog_import_dbt('lake', manifest(node('model', 'orders', '{"tags": ["gold"]}'))) AS a \gset
SELECT is(ARRAY[val(d('sales.orders'), 'tags'), val(d('sales.orders'), 'description')], ARRAY['["gold"]'::jsonb, NULL], 'an aspect that the manifest has dropped is removed');
SELECT is(jsonb_array_length(val(d('sales.orders'), 'owners')), 3, 'but not an aspect that a person has edited');
SELECT is((SELECT count(*) FROM catalog.aspects WHERE dormant), 3::bigint, 'nor that of a dropped column');
SELECT is(edges(), NULL, 'edges that the manifest has dropped are removed');

SELECT catalog_import_dbt('lake', manifest(node('model', 'orders', '{"tags": ["other"]}') || node('seed', 'refunds', '{"description": "Other"}'), 'other'),
                          '{"overwrite": ["dbt"]}') AS a \gset
SELECT is(ARRAY[val(d('sales.orders'), 'tags'), val(d('sales.refunds'), 'description')], ARRAY['["other"]', '"Mine"']::jsonb[],
          'overwrite replaces what that source wrote, and never what a person did');

SELECT throws_ok($$SELECT catalog_import_dbt('lake', '{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/catalog/v1.json"}, "nodes": {}}')$$,
                 '22023', '"manifest" is not a dbt manifest', 'catalog.json is refused');
SELECT throws_ok($$SELECT catalog_import_dbt('lake', NULL)$$, '22023', NULL, 'as is a null');
SELECT throws_ok($$SELECT catalog_import_dbt('lake', '{"nodes": {}}', '{"overwrite": ["people"]}')$$, '22023', NULL, 'an unknown source');
SELECT throws_ok($$SELECT catalog_import_dbt('missing', '{"nodes": {}}')$$, '42704', NULL, 'an unknown connection');
SELECT throws_ok($$SELECT catalog_rollback_import(0)$$, '42704', NULL, 'an unknown import');
SELECT lives_ok($$SELECT catalog_import_dbt('lake', jsonb_build_object('sources', 3, 'nodes', '{"x": null, "y": []}'::jsonb
    || node('model', 'orders', '{"columns": {"": 1, "id": []}, "tags": [{}, null, ""], "meta": 3, "config": [], "depends_on": {"nodes": [null, {}]}}')))$$,
    'values of unexpected types are ignored');

CREATE ROLE import_ci;
CREATE ROLE import_curator;
SELECT catalog_set_persona('ci', '{import_ci}', '{lake}', '{}', '{curate,ingest}') AS a,
       catalog_set_persona('curators', '{import_curator}', '{lake}', '{}', '{curate}') AS b \gset
SET ROLE import_curator;
SELECT throws_ok($$SELECT catalog_import_dbt('lake', '{"nodes": {}}')$$, '42501', NULL, 'curate alone is not enough');
SET ROLE import_ci;
SELECT is(catalog_import_dbt('lake', manifest(node('model', 'orders', '{"description": "From CI"}'))) -> 'aspects_written', '1', 'curate and ingest together are enough');
RESET ROLE;
SELECT catalog_alter_connection('lake', '{"governed": true}') AS a \gset
SET ROLE import_ci;
SELECT throws_ok($$SELECT catalog_import_dbt('lake', '{"nodes": {}}')$$, '42501', NULL, 'but not on a governed connection');
RESET ROLE;

SELECT catalog_drop_connection('lake') AS a, catalog_purge('lake') AS b \gset
SELECT is_empty($$SELECT FROM catalog.imports WHERE report::text LIKE '%(registered,lake,%'$$, 'a purge takes the connection out of the reports');
SELECT is_empty('SELECT * FROM catalog_verify()', 'no integrity problem');
SELECT * FROM finish();
ROLLBACK;
