/*
 * views.c
 *		The edges of scanned views.
 *
 * A definition is read again when it changes, and when a table that it reads
 * does, since that can change what a star or a bare name stands for.
 */
#include "postgres.h"

#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "base/scratch.h"
#include "db/batch.h"
#include "db/lookup.h"
#include "lineage/statement.h"
#include "lineage/views.h"

typedef struct View
{
	const char *ref;
	NamePath path;
	const char *definition;
	const char **columns;
	int column_count;
} View;

#define IS_VIEW "d.definition IS NOT NULL AND d.type IN ('view', 'materialized_view') "

/* clang-format off */
static const char *const outdated_sql =
	"SELECT d.id, d.ref, d.path, d.definition, d.column_names FROM catalog_store.dataset d "
	"WHERE d.connection_id = $1 AND d.removed_at IS NULL AND " IS_VIEW "AND coalesce(("
	"  SELECT r.read_at < d.changed_at OR ($2 AND (r.unplaced <> '{}' OR EXISTS ("
	"    SELECT FROM catalog_store.lineage_edge e, "
	"      LATERAL (SELECT ref FROM catalog_store.lineage_node WHERE id = e.from_id LIMIT 1) n, "
	"      LATERAL (SELECT changed_at FROM catalog_store.dataset "
	"               WHERE catalog_store.same_ref(ref, n.ref) LIMIT 1) source "
	"    WHERE e.target_id = catalog_store.node_id(d.ref) AND e.to_id = catalog_store.node_id(d.ref) "
	"      AND e.kind = 'table' AND e.origin = 'view' AND source.changed_at > r.read_at))) "
	"  FROM catalog_store.view_reading r WHERE r.dataset_id = d.id), true)";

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
is_in_default_catalog(const Statement *statement, NamePath table)
{
	const char *defaults[] = {statement->defaults.catalog,
							  connection_default_server(statement->connection)};

	for (int i = 0; i < table.length - 2; i++)
	{
		if (defaults[i] == NULL || strcmp(defaults[i], table.parts[table.length - 3 - i]) != 0)
			return false;
	}
	return true;
}

/* The names of the tables that it reads in the default catalog and that are not cataloged. */
static List *
unplaced_tables(const Statement *statement)
{
	List *names = NIL;

	for (int i = 0; i < statement->analysis.read_count; i++)
	{
		NamePath path = statement->analysis.reads[i];
		const char *ref = table_ref(statement->connection, path);
		SqlRow row;

		if (ref != NULL && is_in_default_catalog(statement, path) &&
			!lookup_row("dataset", "ref", CStringGetTextDatum(ref), LOOKUP_COLUMNS("id"), &row))
			names = lappend(names, unconstify(char *, path.parts[path.length - 1]));
	}
	return names;
}

/*
 * PostgreSQL prints a schema with all but its own tables.  Trino does not tell
 * the session's defaults under which a view was made: they are taken to be the
 * view's own schema, or the connection's if only that has all the tables.
 */
static Statement
read_definition(const Connection *connection, const View *view, List **unplaced)
{
	const SqlDialect *dialect = connection_dialect(connection);
	Statement statement = {.connection = connection, .sql = view->definition};
	Statement other;

	statement.defaults = defaults_of_table(view->path);
	if (dialect->qualifies_view_definitions)
		statement.defaults.schema = dialect->system_schema;
	statement_read(&statement);
	*unplaced = dialect->qualifies_view_definitions ? NIL : unplaced_tables(&statement);
	if (*unplaced == NIL)
		return statement;

	other = statement_on(connection, NULL, view->definition, (SqlDefaults){0});
	if (other.defaults.schema == NULL)
		return statement;
	statement_read(&other);
	if (other.problem != NULL || unplaced_tables(&other) != NIL)
		return statement;
	*unplaced = NIL;
	return other;
}

/* The view's own names count, where PostgreSQL prints an output as "?column?" or renames it. */
static void
name_outputs(Statement *statement, const View *view)
{
	if (!connection_dialect(statement->connection)->renames_view_columns ||
		statement->analysis.output_count != view->column_count)
		return;
	for (int i = 0; i < view->column_count; i++)
		statement->analysis.outputs[i].name = view->columns[i];
}

static void
record_view(const Connection *connection, SqlRow row, EdgeWriter *writer, Batch *readings)
{
	View view = {.ref = row_text(row, 1), .definition = row_text(row, 3)};
	Statement statement;
	List *unplaced;

	view.path.parts = text_array_elements(row_datum(row, 2), &view.path.length);
	view.columns = text_array_elements(row_datum(row, 4), &view.column_count);
	statement = read_definition(connection, &view, &unplaced);
	name_outputs(&statement, &view);
	if (statement.analysis.calls_table_function)
		statement.problem = "it calls a table function";

	edges_produce(writer, &(Producer){view.ref, view.definition, 0, view.ref});
	statement_add_edges(&statement, writer, view.ref);
	batch_add(readings, arg_int8(row_int8(row, 0)),
			  arg_datum(TEXTARRAYOID, text_array_of_list(statement.reads)),
			  arg_datum(TEXTARRAYOID, text_array_of_list(unplaced)), arg_text(statement.problem));
}

/* A table has taken the name.  A view that is only missing keeps its edges, should it return. */
static void
forget_former_views(const Connection *connection, EdgeWriter *writer)
{
	SqlRows rows =
		sql_exec("DELETE FROM catalog_store.view_reading r WHERE ("
				 "  SELECT d.connection_id = $1 AND d.type NOT IN ('view', 'materialized_view') "
				 "  FROM catalog_store.dataset d WHERE d.id = r.dataset_id) "
				 "RETURNING (SELECT ref FROM catalog_store.dataset WHERE id = r.dataset_id)",
				 arg_int4(connection->id));

	for (int64 i = 0; i < rows.count; i++)
	{
		const char *ref = row_text(sql_row(rows, i), 0);

		edges_produce(writer, &(Producer){ref, "", 0, ref});
	}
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
		if (!caller_sees(caller, reads[i]))
			return false;
	}
	return true;
}

void
views_record(const Connection *connection, bool datasets_changed)
{
	EdgeWriter *writer;
	Batch *readings;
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
		record_view(connection, row, writer, readings);
	scratch_end(scratch);
	batch_flush(readings);
	edges_end(writer);
	PopActiveSnapshot();
}
