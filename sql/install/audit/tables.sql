-- The table of the audit trail, which records who did each administrative action or changed someone's rights.

CREATE TABLE catalog_store.audit (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    actor text NOT NULL,
    token_name text,                      -- the token of an HTTP request
    action text NOT NULL,
    object text,                          -- the name or id of what was acted on
    before jsonb,                         -- its state before and after, where the action records that
    after jsonb
);
CREATE INDEX audit_time ON catalog_store.audit (at);
CREATE INDEX audit_actor ON catalog_store.audit (actor, id);
CREATE INDEX audit_action ON catalog_store.audit (action, id);
CREATE INDEX audit_object ON catalog_store.audit USING hash (object);
COMMENT ON TABLE catalog_store.audit IS 'administrative actions and changes of rights';
