-- The calls that leaks.sql makes: at least one line, "mark|call", for each public function and view.
--
-- A call is the text that follows SELECT * FROM.  Several calls with THEN between them run in order.  Calls also run
-- while leaks.sql has replaced = and common functions with decoys, so avoid those, or qualify them with pg_catalog.
--
-- A call that contains <ref>, <column>, <space>, <connection>, <path> (an array) or <table> (a dotted name) runs once
-- for each hidden dataset.  <shown> and <spare> are visible datasets that the role "partly" manages.
--
-- The mark "reads" means that the call must return hidden data to an administrator, which proves that there is
-- something to leak.  The mark "network" means that it would contact a source, so it is not run as an administrator.

CREATE TABLE entry (mark text, call text);
COPY entry FROM STDIN (FORMAT text, DELIMITER '|');
|CALL catalog_run_due()
reads|catalog.access_requests
reads|catalog.aspects
reads|catalog.audit
reads|catalog.deliveries
reads|catalog.notifiers
reads|catalog.browse_named('<connection>', '{hive}', 'zqhidden', NULL)
reads|catalog.browse_named('<connection>', '{hive,mart}', 'zqhidden', 'zqhidden')
|catalog.caller_as_author()
|catalog.caller_discovers()
|catalog.caller_holds('discover', '<ref>')
|catalog.caller_is_admin()
|catalog.caller_knows('mcp:resource:zqhidden')
|catalog.caller_manages()
|catalog.caller_may('curate', '<ref>')
|catalog.caller_name()
|catalog.caller_reaches()
|catalog.caller_sees('<space>')
|catalog.caller_sees_insight(1)
|catalog.caller_sees_request(1)
|catalog.connection_id('<connection>')
|catalog.connection_kind('<connection>')
reads|catalog.datasets_within('<connection>', 'hive', NULL, NULL, 100)
reads|catalog.datasets_within(NULL, NULL, 'zqhidden', NULL, 100)
|catalog.implied(1, true)
|catalog.is_near_connection('<shown>', '<connection>')
|catalog.subject_of('<column>')
|catalog.takes_order()
|catalog.takes_unique_order()
|catalog.takes_order_or(1)
|catalog.token_state(-1)
reads|catalog.calls
reads|catalog.changes
reads|catalog.changes c, catalog_rollback_change(c.change_id, '{"dry_run": true}') WHERE aspect ~ 'assets' OR aspect ~ 'mappings' OR aspect ~ 'curated_queries'
reads|catalog.changesets
reads|catalog.changesets s, catalog_rollback(s.id, '{"dry_run": true}') WHERE action ~ 'move'
reads|catalog.check_runs
reads|catalog.columns
reads|catalog.columns c, catalog_fetch(c.ref)
reads|catalog.connections
reads|catalog.datasets
reads|catalog.all_datasets
reads|catalog.datasets d, catalog_fetch(d.ref)
reads|catalog.datasets d, catalog_fetch(d.ref, '2999-01-01')
|catalog.definitions
reads|catalog.definitions d, catalog_fetch(d.ref)
reads|catalog.definitions d, catalog_history(d.ref)
reads|catalog.definitions d, catalog_members(d.ref)
reads|catalog.documents
reads|catalog.events
reads|catalog.inbox
reads|catalog.inbox_rows()
reads|catalog.watches
|catalog.space_of('<ref>')
reads|catalog_watch('<ref>', '{"upstream": true}') THEN catalog.watches THEN catalog.inbox
|catalog_watch('<space>')
|catalog_unwatch('<ref>')
|catalog_unwatch('mcp:dataset:(postgres,here,pgtap.shop.zqhidden)')
|catalog_unread()
|catalog_mark_read(1000) THEN catalog.inbox
reads|catalog.grants
reads|catalog.renames
|catalog.imports
reads|catalog.insights
|catalog.insights_about('<ref>')
|catalog.job_fate(1)
reads|catalog.jobs
reads|catalog.jobs j, catalog_cancel_job(j.id)
reads|catalog.lineage
|catalog.lineage_is_on()
reads|catalog.memories
|catalog.pages
reads|catalog.pages p, catalog_fetch(p.ref)
reads|catalog.pages p, catalog_history(p.ref)
reads|catalog.personas
|catalog.keys_of_json_refs('["mcp:column:", 1]')
|catalog.keys_of_refs('{mcp:column:,NULL}')
|catalog.principal_is_live(10, 'postgres')
reads|catalog.profile_history
reads|catalog.sensitive_columns
|catalog.sensitive_label('<column>')
reads|catalog.sensitive_label(mcp_column('<shown>', 'id'))
|catalog.is_near_columns_of('<column>', '<connection>')
|catalog_apply(mcp_column('<shown>', 'id'), '{"change_type": "set_classification", "detail": "PUBLIC"}')
|catalog.registered_kinds()
|catalog.running_jobs()
|catalog.running_scans()
reads|catalog.scan_history
|catalog.scan_progress
reads|catalog.scans
reads|catalog.shown_delta(1, true), pg_catalog.generate_series(1, 500) AS id, catalog.shown_delta(id, false) AS shown WHERE shown IS NOT NULL
|catalog.shown_detail('{"to_ref": "<ref>"}')
reads|catalog.shown_value('assets', '[{"ref": "<ref>"}]')
reads|catalog.shown_value('page', '{"references": [{"ref": "mcp:resource:zqhidden"}]}')
|catalog.source_kinds
reads|catalog.space_owners
reads|catalog.tokens
|catalog_add_connection('<connection>', 'registered')
reads|catalog_alter_connection('pets', '{}')
reads|catalog_apply('<ref>', '{"change_type": "add_tag", "detail": "new"}')
reads|catalog_apply('<shown>', '{"change_type": "add_curated_query", "detail": "q", "query_sql": "SELECT 1"}', '{"dry_run": true}')
|catalog_apply('<shown>', '{"change_type": "add_tag", "detail": "new"}', '{"insight_ids": [1]}')
|catalog_apply('mcp:data_product:mart', '{"change_type": "update_description", "detail": "new"}')
reads|catalog_apply(NULL, '{"change_type": "add_tag", "detail": "new", "ref": "<column>"}', '{"dry_run": true}')
reads|catalog_browse('<connection>', '<path>')
reads|catalog_browse('lake', '{hive,mart}')
reads|catalog_browse('lake', '{hive}')
reads|catalog_browse()
|catalog_can_manage('<ref>')
|catalog_cancel_job(1)
|catalog_capture('{"text": "new", "refs": ["<ref>"]}')
reads|catalog_changes_since()
|catalog_create_token('nobody', 'new') AS secret WHERE secret IS NULL
reads|catalog_decide_access(1, true)
|catalog_define('data_product', '{"ref": "mcp:data_product:mart", "assets": ["<ref>"]}')
reads|catalog_define('data_product', '{"ref": "mcp:data_product:mart", "assets": ["<spare>"]}') THEN catalog_history('mcp:data_product:mart')
|catalog_delete_definition('mcp:glossary_term:pay', true)
|catalog_delete_definition('mcp:tag:pii')
|catalog_delete_insight('mcp:insight:1')
reads|catalog_download_document('mcp:schema_document:(api,pets,zqhidden)')
|catalog_drop_connection('<connection>')
|catalog_drop_persona('most')
reads|catalog_enrich_dataset('<ref>')
|catalog_may('curate', '<ref>')
reads|catalog_enrich('<connection>', 'SELECT * FROM <table>')
reads|catalog_enrich('lake', 'SELECT * FROM hive.mart.shown, hive.mart.copy')
reads|catalog_events_before()
reads|catalog_events_before(NULL, 9, '{"connection": "<connection>"}')
reads|catalog_events_since()
reads|catalog_events_since(0, 9, '{"under": "<ref>"}')
reads|catalog_events_since(0, 9, '{"under": "<space>"}')
network|catalog_execute('<connection>', 'SELECT * FROM <table>')
reads|catalog_fetch('<column>')
reads|catalog_fetch('<ref>')
reads|catalog_fetch('<ref>', 'infinity')
|catalog_fetch('<space>')
reads|catalog_fetch('mcp:asset:mixed')
reads|catalog_fetch('mcp:resource:zqhidden')
reads|catalog_fetch('mcp:schema_document:(api,pets,zqhidden)')
reads|catalog_fetch('mcp:script:mixed')
reads|catalog_fetch('mcp:script:zqhidden')
reads|catalog_find('zqhidden')
|catalog_forget('mcp:memory:4')
|catalog_grant('<ref>', 'nobody', 'read')
reads|catalog_grants('<ref>')
|catalog_health()
reads|catalog_check_migration('lake', 'DROP TABLE hive.mart.shown; DROP SCHEMA hive.mart CASCADE')
|catalog_check_migration('<connection>', 'CREATE VIEW hive.mart.v AS SELECT * FROM <table>; DROP TABLE <table>')
reads|catalog_history('<ref>')
reads|catalog_history('<shown>')
reads|catalog_history_page('<ref>')
reads|catalog_history_page('<shown>', NULL, 100, true)
reads|catalog_history_page('mcp:data_product:mart', NULL, 100, true)
reads|catalog_impact('<ref>')
reads|catalog_impact('<shown>')
reads|catalog_impact('mcp:column:(trino,lake,hive.mart.shown,id)')
reads|catalog_impact('mcp:resource:zqhidden')
network|catalog_import_datahub('http://127.0.0.1:9', 'token', '{"connection": "<connection>"}')
|catalog_import_dbt('<connection>', jsonb_build_object('nodes', jsonb_build_object('model.m', jsonb_build_object('resource_type', 'model', 'description', 'new', 'database', ('<path>'::text[])[1], 'schema', ('<path>'::text[])[2], 'alias', ('<path>'::text[])[3]))))
|catalog_last_profile('<ref>')
reads|catalog_last_profile(mcp_dataset('postgres', 'here', ARRAY[current_database()::text, 'shop', 'zqhidden']))
reads|catalog_lineage('<ref>')
reads|catalog_lineage('<shown>', 'both', 10)
reads|catalog_lineage('mcp:asset:mixed')
reads|catalog_lineage('mcp:column:(trino,lake,hive.mart.shown,id)')
reads|catalog_lineage('mcp:resource:zqhidden')
|catalog_members('<ref>')
reads|catalog_members_after('mcp:tag:pii')
reads|catalog_members_after('mcp:tag:pii', '<column>')
|catalog_members_after('<ref>')
reads|catalog_follow_renames('here', '{"dry_run": true}')
|catalog_follow_renames('<connection>', '{"from_ref": "<ref>"}')
|catalog_follow_renames('here', jsonb_build_object('to_ref', mcp_dataset('postgres', 'here', ARRAY[current_database()::text, 'shop', 'successor'])))
reads|catalog_move('<ref>', '<spare>', '{"dry_run": true}')
reads|catalog_move('<shown>', '<ref>', '{"dry_run": true}')
reads|catalog_move('<shown>', '<spare>', '{"dry_run": true}')
reads|catalog_move('mcp:space:(trino,lake,hive.mart)', 'mcp:space:(trino,lake,hive.zqhidden)', '{"dry_run": true}')
|catalog_profile('<ref>')
reads|catalog_profile(mcp_dataset('postgres', 'here', ARRAY[current_database()::text, 'shop', 'zqhidden']))
reads|catalog_promote_call('mcp:call:3', 'query')
|catalog_purge('<connection>')
reads|catalog_add_edge('<ref>', '<spare>') THEN catalog.lineage THEN catalog_remove_edge('<ref>', '<spare>')
reads|catalog_add_edge('<shown>', '<ref>', '{"dry_run": true}')
reads|catalog_add_edge('<column>', '<spare>', '{"dry_run": true}')
|catalog_remove_edge('<ref>', '<shown>', '{"dry_run": true}')
|catalog_remove_edge('<shown>', '<ref>', '{"dry_run": true}')
reads|catalog_record_call('<connection>', 'INSERT INTO hive.mart.spare SELECT * FROM <table>') THEN catalog.calls c, catalog_fetch(c.ref) THEN catalog.lineage
reads|catalog_record_call('lake', 'INSERT INTO <table> SELECT * FROM hive.mart.shown') THEN catalog.calls c, catalog_fetch(c.ref) THEN catalog.lineage
|catalog_record_openlineage('{"job": {"namespace": "etl", "name": "copy"}, "run": {"runId": "1"}, "inputs": [{"namespace": "trino://127.0.0.1:9", "name": "<table>"}], "outputs": [{"namespace": "trino://127.0.0.1:9", "name": "hive.mart.spare"}]}')
|catalog_record_script_run('{"script": "new", "status": "succeeded", "queries": [{"connection": "<connection>", "sql": "SELECT * FROM <table>"}], "exports": ["mcp:asset:new"]}')
|catalog_record_trino_event('<connection>', '{"metadata": {"queryId": "q", "queryState": "FINISHED", "query": "INSERT INTO hive.mart.spare SELECT * FROM <table>"}}')
|catalog_register('<connection>', jsonb_build_object('path', '<path>'::text[]))
|catalog_reindex()
|catalog_request_access('<ref>', 'read', 'please')
|catalog_request_access('<space>', 'read', 'please')
|catalog_request_profile('<ref>')
|catalog_request_scan('<connection>')
reads|catalog_resolve('<connection>.<table>')
reads|catalog_resolve('<ref>')
|catalog_resolve('<table>')
|catalog_resume()
reads|catalog_review('mcp:insight:1', 'approve')
|catalog_revoke('<ref>', 'nobody')
reads|catalog_revoke_token('zqhidden')
reads|catalog_rollback(1, '{"dry_run": true}')
reads|catalog_rollback(2, '{"dry_run": true}')
reads|catalog_rollback_change(1, '{"dry_run": true}')
|catalog_rollback_import(1)
|catalog_run_checks('<ref>')
reads|catalog_run_checks('mcp:data_product:mart')
reads|catalog_run_checks('mcp:data_product:shop')
reads|catalog_scan('here')
|catalog_schema_history('<column>')
reads|catalog_schema_history('<ref>')
reads|catalog_search('', '{"removed": true}', 1000)
reads|catalog_search('', '{"connection": "<connection>"}')
reads|catalog_search('id')
reads|catalog_search('zqhidden')
reads|catalog_search('zqhid')
reads|catalog_search('qzhidden')
|catalog_set_persona('new', '{nobody}', '{*}')
|catalog_set_space_owners('<space>', '{partly}')
reads|catalog_settings()
reads|catalog_sql_lineage('SELECT * FROM <table>', '<connection>')
reads|catalog_sql_lineage('SELECT id FROM <table>, hive.mart.shown', 'lake')
|catalog_test_connection('pets')
|catalog_add_notifier('zqhidden', 'http://127.0.0.1:9')
reads|catalog_drop_notifier('zqhidden')
network|catalog_test_notifier('zqhidden')
|catalog_unregister('<ref>')
reads|catalog_update_settings('{}')
|catalog_export()
|catalog_unmatched_edges()
|catalog_verify()
|catalog_oversized()
|catalog_clear_oversized()
|catalog_whoami()
|catalog_write_page('{"slug": "guide", "references": ["<ref>"]}')
reads|catalog_write_page('{"slug": "guide", "references": []}') THEN catalog_history('mcp:knowledge_page:guide')
reads|pg_catalog.generate_series(1, 5) AS n, (VALUES ('call'), ('insight'), ('memory')) AS e (entity), catalog_fetch(concat('mcp:', entity, ':', n))
\.
