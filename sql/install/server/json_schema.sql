-- Turns the short notation of server/responses/ into JSON Schema, for /openapi.json.
--
-- Each file there is one JSON object.  A key that begins with a capital letter names a schema.  Any other key is
-- an operationId, and gives that operation's response; for a view or a function that returns rows, it gives one row.
-- An operation needs no entry if its SQL types say everything: no result or column is jsonb, and none can be null.
--
-- A schema is written as one of these:
--
--   "type | type -- Description."    one of these types.  The description is optional.
--   {"key": schema, "key?": schema}  an object.  A key with "?" may be absent.
--   [schema]                         an array
--
-- A type is string, integer, number, boolean, null, true, any, time (ISO 8601), ref (an mcp_ref), a 'literal',
-- the Name of a schema, type[], map<type> (an object with any keys), or camel<Name> (that schema after
-- catalog_http.camel).
--
-- An object may have these special keys:
--
--   "--": "Description."
--   "...": "Name, Name"    It also has the keys of those objects.  Its own keys override them.
--   "*": schema            It may have any other keys, with such values.
--   "@columns": "name"     It has the columns of this view or function, none of them null.  A key of its own
--                          replaces a column's type, or extends it if it begins with "|" or "--", as in "| null".
--                          Only the outermost object of an entry may have this key.

CREATE VIEW catalog_store.response_notation (name, notation) AS
TABLE catalog_store.access_responses
UNION ALL TABLE catalog_store.connection_responses
UNION ALL TABLE catalog_store.curation_responses
UNION ALL TABLE catalog_store.dataset_responses
UNION ALL TABLE catalog_store.definition_responses
UNION ALL TABLE catalog_store.event_responses
UNION ALL TABLE catalog_store.inbox_responses
UNION ALL TABLE catalog_store.job_responses
UNION ALL TABLE catalog_store.lineage_responses
UNION ALL TABLE catalog_store.notifier_responses
UNION ALL TABLE catalog_store.profile_responses
UNION ALL TABLE catalog_store.route_responses
UNION ALL TABLE catalog_store.server_responses;
COMMENT ON VIEW catalog_store.response_notation IS 'every named schema and every operation''s response, in the short notation';

CREATE FUNCTION catalog_store.type_notation(of_type oid) RETURNS text
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (SELECT CASE WHEN t.oid = 'jsonb'::regtype THEN 'any'
                        WHEN t.typcategory = 'A' THEN catalog_store.type_notation(t.typelem) || '[]'
                        WHEN t.typcategory = 'B' THEN 'boolean'
                        WHEN t.oid = ANY ('{int2,int4,int8}'::regtype[]) THEN 'integer'
                        WHEN t.typcategory = 'N' THEN 'number'
                        WHEN t.typcategory = 'D' THEN 'time'
                        WHEN t.typname = 'mcp_ref' THEN 'ref'
                        ELSE 'string' END
            FROM pg_type t WHERE t.oid = of_type);
END
$$;
COMMENT ON FUNCTION catalog_store.type_notation IS 'an SQL type in the short notation';

CREATE VIEW catalog_store.result_column (source, name, type) AS
SELECT 'catalog.' || c.relname COLLATE "default", a.attname::text COLLATE "default", a.atttypid
FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0
WHERE c.relnamespace = 'catalog'::regnamespace AND c.relkind = 'v'
UNION ALL
SELECT 'catalog_' || f.name, a.name COLLATE "default", a.type
FROM catalog_store.http_function f JOIN pg_proc p USING (oid), unnest(p.proargnames, p.proallargtypes, p.proargmodes) AS a (name, type, mode)
WHERE f.is_public AND a.mode IN ('o', 't');
COMMENT ON VIEW catalog_store.result_column IS 'the columns of each public view, and of each public function that returns rows';

