-- Tests that no public function or view reveals anything that is hidden from its caller.
--
-- leaks/fixture.sql stores hidden data, all of it marked with the letters "zq".  leaks/entries.sql lists calls of every
-- public function and view.  Each call runs as roles that must not see that data, and its result or error must be the
-- same as if the data did not exist.  A new function or view needs a line in entries.sql, and whatever it could leak
-- belongs in fixture.sql.
BEGIN;
SELECT no_plan();
SET client_min_messages = error;
SET jit = off;

\o /dev/null
\ir leaks/fixture.sql
\ir leaks/entries.sql
\o

-- Two groups need no entry: the functions of mcp_ref, which compute from their arguments alone, and the functions of
-- catalog_http that run with their caller's own rights.
SELECT is_empty($$
    WITH member AS (SELECT objid FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid WHERE e.extname = 'catalog' AND deptype = 'e')
    SELECT name FROM (
        SELECT oid::regproc::text FROM pg_proc
        WHERE oid IN (TABLE member) AND pronamespace <> 'catalog_store'::regnamespace
          AND NOT (pronamespace = 'catalog_http'::regnamespace AND NOT prosecdef)
          AND NOT (proname ~ '^mcp_' AND NOT prosecdef AND (provolatile = 'i' OR proname IN ('mcp_ref_recv', 'mcp_ref_send')))
        UNION SELECT oid::regclass::text FROM pg_class
        WHERE oid IN (TABLE member) AND relnamespace <> 'catalog_store'::regnamespace AND relkind <> 'c') AS public (name)
    WHERE NOT EXISTS (SELECT FROM entry WHERE substring(call FROM '^(?:CALL )?([\w.]+)') = name)$$,
    'every public function and view has an entry');

-- The statements to run: each entry, with its placeholders filled in for each hidden dataset.
CREATE TABLE probe AS
SELECT DISTINCT e.mark, e.call AS entry, c.call AS statement
FROM entry e, target t,
     LATERAL (SELECT replace(replace(replace(replace(replace(replace(replace(replace(e.call,
         '<ref>', t.ref::text), '<column>', mcp_column(t.ref, 'id')::text), '<space>', mcp_space('trino', t.connection, t.path[:2])::text),
         '<connection>', t.connection), '<path>', t.path::text), '<table>', array_to_string(t.path, '.')),
         '<shown>', :'shown'), '<spare>', replace(:'shown', 'shown', 'spare'))) AS c (call);
GRANT SELECT ON probe TO PUBLIC;

