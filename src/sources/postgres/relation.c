/*
 * relation.c
 *		Converting a row of pg_relations_query to a dataset, and reporting it to the sink.
 */
#include "postgres.h"

#include "sources/postgres/acl.h"
#include "sources/postgres/queries.h"
#include "sources/postgres/relation.h"
#include "text/utf8.h"

JsonValue *
pg_parse_row(const char *row)
{
	JsonValue *parsed;
	JsonProblem problem;

	if (!jsonc_parse(row, strlen(row), &parsed, &problem))
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("PostgreSQL sent a row that is not JSON: %s", problem.cause));
	return parsed;
}

/* Return a string that a real server never leaves null, or raise an error. */
static const char *
required_text(JsonValue *array, size_t index)
{
	const char *text = jsonc_text(jsonc_element(array, index));

	if (text == NULL)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("PostgreSQL sent a row of an unexpected shape"));
	return text;
}

bool
pg_relation_report_unreadable(Sink *sink, JsonValue *row)
{
	const char *reason = jsonc_text(jsonc_member(row, "reason"));
	JsonValue *parts = jsonc_member(row, "path");
	NamePath path = {0, palloc(3 * sizeof(char *))};

	if (reason == NULL)
		return false;
	for (; path.length < (jsonc_length(parts) > 2 ? 3 : 2); path.length++)
		path.parts[path.length] = required_text(parts, path.length);
	sink_unread_if_known(sink, path, reason);
	return true;
}

NamePath
pg_relation_path(JsonValue *relation)
{
	return path_copy(NAME_PATH(required_text(relation, RELATION_DATABASE),
							   required_text(relation, RELATION_SCHEMA),
							   required_text(relation, RELATION_NAME)));
}

static bool
is_view(JsonValue *relation)
{
	return strstr(required_text(relation, RELATION_TYPE), "view") != NULL;
}

bool
pg_relation_has_definition(JsonValue *relation)
{
	return is_view(relation) ||
		   jsonc_is_true(jsonc_element(jsonc_element(relation, RELATION_PARTITIONING), 2));
}

static void
append_names(StringInfo out, JsonValue *names)
{
	appendStringInfoChar(out, '[');
	for (size_t i = 0; i < jsonc_length(names); i++)
	{
		appendStringInfoString(out, i > 0 ? "," : "");
		jsontext_stored_string(out, required_text(names, i));
	}
	appendStringInfoChar(out, ']');
}

static void
append_foreign_key(StringInfo out, const Connection *connection, JsonValue *relation,
				   JsonValue *key)
{
	JsonValue *referenced = jsonc_element(key, 3);
	Ref target = {.entity = REF_DATASET,
				  .kind = connection->source->kind,
				  .connection = connection->name,
				  .path = NAME_PATH(required_text(relation, RELATION_DATABASE),
									required_text(referenced, 0), required_text(referenced, 1))};

	appendStringInfoString(out, "{\"name\":");
	jsontext_stored_string(out, required_text(key, 1));
	appendStringInfoString(out, ",\"columns\":");
	append_names(out, jsonc_element(key, 2));
	appendStringInfoString(out, ",\"references\":");
	jsontext_stored_string(out, ref_print(&target));
	appendStringInfoString(out, ",\"referenced_columns\":");
	append_names(out, jsonc_element(referenced, 2));
	appendStringInfoChar(out, '}');
}

/* Append the keys of one pg_constraint.contype, separated by commas. Returns their number. */
static int
append_keys(StringInfo out, const Connection *connection, JsonValue *relation, char contype)
{
	JsonValue *keys = jsonc_element(relation, RELATION_KEYS);
	int count = 0;

	for (size_t i = 0; i < jsonc_length(keys); i++)
	{
		JsonValue *key = jsonc_element(keys, i);

		if (*required_text(key, 0) != contype)
			continue;
		appendStringInfoString(out, count++ > 0 ? "," : "");
		if (contype == 'f')
			append_foreign_key(out, connection, relation, key);
		else
			append_names(out, jsonc_element(key, 2));
	}
	return count;
}

