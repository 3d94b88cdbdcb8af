-- Tests that any JSON value under any key of curation's arguments is accepted, or refused with a documented
-- SQLSTATE.
BEGIN;
SELECT no_plan();
SET client_min_messages = warning;

CREATE ROLE curator;
SELECT catalog_add_connection('lake', 'registered') AS a, catalog_set_persona('curators', '{curator}', '{*}', '{}', '{curate}') AS b,
       catalog_register('lake', '[{"path": ["t"], "columns": [{"name": "c", "type": "int"}]}, {"path": ["u"]}]') AS c \gset
\set t 'mcp:dataset:(registered,lake,t)'
SELECT count(catalog_define(entity, '{"name": "x"}')) AS a
FROM unnest('{tag,glossary_term,glossary_node,domain,data_product}'::text[]) AS entity \gset
SELECT catalog_apply(:'t', '{"change_type": "add_tag", "detail": "x"}') ->> 'changeset_id' AS changeset \gset

CREATE TABLE scalar AS
SELECT jsonb_array_elements('[null, true, 0, -1.5, 1e400, "", " ", "x", "\u0001", "İ\"", "column:", "mcp:", "mcp:tag:", "urn:li:", "https://"]'::jsonb
                            || jsonb_build_array(:'t', repeat('é', 5000), 'mcp:tag:' || repeat('x', 2000))) AS value;
CREATE TABLE odd AS
SELECT DISTINCT shape AS value FROM scalar, unnest(ARRAY[
    value, '[]', '{}', '[[]]', '[{}]', jsonb_build_array(value, value), jsonb_build_array(jsonb_build_object('ref', value)),
    jsonb_build_object('ref', value), jsonb_build_object('id', value), jsonb_build_object('rule', value, 'reads', value)]) AS shape;

-- Each row has a statement with a parameter $1, a valid document for it, and the key whose value is replaced.
CREATE TABLE call_template (statement text, base jsonb, key text);
INSERT INTO call_template
SELECT format('catalog_apply(%L, $1)', :'t'), jsonb_build_object('change_type', type, 'target', target, 'detail', 'x') || more::jsonb, key
FROM (VALUES ('update_description', NULL, '{}'), ('add_tag', NULL, '{}'), ('remove_tag', NULL, '{}'), ('add_glossary_term', NULL, '{}'),
             ('add_owner', NULL, '{"owner_type": "x"}'), ('set_domain', NULL, '{}'), ('set_classification', NULL, '{}'),
             ('set_custom_property', 'x', '{}'), ('remove_custom_property', 'x', '{}'), ('set_structured_property', 'x', '{}'),
             ('add_documentation', 'https://x', '{}'), ('flag_quality_issue', 'x', '{}'), ('resolve_incident', 'x', '{}'),
             ('add_curated_query', NULL, '{"query_sql": "x", "query_description": "x", "query_reads": []}'),
             ('add_context_document', 'x', '{"title": "x"}'), ('update_context_document', 'x', '{"title": "x"}'),
             ('add_tag', NULL, '{"change_type": "add_tag", "ref": null, "column": "c", "expected_version": 0}')) AS c (type, target, more),
     jsonb_object_keys('{"target": 0, "detail": 0}' || more::jsonb) AS key
UNION ALL
SELECT statement, base::jsonb, unnest(keys::text[]) FROM (VALUES
    (format('catalog_apply(%L, ''[]'', $1)', :'t'), '{}', '{dry_run,note,insight_ids}'),
    (format('catalog_rollback(%s, $1)', :changeset), '{}', '{dry_run,note,skip_conflicts}'),
    (format('catalog_move(%L, ''mcp:dataset:(registered,lake,u)'', $1)', :'t'), '{}', '{dry_run,note,on_conflict}'),
    ('catalog_fetch(catalog_define(''tag'', $1))', '{"name": "y"}', '{ref,name,slug,display_name,description,owners,parent}'),
    ('catalog_fetch(catalog_define(''glossary_term'', $1))', '{"name": "y"}',
     '{ref,name,slug,parent,domain,synonyms,related_terms,formula,mappings,status}'),
    ('catalog_fetch(catalog_define(''data_product'', $1))', '{"ref": "mcp:data_product:x"}',
     '{name,slug,assets,sla,consumers,quality_checks,documentation,status,version}'),
    ('catalog_fetch(catalog_write_page($1))', '{"title": "y"}', '{ref,slug,title,summary,body,references}'),
    ('catalog_fetch(catalog_capture($1))', '{"text": "y"}', '{entity,text,category,refs,suggested_changes}'),
    ('catalog.shown_value(''page'', $1)', '{}', '{references}')) AS p (statement, base, keys)
UNION ALL
SELECT format('catalog.shown_value(%L, $1 -> ''value'')', aspect), '{}', 'value'
FROM unnest('{domain,glossary_terms,assets,curated_queries,quality_checks,page}'::text[]) AS aspect;
GRANT SELECT ON call_template, odd TO curator;

CREATE FUNCTION public.failure(statement text, argument jsonb) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE 'SELECT ' || statement USING argument;
    RAISE SQLSTATE 'UNDO0';
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END
$$;

SET ROLE curator;
CREATE TEMP TABLE tried AS SELECT statement, key, value, failure(statement, base || jsonb_build_object(key, value)) FROM call_template, odd;
SELECT is_empty($$SELECT statement, key, left(value::text, 60), left(failure, 100) FROM tried
                  WHERE failure !~ '^(UNDO0|22023|22P02|42704|54000|55000)'$$, 'no error but the stated ones');
SELECT is_empty($$SELECT statement FROM tried GROUP BY statement HAVING NOT bool_or(failure ~ '^UNDO0')$$, 'each statement also succeeds');
RESET ROLE;

SELECT is_empty('SELECT * FROM catalog_verify()');
SELECT * FROM finish();
ROLLBACK;
