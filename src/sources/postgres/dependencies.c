/*
 * dependencies.c
 *		Reading from pg_depend what uses each table, view and routine.
 *
 * PostgreSQL refuses a DROP if an object has a "normal" dependency on what would go, unless that
 * object also has an "automatic" one, which drops it along.  What would go includes the table's row
 * type, and the indexes, constraints and sequences of each dropped column.  So a use of one of
 * those counts here as a use of the table or column.
 *
 * Every role can read pg_depend, so this also finds objects that the scan's role may not use.
 * Impact analysis counts those, and never names them.
 */
#include "postgres.h"

#include "sources/postgres/dependencies.h"
#include "sources/postgres/queries.h"
#include "sources/postgres/query_parts.h"
#include "sources/postgres/query_row.h"
#include "text/utf8.h"

/* The elements of a row of dependencies_query. */
enum
{
	ROW_OBJECT_ID,
	ROW_KIND,
	ROW_NAME,
	ROW_USED,  /* a path */
	ROW_OWNER, /* the path of its dataset, of its schema, or of the database; [] for ROW_USED */
	ROW_NORMAL_COLUMNS, /* this and the next three are lists with repeats, or null */
	ROW_AUTOMATIC_COLUMNS,
	ROW_NAMED_COLUMNS,
	ROW_USED_PARTS,
	ROW_IS_AUTOMATIC,
	ROW_USES_ROWS
};

/* clang-format off */
#define SCHEMAS "schemas (map) AS (SELECT jsonb_object_agg(oid, nspname) FROM pg_namespace)"
#define SCHEMA_NAME_OF(schema) "((SELECT map FROM schemas) ->> " schema "::oid::text)"

#define NUL "decode('00', 'hex')"

#define RELATION_PATH(relation) \
	"(SELECT ARRAY[current_database()::text, " SCHEMA_NAME_OF("r.relnamespace") ", r.relname::text] " \
	" FROM pg_class r WHERE r.oid = " relation " AND r.relkind IN " DATASET_RELKINDS ")"

#define ROUTINE_PATH(routine) \
	"(SELECT ARRAY[current_database()::text, " SCHEMA_NAME_OF("p.pronamespace") "," \
	"              p.proname || '(' || oidvectortypes(p.proargtypes) || ')'] " \
	" FROM pg_proc p WHERE p.oid = " routine ")"

/* True if "k" is a plain key that the listing certainly has.  One that is reported twice is stored once. */
#define IS_LISTED_PLAIN_KEY \
	"(" IS_PLAIN_KEY " AND " ROOT_OF("k.conrelid") " = k.conrelid" \
	" AND has_table_privilege(k.conrelid, " USAGE_PRIVILEGES ")" \
	" AND (k.contype <> 'f' OR has_table_privilege(k.confrelid, " USAGE_PRIVILEGES ")))"

/* Selects the rows of pg_depend that matter, except those of such keys on their own tables. */
#define OTHER_DEPENDENCIES \
	"SELECT * FROM pg_depend WHERE refobjid >= " FIRST_USER_OID " AND refclassid <> 'pg_namespace'::regclass" \
	"  AND (deptype = 'n' OR deptype = 'a' AND classid <> 'pg_constraint'::regclass)" \
	" UNION ALL SELECT d.* FROM pg_constraint k," \
	"  LATERAL (SELECT * FROM pg_depend WHERE classid = k.tableoid AND objid = k.oid OFFSET 0) d" \
	" WHERE k.oid >= " FIRST_USER_OID " AND " IS_LISTED_PLAIN_KEY " IS NOT TRUE AND d.deptype = 'a'"

/*
 * "usable" has each object that others may depend on, with the relation or the routine that it
 * stands for.  "columns" is set if the object is dropped with any of those columns.
 */