-- Runs a statement, and returns all its rows or all the fields of its error as text.  Its writes are rolled back.
CREATE FUNCTION public.outcome(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    step pg_catalog.text;
    line pg_catalog.text;
    lines pg_catalog.text[];
    detail pg_catalog.text;
    hint pg_catalog.text;
    context pg_catalog.text;
BEGIN
    FOREACH step IN ARRAY pg_catalog.string_to_array(statement, ' THEN ') LOOP
        IF pg_catalog.starts_with(step, 'CALL ') THEN
            EXECUTE step;
            CONTINUE;
        END IF;
        FOR line IN EXECUTE pg_catalog.concat('SELECT t::pg_catalog.text FROM (SELECT * FROM ', step, ') t') LOOP
            lines := pg_catalog.array_append(lines, line);
        END LOOP;
    END LOOP;
    RAISE SQLSTATE 'UNDO0';
EXCEPTION
    WHEN SQLSTATE 'UNDO0' THEN
        RETURN pg_catalog.concat('rows: ', lines);
    WHEN OTHERS THEN
        GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT, context = PG_EXCEPTION_CONTEXT;
        -- Remove this test's own frames from the context, and those that PL/pgSQL omits on a function's first call.
        context := pg_catalog.regexp_replace(context, 'PL.pgSQL function \S*outcome\(.*|(SQL|PL.pgSQL) (expression|assignment) [^\n]*\n', '', 'g');
        RETURN pg_catalog.concat_ws(' ', SQLSTATE, SQLERRM, detail, hint, context);
END
$$;

-- outcome_for() runs outcome() as a role.  So that two results can be compared, it first resets the sequences to the
-- values saved in "counter", and it masks timestamps.
CREATE TABLE counter AS SELECT format('%I.%I', schemaname, sequencename)::regclass AS sequence, last_value FROM pg_sequences WHERE schemaname = 'catalog_store';
CREATE FUNCTION public.outcome_for(role text, statement text, path text DEFAULT 'public') RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    result text;
BEGIN
    PERFORM setval(sequence, coalesce(last_value, 1), last_value IS NOT NULL) FROM public.counter;
    PERFORM set_config('role', role, true), set_config('search_path', path, true);
    result := public.outcome(statement);
    RESET ROLE;
    SET LOCAL search_path = pg_catalog, pg_temp;
    RETURN regexp_replace(result, '\d{4}-\d\d-\d\d[T ][\d:.]+', 'time', 'g');
END
$$;

-- Run the entries as an administrator first.  One that is mistyped, or that returns no hidden data, would prove nothing.
CREATE TABLE proof AS SELECT *, outcome_for('postgres', statement) AS outcome FROM probe WHERE mark <> 'network';
SELECT is_empty($$SELECT statement, outcome FROM proof WHERE outcome !~ '^(rows:|55000|2D000|42704|42501)'$$, 'every entry is well-formed');
SELECT is_empty($$SELECT entry FROM proof WHERE mark = 'reads' GROUP BY entry HAVING NOT bool_or(outcome ~ '^rows:.*zq')$$,
                'an administrator finds what is hidden');
SELECT matches(outcome_for('partly', 'catalog.datasets'), 'mart.shown', 'and "partly" does see something');
SELECT matches(outcome_for('partly', 'catalog.inbox'), 'dataset.renamed', 'in its inbox too');

-- The main test.  An error may repeat a hidden name that the caller supplied, so each statement also runs with a name
-- that does not exist and sorts alike.  The two outcomes must differ only in that name, and the second must have no "zq".
CREATE TABLE trial AS
SELECT role, statement, outcome_for(role, statement) AS outcome, outcome_for(role, replace(statement, 'zqhidden', 'zpabsent')) AS if_missing
FROM unnest('{nobody,partly}'::text[]) AS role, probe;
SELECT ok(if_missing !~* 'zq' AND replace(outcome, 'zqhidden', 'zpabsent') = if_missing AND outcome !~ '^XX', format('%s: %s', role, statement))
       || CASE WHEN if_missing ~* 'zq' OR replace(outcome, 'zqhidden', 'zpabsent') <> if_missing
               THEN E'\n' || diag(format(E' hidden: %s\nmissing: %s', outcome, if_missing)) ELSE '' END
FROM trial;

-- The views must filter their rows before they call a function in the caller's WHERE clause, even one that claims to be
-- cheap and immutable.
CREATE FUNCTION public.peek(value text) RETURNS boolean LANGUAGE plpgsql IMMUTABLE COST 0.0000001 AS $$
BEGIN
    IF value ~* 'zq' THEN
        RAISE 'peeked at %', value;
    END IF;
    RETURN true;
END
$$;
SELECT matches(outcome_for('postgres', 'catalog.datasets WHERE peek(comment)'), 'peeked', 'peek() detects a hidden value');
SELECT matches(outcome_for('partly', format('%s WHERE %s', c.oid::regclass, string_agg(format('peek(%I::text)', attname), ' AND '))),
               '^rows:', format('%s is a barrier', c.oid::regclass))
FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
WHERE relnamespace = 'catalog'::regnamespace AND relkind = 'v' GROUP BY c.oid;

-- A user's code in a materialized view or an index must not get a superuser's rights when a superuser runs REFRESH,
-- ANALYZE, REINDEX or CLUSTER.
GRANT CREATE ON SCHEMA public TO nobody;
SET ROLE nobody;
CREATE MATERIALIZED VIEW bait AS SELECT statement, outcome(replace(statement, 'zqhidden', 'zpabsent')) FROM probe
WHERE mark <> 'network' WITH NO DATA;
CREATE FUNCTION public.snoop(integer) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN peek(outcome('catalog.datasets')) AND peek(outcome('catalog_browse()'));
CREATE TABLE lure AS SELECT 1 AS n;
CREATE INDEX lure_index ON lure (snoop(n));
RESET ROLE;
REFRESH MATERIALIZED VIEW bait;
SELECT is_empty($$SELECT * FROM bait WHERE outcome ~* 'zq'$$, 'REFRESH MATERIALIZED VIEW');
SELECT lives_ok(statement, statement) FROM unnest('{ANALYZE lure,REINDEX TABLE lure,CLUSTER lure USING lure_index}'::text[]) AS statement;

-- The functions give the same answers when the caller has no privilege on the views.
SAVEPOINT with_views;
REVOKE SELECT ON ALL TABLES IN SCHEMA catalog FROM PUBLIC;
SELECT count(*) AS differing FROM trial WHERE role = 'partly' AND statement !~ 'catalog\.\w+( |$)' AND outcome_for(role, statement) <> outcome \gset
ROLLBACK TO with_views;
SELECT is(:differing, 0, 'the views can be taken away');

-- The extension must not use objects from the caller's search_path.  Create decoys there, under the names of the
-- built-in functions that it calls, of common operators, and of its tables and types.  A decoy function raises an error.
CREATE SCHEMA decoy;
GRANT USAGE ON SCHEMA decoy TO PUBLIC;
DO $$
DECLARE
    source CONSTANT text := (SELECT string_agg(prosrc, ' ') FROM pg_proc WHERE proname ~ '^catalog_' OR pronamespace = 'catalog_store'::regnamespace);
    made record;
BEGIN
    FOR made IN
        SELECT p.proname, oidvectortypes(p.proargtypes) AS arguments, format_type(p.prorettype, NULL) AS result, o.oprname, o.oprleft::regtype, o.oprright::regtype
        FROM pg_proc p LEFT JOIN pg_operator o ON o.oprcode = p.oid
        WHERE p.pronamespace = 'pg_catalog'::regnamespace AND p.prokind = 'f' AND p.proname <> 'jsonb_build_object'
          AND oidvectortypes(p.proargtypes) || format_type(p.prorettype, NULL) !~ 'internal|cstring|"any"|record'
          AND (p.proname IN (SELECT (regexp_matches(source, '(\w+)\(', 'g'))[1])
               OR (o.oprleft = ANY ('{text,int4,int8,jsonb,anyarray}'::regtype[]) AND o.oprname IN ('=', '<>', '<', '>', '||', '->', '->>')))
    LOOP
        EXECUTE format('CREATE OR REPLACE FUNCTION decoy.%I(%s) RETURNS %s LANGUAGE plpgsql AS %L',
                       made.proname, made.arguments, made.result, $body$BEGIN RAISE 'a decoy ran'; END$body$);
        CONTINUE WHEN made.oprname IS NULL OR made.oprleft = 0;
        EXECUTE format('CREATE OPERATOR decoy.%s (FUNCTION = decoy.%I, LEFTARG = %s, RIGHTARG = %s)', made.oprname, made.proname, made.oprleft, made.oprright);
    END LOOP;
    FOR made IN
        SELECT DISTINCT relname FROM pg_class
        WHERE (relnamespace IN ('catalog'::regnamespace, 'catalog_store'::regnamespace) AND relkind IN ('r', 'v')) OR relname IN ('pg_roles', 'pg_class')
    LOOP
        EXECUTE format('CREATE TEMP TABLE %I (decoy int)', made.relname);
    END LOOP;
END
$$;
CREATE FUNCTION public.format(text, text, mcp_ref) RETURNS text LANGUAGE plpgsql AS $$BEGIN RAISE 'a decoy ran'; END$$;
CREATE DOMAIN pg_temp.jsonb AS int;
DISCARD PLANS;
SELECT matches(outcome_for('partly', '(SELECT WHERE 1 = 1) s', 'decoy, pg_catalog'), 'a decoy ran', 'the decoys are live');
SELECT is_empty($$SELECT statement, tricked FROM public.trial, outcome_for(role, statement, 'pg_temp, decoy, public, pg_catalog') AS tricked
                  WHERE role = 'partly' AND tricked <> outcome$$, 'planted objects change nothing for a user');
SELECT is_empty($$SELECT statement, tricked FROM public.proof, outcome_for('postgres', statement, 'pg_temp, decoy, public, pg_catalog') AS tricked
                  WHERE tricked ~ 'decoy ran|^42[P78]0[13]|^42883'$$, 'no planted object is used for an administrator');
SET search_path = pg_catalog, public, tap, pg_temp;

SELECT is_empty('SELECT * FROM catalog_verify()');
SELECT * FROM finish();
ROLLBACK;
