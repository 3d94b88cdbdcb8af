/*
 * dataset.c
 *		Fetching a dataset, or one of its columns.
 *
 * A fetch of the present reads rows by their keys and runs no SQL.  A fetch of the past
 * also reads the schema history, which covers the type, the columns and whether the
 * dataset was removed.  The other fields of its structure always have their present
 * values.
 */
#include "postgres.h"

#include "authz/grants.h"
#include "base/limits.h"
#include "curation/viewer.h"
#include "db/lookup.h"
#include "fetch/degrade.h"
#include "fetch/routine.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "lineage/bodies.h"
#include "lineage/foreign_keys.h"
#include "lineage/neighbours.h"
#include "lineage/views.h"
#include "scan/packed.h"
#include "sources/source.h"

enum
{
	FIELD_ID,
	FIELD_CONNECTION,
	FIELD_SCANNED,
	FIELD_CREATED_AT,
	FIELD_VERSION,
	FIELD_TYPE,
	FIELD_REMOVED_REASON,
	FIELD_REMOVED_AT,
	FIELD_ERROR,
	FIELD_COMMENT,
	FIELD_DEFINITION,
	FIELD_STRUCTURE,
	FIELD_RENAMED_TO,
	FIELD_CLASS,
	FIELD_URL,
	FIELD_COLUMNS /* the first of the four arrays that columns_unpack reads */
};

/* clang-format off */
static const char *const fields[] = {
	"id", "connection_id", "scanned", "created_at", "version", "type", "removed_reason",
	"removed_at", "error", "comment", "definition", "structure", "renamed_to", "class", "url",
	"column_names", "column_types", "column_nullable", "column_comments", NULL};
/* clang-format on */

/* A dataset's present row, and the fields that may differ at the fetched time. */
typedef struct FetchedDataset
{
	SqlRow row;
	const char *ref;
	int32 version;
	const char *type;
	bool removed;
	const SourceColumn *columns;
	int column_count;
} FetchedDataset;

/*
 * Set the dataset's fields to their values at an earlier time. Each row of the history records
 * what its version replaced, so each field comes from the first row after that time that has
 * it. An element of "changes" is an array, with the kind of change at index 0 and the old value
 * at index 2.
 */
static void
rewind_dataset(FetchedDataset *dataset, TimestampTz as_of)
{
	SqlRows rows = sql_read(
		"WITH later AS (SELECT * FROM catalog_store.dataset_version "
		"               WHERE dataset_id = $1 AND changed_at > $2) "
		"SELECT first.version - 1, first.was_removed, "
		"  (SELECT change ->> 2 FROM later, jsonb_array_elements(changes) AS change "
		"   WHERE change ->> 0 = 'DATASET_TYPE_CHANGED' ORDER BY version LIMIT 1), "
		"  c.previous_names, c.previous_types, c.previous_nullable, c.previous_comments "
		"FROM (SELECT * FROM later ORDER BY version LIMIT 1) first "
		"LEFT JOIN (SELECT * FROM later WHERE previous_names IS NOT NULL ORDER BY version LIMIT 1) c "
		"  ON true",
		arg_int8(row_int8(dataset->row, FIELD_ID)), arg_time(as_of));
	SqlRow row;

	if (rows.count == 0)
		return;
	row = sql_row(rows, 0);
	dataset->version = row_int4(row, 0);
	dataset->removed = row_bool(row, 1);
	if (!row_is_null(row, 2))
		dataset->type = row_text(row, 2);
	if (!row_is_null(row, 3))
		dataset->columns = columns_unpack(row, 3, &dataset->column_count);
}

/* Returns false if the dataset is not cataloged, or was not yet at the fetched time. */
static bool
load_dataset(const FetchRequest *fetch, const char *ref, FetchedDataset *dataset)
{
	SqlRow row;

	if (!lookup_row("dataset", "ref", CStringGetTextDatum(ref), fields, &row) ||
		row_int8(row, FIELD_CREATED_AT) > fetch->as_of)
		return false;

	*dataset = (FetchedDataset){.row = row,
								.ref = ref,
								.version = row_int4(row, FIELD_VERSION),
								.type = row_text(row, FIELD_TYPE),
								.removed = !row_is_null(row, FIELD_REMOVED_AT)};
	dataset->columns = columns_unpack(row, FIELD_COLUMNS, &dataset->column_count);
	if (!TIMESTAMP_IS_NOEND(fetch->as_of))
		rewind_dataset(dataset, fetch->as_of);
	return true;
}

