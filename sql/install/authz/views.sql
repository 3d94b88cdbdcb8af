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
-- OFFSET 0 makes the planner look up the role of each grant in turn, and so keep the order of the grants.
CREATE VIEW catalog.grants WITH (security_barrier) AS
SELECT g.ref, p.grantee, g.level, g.granted_by, g.granted_at, p.lapsed_role
FROM catalog_store.current_grant g,
     LATERAL (SELECT CASE WHEN catalog.principal_is_live(role_oid, name) THEN name END AS grantee,
                     CASE WHEN NOT catalog.principal_is_live(role_oid, name) THEN name END AS lapsed_role
              FROM catalog_store.principal WHERE id = g.principal_id OFFSET 0) p
WHERE g.owns IS NOT TRUE AND catalog.caller_sees(g.ref) AND catalog.takes_order()
  AND catalog.implied(p.grantee, g.principal_name = p.grantee);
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
