-- The table of administrative actions.

CREATE TABLE catalog_store.audit (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    actor text NOT NULL,
    token_name text,
    action text NOT NULL,
    object text,
    before jsonb,
    after jsonb
);
COMMENT ON TABLE catalog_store.audit IS 'administrative acts and changes of rights';
