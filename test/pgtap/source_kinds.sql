-- The view catalog.source_kinds agrees with what catalog_add_connection accepts.
BEGIN;
SELECT no_plan();

CREATE ROLE reader;
SELECT catalog_set_persona('readers', '{reader}', '{}') AS persona \gset
SET ROLE reader;
SELECT results_eq('SELECT kind, label, dialect, secrets, abilities FROM catalog.source_kinds ORDER BY position', $$VALUES
    ('postgres', 'PostgreSQL', 'postgres', '{password}'::text[], '{scan,profile,local}'::text[]),
    ('trino', 'Trino', 'trino', '{password,token}', '{scan,profile,execute}'),
    ('api', 'OpenAPI', NULL, '{token,headers}', '{scan}'),
    ('graphql', 'GraphQL', NULL, '{token,headers}', '{scan}'),
    ('registered', 'Registered', 'trino', '{}', '{}'),
    ('webhook', 'Webhook', 'trino', '{}', '{}')$$, 'any role with a persona can list the kinds');
RESET ROLE;

SELECT is(options, '{conninfo,role,governed,paused,profile,follow_renames,connect_timeout,read_timeout,ca_file,password_file,namespaces,same_as}',
          'a kind''s own options come before the common ones')
FROM catalog.source_kinds WHERE kind = 'postgres';
SELECT is(form, '[{"name": "conninfo", "type": "address", "label": "Connection string", "hint": "Leave it empty to read this database.",
                   "placeholder": "host=db.example.com dbname=shop user=reader"},
                  {"name": "password", "type": "secret", "label": "Password", "hint": null, "placeholder": null}]',
          'a form omits hidden fields, and labels a field by its name if it has no label')
FROM catalog.source_kinds WHERE kind = 'postgres';
SELECT is(jsonb_path_query_array(form, '$.type'), '["address", "address", "document", "secret"]', 'each field has a type')
FROM catalog.source_kinds WHERE kind = 'graphql';

-- A JSON null passes the check of any option or secret, but only under a name that the kind knows.
SELECT lives_ok(format('SELECT catalog_add_connection(%L, %1$L, %L, %L)', kind,
                       (SELECT jsonb_object_agg(name, CASE name WHEN 'url' THEN 'http://example.invalid' END) FROM unnest(options) AS name),
                       (SELECT jsonb_object_agg(name, NULL::text) FROM unnest(secrets) AS name)),
                kind || ' accepts all its options and secrets')
FROM catalog.source_kinds;

SELECT is(catalog_http.page_view('source_kinds', '{"abilities": "execute"}') #>> '{rows,0,kind}', 'trino', 'the REST view filters by ability');

SELECT * FROM finish();
ROLLBACK;
