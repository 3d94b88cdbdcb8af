-- Cursors, and the route /api/v1/views/{name}, which gives a page of a public view.
--
-- A cursor is a text that tells where a page of a list ended.  The next page then starts from an index, whereas an
-- offset reads all the rows before it.  A cursor holds only values that its page showed, and grants nothing.

-- "list" names the list with its filters and order.  The cursor has a digest of it, so that no other list accepts it.
CREATE FUNCTION catalog_http.make_cursor(list text, place jsonb) RETURNS text
LANGUAGE sql STABLE STRICT
RETURN translate(encode(substr(sha256(convert_to(list, 'UTF8')), 1, 6) || convert_to(place::text, 'UTF8'), 'base64'), E'+/=\n', '-_');
COMMENT ON FUNCTION catalog_http.make_cursor IS 'a cursor that stands for a place in a list, in characters that are safe in a URL';

CREATE FUNCTION catalog_http.refuse_cursor() RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE invalid_parameter_value USING
        MESSAGE = 'the cursor does not belong to this list',
        HINT = 'Pass the cursor of the previous page unchanged, with the same filters and order.';
END
$$;
COMMENT ON FUNCTION catalog_http.refuse_cursor IS 'raises the error for a cursor that is malformed, or is from another list';

CREATE FUNCTION catalog_http.read_cursor(list text, given text) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    decoded text;
    place jsonb;
BEGIN
    IF given IS NULL THEN
        RETURN NULL;
    END IF;
    BEGIN
        IF length(given) <= 8000 THEN
            decoded := convert_from(substr(decode(rpad(translate(given, '-_', '+/'), (length(given) + 3) / 4 * 4, '='), 'base64'), 7),
                                    'UTF8');
        END IF;
        -- No cursor of ours has an exponent outside its strings, and a number such as 1e131000 would be printed in full.
        IF regexp_replace(decoded, $string$"(\\.|[^"\\])*"$string$, '', 'g') !~ '[0-9][eE]' THEN
            place := decoded::jsonb;
        END IF;
    EXCEPTION WHEN data_exception THEN
        place := NULL;
    END;
    IF catalog_http.make_cursor(list, place) IS DISTINCT FROM given THEN
        PERFORM catalog_http.refuse_cursor();
    END IF;
    RETURN place;
END
$$;
COMMENT ON FUNCTION catalog_http.read_cursor IS 'the place that a cursor of this list stands for; NULL for NULL, and else an error';

-- An array column matches if it contains the value, and a parameter that is given several times matches any of its
-- values.  One value is compared by a plain "=", since only that tells the planner that the column needs no sorting.
CREATE FUNCTION catalog_http.view_filters(viewed regclass, columns text[], parameters jsonb) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    reserved CONSTANT text[] := ARRAY['limit', 'offset', 'order', 'from_cursor'];
BEGIN
    RETURN (
        SELECT coalesce(string_agg(
                   format(CASE WHEN t.typcategory = 'A' THEN 'v.%1$I && %2$L'
                               WHEN cardinality(given) = 1 THEN 'v.%1$I OPERATOR(%3$s.=) %5$L::%4$s'
                               ELSE 'v.%1$I OPERATOR(%3$s.=) ANY (%2$L::%4$s[])' END,
                          a.attname, given, t.typnamespace::regnamespace, t.oid::regtype, given[1]), ' AND ' ORDER BY a.attnum), 'true')
        FROM jsonb_each(parameters - reserved) p
        CROSS JOIN catalog_http.choose(p.key, columns || reserved, 'parameter') AS chosen
        CROSS JOIN catalog_http.as_list(p.value) AS given
        JOIN pg_attribute a ON a.attrelid = viewed AND a.attname = chosen
        JOIN pg_type t ON t.oid = a.atttypid);
END
$$;
COMMENT ON FUNCTION catalog_http.view_filters IS 'the WHERE clause for the parameters of a query string that name columns of the view v';