#define USABLE \
	"usable (classid, objid, relation, columns, routine) AS (" \
	"  SELECT tableoid, oid, oid, NULL::int2[], NULL::oid FROM pg_class" \
	"  WHERE relkind IN " DATASET_RELKINDS " AND " IS_LISTED_SCHEMA("relnamespace") \
	"  UNION ALL SELECT tableoid, unnest(ARRAY[oid, typarray]), typrelid, NULL, NULL FROM pg_type" \
	"  WHERE typrelid <> 0 AND " IS_LISTED_SCHEMA("typnamespace") \
	"  UNION ALL SELECT 'pg_class'::regclass::oid, indexrelid, indrelid, indkey::int2[], NULL FROM pg_index" \
	"  WHERE indisunique AND indrelid >= " FIRST_USER_OID \
	"  UNION ALL SELECT tableoid, oid, conrelid, conkey, NULL FROM pg_constraint" \
	"  WHERE contype = 'p' AND " IS_LISTED_SCHEMA("connamespace") \
	"  UNION ALL SELECT s.tableoid, s.oid, d.refobjid, ARRAY[d.refobjsubid::int2], NULL FROM pg_class s," \
	"    LATERAL (SELECT * FROM pg_depend WHERE classid = s.tableoid AND objid = s.oid OFFSET 0) d" \
	"  WHERE s.relkind = 'S' AND d.refclassid = s.tableoid AND " IS_LISTED_SCHEMA("s.relnamespace") \
	"  UNION ALL SELECT tableoid, oid, NULL, NULL, oid FROM pg_proc p WHERE " IS_LISTED_SCHEMA("pronamespace") \
	"    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = p.tableoid AND objid = p.oid AND deptype = 'e' OFFSET 0))"

/*
 * "use" has a row for each object and each column that it uses, where 0 is the whole relation.
 * An exclusion constraint is not dropped along with a column that only its index's expression uses.
 *
 * The branches after the first add the other reasons for which PostgreSQL refuses a DROP: a
 * partition key, an inherited column, a column of a typed table, and a member of an extension.
 * The last finds the columns that are named in a trigger's arguments, and leaves is_automatic null.
 */
#define USE \
	"use (classid, objid, objsubid, kind, is_automatic, relation, attnum, routine, part, uses_rows) AS (" \
	"  SELECT coalesce(owner.refclassid, u.classid), coalesce(owner.refobjid, u.objid), u.objsubid, NULL," \
	"    u.deptype = 'a' AND owner.refobjid IS NULL, u.relation," \
	"    unnest(coalesce(u.columns, ARRAY[u.refobjsubid::int2])), u.routine," \
	"    CASE WHEN u.refclassid = 'pg_constraint'::regclass THEN (SELECT conname FROM pg_constraint WHERE oid = u.refobjid)" \
	"      WHEN u.refclassid = 'pg_class'::regclass AND u.refobjid <> " ROOT_OF("u.relation") \
	"      THEN (SELECT relname FROM pg_class WHERE oid = u.refobjid) END," \
	"    u.refclassid = 'pg_type'::regclass" \
	"  FROM (SELECT d.*, usable.relation, usable.columns, usable.routine" \
	"    FROM usable FULL JOIN (" OTHER_DEPENDENCIES ") d" \
	"      ON (d.refclassid, d.refobjid) = (usable.classid, usable.objid) OFFSET 0) u" \
	"  LEFT JOIN LATERAL (" \
	"    SELECT * FROM pg_depend WHERE u.classid = 'pg_class'::regclass AND classid = u.classid AND objid = u.objid" \
	"    OFFSET 0) owner ON owner.refclassid = 'pg_constraint'::regclass AND owner.deptype = 'i'" \
	"  WHERE u.objid IS NOT NULL AND coalesce(u.relation, u.routine) IS NOT NULL" \
	"  UNION ALL" \
	"  SELECT d.classid, d.objid, 0, 'partition_key', false, d.objid, d.objsubid::int2, NULL, NULL, false" \
	"  FROM pg_partitioned_table p, LATERAL (" \
	"    SELECT * FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = p.partrelid OFFSET 0) d" \
	"  WHERE d.deptype = 'i' AND d.refobjid = d.objid AND d.objsubid > 0" \
	"  UNION ALL" \
	"  SELECT c.tableoid, c.oid, 0, CASE c.reloftype WHEN 0 THEN 'inherited_column' ELSE 'typed_table' END, false, c.oid," \
	"    unnest(ARRAY(SELECT attnum FROM pg_attribute" \
	"      WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND (attinhcount > 0 OR c.reloftype <> 0)))," \
	"    NULL, NULL, false" \
	"  FROM pg_class c WHERE c.relkind IN " DATASET_RELKINDS \
	"    AND c.oid = ANY (ARRAY(SELECT inhrelid FROM pg_inherits WHERE " ROOT_OF("inhrelid") " = inhrelid" \
	"                           UNION ALL SELECT oid FROM pg_class WHERE reloftype <> 0))" \
	"  UNION ALL" \
	"  SELECT d.refclassid, d.refobjid, 0, NULL, false, d.objid, 0::int2, NULL, NULL, false" \
	"  FROM pg_extension e, LATERAL (" \
	"    SELECT * FROM pg_depend WHERE refclassid = e.tableoid AND refobjid = e.oid OFFSET 0) d" \
	"  WHERE e.extname <> 'catalog' AND d.deptype = 'e' AND d.classid = 'pg_class'::regclass" \
	"  UNION ALL" \
	"  SELECT t.tableoid, t.oid, 0, NULL, NULL, t.tgrelid," \
	"    unnest(ARRAY(SELECT attnum FROM pg_attribute WHERE attrelid = t.tgrelid AND attnum > 0 AND position(" \
	"      " NUL " || convert_to(attname, getdatabaseencoding()) || " NUL " IN " NUL " || t.tgargs) > 0))," \
	"    NULL, NULL, false" \
	"  FROM pg_trigger t WHERE t.tgnargs > 0 AND NOT t.tgisinternal)"

