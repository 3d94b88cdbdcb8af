/*
 * queries.c
 *		The queries that a scan sends to PostgreSQL, version 12 or later.
 *
 * queries.h describes their results.
 */
#include "postgres.h"

#include "sources/postgres/queries.h"
#include "sources/postgres/query_parts.h"
#include "sources/postgres/session.h"

const char *const pg_output_settings[][2] = {
	{"quote_all_identifiers", "off"},
	{"standard_conforming_strings", "on"},
	{"datestyle", "ISO, YMD"},
	{"intervalstyle", "postgres"},
	{"timezone", "UTC"},
	{"bytea_output", "hex"},
	{"extra_float_digits", "1"},
	{"lc_monetary", "C"},
	{NULL, NULL},
};

/* With row_security off, a query fails if a policy would hide rows, instead of miscounting. */
const char *const pg_table_settings[][2] = {
	{"row_security", "off"},  {"work_mem", "64MB"}, {"jit", "off"},
	{"enable_hashagg", "on"}, {NULL, NULL},
};

/* The names of a relation's columns whose numbers are in an array, in its order. */
#define COLUMN_NAMES(relation, numbers)                                                            \
	"ARRAY(SELECT (SELECT attname FROM pg_attribute WHERE attrelid = " relation                    \
	" AND attnum = number) "                                                                       \
	"      FROM unnest(" numbers ") number WHERE number <> 0)"

/* True if the current role sees every one of these columns. */
#define SEES_COLUMNS(relation, numbers)                                                            \
	"NOT EXISTS (SELECT FROM unnest(" numbers ") number "                                          \
	"            WHERE NOT has_column_privilege(" relation ", number, " USAGE_PRIVILEGES "))"

/*
 * A select list that sums the rows and bytes of the pg_class rows with the alias "r", as of their
 * last VACUUM or ANALYZE. Before PostgreSQL 14, a table that was never analyzed shows 0 rows.
 */
#define ESTIMATES_OF_R                                                                                          \
	"SELECT json_build_array(sum(r.reltuples::float8)::int8, "                                                  \
	"  sum(r.relpages::int8 + coalesce((SELECT relpages FROM pg_class WHERE oid = r.reltoastrelid), 0))::int8 " \
	"  * current_setting('block_size')::int8) "

/*
 * List all relations in one statement, and so from one snapshot. It locks no user table: a
 * migration cannot stall it, and 100,000 tables do not fill the lock table.
 *
 * A scan removes the datasets that are not listed. So a relation that the role cannot see is
 * reported as unreadable instead of being left out. The same goes for one that was dropped after
 * the snapshot was taken, since it may have been replaced. The privilege functions ignore the
 * snapshot, and return NULL for a dropped relation.
 *
 * may.enter says that the role has USAGE on the schema, and may.see_all that it sees every
 * column. Partitions and chunks are not listed, but their rows and foreign keys count as those of
 * their root.  own.relations has the relation and its parts.
 *
 * A key's columns conenforced and conperiod are read by way of JSON, since only PostgreSQL 18 and
 * later have them.
 *
 * created.xact is the transaction that created the relation. It wrote the row of pg_depend that
 * ties the row type to the relation, and no later command changes that row.
 *
 * OFFSET 0 keeps the planner from reading all of pg_class once for each schema.
 */