-- A view is sorted by the requested columns and then by all the others, so that the order is total and no row is on two
-- pages.  Each key is {"name", "descending", "type", "schema", "is_scalar"}.  "schema" is that of the type and its
-- operators.  A cursor can hold the value of a scalar, because its text in JSON says all that its order depends on.
CREATE FUNCTION catalog_http.sort_keys(viewed regclass, columns text[], requested text[]) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (
        SELECT jsonb_agg(jsonb_build_object(
                   'name', k.name, 'descending', k.descending, 'type', t.oid::regtype::text, 'schema', t.typnamespace::regnamespace::text,
                   'is_scalar', t.typcategory IN ('B', 'D', 'N', 'S') OR t.typname = 'mcp_ref') ORDER BY k.position)
        FROM (SELECT DISTINCT ON (1) catalog_http.choose(regexp_replace(term, '\.(asc|desc)$', ''), columns, 'column') AS name,
                     term LIKE '%.desc' AS descending, position
              FROM unnest(string_to_array(array_to_string(requested, ','), ',') || columns) WITH ORDINALITY AS u (term, position)
              ORDER BY 1, position) k
        JOIN pg_attribute a ON a.attrelid = viewed AND a.attname = k.name
        JOIN pg_type t ON t.oid = a.atttypid);
END
$$;
COMMENT ON FUNCTION catalog_http.sort_keys IS 'the keys by which a page of a view is sorted, given the parameter "order"';

-- Nulls come last in both directions, but an index that is read backward has them first.  So the first "settled" keys,
-- which the caller knows to be null in all rows or in none, get a plain DESC.
CREATE FUNCTION catalog_http.order_clause(keys jsonb, settled integer) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (SELECT string_agg(format('v.%I %s', key ->> 'name', CASE WHEN NOT (key -> 'descending')::boolean THEN 'ASC'
                                                                     WHEN n <= settled THEN 'DESC' ELSE 'DESC NULLS LAST' END), ', ' ORDER BY n)
            FROM jsonb_array_elements(keys) WITH ORDINALITY AS k (key, n));
END
$$;
COMMENT ON FUNCTION catalog_http.order_clause IS 'the ORDER BY clause for sort keys of the view v';

-- "after" has the values of the first keys in the last row of the previous page.  An OR of conditions would not use an
-- index, so the rows that follow are split into parts that each do.  After the values (1, 2) of the keys (a, b), the
-- parts are "a = 1 AND b > 2", "a = 1 AND b IS NULL", "a > 1" and "a IS NULL".
CREATE FUNCTION catalog_http.parts_after(keys jsonb, after jsonb) RETURNS TABLE (condition text, settled integer)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    same text := 'true';
    key jsonb;
    comparison text;
