/*
 * relation.c
 *		Converting a row of pg_relations_query to a dataset, and reporting it to the sink.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "sources/postgres/acl.h"
#include "sources/postgres/queries.h"
#include "sources/postgres/relation.h"
#include "sources/postgres/structure.h"
#include "text/utf8.h"

/* What to tell an administrator whose role can read nothing, given one path that it was denied. */
static const char *
missing_grant_warning(JsonValue *row, NamePath path)
{
	const char *given_role = jsonc_text(jsonc_member(row, "role"));
	const char *role = quote_identifier(given_role != NULL ? given_role : "");
	const char *schema = quote_identifier(path.parts[1]);

	return psprintf("role %s may read no table; for each schema to catalog, run a command like "
					"GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT ON ALL TABLES IN SCHEMA %s TO %s",
					role, schema, role, schema, role);
}

bool
pg_relation_report_unreadable(const PgScan *scan, JsonValue *row)
{
	const char *reason = jsonc_text(jsonc_member(row, "reason"));
	JsonValue *parts = jsonc_member(row, "path");
	NamePath path = {0, palloc(3 * sizeof(char *))};

	if (reason == NULL)
		return false;
	for (; path.length < (jsonc_length(parts) > 2 ? 3 : 2); path.length++)
		path.parts[path.length] = pg_required_text(parts, path.length);
	sink_unread_if_known(scan->sink, path, reason);
	if (scan->grant_warning->len == 0 && !sink_excludes(scan->sink, path))
		appendStringInfoString(scan->grant_warning, missing_grant_warning(row, path));
	return true;
}

NamePath
pg_relation_path(JsonValue *relation)
{
	return path_copy(NAME_PATH(pg_required_text(relation, RELATION_DATABASE),
							   pg_required_text(relation, RELATION_SCHEMA),
							   pg_required_text(relation, RELATION_NAME)));
}

static bool
is_view(JsonValue *relation)
{
	return strstr(pg_required_text(relation, RELATION_TYPE), "view") != NULL;
}

bool
pg_relation_has_definition(JsonValue *relation)
{
	return is_view(relation) ||
		   jsonc_is_true(jsonc_element(jsonc_element(relation, RELATION_PARTITIONING), 2));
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
	JsonValue *numbers = jsonc_element(fields, COLUMNS_NUMBERS);
	JsonValue *names = jsonc_element(fields, COLUMNS_NAMES);
	JsonValue *types = jsonc_element(fields, COLUMNS_TYPES);
	JsonValue *nullable = jsonc_element(fields, COLUMNS_NULLABLE);
	size_t count = jsonc_length(numbers);
	SourceColumn *columns = palloc(count * sizeof(SourceColumn));

	for (size_t i = 0; i < count; i++)
	{
		const char *number = pg_required_text(numbers, i);

		columns[i] = (SourceColumn){.name = pg_required_text(names, i),
									.type = pg_required_text(types, i),
									.nullable = jsonc_is_true(jsonc_element(nullable, i)),
									.comment = comment_on(relation, number),
									.number = pg_strtoint16(number)};
	}
	pg_allow_unchecked_nulls(relation, columns, (int) count);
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

/*
 * A server that was restored from a copy of its files keeps its identifier, and gives the same OIDs
 * out again. So a relation is also known by the transaction that created it. If that repeats too, a
 * name that the creating transaction wrote is still no new name.
 *
 * The latter does not hold for this database, in which one transaction can create a table, scan it
 * and rename it. Nor is it needed, because this database is restored together with the catalog.
 */
static SourceEstimates
estimates_of(const PgScan *scan, JsonValue *relation)
{
	JsonValue *figures = jsonc_element(relation, RELATION_ESTIMATES);
	JsonValue *columns = jsonc_element(relation, RELATION_COLUMNS);

	return (SourceEstimates){
		.source_id = source_id_of(scan, relation),
		.source_birth = jsonc_integer(jsonc_element(relation, RELATION_CREATED_BY), 0),
		.row_count = jsonc_integer(jsonc_element(figures, 0), -1),
		.size_bytes = jsonc_integer(jsonc_element(figures, 1), -1),
		.has_first_name =
			scan->is_remote && jsonc_is_true(jsonc_element(relation, RELATION_IS_UNALTERED)),
		.has_first_column_names =
			scan->is_remote && jsonc_is_true(jsonc_element(columns, COLUMNS_ARE_UNALTERED))};
}

void
pg_relation_declare(const PgScan *scan, JsonValue *relation, const char *definition,
					const char *problem)
{
	SourceEstimates estimates = estimates_of(scan, relation);
	SourceDataset dataset = {.path = pg_relation_path(relation),
							 .type = pg_required_text(relation, RELATION_TYPE),
							 .comment = comment_on(relation, "0"),
							 .estimates = &estimates};

	read_columns(relation, &dataset);
	dataset.privileges =
		pg_privileges(jsonc_element(relation, RELATION_ACL),
					  jsonc_element(jsonc_element(relation, RELATION_COLUMNS), COLUMNS_ACLS));
	if (is_view(relation))
	{
		dataset.definition = definition;
		dataset.structure = pg_view_structure(scan->connection, relation);
	}
	else
		dataset.structure = pg_table_structure(scan->connection, relation, definition);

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
	pg_rules_add(scan->rules, jsonc_integer(jsonc_element(relation, RELATION_OID), 0), &dataset);
	sink_dataset(scan->sink, &dataset);
}
