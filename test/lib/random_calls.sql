-- Set-up for testing concurrent curation: a few datasets, and any_call(), which makes one random write.
-- The writes choose among very few names, so that concurrent sessions often collide.

CREATE ROLE curator;
SELECT catalog_add_connection('lake', 'registered', '{"governed": true}');
SELECT catalog_register('lake', jsonb_build_object('path', ARRAY['db', s, t], 'columns', '[{"name": "a", "type": "int"}, {"name": "b", "type": "int"}]'::jsonb))
FROM unnest('{a,b}'::text[]) AS s, unnest('{a,b}'::text[]) AS t;
SELECT catalog_set_persona('curators', '{curator}', '{*}', '{}', '{curate}');
SELECT catalog_set_space_owners('mcp:space:(registered,lake,db)', '{curator}');
SELECT catalog_grant('mcp:dataset:(registered,lake,db.a.a)', 'postgres', 'read');

CREATE FUNCTION pick(VARIADIC choices text[]) RETURNS text LANGUAGE sql
RETURN choices[1 + floor(random() * cardinality(choices))::int];
CREATE FUNCTION word() RETURNS text LANGUAGE sql RETURN pick('x', 'y', 'z');
CREATE FUNCTION space() RETURNS mcp_ref LANGUAGE sql RETURN mcp_space('registered', 'lake', ARRAY['db', pick('a', 'b')]);
CREATE FUNCTION dataset() RETURNS mcp_ref LANGUAGE sql RETURN mcp_dataset('registered', 'lake', mcp_ref_path(space()) || pick('a', 'b'));
CREATE FUNCTION col() RETURNS mcp_ref LANGUAGE sql RETURN mcp_column(dataset(), pick('a', 'b'));
CREATE FUNCTION data() RETURNS text LANGUAGE sql RETURN pick(dataset()::text, col()::text);
CREATE FUNCTION change() RETURNS jsonb LANGUAGE sql
RETURN jsonb_build_object('ref', data(), 'detail', word(),
                          'change_type', pick('add_tag', 'add_tag', 'remove_tag', 'add_owner', 'update_description'));
CREATE FUNCTION latest() RETURNS bigint LANGUAGE sql SECURITY DEFINER RETURN (SELECT max(id) FROM catalog_store.changeset);
CREATE FUNCTION insight(wanted text) RETURNS mcp_ref LANGUAGE sql
RETURN coalesce((SELECT ref FROM catalog.insights WHERE status = wanted ORDER BY random() LIMIT 1), 'mcp:insight:0');

CREATE FUNCTION any_call() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    entity CONSTANT text := pick('tag', 'tag', 'domain', 'glossary_term', 'data_product');
    named CONSTANT text := format('mcp:%s:%s', entity, word());
    recent CONSTANT bigint := latest() - floor(random() * 3);
BEGIN
    CASE floor(random() * 20)
    WHEN 0, 1 THEN PERFORM catalog_apply(NULL, jsonb_build_array(change(), change(), change()));
    WHEN 2 THEN PERFORM catalog_apply(NULL, jsonb_build_array(change(), change() || jsonb_build_object('change_type', pick('set_domain', 'add_glossary_term'))));
    WHEN 3 THEN PERFORM catalog_apply(named, jsonb_build_array(change(), jsonb_build_object('change_type', 'add_owner', 'detail', word())));
    WHEN 4, 5 THEN PERFORM catalog_define(entity, jsonb_build_object('name', word(), 'description', word()));
    WHEN 6 THEN PERFORM catalog_define('domain', jsonb_build_object('ref', 'mcp:domain:' || word(), pick('parent', 'parent', 'slug'), word()));
    WHEN 7 THEN PERFORM catalog_define('data_product', jsonb_build_object('ref', 'mcp:data_product:' || word(), 'assets', ARRAY[data(), data()]));
    WHEN 8 THEN PERFORM catalog_define('glossary_term', jsonb_build_object('ref', 'mcp:glossary_term:' || word(), pick('domain', 'slug'), word()));
    WHEN 9, 10 THEN PERFORM catalog_delete_definition(pick(named, named, 'mcp:knowledge_page:' || word()), true);
    WHEN 11 THEN PERFORM catalog_write_page(jsonb_build_object('slug', word(), 'title', word(), 'body', data()));
    WHEN 12 THEN PERFORM catalog_move(dataset(), dataset(), '{"on_conflict": "keep"}');
    WHEN 13 THEN PERFORM CASE WHEN random() < 0.5 THEN catalog_move(space(), space(), '{"on_conflict": "overwrite"}')
                              ELSE catalog_move(col(), col(), '{"on_conflict": "overwrite"}') END;
    WHEN 14 THEN PERFORM CASE WHEN random() < 0.4 THEN to_jsonb(catalog_capture(jsonb_build_object('text', 'x', 'refs', data())))
                              ELSE catalog_review(insight('pending'), 'approve') END;
    WHEN 15 THEN PERFORM catalog_apply(NULL, change(), jsonb_build_object('insight_ids', ARRAY[insight('approved'), insight('approved')]));
    ELSE PERFORM catalog_rollback(coalesce(recent, 0), '{"skip_conflicts": true}');
    END CASE;
EXCEPTION
    -- These errors are expected: the chosen entity may be missing, its name taken, or its value changed meanwhile.
    WHEN undefined_object OR object_not_in_prerequisite_state OR invalid_parameter_value THEN
        NULL;
END
$$;