BEGIN
    IF after = '[]' THEN
        RETURN QUERY SELECT format(test, keys #>> '{0,name}'), 1
                     FROM unnest(CASE WHEN keys #> '{0,descending}' = 'true' THEN ARRAY['v.%I IS NOT NULL', 'v.%I IS NULL']
                                      ELSE ARRAY['true'] END) AS test;
    END IF;
    FOR n IN 1 .. jsonb_array_length(after) LOOP
        key := keys -> (n - 1);
        IF key -> 'is_scalar' IS DISTINCT FROM 'true' THEN
            PERFORM catalog_http.refuse_cursor();
        ELSIF after ->> (n - 1) IS NULL THEN
            same := format('%s AND v.%I IS NULL', same, key ->> 'name');
        ELSE
            comparison := '%s AND v.%I OPERATOR(%s.%s) %L::%s';
            RETURN QUERY VALUES
                (format(comparison, same, key ->> 'name', key ->> 'schema', CASE key -> 'descending' WHEN 'true' THEN '<' ELSE '>' END,
                        after ->> (n - 1), key ->> 'type'), n),
                (format('%s AND v.%I IS NULL', same, key ->> 'name'), n);
            same := format(comparison, same, key ->> 'name', key ->> 'schema', '=', after ->> (n - 1), key ->> 'type');
        END IF;
    END LOOP;
END
$$;
COMMENT ON FUNCTION catalog_http.parts_after IS 'conditions that together select the rows of the view v after a place in its order';

-- The result is NULL if the rows first differ in an array or in JSON, or if the values are too long for a URL.
CREATE FUNCTION catalog_http.values_between(keys jsonb, last_row jsonb, next_row jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    after jsonb := jsonb_build_array();
    name text;
BEGIN
    FOR n IN 0 .. jsonb_array_length(keys) - 1 LOOP
        name := keys -> n ->> 'name';
        after := after || jsonb_build_array(last_row -> name);
        EXIT WHEN keys -> n -> 'is_scalar' = 'false' OR octet_length(after::text) > 4500;
        IF last_row -> name <> next_row -> name THEN
            RETURN after;
        END IF;
    END LOOP;
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION catalog_http.values_between IS 'the values of a row''s first sort keys, as many as it takes to tell it from the next row';

-- The cursor's place is {"after", "skip"}: the next page starts "skip" rows past the values "after".  "skip" is 0 unless
-- values_between() found no values for the end of a page.
CREATE FUNCTION catalog_http.page_view(name text, parameters jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    page_size CONSTANT integer := catalog_http.bounded('limit', parameters ->> 'limit', 100, 1, 1000);
    skipped CONSTANT integer := catalog_http.bounded('offset', parameters ->> 'offset', 0, 0, 2000000000);
    viewed CONSTANT regclass := (SELECT oid FROM pg_class
                                 WHERE relnamespace = 'catalog'::regnamespace AND relkind = 'v' AND relname = name::name);
    columns CONSTANT text[] := ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = viewed AND attnum > 0 ORDER BY attnum);
    filters text;
    keys jsonb;
    ordering text;
    list text;
    place jsonb;
    passed bigint;
    parts text;
    found_rows jsonb;
    after jsonb;
BEGIN
    IF viewed IS NULL THEN
        RAISE undefined_object USING MESSAGE = format('there is no view "%s"', name), HINT = '/openapi.json lists them.';
    END IF;
    filters := catalog_http.view_filters(viewed, columns, parameters);
    keys := catalog_http.sort_keys(viewed, columns, catalog_http.as_list(parameters -> 'order'));
    ordering := catalog_http.order_clause(keys, 0);
    list := concat_ws(' ', viewed, filters, ordering);

    place := coalesce(catalog_http.read_cursor(list, parameters ->> 'from_cursor'), '{"after": [], "skip": 0}');
    IF jsonb_typeof(place -> 'after') IS DISTINCT FROM 'array' OR coalesce(place ->> 'skip', '') !~ '^[0-9]{1,10}$' THEN
        PERFORM catalog_http.refuse_cursor();
    END IF;
    passed := (place ->> 'skip')::bigint + skipped;

    -- One extra row is read, to tell whether there is a next page.
    SELECT string_agg(format('(SELECT * FROM %s v WHERE %s AND %s ORDER BY %s LIMIT %s)',
                             viewed, filters, condition, catalog_http.order_clause(keys, settled), passed + page_size + 1), ' UNION ALL ')
    INTO parts FROM catalog_http.parts_after(keys, place -> 'after');

    -- plpgsql_check would warn of SQL injection: it cannot tell that the clauses were built with %I and %L.
    PERFORM 'PRAGMA:DISABLE:SECURITY_WARNINGS';
    EXECUTE format('SELECT coalesce(jsonb_agg(page), ''[]'') FROM (SELECT * FROM (%s) v ORDER BY %s LIMIT %s OFFSET %s) page',
                   coalesce(parts, format('SELECT * FROM %s WHERE false', viewed)), ordering, page_size + 1, passed)
    INTO found_rows;
    IF jsonb_array_length(found_rows) <= page_size THEN
        RETURN jsonb_build_object('rows', found_rows, 'next_offset', NULL, 'next_cursor', NULL);
    END IF;

    after := catalog_http.values_between(keys, found_rows -> (page_size - 1), found_rows -> page_size);
    place := CASE WHEN after IS NULL THEN place || jsonb_build_object('skip', passed + page_size)
                  ELSE jsonb_build_object('after', after, 'skip', 0) END;
    RETURN jsonb_build_object('rows', found_rows - page_size, 'next_offset', skipped + page_size,
                              'next_cursor', catalog_http.make_cursor(list, place));
END
$$;
COMMENT ON FUNCTION catalog_http.page_view IS 'a page of a public view, filtered and sorted by the parameters of a query string';
