/*
 * routines.c
 *		Listing PostgreSQL's functions, procedures and aggregates as datasets of the class routine.
 */
#include "postgres.h"

#include "utils/varlena.h"

#include "sources/postgres/acl.h"
#include "sources/postgres/query_parts.h"
#include "sources/postgres/routines.h"

/* The elements of a row of pg_routines_query. */
enum
{
	ROUTINE_OID,
	ROUTINE_DATABASE,
	ROUTINE_SCHEMA,
	ROUTINE_NAME,	/* with the types of its arguments */
	ROUTINE_DENIAL, /* why the role may not use its schema, or null */
	ROUTINE_TYPE,
	ROUTINE_COMMENT,
	ROUTINE_LANGUAGE,
	ROUTINE_BODY, /* null for compiled code */
	ROUTINE_IS_ATOMIC,
	ROUTINE_PARAMETERS, /* [[name, is a number, [schema, table] of its row type], ...] or null */
	ROUTINE_MIN_ARGUMENTS,
	ROUTINE_MAX_ARGUMENTS, /* null if there is no limit */
	ROUTINE_SEARCH_PATH,   /* the text of the setting, or null */
	ROUTINE_COLUMNS,	   /* [[name, type], ...] or null */
	ROUTINE_RETURNS_TRIGGER,
	ROUTINE_TRIGGERS, /* [[schema, table, name, old table, new table], ...] or null */
	ROUTINE_ACL
};

/*
 * The routines of extensions are left out.  pg_trigger has no index on the function, so triggers
 * are found through pg_depend.  A trigger of a partition counts as one of its parent.  The column
 * prosqlbody is read by way of JSON, because servers before version 14 lack it.
 */
/* clang-format off */
const char *const pg_routines_query =
	WITH_ROOTS
	"SELECT json_build_array(p.oid::int8, current_database(),"
	"  (SELECT nspname FROM pg_namespace WHERE oid = p.pronamespace),"
	"  p.proname || '(' || oidvectortypes(p.proargtypes) || ')',"
	"  CASE WHEN has_schema_privilege(p.pronamespace, 'USAGE') IS NOT TRUE"
	"    THEN format('role %I has no USAGE on this schema', current_user) END,"
	"  CASE p.prokind WHEN 'p' THEN 'procedure' WHEN 'a' THEN 'aggregate' ELSE 'function' END,"
	"  (SELECT description FROM pg_description WHERE objoid = p.oid AND classoid = 'pg_proc'::regclass),"
	"  l.lanname, CASE WHEN l.lanname NOT IN ('c', 'internal') THEN p.prosrc END,"
	"  CASE WHEN p.prosrc = '' THEN row_to_json(p) ->> 'prosqlbody' IS NOT NULL END,"
	"  (SELECT json_agg(json_build_array(coalesce(name, ''),"
	"     type = ANY ('{int2,int4,int8,numeric,float4,float8}'::regtype[]::oid[]), ("
	"     SELECT json_build_array((SELECT nspname FROM pg_namespace WHERE oid = c.relnamespace), c.relname)"
	"     FROM pg_class c WHERE type >= " FIRST_USER_OID " AND c.relkind IN " DATASET_RELKINDS
	"       AND c.oid = (SELECT typrelid FROM pg_type WHERE oid = type))) ORDER BY place)"
	"   FROM unnest(coalesce(p.proallargtypes, p.proargtypes::oid[]), p.proargnames)"
	"     WITH ORDINALITY a (type, name, place)),"
	"  p.pronargs - p.pronargdefaults,"
	"  CASE WHEN p.provariadic <> 0 OR p.prokind = 'a' THEN NULL"
	"    WHEN p.prokind = 'p' THEN coalesce(cardinality(p.proallargtypes), p.pronargs) ELSE p.pronargs END,"
	"  (SELECT substr(setting, length('search_path=') + 1) FROM unnest(p.proconfig) setting"
	"   WHERE starts_with(setting, 'search_path=')),"
	"  CASE WHEN result.typrelid <> 0 THEN ("
	"    SELECT json_agg(json_build_array(attname, format_type(atttypid, atttypmod)) ORDER BY attnum)"
	"    FROM pg_attribute WHERE attrelid = result.typrelid AND attnum > 0 AND NOT attisdropped)"
	"  WHEN p.proargmodes && '{o,b,t}' THEN ("
	"    SELECT json_agg(json_build_array(name, format_type(type, NULL)) ORDER BY place) FROM ("
	"      SELECT place, type, coalesce(nullif(name, ''), CASE count(*) OVER () WHEN 1 THEN p.proname::text"
	"        ELSE 'column' || rank() OVER (ORDER BY place) END) AS name"
	"      FROM unnest(p.proallargtypes, p.proargmodes, p.proargnames) WITH ORDINALITY a (type, mode, name, place)"
	"      WHERE mode IN ('o', 'b', 't')) output)"
	"  WHEN p.prorettype <> ALL ('{void,record,trigger,event_trigger}'::regtype[]::oid[]) THEN"
	"    json_build_array(json_build_array(p.proname, format_type(p.prorettype, NULL))) END,"
	"  p.prorettype = 'trigger'::regtype,"
	"  CASE WHEN p.prorettype = 'trigger'::regtype THEN ("
	"    SELECT jsonb_agg(DISTINCT jsonb_build_array((SELECT nspname FROM pg_namespace WHERE oid = c.relnamespace),"
	"      c.relname, t.tgname, t.tgoldtable, t.tgnewtable))"
	"    FROM pg_depend d,"
	"      LATERAL (SELECT tgrelid, tgname, tgoldtable, tgnewtable FROM pg_trigger WHERE oid = d.objid OFFSET 0) t,"
	"      LATERAL (SELECT relname, relnamespace FROM pg_class WHERE oid = " ROOT_OF("t.tgrelid") " OFFSET 0) c"
	"    WHERE d.refclassid = 'pg_proc'::regclass AND d.refobjid = p.oid AND d.classid = 'pg_trigger'::regclass"
	"      AND " IS_LISTED_SCHEMA("c.relnamespace") ") END,"
	"  coalesce(p.proacl, acldefault('f', p.proowner)))::text "
	"FROM pg_proc p,"
	"  LATERAL (SELECT lanname FROM pg_language WHERE oid = p.prolang OFFSET 0) l,"
	"  LATERAL (SELECT typrelid FROM pg_type WHERE oid = p.prorettype OFFSET 0) result "
	"WHERE p.oid >= " FIRST_USER_OID " AND " IS_LISTED_SCHEMA("p.pronamespace")
	"  AND NOT EXISTS (SELECT FROM pg_depend"
	"    WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype IN ('e', 'i') OFFSET 0)";
