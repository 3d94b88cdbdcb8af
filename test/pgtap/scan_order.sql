-- Tests that a scan gives the same result in whatever order its source lists the datasets.  It skips its sort if they
-- are in order already, which it decides from the start of each path.
BEGIN;
SELECT no_plan();

-- Scans an API with these paths in this order, and returns the counts of written, changed and removed datasets.
CREATE FUNCTION scan_of(prefix text, paths text[]) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM catalog_alter_connection('api', jsonb_build_object('document', format('{"openapi": "3.0.3", "paths": {%s}}',
        (SELECT string_agg(format('"/%s%s": {"get": {"responses": {}}}', prefix, path), ',') FROM unnest(paths) AS path))));
    PERFORM FROM catalog_scan('api');
    RETURN (SELECT concat_ws(' ', status, written, changed, removed) FROM catalog.scans);
END $$;

\o /dev/null
SELECT catalog_add_connection('api', 'api', jsonb_build_object('document', '{"openapi": "3.0.3", "paths": {}}'));
\o

SELECT is(scan_of('', '{a,b,c}'), 'ok 3 3 0', 'in order');
SELECT is(scan_of('', '{c,b,a}'), 'ok 3 0 0', 'reversed');
SELECT is(scan_of('', '{b,c,a}'), 'ok 3 0 0', 'with only the last out of order');
SELECT is(scan_of('', '{a,aa,c}'), 'ok 3 1 1', 'in order, with one replaced');
SELECT is(scan_of(repeat('x', 300), '{a,b,c}'), 'ok 3 3 3', 'paths that differ only at the end of a long start');
SELECT is(scan_of(repeat('x', 300), '{c,b,a}'), 'ok 3 0 0', 'and those reversed');

SELECT * FROM finish();
ROLLBACK;