/* "grouped" has a row for each object and each dataset that it uses. */
#define GROUPED \
	"grouped AS (" \
	"  SELECT classid, objid, objsubid, kind, root, routine," \
	"    array_agg(attname) FILTER (WHERE attname IS NOT NULL AND NOT is_automatic) AS normal_columns," \
	"    array_agg(attname) FILTER (WHERE attname IS NOT NULL AND is_automatic) AS automatic_columns," \
	"    array_agg(attname) FILTER (WHERE is_automatic IS NULL) AS named_columns," \
	"    array_agg(part) FILTER (WHERE part IS NOT NULL) AS parts," \
	"    bool_or(is_automatic) AS is_automatic, bool_or(uses_rows) AS uses_rows" \
	"  FROM (SELECT *, " ROOT_OF("relation") " AS root, CASE WHEN attnum > 0 THEN" \
	"          (SELECT attname FROM pg_attribute a WHERE a.attrelid = relation AND a.attnum = use.attnum) END AS attname" \
	"        FROM use OFFSET 0) named" \
	"  GROUP BY 1, 2, 3, 4, 5, 6)"

/*
 * Selects the kind and the name of the object in the row "g", and the relation that it belongs to,
 * or else its path.  It gives no row for what is not worth listing: the copies of a partitioned
 * table's index or constraint, and what a column merely has, such as a sequence or a default.
 */