/* Add a column's fields in jsonb's key order (shorter keys first), so that they need no sorting. */
static void
build_column_fields(JsonbBuilder *out, const BusinessContext *context, const SourceColumn *column)
{
	build_string(out, "name", column->name);
	build_string(out, "type", column->type);
	context_build_column(context, out, column->name);
	build_string(out, "comment", column->comment);
	build_bool(out, "nullable", column->nullable);
}

/* Return structure.types: the labels or the base type of each enum and domain.  It may be NULL. */
static Jsonb *
user_types_of(const FetchedDataset *dataset)
{
	return member_of(row_jsonb(dataset->row, FIELD_STRUCTURE), "types");
}

static void
build_columns(JsonbBuilder *out, const BusinessContext *context, const FetchedDataset *dataset)
{
	Jsonb *types = user_types_of(dataset);

	build_array(out, "columns");
	for (int i = 0; i < dataset->column_count; i++)
	{
		build_object(out, NULL);
		build_string(out, "ref", ref_of_column(dataset->ref, dataset->columns[i].name));
		build_column_fields(out, context, &dataset->columns[i]);
		build_members(out, member_of(types, dataset->columns[i].type));
		context_build_label(context, out, dataset->columns[i].name);
		build_end(out);
	}
	build_end(out);
}

/*
 * Add the foreign keys whose referenced dataset is visible.  The others are left out
 * whole, because even their names and columns reveal something about it.
 */
static void
build_visible_keys(JsonbBuilder *out, const Caller *caller, Jsonb *structure)
{
	const JsonbValue *given =
		structure != NULL ? object_get(&structure->root, "foreign_keys") : NULL;
	JsonbContainer *keys = given != NULL ? value_as_array(given, "foreign_keys") : NULL;

	build_array(out, "foreign_keys");
	for (uint32 i = 0; keys != NULL && i < JsonContainerSize(keys); i++)
	{
		JsonbValue *key = getIthJsonbValueFromContainer(keys, i);
		const char *target = object_get_string(value_as_object(key, "a key"), "references");

		if (target != NULL && caller_can_see_ref(caller, target))
			build_value(out, NULL, key);
	}
	build_end(out);
}

static int
compare_referencing_keys(const ListCell *left, const ListCell *right)
{
	const ReferencingKey *a = lfirst(left);
	const ReferencingKey *b = lfirst(right);
	int order = strcmp(a->dataset, b->dataset);

	return order != 0 ? order : compareJsonbContainers(&a->key->root, &b->key->root);
}

/* Add the foreign keys that point at the dataset, if there are any.  Hidden ones are counted. */
static void
build_referencing_keys(JsonbBuilder *out, const FetchRequest *fetch)
{
	bool is_truncated = false;
	List *keys = foreign_keys_to(fetch->ref_text, MAX_FETCHED_EDGES, &is_truncated);
	int64 withheld = 0;

	if (keys == NIL)
		return;
	list_sort(keys, compare_referencing_keys);
	build_object(out, "referenced_by");
	build_array(out, "keys");
	for (int i = 0; i < list_length(keys); i++)
	{
		const ReferencingKey *key = list_nth(keys, i);

		if (!caller_can_see_ref(&fetch->caller, key->dataset))
		{
			withheld++;
			continue;
		}
		build_object(out, NULL);
		build_members(out, key->key);
		build_string(out, "dataset", key->dataset);
		build_end(out);
	}
	build_end(out);
	build_int(out, "withheld", withheld);
	build_bool(out, "truncated", is_truncated);
	build_end(out);
}

/*
 * Whether the definition may name other datasets.  That of an API operation names only types.  The
 * dataset's type does not tell, because a registration can change it and keep the definition.
 */
