-- A line for each fact that defines an object of the extension, so that two installations can be compared.
SET search_path = pg_catalog;

-- The order of a list of privileges means nothing.
CREATE FUNCTION pg_temp.sorted(privileges aclitem[]) RETURNS text[] RETURN ARRAY(SELECT unnest(privileges)::text ORDER BY 1);

WITH member AS (
    SELECT classid, objid, pg_describe_object(classid, objid, 0) AS name
    FROM pg_depend
    WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e'
      AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'catalog')
), relation AS (
    SELECT m.name, c.* FROM member m JOIN pg_class c ON m.classid = 'pg_class'::regclass AND c.oid = m.objid
), fact (name, what) AS (
    SELECT name, concat('comment ', obj_description(objid, classid::regclass::name)) FROM member
    UNION ALL
    SELECT name, concat(proowner::regrole, ' ', pg_temp.sorted(proacl), ' ', CASE WHEN prokind <> 'a' THEN pg_get_functiondef(oid) END)
    FROM member JOIN pg_proc ON classid = 'pg_proc'::regclass AND oid = objid
    UNION ALL
    SELECT name, concat_ws(' ', relowner::regrole, pg_temp.sorted(relacl), reloptions, relpersistence, relrowsecurity, pg_get_viewdef(oid)) FROM relation
    UNION ALL
    -- The C code knows some tables' columns by their numbers, so the order counts.
    SELECT name, concat_ws(' ', 'column', attnum, attname, format_type(atttypid, atttypmod), attcollation::regcollation, attnotnull,
                           attidentity, attgenerated, attstorage, attcompression, attstattarget, pg_get_expr(adbin, adrelid))
    FROM relation r
    JOIN pg_attribute ON attrelid = r.oid AND attnum > 0 AND NOT attisdropped
    LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    UNION ALL
    SELECT name, pg_get_indexdef(indexrelid) FROM relation r JOIN pg_index ON indrelid = r.oid
    UNION ALL
    SELECT name, concat(conname, ' ', pg_get_constraintdef(k.oid)) FROM relation r JOIN pg_constraint k ON conrelid = r.oid
    UNION ALL
    SELECT name, concat(pg_temp.sorted(nspacl)) FROM member JOIN pg_namespace ON classid = 'pg_namespace'::regclass AND oid = objid
    UNION ALL
    -- pg_dump writes only the privileges that differ from these.
    SELECT name, concat('initial privileges ', pg_temp.sorted(initprivs))
    FROM member JOIN pg_init_privs ON (classoid, objoid) = (classid, objid)
    UNION ALL
    SELECT dumped::regclass::text, 'is dumped ' || condition
    FROM pg_extension, unnest(extconfig, extcondition) AS config (dumped, condition) WHERE extname = 'catalog'
)
SELECT to_jsonb(ARRAY(SELECT name || ': ' || what FROM fact ORDER BY 1));