#define OBJECT_OF_G \
	"SELECT CASE rulename WHEN '_RETURN' THEN 'view' ELSE 'rule' END, nullif(rulename::text, '_RETURN'), ev_class, NULL::text[]" \
	"  FROM pg_rewrite WHERE g.classid = 'pg_rewrite'::regclass AND oid = g.objid" \
	"    AND (rulename <> '_RETURN' OR ev_class IS DISTINCT FROM g.root)" \
	" UNION ALL SELECT CASE contype WHEN 'f' THEN 'foreign_key' WHEN 'p' THEN 'primary_key' WHEN 'u' THEN 'unique_key'" \
	"    ELSE 'constraint' END, conname, conrelid," \
	"    CASE conrelid WHEN 0 THEN ARRAY[current_database()::text, " SCHEMA_NAME_OF("connamespace") "] END" \
	"  FROM pg_constraint WHERE g.classid = 'pg_constraint'::regclass AND oid = g.objid" \
	"    AND conparentid = 0 AND conislocal AND contype NOT IN ('n', 't')" \
	" UNION ALL SELECT 'trigger', tgname, tgrelid, NULL FROM pg_trigger" \
	"  WHERE g.classid = 'pg_trigger'::regclass AND oid = g.objid" \
	" UNION ALL SELECT 'policy', polname, polrelid, NULL FROM pg_policy" \
	"  WHERE g.classid = 'pg_policy'::regclass AND oid = g.objid" \
	" UNION ALL SELECT 'statistics', stxname, stxrelid, NULL FROM pg_statistic_ext" \
	"  WHERE g.classid = 'pg_statistic_ext'::regclass AND oid = g.objid" \
	" UNION ALL SELECT 'publication', (SELECT pubname FROM pg_publication WHERE oid = prpubid), NULL," \
	"    ARRAY[current_database()::text]" \
	"  FROM pg_publication_rel WHERE g.classid = 'pg_publication_rel'::regclass AND oid = g.objid" \
	" UNION ALL SELECT 'routine', NULL, NULL, " ROUTINE_PATH("g.objid") " WHERE g.classid = 'pg_proc'::regclass" \
	" UNION ALL SELECT CASE a.attgenerated WHEN '' THEN 'default' ELSE 'generated_column' END, a.attname, adrelid, NULL" \
	"  FROM pg_attrdef, LATERAL (SELECT * FROM pg_attribute WHERE attrelid = adrelid AND attnum = adnum OFFSET 0) a" \
	"  WHERE g.classid = 'pg_attrdef'::regclass AND oid = g.objid" \
	"    AND NOT (g.is_automatic AND coalesce(g.normal_columns <@ g.automatic_columns, true))" \
	" UNION ALL SELECT CASE WHEN relkind IN ('i', 'I') THEN 'index' WHEN relkind = 'c' THEN 'type'" \
	"      WHEN a.attgenerated <> '' AND NOT g.uses_rows THEN 'generated_column' WHEN g.objsubid > 0 THEN 'column'" \
	"      WHEN g.routine IS NOT NULL THEN 'partition_key' WHEN relispartition THEN 'partition'" \
	"      WHEN " ROOT_OF("c.oid") " <> c.oid THEN 'chunk' ELSE 'child_table' END," \
	"    CASE WHEN relkind IN " DATASET_RELKINDS " AND g.objsubid > 0 THEN a.attname ELSE relname END," \
	"    CASE WHEN relkind IN ('i', 'I') THEN (SELECT indrelid FROM pg_index WHERE indexrelid = c.oid) ELSE c.oid END," \
	"    CASE relkind WHEN 'c' THEN ARRAY[current_database()::text, " SCHEMA_NAME_OF("relnamespace") "] END" \
	"  FROM pg_class c LEFT JOIN LATERAL (" \
	"    SELECT * FROM pg_attribute WHERE g.objsubid > 0 AND attrelid = c.oid AND attnum = g.objsubid OFFSET 0) a ON true" \
	"  WHERE g.classid = 'pg_class'::regclass AND c.oid = g.objid AND relkind <> 'S'" \
	"    AND NOT (relkind IN ('i', 'I') AND relispartition)" \
	" UNION ALL SELECT replace(type, ' ', '_'), coalesce(name, identity), NULL," \
	"    array_remove(ARRAY[current_database()::text, " SCHEMA_NAME_OF("to_regnamespace(schema)") "], NULL)" \
	"  FROM pg_identify_object(g.classid, g.objid, 0)" \
	"  WHERE g.classid <> ALL ('{pg_rewrite, pg_constraint, pg_trigger, pg_policy, pg_statistic_ext," \
	"                            pg_publication_rel, pg_proc, pg_attrdef, pg_class}'::regclass[]::oid[])"

/*
 * It locks no user table.  Its time is linear even if the statistics of the system catalogs are
 * stale, as they are after a migration: each join is a look-up that OFFSET 0 keeps in place, or a
 * FULL JOIN, which is never planned as a nested loop.
 */
static const char *const dependencies_query =
	WITH_ROOTS ", " SCHEMAS ", " USABLE ", " USE ", " GROUPED
	"SELECT json_build_array(g.classid::int8 << 32 | g.objid::int8, coalesce(g.kind, o.kind), o.name,"
	"  CASE WHEN g.routine IS NULL THEN " RELATION_PATH("g.root") " ELSE " ROUTINE_PATH("g.routine") " END,"
	"  coalesce(o.path, CASE WHEN o.relation = g.root THEN '{}'::text[] END, " RELATION_PATH("CASE WHEN coalesce(g.kind, o.kind) IN ('partition', 'chunk') "
	                                    "THEN o.relation ELSE " ROOT_OF("o.relation") " END") "),"
	"  g.normal_columns, g.automatic_columns, g.named_columns, g.parts, g.is_automatic, g.uses_rows)::text "
	"FROM grouped g, LATERAL (" OBJECT_OF_G " OFFSET 0) o (kind, name, relation, path)";
/* clang-format on */