/* clang-format off */
const char *const pg_relations_query =
	WITH_ROOTS ", parts (map) AS ("
	"  SELECT jsonb_object_agg(root, list) FROM ("
	"    SELECT value, array_agg(key)::text FROM roots, jsonb_each_text(map) GROUP BY value) p (root, list)), "
	"uniquely_indexed (map) AS ("
	"  SELECT jsonb_object_agg(indrelid, true) FROM pg_index WHERE indisunique AND NOT indisprimary) "
	"SELECT CASE WHEN may.enter IS NOT TRUE THEN json_build_object("
	"  'role', current_user, 'path', json_build_array(current_database(), n.nspname),"
	"  'reason', CASE WHEN may.enter IS NULL THEN 'it was dropped or replaced during the scan'"
	"    ELSE format('role %I has no USAGE on this schema', current_user) END) "
	"WHEN (may.see_all OR has_any_column_privilege(c.oid, " USAGE_PRIVILEGES ")) IS NOT TRUE THEN json_build_object("
	"  'role', current_user, 'path', json_build_array(current_database(), n.nspname, c.relname),"
	"  'reason', CASE WHEN has_any_column_privilege(c.oid, " USAGE_PRIVILEGES ") IS NULL"
	"    THEN 'it was dropped or replaced during the scan'"
	"    ELSE format('role %I has no privilege to use it', current_user) END) "
	"ELSE json_build_array("
	"  c.oid::int8, (SELECT oid::int8 FROM pg_database WHERE datname = current_database()),"
	"  current_database(), n.nspname, c.relname,"
	"  CASE c.relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized_view'"
	"    WHEN 'f' THEN 'foreign_table' WHEN 'p' THEN 'partitioned_table' ELSE 'table' END,"
	"  (SELECT json_object_agg(objsubid, description) FROM pg_description"
	"   WHERE objoid = c.oid AND classoid = 'pg_class'::regclass),"
	"  CASE WHEN cardinality(own.relations) > 1 THEN ("
	     ESTIMATES_OF_R
	"    FROM pg_class r WHERE r.oid = ANY (own.relations) AND r.relkind <> 'p' AND r.reltuples >= 0)"
	"  WHEN c.relkind NOT IN ('v', 'p') AND c.reltuples >= 0 THEN ("
	     ESTIMATES_OF_R "FROM (SELECT c.reltuples, c.relpages, c.reltoastrelid) r) END,"
	"  (SELECT json_build_array(array_agg(attnum::text), array_agg(attname),"
	"     array_agg(format_type(atttypid, atttypmod)),"
	"     array_agg(NOT attnotnull AND atttypid NOT IN (SELECT oid FROM pg_type WHERE typnotnull)),"
	"     json_agg(json_build_array(attname, attacl)) FILTER (WHERE attacl IS NOT NULL),"
	"     json_agg((SELECT json_build_array(format_type(atttypid, atttypmod),"
	"         CASE typtype WHEN 'd' THEN format_type(typbasetype, typtypmod) END,"
	"         ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid IN (t.oid, typbasetype, typelem) ORDER BY enumsortorder))"
	"       FROM pg_type t WHERE t.oid = atttypid)) FILTER (WHERE atttypid >= " FIRST_USER_OID "),"
	"     bool_and(a.written = created.xact))"
	"   FROM (SELECT attnum, attname, atttypid, atttypmod, attnotnull, attacl, xmin AS written FROM pg_attribute"
	"     WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped"
	"       AND (may.see_all OR has_column_privilege(c.oid, attnum, " USAGE_PRIVILEGES "))"
	"     ORDER BY attnum) a),"
	"  to_json(ARRAY("
	"    SELECT json_build_array(k.contype, k.conname, " COLUMN_NAMES("k.conrelid", "k.conkey") ","
	"      CASE k.contype WHEN 'f' THEN ("
	"        SELECT json_build_array((SELECT nspname FROM pg_namespace WHERE oid = f.relnamespace),"
	"          f.relname, " COLUMN_NAMES("k.confrelid", "k.confkey") ")"
	"        FROM pg_class f WHERE f.oid = " ROOT_OF("k.confrelid") ") END,"
	"      k.conrelid <> c.oid, NOT k.convalidated,"
	"      CASE WHEN current_setting('server_version_num')::int >= 180000 THEN ("
	"        SELECT json_build_array(j ->> 'conenforced' = 'false', j -> 'conperiod') FROM row_to_json(k) j) END,"
	"      CASE WHEN k.conrelid = c.oid AND " IS_PLAIN_KEY " THEN k.tableoid::int8 << 32 | k.oid::int8 END)"
	"    FROM pg_constraint k WHERE k.conrelid = ANY (own.relations) AND k.conparentid = 0"
	"      AND (k.contype = 'f' OR k.conrelid = c.oid AND (k.contype IN ('p', 'u') OR k.contype = 'n' AND NOT k.convalidated))"
	"      AND (may.see_all OR " SEES_COLUMNS("k.conrelid", "k.conkey") ")"
	"      AND (k.contype <> 'f' OR " SEES_COLUMNS("k.confrelid", "k.confkey") ")"
	"    ORDER BY k.conrelid <> c.oid, k.conname)"
	"  || ARRAY("
	"    SELECT json_build_array('u', NULL, " COLUMN_NAMES("c.oid", "(x.indkey::int2[])[0:x.indnkeyatts - 1]") ", NULL, true)"
	"    FROM pg_index x WHERE (SELECT map FROM uniquely_indexed) ? c.oid::text AND x.indrelid = c.oid"
	"      AND x.indisunique AND NOT x.indisprimary AND x.indisvalid AND x.indpred IS NULL AND x.indexprs IS NULL"
	"      AND (may.see_all OR " SEES_COLUMNS("c.oid", "x.indkey::int2[]") ")"
	"    ORDER BY x.indkey::int2[])),"
	"  CASE c.relkind WHEN 'p' THEN (SELECT json_build_array("
	"     CASE p.partstrat WHEN 'r' THEN 'range' WHEN 'l' THEN 'list' ELSE 'hash' END, "
	      COLUMN_NAMES("p.partrelid", "p.partattrs::int2[]") ", p.partexprs IS NOT NULL)"
	"   FROM pg_partitioned_table p WHERE p.partrelid = c.oid) END,"
	"  coalesce(c.relacl, acldefault('r', c.relowner)), created.xact::text::int8, c.xmin = created.xact) END::text "
	"FROM pg_class c,"
	"  LATERAL (SELECT oid, nspname FROM pg_namespace WHERE oid = c.relnamespace OFFSET 0) n,"
	"  LATERAL (SELECT has_schema_privilege(c.relnamespace, 'USAGE') AS enter,"
	"    pg_has_role(c.relowner, 'USAGE') OR has_table_privilege(c.oid, " USAGE_PRIVILEGES ") AS see_all OFFSET 0) may,"
	"  LATERAL (SELECT c.oid || ((SELECT map FROM parts) ->> c.oid::text)::oid[] AS relations OFFSET 0) own,"
	"  LATERAL (SELECT (SELECT xmin FROM pg_depend WHERE classid = 'pg_type'::regclass AND objid = c.reltype AND deptype = 'i'"
	"    LIMIT 1) AS xact OFFSET 0) created "
	"WHERE c.relkind IN " DATASET_RELKINDS " AND " ROOT_OF("c.oid") " = c.oid AND " IS_LISTED_SCHEMA("c.relnamespace");

