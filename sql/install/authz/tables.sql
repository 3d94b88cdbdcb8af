-- The tables that decide who may do what: principals (our records of roles), personas, grants, access requests and
-- tokens.
--
-- No table of the extension has a foreign key, a trigger or a row that the install script inserts, because each of
-- those breaks a plain or a parallel pg_restore.  The functions maintain integrity, and catalog_verify() checks it.

-- The first write to the catalog inserts the only row.  After a restore, that write is normally catalog_resume().
CREATE TABLE catalog_store.activation (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    awaits_resume boolean NOT NULL DEFAULT false -- another write came first, and catalog_resume() is still to be called
);
COMMENT ON TABLE catalog_store.activation IS
    'not dumped: background work starts only once this row exists, so that it cannot disturb a restore';

CREATE TABLE catalog_store.principal (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    role_oid oid NOT NULL
);
CREATE INDEX principal_name ON catalog_store.principal (name);
COMMENT ON TABLE catalog_store.principal IS
    'the roles that rights are given to; a principal''s rights apply only while a role has both its name and its OID';

CREATE TABLE catalog_store.bound_principal (
    principal_id integer PRIMARY KEY
);
COMMENT ON TABLE catalog_store.bound_principal IS
    'not dumped: principals whose OID comes from this cluster; catalog_resume() finds the roles of the others by name';

-- It is outside catalog_store because public views call it.  It tells nothing that pg_roles does not.
CREATE FUNCTION catalog.principal_is_live(role_oid oid, name text) RETURNS boolean
LANGUAGE c STABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'catalog_principal_is_live';
COMMENT ON FUNCTION catalog.principal_is_live IS 'for the views: whether a role exists that has both this OID and this name';

CREATE VIEW catalog_store.live_principal AS
SELECT id, name, role_oid
FROM catalog_store.principal
WHERE catalog.principal_is_live(role_oid, name);
COMMENT ON VIEW catalog_store.live_principal IS 'principals whose role still exists under its name';

CREATE TABLE catalog_store.persona (
    name text PRIMARY KEY,
    principal_ids integer[] NOT NULL,
    allow text[] NOT NULL,                -- connection names, in which * matches any text
    deny text[] NOT NULL,                 -- the same; it overrides this persona's "allow"
    capabilities text[] NOT NULL
);
COMMENT ON TABLE catalog_store.persona IS
    'the connections that the members of some roles may use, and their capabilities there';

-- A grant belongs to a reference and not to a dataset's row, so it survives when a scan removes the dataset.
CREATE TABLE catalog_store.access_grant (
    granted_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    connection_id integer NOT NULL,
    principal_id integer,
    owns boolean,                         -- true for a space's owner, who may also have a grant on the space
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
CREATE INDEX access_request_decided ON catalog_store.access_request (decided_at) WHERE decided_at IS NOT NULL;
COMMENT ON TABLE catalog_store.access_request IS 'requests for a grant, and their decisions';

CREATE TABLE catalog_store.token (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    parent_id bigint,                     -- the token of the HTTP request that made this one, if any
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at timestamptz,
    revoked_at timestamptz,
    principal_id integer NOT NULL,        -- the role that it acts as
    maker_id integer NOT NULL,            -- the role that made it
    name text NOT NULL,
    hash bytea NOT NULL UNIQUE
);
CREATE UNIQUE INDEX token_name ON catalog_store.token (name) WHERE revoked_at IS NULL;
COMMENT ON TABLE catalog_store.token IS 'bearer tokens; only the SHA-256 hash of a token''s text is stored';

CREATE TABLE catalog_store.rights_generation (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    xact xid8 NOT NULL DEFAULT pg_current_xact_id()
);
COMMENT ON TABLE catalog_store.rights_generation IS
    'not dumped: the last transaction that changed rights, which tells each backend whether its cached rights are current';