-- For example, if the column "error" is a string, the key "error": "| null" becomes "error": "string | null".
CREATE FUNCTION catalog_store.with_columns(notation jsonb, columns jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE
RETURN notation || (
    SELECT jsonb_build_object('@columns', columns)
           || coalesce(jsonb_object_agg(key, (columns ->> key) || ' ' || value) FILTER (WHERE value ~ '^(\||--)'), '{}')
    FROM jsonb_each_text(notation));
COMMENT ON FUNCTION catalog_store.with_columns IS
    'an object''s notation with these columns in place of the name in "@columns", and with their types in the keys that extend them';

-- Here and below, "named" is a JSON object with the notation of every named schema.
CREATE FUNCTION catalog_store.named_notation(name text, named jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT named ? name THEN
        RAISE internal_error USING MESSAGE = format('no response schema is named "%s"', name);
    END IF;
    RETURN named -> name;
END
$$;
COMMENT ON FUNCTION catalog_store.named_notation IS 'the notation of the schema with this name, or an error';

CREATE FUNCTION catalog_store.type_schema(type text, named jsonb, in_camel_case boolean) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF type IN ('string', 'integer', 'number', 'boolean', 'null') THEN
        RETURN jsonb_build_object('type', type);
    ELSIF type IN ('any', 'true', 'time', 'ref') THEN
        RETURN '{"any": {}, "true": {"type": "boolean", "enum": [true]}, "time": {"type": "string", "format": "date-time"},
                 "ref": {"type": "string", "pattern": "^mcp:"}}'::jsonb -> type;
    ELSIF type LIKE '''%''' THEN
        RETURN jsonb_build_object('type', 'string', 'enum', ARRAY[btrim(type, '''')]);
    ELSIF type LIKE '%[]' THEN
        RETURN jsonb_build_object('type', 'array', 'items', catalog_store.type_schema(left(type, -2), named, in_camel_case));
    ELSIF type LIKE 'map<%>' THEN
        RETURN jsonb_build_object('type', 'object',
                                  'additionalProperties', catalog_store.type_schema(substr(left(type, -1), 5), named, in_camel_case));
    ELSIF type LIKE 'camel<%>' THEN
        RETURN catalog_store.type_schema(substr(left(type, -1), 7), named, true);
    ELSIF jsonb_typeof(catalog_store.named_notation(type, named)) = 'object' AND in_camel_case THEN
        -- A $ref would point to the schema with snake_case keys, so write the camelCase one out in full.
        RETURN catalog_store.json_schema(named -> type, named, true);
    END IF;
    RETURN jsonb_build_object('$ref', '#/components/schemas/' || type);
END
$$;
COMMENT ON FUNCTION catalog_store.type_schema IS 'the JSON Schema of one type of the notation';

-- Code generators handle a list of values or of types better than anyOf.  So this tries, in order: an enum if all the
-- alternatives are string literals or null; one schema with "null" added to its type; a list of plain types; and anyOf.
CREATE FUNCTION catalog_store.union_schema(alternatives jsonb[]) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    listed CONSTANT jsonb := to_jsonb(alternatives);
    not_null CONSTANT jsonb[] := array_remove(alternatives, '{"type": "null"}');
    is_nullable CONSTANT boolean := not_null <> alternatives;
    literals CONSTANT jsonb := jsonb_path_query_array(listed, '$[*].enum[*] ? (@.type() == "string")');
    types CONSTANT jsonb := jsonb_path_query_array(listed, '$[*].type');
BEGIN
    IF jsonb_array_length(literals) = cardinality(not_null) THEN
        RETURN CASE WHEN is_nullable THEN jsonb_build_object('type', ARRAY['string', 'null'], 'enum', literals || '[null]')
                    ELSE jsonb_build_object('type', 'string', 'enum', literals) END;
    ELSIF cardinality(not_null) = 1 AND not_null[1] ? 'type' AND NOT not_null[1] ? 'enum' THEN
        RETURN not_null[1] || jsonb_build_object('type', types);
    ELSIF NOT listed @? '$[*].keyvalue() ? (@.key != "type")' THEN
        RETURN jsonb_build_object('type', types);
    END IF;
    RETURN jsonb_build_object('anyOf', listed);
END
$$;
COMMENT ON FUNCTION catalog_store.union_schema IS 'the JSON Schema of a value that fits one of several schemas';

CREATE FUNCTION catalog_store.object_keys(notation jsonb, named jsonb, in_camel_case boolean)
RETURNS TABLE (name text, is_required boolean, schema jsonb)
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- If a key occurs twice, the object's own (1) overrides one included with "..." (2), which overrides a column (3).
    RETURN QUERY
    SELECT DISTINCT ON (k.name) k.name, k.is_required, k.schema
    FROM (SELECT CASE WHEN in_camel_case THEN catalog_http.camel_key(rtrim(m.key, '?')) ELSE rtrim(m.key, '?') END, m.key NOT LIKE '%?',
                 catalog_store.json_schema(m.value, named, in_camel_case), part.precedence
          FROM (VALUES (notation - '{--,...,*,@columns}'::text[], 1), (notation -> '@columns', 3)) AS part (members, precedence),
               jsonb_each(part.members) AS m
          UNION ALL
          SELECT i.*, 2
          FROM string_to_table(notation ->> '...', ', ') AS included,
               catalog_store.object_keys(catalog_store.named_notation(regexp_replace(included, '^camel<|>$', '', 'g'), named), named,
                                         in_camel_case OR included LIKE 'camel<%') AS i
         ) AS k (name, is_required, schema, precedence)
    ORDER BY k.name, k.precedence;
END
$$;
COMMENT ON FUNCTION catalog_store.object_keys IS 'the keys of an object in the notation, with those of its columns and included objects';

-- An object's schema does not forbid other keys, so that a client goes on working when a release adds one.
CREATE FUNCTION catalog_store.json_schema(notation jsonb, named jsonb DEFAULT '{}', in_camel_case boolean DEFAULT false) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    description text;
    type text;
    alternatives jsonb[] := ARRAY[]::jsonb[];
    schema jsonb;
BEGIN
    CASE jsonb_typeof(notation)
    WHEN 'array' THEN
        schema := jsonb_build_object('type', 'array', 'items', catalog_store.json_schema(notation -> 0, named, in_camel_case));
    WHEN 'object' THEN
        description := notation ->> '--';
        SELECT jsonb_strip_nulls(jsonb_build_object(
                   'type', 'object', 'properties', jsonb_object_agg(k.name, k.schema),
                   'required', array_agg(k.name ORDER BY k.name COLLATE "C") FILTER (WHERE k.is_required),
                   'additionalProperties', catalog_store.json_schema(notation -> '*', named, in_camel_case)))
        INTO schema FROM catalog_store.object_keys(notation, named, in_camel_case) AS k;
    ELSE
        description := nullif(split_part(notation #>> '{}', ' -- ', 2), '');
        FOREACH type IN ARRAY string_to_array(split_part(notation #>> '{}', ' -- ', 1), ' | ') LOOP
            alternatives := alternatives || catalog_store.type_schema(type, named, in_camel_case);
        END LOOP;
        schema := CASE cardinality(alternatives) WHEN 1 THEN alternatives[1] ELSE catalog_store.union_schema(alternatives) END;
    END CASE;
    RETURN CASE WHEN description IS NULL THEN schema ELSE schema || jsonb_build_object('description', description) END;
END
$$;
COMMENT ON FUNCTION catalog_store.json_schema IS 'the JSON Schema of anything in the notation; "named" holds the schemas that it may name';
