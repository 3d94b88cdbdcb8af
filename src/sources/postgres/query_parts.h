/*
 * query_parts.h
 *		Pieces of SQL that several of a scan's queries share.
 */
#ifndef CATALOG_PG_QUERY_PARTS_H
#define CATALOG_PG_QUERY_PARTS_H

/* The kinds of relation that are datasets, unless they are parts of another (see below). */
#define DATASET_RELKINDS "('r', 'p', 'v', 'm', 'f')"

/* Objects with lower OIDs come with the server. */
#define FIRST_USER_OID "16384"

/* A role sees a table or column on which it holds any of these privileges. */
#define USAGE_PRIVILEGES "'SELECT, INSERT, UPDATE, REFERENCES'"

/* clang-format off */

/* True if a scan lists the schema with this OID.  System schemas and our own are left out. */
#define IS_LISTED_SCHEMA(schema) \
	schema " <> ALL (ARRAY(" \
	"  SELECT oid FROM pg_namespace WHERE starts_with(nspname, 'pg_') OR nspname = 'information_schema' " \
	"  UNION ALL " \
	"  SELECT d.objid FROM pg_extension e JOIN pg_depend d" \
	"    ON d.refclassid = 'pg_extension'::regclass AND d.refobjid = e.oid" \
	"  WHERE e.extname = 'catalog' AND d.classid = 'pg_namespace'::regclass AND d.deptype = 'e'))"

/*
 * Selects the parent of the relation with this OID, if the relation is a "part" of it: a partition
 * or a chunk.  A chunk inherits from one table, and has no column of its own.
 */
#define PARENT_OF_PART(relation) \
	"SELECT (SELECT min(inhparent::int8)::oid FROM pg_inherits WHERE inhrelid = r.oid HAVING count(*) = 1) " \
	"FROM pg_class r WHERE r.oid = " relation " AND r.relkind IN " DATASET_RELKINDS \
	"  AND (r.relispartition OR NOT EXISTS (" \
	"    SELECT FROM pg_attribute" \
	"    WHERE attrelid = r.oid AND attnum > 0 AND NOT attisdropped AND attinhcount = 0 OFFSET 0))"

/*
 * Begins a WITH clause.  "roots" has one JSON object, which maps each part to the dataset that it
 * counts as.  Unlike a join, a look-up in it is fast whatever the planner's statistics say.
 */
#define WITH_ROOTS \
	"WITH RECURSIVE above (part, ancestor, distance) AS (" \
	"  SELECT i.inhrelid, (" PARENT_OF_PART("i.inhrelid") "), 1 FROM pg_inherits i " \
	"  UNION ALL " \
	"  SELECT part, (" PARENT_OF_PART("above.ancestor") "), distance + 1 FROM above WHERE ancestor IS NOT NULL), " \
	"roots (map) AS (" \
	"  SELECT jsonb_object_agg(part, ancestor ORDER BY distance) FROM above WHERE ancestor IS NOT NULL)"

/* The OID of the dataset that a relation counts as: its own, unless it is a part. */
#define ROOT_OF(relation) "coalesce(((SELECT map FROM roots) ->> " relation "::text)::oid, " relation ")"

/*
 * True if the constraint "k" is a "plain" key: one that needs nothing of its own table but the
 * columns in conkey.  Most dependencies are those of such keys on their own tables.  To save time, a
 * scan takes them from its listing of the tables, and not from pg_depend.
 */
#define IS_PLAIN_KEY \
	"k.contype IN ('p', 'u', 'f') AND k.conparentid = 0 AND k.conislocal" \
	" AND (k.contype <> 'f' OR " ROOT_OF("k.confrelid") " <> k.conrelid)" \
	" AND k.conindid <> ALL (ARRAY(SELECT indexrelid FROM pg_index WHERE indisunique AND indnatts <> indnkeyatts))"

/* clang-format on */

#endif