/* The JSON text of a table's structure: its keys and its partitioning. */
static const char *
structure_text(const Connection *connection, JsonValue *relation, const char *partition_key)
{
	JsonValue *partitioning = jsonc_element(relation, RELATION_PARTITIONING);
	StringInfoData out;

	initStringInfo(&out);
	appendStringInfoString(&out, "{\"primary_key\":");
	if (append_keys(&out, connection, relation, 'p') == 0)
		appendStringInfoString(&out, "[]");
	appendStringInfoString(&out, ",\"unique_keys\":[");
	append_keys(&out, connection, relation, 'u');
	appendStringInfoString(&out, "],\"foreign_keys\":[");
	append_keys(&out, connection, relation, 'f');
	appendStringInfoChar(&out, ']');

	if (partitioning != NULL)
	{
		appendStringInfoString(&out, ",\"partitioning\":{\"type\":");
		jsontext_stored_string(&out, required_text(partitioning, 0));
		appendStringInfoString(&out, ",\"columns\":");
		append_names(&out, jsonc_element(partitioning, 1));
		if (partition_key != NULL)
		{
			appendStringInfoString(&out, ",\"expression\":");
			jsontext_stored_string(&out, partition_key);
		}
		appendStringInfoChar(&out, '}');
	}
	appendStringInfoChar(&out, '}');
	return out.data;
}

static const char *
comment_on(JsonValue *relation, const char *column_number)
{
	return jsonc_text(jsonc_member(jsonc_element(relation, RELATION_COMMENTS), column_number));
}

static void
read_columns(JsonValue *relation, SourceDataset *dataset)
{
	JsonValue *fields = jsonc_element(relation, RELATION_COLUMNS);
	JsonValue *numbers = jsonc_element(fields, 0);
	JsonValue *names = jsonc_element(fields, 1);
	JsonValue *types = jsonc_element(fields, 2);
	JsonValue *nullable = jsonc_element(fields, 3);
	size_t count = jsonc_length(numbers);
	SourceColumn *columns = palloc(count * sizeof(SourceColumn));

	for (size_t i = 0; i < count; i++)
		columns[i] = (SourceColumn){.name = required_text(names, i),
									.type = required_text(types, i),
									.nullable = jsonc_is_true(jsonc_element(nullable, i)),
									.comment = comment_on(relation, required_text(numbers, i))};
	dataset->columns = columns;
	dataset->column_count = (int) count;
}

/* format_type() ignores the snapshot, and prints "???" for a type that was dropped since. */
static bool
has_dropped_type(const SourceDataset *dataset)
{
	for (int i = 0; i < dataset->column_count; i++)
	{
		if (starts_with(dataset->columns[i].type, "???"))
			return true;
	}
	return false;
}

/*
 * Return the id by which a scan recognizes a renamed relation. Its low half is the relation's
 * OID, and its high half mixes the database's OID with a hash of the cluster. OIDs repeat across
 * clusters, so without that hash, pointing a connection at another cluster would make unrelated
 * tables look renamed.
 */
static int64
source_id_of(const PgScan *scan, JsonValue *relation)
{
	uint32 database = jsonc_integer(jsonc_element(relation, RELATION_DATABASE_OID), 0);
	uint32 oid = jsonc_integer(jsonc_element(relation, RELATION_OID), 0);

	return (int64) ((uint64) (database ^ scan->cluster) << 32 | oid);
}

void
pg_relation_declare(const PgScan *scan, JsonValue *relation, const char *definition,
					const char *problem)
{
	JsonValue *figures = jsonc_element(relation, RELATION_ESTIMATES);
	SourceEstimates estimates = {.source_id = source_id_of(scan, relation),
								 .row_count = jsonc_integer(jsonc_element(figures, 0), -1),
								 .size_bytes = jsonc_integer(jsonc_element(figures, 1), -1)};
	SourceDataset dataset = {.path = pg_relation_path(relation),
							 .type = required_text(relation, RELATION_TYPE),
							 .comment = comment_on(relation, "0"),
							 .estimates = &estimates};

	read_columns(relation, &dataset);
	dataset.privileges = pg_privileges(jsonc_element(relation, RELATION_ACL),
									   jsonc_element(jsonc_element(relation, RELATION_COLUMNS), 4));
	if (is_view(relation))
		dataset.definition = definition;
	else
		dataset.structure = structure_text(scan->connection, relation, definition);

	if (problem != NULL)
	{
		dataset.unknown = is_view(relation) ? UNKNOWN_DEFINITION : UNKNOWN_STRUCTURE;
		dataset.error = psprintf("could not read its definition: %s", problem);
	}
	if (has_dropped_type(&dataset))
	{
		dataset.unknown |= UNKNOWN_COLUMNS;
		dataset.column_count = 0;
		dataset.error = "the type of a column was dropped during the scan";
	}
	sink_dataset(scan->sink, &dataset);
}
