/*
 * views.c
 *		Records the lineage of views, from their definitions.
 *
 * A definition is parsed again when it changes, and also when a table that it reads
 * changes, because that can change what a star or an unqualified column means.  The table
 * view_reading records when each definition was last parsed, and with what result.
 */
#include "postgres.h"

#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "base/scratch.h"
#include "db/batch.h"
#include "db/lookup.h"
#include "lineage/statement.h"
#include "lineage/views.h"
#include "sqlparse/body.h"

typedef struct ScannedView
{
	const Caller *caller; /* who registered it; NULL if a scan read it */
	const char *ref;
	NamePath path;
	const char *definition;
	const char **columns;
	int column_count;
} ScannedView;

#define IS_VIEW "d.definition IS NOT NULL AND d.type IN ('view', 'materialized_view') "

/*
 * The scanned views of connection $1 that were never parsed or have changed since.  If any dataset
 * has changed ($2), also those that read a changed table, or a table that was not found
 * ("unplaced"), and all that were parsed before the newest routine was cataloged.  A view that
 * was never parsed has no row in view_reading, and so gets the "true" of coalesce.
 */
/* clang-format off */
static const char *const outdated_sql =
	"SELECT d.id, d.ref, d.path, d.definition, d.column_names FROM catalog_store.dataset d "
	"WHERE d.connection_id = $1 AND d.scanned AND d.removed_at IS NULL AND " IS_VIEW "AND coalesce(("
	"  SELECT r.read_at < d.changed_at OR ($2 AND (r.unplaced <> '{}' OR r.read_at < ("
	"    SELECT max(created_at) FROM catalog_store.dataset "
	"    WHERE connection_id = $1 AND class = 'routine' AND removed_at IS NULL) OR EXISTS ("
	"    SELECT FROM catalog_store.lineage_edge e, "
	"      LATERAL (SELECT ref FROM catalog_store.lineage_node WHERE id = e.from_id LIMIT 1) n, "
	"      LATERAL (SELECT changed_at FROM catalog_store.dataset "
	"               WHERE catalog_store.same_ref(ref, n.ref) LIMIT 1) source "
	"    WHERE e.target_id = catalog_store.node_id(d.ref) AND e.to_id = catalog_store.node_id(d.ref) "
	"      AND e.kind = 'table' AND e.origin = 'view' AND source.changed_at > r.read_at))) "
	"  FROM catalog_store.view_reading r WHERE r.dataset_id = d.id), true)";

/* Stores the results of parsing a batch of views at the time $2. */
static const char *const reading_sql[] = {
	"INSERT INTO catalog_store.view_reading "
	"SELECT id, $2, reads, unplaced, problem "
	"FROM unnest($1) AS r (id bigint, reads text[], unplaced text[], problem text) "
	"ON CONFLICT (dataset_id) DO UPDATE "
	"SET (read_at, reads, unplaced, problem) "
	"  = (excluded.read_at, excluded.reads, excluded.unplaced, excluded.problem)",
	NULL};
/* clang-format on */

/* Returns the catalog and the schema of a table, as far as its path has them. */
static SqlDefaults
defaults_of_table(NamePath path)
{
	return (SqlDefaults){.catalog = path.length >= 3 ? path.parts[path.length - 3] : NULL,
						 .schema = path.length >= 2 ? path.parts[path.length - 2] : NULL};
}

/* Whether a table is in the statement's default catalog.  With two-part names, every table is. */
static bool
is_in_default_catalog(const ConnectionStatement *statement, NamePath table)
{
	const char *defaults[] = {statement->defaults.catalog,
							  connection_default_server(statement->connection)};

	Assert(table.length <= MAX_TABLE_NAME_PARTS);
	for (int i = 0; i < (int) lengthof(defaults) && i < table.length - 2; i++)
	{
		if (defaults[i] == NULL || strcmp(defaults[i], table.parts[table.length - 3 - i]) != 0)
			return false;
	}
	return true;
}

/*
 * Returns the last name part of each table that the statement reads in the default catalog
 * and that is not cataloged.  Such a table suggests that we assumed the wrong default
 * schema.
 */
