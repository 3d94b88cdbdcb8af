-- The public views of personas, grants, space owners and access requests.
--
-- A grant whose role was dropped or renamed no longer applies.  The views show that role's name in "lapsed_role".

CREATE VIEW catalog.personas WITH (security_barrier) AS
SELECT * FROM catalog_store.named_persona WHERE (SELECT catalog.caller_is_admin());
COMMENT ON VIEW catalog.personas IS 'for administrators: the personas';

-- Every grant has a principal.  With an inner join the planner would expect only a few rows, and sort them all for a page.
CREATE VIEW catalog_store.named_grant AS
SELECT g.*, p.name AS role, catalog.principal_is_live(p.role_oid, p.name) AS live
FROM catalog_store.current_grant g
LEFT JOIN catalog_store.principal p ON p.id = g.principal_id;
COMMENT ON VIEW catalog_store.named_grant IS
    'grants and space owners, with the role''s name and whether that role still exists';

-- "NOT owns" would become a condition of the index scan, which could then not skip hidden references.
CREATE VIEW catalog.grants WITH (security_barrier) AS
SELECT ref, CASE WHEN live THEN role END AS grantee, level, granted_by, granted_at,
       CASE WHEN NOT live THEN role END AS lapsed_role
FROM catalog_store.named_grant
WHERE owns IS NOT TRUE AND catalog.caller_sees(ref) AND catalog.takes_order()
  AND catalog.implied(CASE WHEN live THEN role END, role = CASE WHEN live THEN role END);
COMMENT ON VIEW catalog.grants IS 'the grants on datasets and spaces that the caller may see';

CREATE VIEW catalog.space_owners WITH (security_barrier) AS
SELECT ref AS space, CASE WHEN live THEN role END AS owner, granted_by, granted_at,
       CASE WHEN NOT live THEN role END AS lapsed_role
FROM catalog_store.named_grant
WHERE owns AND catalog.caller_sees(ref) AND catalog.takes_order();
COMMENT ON VIEW catalog.space_owners IS 'the owners of spaces that the caller may see';

-- The first two conditions decide what is visible.  The third lets an index find the requests of a caller who manages nothing.
CREATE VIEW catalog.access_requests WITH (security_barrier) AS
SELECT id, ref, requester, level, reason, status, requested_at, decided_by, decided_at,
       catalog.caller_holds('manage', ref) AS can_decide
FROM catalog_store.access_request
WHERE catalog.caller_sees(ref)
  AND (principal_id = ANY ((SELECT catalog.caller_as_author())::integer[]) OR catalog.caller_holds('manage', ref))
  AND (id >= CASE WHEN catalog.caller_manages() THEN 0 END OR principal_id = ANY (catalog.caller_as_author()))
  AND catalog.takes_order();
COMMENT ON VIEW catalog.access_requests IS 'the caller''s requests for access, and those that the caller may decide';