static bool
may_name_datasets(const FetchRequest *fetch, SqlRow row)
{
	return source_of_kind(fetch->ref.kind)->sql_defaults != NULL ||
		   strstr(row_text(row, FIELD_TYPE), "view") != NULL ||
		   class_named(row_text(row, FIELD_CLASS)) != CLASS_DATA || !row_bool(row, FIELD_SCANNED);
}

/* Add the definition, unless it may name a table that is hidden from the caller. */
static void
build_visible_definition(JsonbBuilder *out, const FetchRequest *fetch, SqlRow row)
{
	if (row_is_null(row, FIELD_DEFINITION) ||
		caller_can_see_whole_connection(&fetch->caller, fetch->ref.connection) ||
		!may_name_datasets(fetch, row) ||
		(class_named(row_text(row, FIELD_CLASS)) == CLASS_ROUTINE
			 ? body_names_only_visible(&fetch->caller, row_int8(row, FIELD_ID))
			 : view_reads_only_visible(&fetch->caller, row_int8(row, FIELD_ID))))
		build_column(out, "definition", row, FIELD_DEFINITION);
	else
	{
		build_null(out, "definition");
		build_bool(out, "definition_withheld", true);
	}
}

/*
 * Add "structure". A key that is added again replaces its earlier value, so the order matters:
 * first the defaults, then the stored members, and last the foreign keys that the caller may
 * see.
 */
static void
build_structure(JsonbBuilder *out, const FetchRequest *fetch, SqlRow row)
{
	Jsonb *declared = row_jsonb(row, FIELD_STRUCTURE);
	Datum id = row_datum(row, FIELD_ID);
	SqlRow estimate;
	SqlRow detail;

	lookup_row("dataset_estimate", "dataset_id", id, LOOKUP_COLUMNS("row_count", "size_bytes"),
			   &estimate);
	lookup_row("dataset_detail", "dataset_id", id, LOOKUP_COLUMNS("structure"), &detail);

	build_object(out, "structure");
	build_strings(out, "primary_key", NULL, 0);
	build_null(out, "partitioning");
	build_null(out, "location");
	build_column(out, "row_count", estimate, 0);
	build_column(out, "size_bytes", estimate, 1);
	build_visible_definition(out, fetch, row);
	build_members(out, declared);
	build_members(out, row_jsonb(detail, 0));
	build_visible_routine_and_rules(out, fetch, row_int8(row, FIELD_ID), declared);
	build_visible_keys(out, &fetch->caller, declared);
	build_referencing_keys(out, fetch);
	build_end(out);
}

/* Return a row's reference, or NULL if there is no such row or it is hidden from the caller. */
static const char *
visible_ref(const Caller *caller, const char *table, const char *key_column, Datum key)
{
	SqlRow row;

	if (!lookup_row(table, key_column, key, LOOKUP_COLUMNS("ref"), &row))
		return NULL;
	return caller_can_see_ref(caller, row_text(row, 0)) ? row_text(row, 0) : NULL;
}

/*
 * Return the error that the last scan met on this dataset. The source's message may name other
 * tables, so a caller who cannot see the whole connection gets a fixed text.
 */
static const char *
shown_error(const FetchRequest *fetch, SqlRow row)
{
	if (caller_can_see_whole_connection(&fetch->caller, fetch->ref.connection))
		return row_text(row, FIELD_ERROR);
	return "the last scan could not read all of it";
}

/* Add "removed".  The reason and time are stored only for the latest removal. */
static void
build_removal(JsonbBuilder *out, const Caller *caller, const FetchedDataset *dataset)
{
	SqlRow row = dataset->row;
	bool is_latest = dataset->version == row_int4(row, FIELD_VERSION);
	const char *renamed_to = NULL;

	build_bool(out, "removed", dataset->removed);
	if (!dataset->removed || !is_latest)
		return;

	build_column(out, "removed_reason", row, FIELD_REMOVED_REASON);
	build_column(out, "removed_at", row, FIELD_REMOVED_AT);
	if (!row_is_null(row, FIELD_RENAMED_TO))
		renamed_to = visible_ref(caller, "dataset", "id", row_datum(row, FIELD_RENAMED_TO));
	build_string(out, "renamed_to", renamed_to);
}

