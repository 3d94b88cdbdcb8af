-- What a move, a purge and catalog_verify() need of grants.

-- Each pair is two spaces, two datasets or two columns.  The result is a JSON array of what
-- moved.  unmove_grants takes one, and returns one that undoes it in turn.
CREATE FUNCTION catalog_store.move_grants(from_refs @extschema@.mcp_ref[], to_refs @extschema@.mcp_ref[]) RETURNS jsonb
LANGUAGE sql RETURN '[]'::jsonb;
COMMENT ON FUNCTION catalog_store.move_grants IS 'carries grants and space owners over a rename';

CREATE FUNCTION catalog_store.unmove_grants(moved jsonb) RETURNS jsonb
LANGUAGE sql RETURN '[]'::jsonb;
COMMENT ON FUNCTION catalog_store.unmove_grants IS 'takes a move of grants back';

CREATE FUNCTION catalog_store.purge_access(doomed integer) RETURNS void
LANGUAGE sql BEGIN ATOMIC END;
COMMENT ON FUNCTION catalog_store.purge_access IS 'deletes the rights on a connection that is purged';

CREATE VIEW catalog_store.access_breach (problem, object) AS
SELECT 'bound principal that is missing', principal_id::text
FROM catalog_store.bound_principal WHERE principal_id NOT IN (SELECT id FROM catalog_store.principal);
COMMENT ON VIEW catalog_store.access_breach IS 'breaches of integrity in rights';