/* Returns an empty path for a null. */
static NamePath
read_path(JsonValue *parts)
{
	NamePath path = {(int) Min(jsonc_length(parts), 3), palloc(3 * sizeof(char *))};

	for (int i = 0; i < path.length; i++)
		path.parts[i] = pg_required_text(parts, i);
	return path;
}

static int
compare_names(const ListCell *left, const ListCell *right)
{
	return strcmp(lfirst(left), lfirst(right));
}

/* Returns the distinct names of an array in order, without those in the sorted list "except". */
static List *
read_names(JsonValue *array, const List *except)
{
	List *all = NIL;
	List *names = NIL;
	int passed = 0;

	for (size_t i = 0; i < jsonc_length(array); i++)
		all = lappend(all, unconstify(char *, pg_required_text(array, i)));
	list_sort(all, compare_names);
	for (int i = 0; i < list_length(all); i++)
	{
		char *name = list_nth(all, i);

		while (passed < list_length(except) && strcmp(list_nth(except, passed), name) < 0)
			passed++;
		if ((passed == list_length(except) || strcmp(list_nth(except, passed), name) != 0) &&
			(names == NIL || strcmp(llast(names), name) != 0))
			names = lappend(names, name);
	}
	return names;
}

static void
on_dependency(const char *text, void *sink)
{
	JsonValue *row = pg_parse_row(text);
	SourceDependency dependency = {
		.used = read_path(jsonc_element(row, ROW_USED)),
		.owner = read_path(jsonc_element(row, ROW_OWNER)),
		.kind = jsonc_text(jsonc_element(row, ROW_KIND)),
		.name = jsonc_text(jsonc_element(row, ROW_NAME)),
		.object_id = jsonc_integer(jsonc_element(row, ROW_OBJECT_ID), 0),
		.dropping_columns = read_names(jsonc_element(row, ROW_AUTOMATIC_COLUMNS), NIL),
		.named_columns = read_names(jsonc_element(row, ROW_NAMED_COLUMNS), NIL),
		.used_parts = read_names(jsonc_element(row, ROW_USED_PARTS), NIL),
		.blocks_drop = !jsonc_is_true(jsonc_element(row, ROW_IS_AUTOMATIC)),
		.uses_rows = jsonc_is_true(jsonc_element(row, ROW_USES_ROWS))};

	if (dependency.owner.length == 0 && jsonc_element(row, ROW_OWNER) != NULL)
		dependency.owner = dependency.used;

	/* Skip the use of something that is no dataset, and an object that is dropped or temporary. */
	if (dependency.used.length < 3 || dependency.owner.length == 0 || dependency.kind == NULL ||
		(dependency.owner.length > 1 && starts_with(dependency.owner.parts[1], "pg_temp_")))
		return;
	dependency.has_dataset = dependency.owner.length == 3;
	if (dependency.name == NULL)
		dependency.name = dependency.owner.parts[dependency.owner.length - 1];
	dependency.blocking_columns =
		read_names(jsonc_element(row, ROW_NORMAL_COLUMNS), dependency.dropping_columns);
	sink_dependency(sink, &dependency);
}

void
pg_report_plain_keys(Sink *sink, NamePath table, JsonValue *keys)
{
	for (size_t i = 0; i < jsonc_length(keys); i++)
	{
		JsonValue *key = jsonc_element(keys, i);
		char contype = *pg_required_text(key, KEY_CONTYPE);
		SourceDependency dependency = {.used = table,
									   .owner = table,
									   .has_dataset = true,
									   .kind = contype == 'f' ? "foreign_key" : "unique_key",
									   .object_id =
										   jsonc_integer(jsonc_element(key, KEY_PLAIN_ID), 0)};

		if (dependency.object_id == 0)
			continue;
		if (contype == 'p')
			dependency.kind = "primary_key";
		dependency.name = pg_required_text(key, KEY_NAME);
		dependency.dropping_columns = read_names(jsonc_element(key, KEY_COLUMNS), NIL);
		sink_dependency(sink, &dependency);
	}
}

void
pg_report_dependencies(PgSession *session, Sink *sink, const char *lock_timeout,
					   int64 unread_routines)
{
	const char *problem = session->run(
		session, &(PgQuery){dependencies_query, NULL, lock_timeout, on_dependency, sink});

	if (problem == NULL)
		sink_dependencies_end(sink, unread_routines);
	else
		sink_warning(sink, psprintf("could not read what depends on each table: %s", problem));
}
