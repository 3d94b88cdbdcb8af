-- Tables: who may do what, and what they did.
--
-- No table in any of these files has a foreign key, a trigger or a seed row: each of those breaks
-- a plain or a parallel pg_restore.  The functions keep integrity, and catalog_verify() checks it.

CREATE TABLE catalog_store.activation (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row)
);
COMMENT ON TABLE catalog_store.activation IS
    'not dumped: background work waits for this row, so that it leaves a restore alone';

CREATE TABLE catalog_store.principal (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    role_oid oid NOT NULL
);
CREATE INDEX principal_name ON catalog_store.principal (name);
COMMENT ON TABLE catalog_store.principal IS 'a role, honoured only while both its name and its OID match';

CREATE TABLE catalog_store.bound_principal (
    principal_id integer PRIMARY KEY
);
COMMENT ON TABLE catalog_store.bound_principal IS
    'not dumped: principals whose OID is of this cluster; catalog_resume() binds the others by name';

CREATE VIEW catalog_store.live_principal AS
SELECT id, name, role_oid
FROM catalog_store.principal
WHERE pg_get_userbyid(role_oid) = name;
COMMENT ON VIEW catalog_store.live_principal IS 'principals whose role still exists under its name';

CREATE TABLE catalog_store.persona (
    name text PRIMARY KEY,
    principal_ids integer[] NOT NULL,
    allow text[] NOT NULL,
    deny text[] NOT NULL,
    capabilities text[] NOT NULL
);
COMMENT ON TABLE catalog_store.persona IS 'which connections the members of some roles reach, and what they may do there';

-- By name, as curation is: a grant stays with a name whatever a scan does.
CREATE TABLE catalog_store.access_grant (
    granted_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    connection_id integer NOT NULL,
    principal_id integer,
    owns boolean,                         -- a space's owner, who may hold a grant on it as well
    ref @extschema@.mcp_ref,
    level text NOT NULL CHECK (level IN ('discover', 'read', 'curate', 'manage')),
    granted_by text NOT NULL,
    PRIMARY KEY (ref, principal_id, owns)
);
CREATE INDEX access_grant_principal ON catalog_store.access_grant (principal_id);
COMMENT ON TABLE catalog_store.access_grant IS 'grants on datasets and spaces, and the owners of spaces';

CREATE TABLE catalog_store.access_request (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    requested_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    decided_at timestamptz,
    connection_id integer NOT NULL,
    principal_id integer NOT NULL,
    ref @extschema@.mcp_ref NOT NULL,
    requester text NOT NULL,
    level text NOT NULL,
    reason text NOT NULL,
    status text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'approved', 'rejected')),
    decided_by text
);
CREATE UNIQUE INDEX access_request_pending ON catalog_store.access_request (principal_id, ref, level)
WHERE status = 'pending';
COMMENT ON TABLE catalog_store.access_request IS 'requests for a grant, and what became of them';

CREATE TABLE catalog_store.token (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    parent_id bigint,                     -- the token with which it was made
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at timestamptz,
    revoked_at timestamptz,
    principal_id integer NOT NULL,
    maker_id integer NOT NULL,
    name text NOT NULL,
    hash bytea NOT NULL UNIQUE
);
CREATE UNIQUE INDEX token_name ON catalog_store.token (name) WHERE revoked_at IS NULL;
COMMENT ON TABLE catalog_store.token IS 'bearer tokens, each by its SHA-256 hash alone';

CREATE TABLE catalog_store.rights_generation (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    xact xid8 NOT NULL DEFAULT pg_current_xact_id()
);
COMMENT ON TABLE catalog_store.rights_generation IS
    'not dumped: the last transaction that changed rights, by which backends know that their copies are good';