static List *
missing_tables(const ConnectionStatement *statement)
{
	List *names = NIL;

	for (int i = 0; i < statement->analysis.read_count; i++)
	{
		NamePath path = statement->analysis.reads[i];
		const char *ref = table_ref(statement->connection, path);
		SqlRow row;

		if (ref != NULL && is_in_default_catalog(statement, path) &&
			((statement->caller != NULL && !caller_can_see_ref(statement->caller, ref)) ||
			 !lookup_row("dataset", "ref", CStringGetTextDatum(ref), LOOKUP_COLUMNS("id"), &row)))
			names = lappend(names, unconstify(char *, path.parts[path.length - 1]));
	}
	return names;
}

/*
 * Analyzes a view's definition, and sets *unplaced to the tables that could not be found.
 *
 * Some servers, such as PostgreSQL, print every table with its schema, except their system
 * tables.  Others, such as Trino, return the text as written and do not say which defaults
 * applied.  For those we assume the view's own schema.  If some tables are not there, but all
 * are found with the connection's default schema, we use that instead.
 */
static ConnectionStatement
read_definition(const Connection *connection, const ScannedView *view, List **unplaced)
{
	const Dialect *dialect = connection_dialect(connection);
	ConnectionStatement statement = {
		.connection = connection, .caller = view->caller, .sql = view->definition};
	ConnectionStatement retry;

	statement.follows_routines = true;
	statement.defaults = defaults_of_table(view->path);
	if (dialect->qualifies_view_definitions)
		statement.defaults.schema = dialect->system_schema;
	statement_analyze(&statement);
	*unplaced = dialect->qualifies_view_definitions ? NIL : missing_tables(&statement);
	if (*unplaced == NIL)
		return statement;

	retry = statement_create(connection, view->caller, view->definition, (SqlDefaults){0});
	if (retry.defaults.schema == NULL)
		return statement;
	statement_analyze(&retry);
	if (retry.problem != NULL || missing_tables(&retry) != NIL)
		return statement;
	*unplaced = NIL;
	return retry;
}

/* Names the outputs after the view's columns, where the definition may call them otherwise. */
static void
use_view_column_names(ConnectionStatement *statement, const ScannedView *view)
{
	if (!connection_dialect(statement->connection)->renames_view_columns ||
		statement->analysis.output_count != view->column_count)
		return;
	for (int i = 0; i < view->column_count; i++)
		statement->analysis.outputs[i].name = view->columns[i];
}

/* Analyzes one row of outdated_sql, replaces the view's edges, and records the result. */
static void
record_view(const Connection *connection, const Caller *caller, SqlRow row, EdgeWriter *writer,
			RowBatch *readings)
{
	ScannedView view = {.caller = caller, .ref = row_text(row, 1), .definition = row_text(row, 3)};
	ConnectionStatement statement;
	List *unplaced;

	view.path.parts = text_array_elements(row_datum(row, 2), &view.path.length);
	view.columns = text_array_elements(row_datum(row, 4), &view.column_count);
	statement = read_definition(connection, &view, &unplaced);
	use_view_column_names(&statement, &view);
	if (statement.analysis.calls_table_function)
		statement.problem = "it calls a table function";
	else if (sql_passes_query_text(&statement.analysis))
		statement.problem = "it calls a function that runs a string as SQL";

	edges_set_producer(writer, &(EdgeProducer){view.ref, view.definition, 0, view.ref});
	statement_add_edges(&statement, writer, view.ref);
	batch_add(readings, arg_int8(row_int8(row, 0)),
			  arg_datum(TEXTARRAYOID, text_array_of_list(statement.reads)),
			  arg_datum(TEXTARRAYOID, text_array_of_list(unplaced)), arg_text(statement.problem));
}

/* Deletes the edges that the definitions of these datasets gave.  Each row has a reference. */
static void
forget_definitions(EdgeWriter *writer, SqlRows rows)
{
	for (int64 i = 0; i < rows.count; i++)
	{
		const char *ref = row_text(sql_row(rows, i), 0);

		/* Defining the dataset with no edges removes those of its earlier definition. */
		edges_set_producer(writer, &(EdgeProducer){ref, "", 0, ref});
	}
}

