-- The public view of the audit trail.

CREATE VIEW catalog.audit WITH (security_barrier) AS
SELECT at, actor, token_name, action, object, before, after, id
FROM catalog_store.audit WHERE (SELECT catalog.caller_is_admin()) AND catalog.takes_order();
COMMENT ON VIEW catalog.audit IS 'for administrators: administrative actions and changes of rights';
