-- What an update or a restore could lose, beyond test/lib/everything.sql.  Every release must be able to run this.

SET client_min_messages = warning;

-- A user's own view, and an administrator's own privileges.
CREATE SCHEMA own;
CREATE VIEW own.described AS SELECT ref, name, catalog_fetch(ref) AS document FROM catalog.datasets;
REVOKE EXECUTE ON FUNCTION catalog_may FROM PUBLIC;
GRANT SELECT ON catalog_store.audit TO steward;

-- Text with control characters, which JSON can escape in more than one way, goes into stored hashes.
SELECT catalog_add_connection('notes', 'api', jsonb_build_object('document', $${"openapi": "3.0.0", "paths": {"/a": {"get": {
    "summary": "One\nTwo\tÉ", "parameters": [{"name": "q\tr", "in": "query", "description": "A\r\nB", "schema": {"type": "string"}}],
    "responses": {"200": {"description": "C\nD"}}}}}}$$::text));
SELECT catalog_add_connection('queries', 'graphql', jsonb_build_object('document',
    $$type Query { "One\nTwo" orders("A\tB" first: String = "x\ny"): [ID] @deprecated(reason: "C\nD") }$$));
SELECT catalog_scan('notes');
SELECT catalog_scan('queries');

-- Names are stored in lower case too, so a later release must lower them in the same way.
-- The last two letters have special rules.
SELECT catalog_define('tag', '{"name": "ÉQUIPE İΣ"}');

-- A search index in the release's own format.
SELECT catalog_reindex();
