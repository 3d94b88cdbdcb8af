-- The tables that decide who may do what: principals (our records of roles), personas, grants, access requests and
-- tokens.
--
-- No table of the extension has a foreign key, a trigger or a row that the install script inserts, because each of
-- those breaks a plain or a parallel pg_restore.  The functions maintain integrity, and catalog_verify() checks it.

-- The first write to the catalog inserts a row.  After a restore, that write is normally catalog_resume().  The key
-- includes the transaction, so that concurrent first writers do not wait for each other.
CREATE TABLE catalog_store.activation (
    only_row boolean DEFAULT true CHECK (only_row),
    awaits_resume boolean NOT NULL DEFAULT false,   -- another write came first, and catalog_resume() is still to be called
    xact xid8 DEFAULT pg_current_xact_id(),
    PRIMARY KEY (only_row, xact)
);
COMMENT ON TABLE catalog_store.activation IS
    'not dumped: background work starts only once this has a row, so that it cannot disturb a restore';

CREATE TABLE catalog_store.principal (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    role_oid oid NOT NULL
);
CREATE INDEX principal_name ON catalog_store.principal (name);
CREATE INDEX principal_role ON catalog_store.principal (role_oid);
COMMENT ON TABLE catalog_store.principal IS
    'the roles that rights are given to; a principal''s rights apply only while a role has both its name and its OID';

CREATE TABLE catalog_store.bound_principal (
    principal_id integer,
    xact xid8 DEFAULT pg_current_xact_id(),   -- in the key, so that transactions do not wait for each other
    PRIMARY KEY (principal_id, xact)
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
    principal_name text,                  -- copied, because concurrent writers can give a role several principals
    PRIMARY KEY (ref, principal_id, owns)
);
CREATE INDEX access_grant_principal ON catalog_store.access_grant (principal_id);
CREATE INDEX access_grant_name ON catalog_store.access_grant (principal_name, ref);
CREATE INDEX access_grant_owner ON catalog_store.access_grant (ref) WHERE owns;
COMMENT ON TABLE catalog_store.access_grant IS 'grants on datasets and spaces, and the owners of spaces';

-- A transaction deletes its rows before it commits, so no other ever sees them.
CREATE TABLE catalog_store.pending_grant (
    granted_at timestamptz NOT NULL,
    connection_id integer NOT NULL,
    principal_id integer,
    owns boolean,
    ref @extschema@.mcp_ref,
    level text,                           -- NULL to revoke
    granted_by text NOT NULL,
    replaced_level text,                  -- what access_grant had when this transaction first changed the grant
    author oid NOT NULL,                  -- the role that made the change
    turn bigint,                          -- increases whenever the author differs from the previous change's
    is_superseded boolean NOT NULL DEFAULT false,   -- a later turn has changed the same grant
    xact xid8 DEFAULT pg_current_xact_id(),   -- in the key, so that transactions do not wait for each other
    principal_name text,
    PRIMARY KEY (ref, principal_id, owns, turn, xact)
);
CREATE INDEX pending_grant_principal ON catalog_store.pending_grant (principal_id);
COMMENT ON TABLE catalog_store.pending_grant IS
    'not dumped: the changes of grants that managers and space owners have made in transactions that are still open';

CREATE VIEW catalog_store.current_grant AS
SELECT granted_at, connection_id, principal_id, owns, ref, level, granted_by, principal_name
FROM (SELECT granted_at, connection_id, principal_id, owns, ref, level, granted_by, principal_name, false AS is_pending, false AS is_superseded
      FROM catalog_store.access_grant
      UNION ALL
      SELECT granted_at, connection_id, principal_id, owns, ref, level, granted_by, principal_name, true, is_superseded
      FROM catalog_store.pending_grant) g
WHERE level IS NOT NULL AND NOT is_superseded
  AND (is_pending OR NOT EXISTS (
           SELECT FROM catalog_store.pending_grant p
           WHERE p.ref OPERATOR(@extschema@.=) g.ref AND p.principal_id = g.principal_id AND p.owns = g.owns));
COMMENT ON VIEW catalog_store.current_grant IS 'grants and space owners, with this transaction''s pending changes applied';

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
CREATE INDEX access_request_principal ON catalog_store.access_request (principal_id, id);
CREATE INDEX access_request_ref ON catalog_store.access_request (ref);
CREATE INDEX access_request_status ON catalog_store.access_request (status, id);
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
CREATE INDEX token_by_name ON catalog_store.token (name);
CREATE INDEX token_parent ON catalog_store.token (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX token_principal ON catalog_store.token (principal_id);
CREATE INDEX token_maker ON catalog_store.token (maker_id);
CREATE INDEX token_created ON catalog_store.token (created_at);
COMMENT ON TABLE catalog_store.token IS 'bearer tokens; only the SHA-256 hash of a token''s text is stored';

CREATE TABLE catalog_store.token_revocation (
    token_id bigint,
    revoked_at timestamptz DEFAULT clock_timestamp(),
    PRIMARY KEY (token_id, revoked_at)
);
COMMENT ON TABLE catalog_store.token_revocation IS
    'revocations that could not set token.revoked_at, because another transaction had locked the row';

CREATE TABLE catalog_store.rights_generation (
    xact xid8 DEFAULT pg_current_xact_id(),
    role_oid oid DEFAULT 0,               -- the role whose grants changed, or 0 for any change of rights
    PRIMARY KEY (role_oid, xact)
);
COMMENT ON TABLE catalog_store.rights_generation IS
    'not dumped: the last transactions that changed rights, which tell each backend whether its cached rights are current';
