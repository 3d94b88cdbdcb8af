-- Fails if plpgsql_check has an error or a warning for any of the extension's functions.

CREATE EXTENSION catalog;
CREATE EXTENSION plpgsql_check;

DO $$
DECLARE
    checked bigint;
    findings text;
BEGIN
    SELECT count(DISTINCT p.oid), string_agg(p.oid::regprocedure || ': ' || finding, E'\n')
    INTO checked, findings
    FROM pg_proc p
    JOIN pg_language l ON l.oid = p.prolang AND l.lanname = 'plpgsql'
    JOIN pg_depend d ON d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'e'
    JOIN pg_extension e ON e.oid = d.refobjid AND e.extname = 'catalog'
    LEFT JOIN LATERAL plpgsql_check_function(p.oid, fatal_errors => false, security_warnings => true) AS finding ON true;

    ASSERT checked > 0, 'no function was checked';
    ASSERT findings IS NULL, E'\n' || findings;
END
$$;