/* Add "profile" and "quality", which are null if the dataset was never profiled or checked. */
static void
build_health(JsonbBuilder *out, SqlRow row)
{
	SqlRow health;

	lookup_row("dataset_health", "dataset_id", row_datum(row, FIELD_ID),
			   LOOKUP_COLUMNS("profile", "quality"), &health);
	build_column(out, "profile", health, 0);
	build_column(out, "quality", health, 1);
}

/* Add a pipeline's "runs", latest first, and if it has any, the edges that they recorded. */
static void
build_runs(JsonbBuilder *out, const FetchRequest *fetch)
{
	SqlRows rows =
		sql_read("SELECT script, run_id, status, started_at, finished_at "
				 "FROM catalog_store.pipeline_run "
				 "WHERE catalog_store.same_ref(pipeline, $1) AND seen_at <= $2 "
				 "ORDER BY seen_at DESC, run_id DESC LIMIT $3",
				 arg_text(fetch->ref_text), arg_time(fetch->as_of), arg_int8(MAX_PIPELINE_RUNS));

	build_array(out, "runs");
	for (int64 i = 0; i < rows.count; i++)
	{
		build_object(out, NULL);
		for (int j = 1; j < rows.description->natts; j++)
			build_column(out, NameStr(TupleDescAttr(rows.description, j)->attname),
						 sql_row(rows, i), j);
		build_end(out);
	}
	build_end(out);
	if (rows.count > 0)
		build_jsonb(out, "job_lineage",
					neighbours_of_script(&fetch->caller, row_text(sql_row(rows, 0), 0)));
}

bool
fetch_dataset(const FetchRequest *fetch, JsonbBuilder *out)
{
	NamePath path = fetch->ref.path;
	const char *document = NULL;
	const BusinessContext *context;
	FetchedDataset dataset;

	if (!load_dataset(fetch, fetch->ref_text, &dataset))
		return false;
	if (row_bool(dataset.row, FIELD_SCANNED))
		document = visible_ref(&fetch->caller, "document", "connection_id",
							   row_datum(dataset.row, FIELD_CONNECTION));
	context = context_or_none(fetch, dataset.ref, out);

	build_strings(out, "path", path.parts, path.length);
	build_string(out, "name", path.parts[path.length - 1]);
	build_column(out, "class", dataset.row, FIELD_CLASS);
	build_string(out, "type", dataset.type);
	build_column(out, "url", dataset.row, FIELD_URL);
	build_int(out, "schema_version", dataset.version);
	build_removal(out, &fetch->caller, &dataset);
	if (!row_is_null(dataset.row, FIELD_ERROR))
		build_string(out, "error", shown_error(fetch, dataset.row));
	build_column(out, "comment", dataset.row, FIELD_COMMENT);
	build_string(out, "schema_document", document);
	build_strings(out, "references", &document, document != NULL);
	grants_build(out, dataset.ref, false);
	build_structure(out, fetch, dataset.row);
	build_columns(out, context, &dataset);
	if (class_named(row_text(dataset.row, FIELD_CLASS)) == CLASS_PIPELINE)
		build_runs(out, fetch);
	if (context != NULL)
		build_health(out, dataset.row);
	context_build(context, out, row_text(dataset.row, FIELD_COMMENT));
	return true;
}

bool
fetch_column(const FetchRequest *fetch, JsonbBuilder *out)
{
	Ref owner = ref_in_column(fetch->ref, NULL);
	FetchedDataset dataset;

	if (!load_dataset(fetch, ref_print(&owner), &dataset))
		return false;

	for (int i = 0; i < dataset.column_count; i++)
	{
		if (strcmp(dataset.columns[i].name, fetch->ref.name) == 0)
		{
			const BusinessContext *context = context_or_none(fetch, dataset.ref, out);

			build_string(out, "dataset", dataset.ref);
			build_strings(out, "path", owner.path.parts, owner.path.length);
			build_int(out, "position", i + 1);
			build_bool(out, "removed", dataset.removed);
			build_column_fields(out, NULL, &dataset.columns[i]);
			build_members(out, member_of(user_types_of(&dataset), dataset.columns[i].type));
			context_build(context, out, dataset.columns[i].comment);
			return true;
		}
	}
	return false;
}
