-- The responses about callers, personas, grants, access requests, tokens and the audit.
-- server/json_schema.sql explains the notation.

CREATE VIEW catalog_store.access_responses AS SELECT * FROM json_each($json${
    "AccessLevel": "'discover' | 'read' | 'curate' | 'manage' -- Each level includes those before it.",
    "Capability": "'admin' | 'curate' | 'ingest' | 'profile' | 'query' | 'execute'",

    "rpc_whoami": "Caller",
    "Caller": {
        "role": "string", "admin": "boolean", "personas": "string[]",
        "connections": "map<Capability[]> -- The caller's capabilities on each connection that its personas allow."},
    "rpc_can_manage": "boolean | null -- Null for a null reference.",

    "view_personas": "Persona",
    "rpc_set_persona": "Persona",
    "Persona": {
        "@columns": "catalog.personas", "capabilities": "Capability[]",
        "allow": "-- Patterns of the connections that it may use.", "deny": "-- Patterns of those that it may not.",
        "lapsed_roles": "-- Roles that were dropped or renamed, and have lost the persona."},
    "rpc_drop_persona": {"name": "string", "dropped": "true"},

    "rpc_grant": "GrantChange",
    "rpc_revoke": "GrantChange",
    "GrantChange": {
        "ref": "ref", "grantee": "string", "level": "AccessLevel | null -- Null after a revoke.",
        "previous_level": "AccessLevel | null", "changed": "boolean"},
    "rpc_grants": "Privilege",
    "Privilege": {
        "--": "A grant in the catalog, or a privilege that the source reports.",
        "@columns": "catalog_grants", "origin": "'catalog' | 'source'",
        "level": "-- An access level, or the source's privilege, such as SELECT.",
        "granted_by": "| null", "granted_at": "| null -- Null for a source's privilege.",
        "column_name": "| null -- Set for a privilege on one column.", "grantee_type": "| null -- Such as role, user or public."},
    "view_grants": "GrantRow",
    "GrantRow": {
        "@columns": "catalog.grants", "level": "AccessLevel", "grantee": "| null",
        "lapsed_role": "| null -- Set in place of grantee if the role was dropped or renamed."},
    "rpc_set_space_owners": {"ref": "ref", "owners": "string[]", "previous_owners": "string[]"},
    "view_space_owners": "SpaceOwnerRow",
    "SpaceOwnerRow": {
        "@columns": "catalog.space_owners", "owner": "| null",
        "lapsed_role": "| null -- Set in place of owner if the role was dropped or renamed."},

    "view_access_requests": "AccessRequest",
    "AccessRequest": {
        "@columns": "catalog.access_requests", "level": "AccessLevel", "status": "'pending' | 'approved' | 'rejected'",
        "decided_by": "| null", "decided_at": "| null", "can_decide": "-- Whether the caller may approve or reject it."},
    "rpc_decide_access": "AccessDecision",
    "AccessDecision": {
        "request_id": "integer", "ref": "ref", "requester": "string", "level": "AccessLevel", "status": "'approved' | 'rejected'"},

    "view_tokens": "Token",
    "Token": {
        "@columns": "catalog.tokens", "status": "'active' | 'expired' | 'revoked' | 'lapsed'",
        "expires_at": "| null", "revoked_at": "| null"},
    "rpc_revoke_token": {"name": "string", "revoked": "true", "also_revoked": "string[] -- The tokens that were made with it."},

    "view_audit": "AuditEntry",
    "AuditEntry": {
        "@columns": "catalog.audit", "token_name": "| null -- Set if the action came over HTTP.", "object": "| null",
        "before": "-- The state before, or null. Its keys depend on the action.", "after": "-- The state after, likewise."}
}$json$);
COMMENT ON VIEW catalog_store.access_responses IS 'the schemas of responses about access';