/*
 * Deletes the edges of views that have been replaced by a table of the same name.  A view
 * that is only missing keeps its edges, in case it returns.
 */
static void
forget_former_views(const Connection *connection, EdgeWriter *writer)
{
	SqlRows rows =
		sql_exec("DELETE FROM catalog_store.view_reading r WHERE ("
				 "  SELECT d.connection_id = $1 AND d.type NOT IN ('view', 'materialized_view') "
				 "  FROM catalog_store.dataset d WHERE d.id = r.dataset_id) "
				 "RETURNING (SELECT ref FROM catalog_store.dataset WHERE id = r.dataset_id)",
				 arg_int4(connection->id));

	forget_definitions(writer, rows);
}

bool
view_reads_only_visible(const Caller *caller, int64 dataset_id)
{
	const char **reads;
	int count;
	SqlRow row;

	if (!lookup_row("view_reading", "dataset_id", Int64GetDatum(dataset_id),
					LOOKUP_COLUMNS("problem", "reads", "unplaced"), &row) ||
		!row_is_null(row, 0))
		return false;
	text_array_elements(row_datum(row, 2), &count);
	if (count > 0)
		return false;
	reads = text_array_elements(row_datum(row, 1), &count);
	for (int i = 0; i < count; i++)
	{
		if (!caller_can_see_ref(caller, reads[i]))
			return false;
	}
	return true;
}

void
views_record(const Connection *connection, bool datasets_changed)
{
	EdgeWriter *writer;
	RowBatch *readings;
	SqlCursor *cursor;
	MemoryContext scratch;
	SqlRow row;

	if (connection->source->sql_defaults == NULL)
		return;
	snapshot_push_fresh();
	writer = edges_begin("view");
	readings =
		batch_create_inserts(reading_sql, (const SqlArg[]){arg_time(GetCurrentTimestamp()), {0}});
	if (datasets_changed)
		forget_former_views(connection, writer);

	cursor = sql_cursor(outdated_sql, arg_int4(connection->id), arg_bool(datasets_changed));
	for (scratch = scratch_begin(); sql_cursor_next(cursor, &row); scratch_reset(scratch))
		record_view(connection, NULL, row, writer, readings);
	scratch_end(scratch);
	batch_flush(readings);
	edges_end(writer);
	PopActiveSnapshot();
}

void
views_record_registered(const Connection *connection, const Caller *caller, const List *refs)
{
	SqlArg among = arg_datum(TEXTARRAYOID, text_array_of_list(refs));
	EdgeWriter *writer;
	RowBatch *readings;
	SqlRows rows;
	MemoryContext scratch;

	if (connection->source->sql_defaults == NULL && connection->source->list != NULL)
		return;
	snapshot_push_fresh();
	writer = edges_begin("view");
	edges_restrict(writer, caller, "ingest");
	readings =
		batch_create_inserts(reading_sql, (const SqlArg[]){arg_time(GetCurrentTimestamp()), {0}});

	rows = sql_bulk("DELETE FROM catalog_store.view_reading r USING catalog_store.dataset d "
					"WHERE d.id = r.dataset_id AND catalog_store.ref_among(d.ref, $1) "
					"  AND d.class = 'data' AND NOT (" IS_VIEW ") RETURNING d.ref",
					among);
	forget_definitions(writer, rows);

	rows = sql_bulk("SELECT d.id, d.ref, d.path, d.definition, d.column_names "
					"FROM catalog_store.dataset d "
					"WHERE catalog_store.ref_among(d.ref, $1) AND " IS_VIEW,
					among);
	scratch = scratch_begin();
	for (int64 i = 0; i < rows.count; i++, scratch_reset(scratch))
		record_view(connection, caller, sql_row(rows, i), writer, readings);
	scratch_end(scratch);
	batch_flush(readings);
	edges_end(writer);
	PopActiveSnapshot();
}
