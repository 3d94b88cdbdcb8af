-- What catalog_verify() needs of curation.

CREATE VIEW catalog_store.curation_breach (problem, object) AS
SELECT 'aspect of a missing subject', id::text
FROM catalog_store.aspect a WHERE NOT EXISTS (SELECT FROM catalog_store.subject WHERE id = a.subject_id);
COMMENT ON VIEW catalog_store.curation_breach IS 'breaches of integrity in curation';