/* A routine in C or in the server has no body to read, and one of an extension is not the user's. */
const char *const pg_schemas_query =
	"SELECT json_build_array(current_database(), n.nspname,"
	"  (SELECT description FROM pg_description WHERE objoid = n.oid AND classoid = 'pg_namespace'::regclass),"
	"  has_schema_privilege(n.oid, 'USAGE'),"
	"  (SELECT count(*) FROM pg_depend d, LATERAL (SELECT oid, prolang FROM pg_proc WHERE oid = d.objid OFFSET 0) p"
	"   WHERE d.refclassid = 'pg_namespace'::regclass AND d.refobjid = n.oid AND d.classid = 'pg_proc'::regclass"
	"     AND p.prolang NOT IN (SELECT oid FROM pg_language WHERE lanname IN ('c', 'internal'))"
	"     AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = d.classid AND objid = p.oid AND deptype = 'e' OFFSET 0)))::text "
	"FROM pg_namespace n WHERE " IS_LISTED_SCHEMA("n.oid");
/* clang-format on */

/* pg_get_viewdef() and pg_get_partkeydef() lock relations, so this is a separate query. */
const char *const pg_definitions_query =
	"SELECT json_build_array(c.oid::int8, CASE c.relkind WHEN 'p' THEN pg_get_partkeydef(c.oid) "
	"  ELSE btrim(pg_get_viewdef(c.oid), ' ;') END)::text "
	"FROM pg_class c WHERE c.oid = ANY ($1::text::oid[])";

const char *const pg_cluster_query = "SELECT system_identifier::text FROM pg_control_system()";

const char *const pg_probe_query =
	"SELECT format('PostgreSQL %s, database %s, as %s', "
	"  split_part(current_setting('server_version'), ' ', 1), current_database(), current_user)";