/* clang-format on */

const char *const pg_atomic_bodies_query =
	"SELECT json_build_array(oid::int8, pg_get_function_sqlbody(oid))::text "
	"FROM pg_proc WHERE oid = ANY ($1::text::oid[])";

NamePath
pg_routine_path(JsonValue *routine)
{
	return path_copy(NAME_PATH(pg_required_text(routine, ROUTINE_DATABASE),
							   pg_required_text(routine, ROUTINE_SCHEMA),
							   pg_required_text(routine, ROUTINE_NAME)));
}

bool
pg_routine_is_atomic(JsonValue *routine)
{
	return jsonc_is_true(jsonc_element(routine, ROUTINE_IS_ATOMIC));
}

/* Append a comma, unless an array has just been opened. */
static void
begin_element(StringInfo out)
{
	if (out->data[out->len - 1] != '[')
		appendStringInfoChar(out, ',');
}

static void
append_parameters(StringInfo out, JsonValue *routine)
{
	JsonValue *parameters = jsonc_element(routine, ROUTINE_PARAMETERS);

	appendStringInfoString(out, "\"parameters\":[");
	for (size_t i = 0; i < jsonc_length(parameters); i++)
	{
		JsonValue *parameter = jsonc_element(parameters, i);
		JsonValue *table = jsonc_element(parameter, 2);

		begin_element(out);
		appendStringInfoString(out, "{\"name\":");
		jsontext_stored_string(out, pg_required_text(parameter, 0));
		if (jsonc_is_true(jsonc_element(parameter, 1)))
			appendStringInfoString(out, ",\"is_number\":true");
		if (table != NULL)
		{
			appendStringInfoString(out, ",\"schema\":");
			jsontext_stored_string(out, pg_required_text(table, 0));
			appendStringInfoString(out, ",\"table\":");
			jsontext_stored_string(out, pg_required_text(table, 1));
		}
		appendStringInfoChar(out, '}');
	}
	appendStringInfoChar(out, ']');
}

/* Append the schemas of the routine's own search_path, except those that depend on the session. */
static void
append_search_path(StringInfo out, JsonValue *routine)
{
	const char *setting = jsonc_text(jsonc_element(routine, ROUTINE_SEARCH_PATH));
	List *schemas;

	if (setting == NULL || !SplitIdentifierString(pstrdup(setting), ',', &schemas))
		return;
	appendStringInfoString(out, ",\"search_path\":[");
	for (int i = 0; i < list_length(schemas); i++)
	{
		const char *schema = list_nth(schemas, i);

		if (*schema == '\0' || strcmp(schema, "$user") == 0 || strncmp(schema, "pg_", 3) == 0)
			continue;
		begin_element(out);
		jsontext_stored_string(out, schema);
	}
	appendStringInfoChar(out, ']');
}

static void
append_triggers(StringInfo out, const PgScan *scan, JsonValue *routine)
{
	JsonValue *triggers = jsonc_element(routine, ROUTINE_TRIGGERS);

	appendStringInfoString(out, ",\"triggers\":[");
	for (size_t i = 0; i < jsonc_length(triggers); i++)
	{
		JsonValue *trigger = jsonc_element(triggers, i);
		Ref table = {.entity = REF_DATASET,
					 .kind = scan->connection->source->kind,
					 .connection = scan->connection->name,
					 .path = NAME_PATH(pg_required_text(routine, ROUTINE_DATABASE),
									   pg_required_text(trigger, 0), pg_required_text(trigger, 1))};

		if (sink_excludes(scan->sink, table.path))
			continue;
		begin_element(out);
		appendStringInfoString(out, "{\"table\":");
		jsontext_stored_string(out, ref_print(&table));
		appendStringInfoString(out, ",\"name\":");
		jsontext_stored_string(out, pg_required_text(trigger, 2));
		appendStringInfoString(out, ",\"old_table\":");
		jsontext_stored_string(out, jsonc_text(jsonc_element(trigger, 3)));
		appendStringInfoString(out, ",\"new_table\":");
		jsontext_stored_string(out, jsonc_text(jsonc_element(trigger, 4)));
		appendStringInfoChar(out, '}');
	}
	appendStringInfoChar(out, ']');
}

static const char *
structure_text(const PgScan *scan, JsonValue *routine)
{
	int64 max_arguments = jsonc_integer(jsonc_element(routine, ROUTINE_MAX_ARGUMENTS), -1);
	bool returns_trigger = jsonc_is_true(jsonc_element(routine, ROUTINE_RETURNS_TRIGGER));
	StringInfo out = makeStringInfo();

	appendStringInfoString(out, "{\"language\":");
	jsontext_stored_string(out, pg_required_text(routine, ROUTINE_LANGUAGE));
	appendStringInfoString(out, ",\"routine\":{");
	append_parameters(out, routine);
	appendStringInfo(out, ",\"is_atomic\":%s,\"returns_trigger\":%s",
					 pg_routine_is_atomic(routine) ? "true" : "false",
					 returns_trigger ? "true" : "false");
	appendStringInfo(out, ",\"min_arguments\":" INT64_FORMAT,
					 jsonc_integer(jsonc_element(routine, ROUTINE_MIN_ARGUMENTS), 0));
	if (max_arguments >= 0)
		appendStringInfo(out, ",\"max_arguments\":" INT64_FORMAT, max_arguments);
	append_search_path(out, routine);
	append_triggers(out, scan, routine);
	appendStringInfoString(out, "}}");
	return out->data;
}

static void
read_columns(JsonValue *routine, SourceDataset *dataset)
{
	JsonValue *pairs = jsonc_element(routine, ROUTINE_COLUMNS);
	size_t count = jsonc_length(pairs);
	SourceColumn *columns = palloc(count * sizeof(SourceColumn));

	for (size_t i = 0; i < count; i++)
		columns[i] = (SourceColumn){.name = pg_required_text(jsonc_element(pairs, i), 0),
									.type = pg_required_text(jsonc_element(pairs, i), 1),
									.nullable = true};
	dataset->columns = columns;
	dataset->column_count = (int) count;
}

/*
 * Return why the routine cannot be listed, or NULL.  A type is printed as "???" if it was dropped
 * after the query took its snapshot, and the routine's name is then not known.
 */
static const char *
reason_to_skip(JsonValue *routine)
{
	if (strstr(pg_required_text(routine, ROUTINE_NAME), "???") != NULL)
		return "the type of a routine's argument was dropped during the scan";
	return jsonc_text(jsonc_element(routine, ROUTINE_DENIAL));
}

void
pg_routine_declare(const PgScan *scan, JsonValue *routine, const char *body, const char *problem)
{
	const char *reason = reason_to_skip(routine);
	SourceDataset dataset = {.path = pg_routine_path(routine),
							 .class = CLASS_ROUTINE,
							 .type = pg_required_text(routine, ROUTINE_TYPE),
							 .comment = jsonc_text(jsonc_element(routine, ROUTINE_COMMENT))};

	if (reason != NULL)
	{
		sink_unread_if_known(scan->sink, (NamePath){2, dataset.path.parts}, reason);
		return;
	}
	dataset.definition =
		pg_routine_is_atomic(routine) ? body : jsonc_text(jsonc_element(routine, ROUTINE_BODY));
	dataset.structure = structure_text(scan, routine);
	dataset.privileges = pg_privileges(jsonc_element(routine, ROUTINE_ACL), NULL);
	read_columns(routine, &dataset);
	if (problem != NULL)
	{
		dataset.unknown = UNKNOWN_DEFINITION;
		dataset.error = psprintf("could not read its definition: %s", problem);
	}
	sink_dataset(scan->sink, &dataset);
}
