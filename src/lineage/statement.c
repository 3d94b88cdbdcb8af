/*
 * statement.c
 *		Analyzes a statement for a connection, and turns the result into lineage edges.
 *
 * This file connects the parser in sqlparse/ to the catalog.  It answers the parser's
 * questions from the cataloged datasets, and converts the paths in the result to
 * references.  A table that is hidden from the caller is treated like one that is not
 * cataloged, so that the result reveals nothing about it.
 */
#include "postgres.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "db/lookup.h"
#include "db/subtransaction.h"
#include "lineage/partitions.h"
#include "lineage/statement.h"
#include "lineage/unanalyzed.h"
#include "text/utf8.h"

/* Checks a default catalog or schema, which may be NULL, and folds its case as the dialect does. */
static const char *
default_name(const Connection *connection, const char *name)
{
	if (name == NULL)
		return NULL;
	if (*name == '\0' || has_control_character(name) || strlen(name) > MAX_REF_BYTES)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("a default catalog or schema must be one short line, and not empty"));
	return connection_dialect(connection)->case_folding == FOLD_ALL_NAMES ? utf8_lower(name) : name;
}

ConnectionStatement
statement_create(const Connection *connection, const Caller *caller, const char *sql,
				 SqlDefaults given)
{
	SqlDefaults own = {0};

	if (connection != NULL && connection->source->sql_defaults != NULL)
		own = connection->source->sql_defaults(connection);
	else if (connection != NULL && connection->source->list != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("connection \"%s\" is of kind %s, which has no SQL", connection->name,
					   connection->source->kind));
	sql = after_byte_order_mark(sql);
	if (strlen(sql) > MAX_STATEMENT_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the statement is larger than %d MiB", MAX_STATEMENT_BYTES / MEBIBYTE));

	return (ConnectionStatement){
		.connection = connection,
		.caller = caller,
		.sql = sql,
		.defaults = {default_name(connection, given.catalog ? given.catalog : own.catalog),
					 default_name(connection, given.schema ? given.schema : own.schema)}};
}

const char *
table_ref(const Connection *connection, NamePath path)
{
	Ref ref = {REF_DATASET, connection->source->kind, connection->name, path, NULL};
	const char *text;

	if (path.length == 0 || path.length > MAX_PATH_PARTS)
		return NULL;
	for (int i = 0; i < path.length; i++)
	{
		if (path.parts[i] == NULL || *path.parts[i] == '\0')
			return NULL;
	}
	text = ref_print(&ref);
	return strlen(text) <= MAX_REF_BYTES ? text : NULL;
}

bool
table_is_live(const char *ref)
{
	SqlRow row;

	return strlen(ref) <= MAX_REF_BYTES &&
		   lookup_row("dataset", "ref", CStringGetTextDatum(ref), LOOKUP_COLUMNS("removed_at"),
					  &row) &&
		   row_is_null(row, 0);
}

/*
 * Reads columns of a table's row in catalog_store.dataset.  Returns false if the table is
 * not cataloged, was removed, or is hidden from the caller.  "columns" must start with
 * removed_at.  A partition has its parent's row.
 */
static bool
find_table(const ConnectionStatement *statement, NamePath table, const char *const *columns,
		   SqlRow *row)
{
	NamePath counted = partition_counted_path(statement->connection, statement->caller, table);
	const char *ref = statement->connection ? table_ref(statement->connection, counted) : NULL;

	Assert(strcmp(columns[0], "removed_at") == 0);
	return ref != NULL &&
		   (statement->caller == NULL || caller_can_see_ref(statement->caller, ref)) &&
		   lookup_row("dataset", "ref", CStringGetTextDatum(ref), columns, row) &&
		   row_is_null(*row, 0);
}

/* The parser's ColumnFinder. */
static bool
find_columns(void *argument, NamePath table, const char ***columns, int *count)
{
	SqlRow row;

	if (!find_table(argument, table, LOOKUP_COLUMNS("removed_at", "column_names"), &row))
		return false;
	*columns = text_array_elements(row_datum(row, 1), count);
	return *count > 0;
}

/*
 * The parser's TypeFinder.  It frees all but the type's text, since it may read the columns of
 * a wide table many times for one statement.
 */
static const char *
find_type(void *argument, NamePath table, const char *column)
{
	MemoryContext scratch = scratch_begin();
	const char *type = NULL;
	SqlRow row;

	if (find_table(argument, table, LOOKUP_COLUMNS("removed_at", "column_names", "column_types"),
				   &row))
	{
		int count;
		const char **names = text_array_elements(row_datum(row, 1), &count);
		const char **types = text_array_elements(row_datum(row, 2), &count);

		for (int i = 0; i < count && type == NULL; i++)
		{
			if (strcmp(names[i], column) == 0 && types[i] != NULL)
				type = MemoryContextStrdup(MemoryContextGetParent(scratch), types[i]);
		}
	}
	scratch_end(scratch);
	return type;
}

/*
 * The parser's TemporaryFinder.  A name means a temporary table if no cataloged table has
 * it, and the lineage graph has a temporary table of that name from an earlier statement.
 */
static bool
is_temporary(void *argument, NamePath table)
{
	const ConnectionStatement *statement = argument;
	MemoryContext scratch = scratch_begin();
	const char *ref = NULL;
	bool is_known;
	SqlRow row;

	if (!find_table(statement, table, LOOKUP_COLUMNS("removed_at"), &row))
	{
		NamePath temporary = {table.length, palloc(table.length * sizeof(char *))};

		memcpy(temporary.parts, table.parts, table.length * sizeof(char *));
		temporary.parts[table.length - 2] =
			connection_dialect(statement->connection)->temporary_schema;
		ref = table_ref(statement->connection, temporary);
	}
	is_known = ref != NULL &&
			   (statement->caller == NULL || caller_can_see_ref(statement->caller, ref)) &&
			   graph_has_node(ref);
	scratch_end(scratch);
	return is_known;
}

/* Returns the references of the paths, leaving out any that no dataset can have. */
static List *
table_refs(const Connection *connection, const NamePath *paths, int count)
{
	List *refs = NIL;

	for (int i = 0; i < count; i++)
	{
		const char *ref = table_ref(connection, paths[i]);

		if (ref != NULL)
			refs = lappend(refs, unconstify(char *, ref));
	}
	return refs;
}

/* Runs the parser and fills in the statement's output.  It is a SubtransactionBody. */
static void
analyze(void *argument)
{
	ConnectionStatement *statement = argument;
	const Connection *connection = statement->connection;
	SqlSession session = {.dialect = connection_dialect(connection),
						  .server = connection_default_server(connection),
						  .catalog = statement->defaults.catalog,
						  .schema = statement->defaults.schema,
						  .find_columns = find_columns,
						  .find_type = find_type,
						  .is_temporary = connection != NULL ? is_temporary : NULL,
						  .argument = statement};
	SqlAnalysis analysis = sql_analyze(statement->sql, &session);
	List *named;

	partitions_replace(connection, statement->caller, &analysis);
	statement->analysis = analysis;
	if (connection == NULL)
		return;

	/* The tables that it reads will be stored, and they are among those that it names. */
	named = table_refs(connection, analysis.named, analysis.named_count);
	ref_list_require_storable(named, "the statement's tables");
	statement->named = named;
	statement->reads = table_refs(connection, analysis.reads, analysis.read_count);
	statement->writes = table_ref(connection, analysis.writes);
	statement->has_unknown_sources =
		(analysis.has_incomplete_table_name || analysis.calls_table_function) &&
		analysis.kind != STATEMENT_QUERY && analysis.kind != STATEMENT_OTHER;
}

void
statement_analyze_or_raise(ConnectionStatement *statement)
{
	analyze(statement);
}

void
statement_analyze(ConnectionStatement *statement)
{
	ErrorData *error = run_in_subtransaction(analyze, statement, SUBTRANSACTION_COMMIT);

	if (error == NULL)
		return;
	if (error->sqlerrcode != ERRCODE_INVALID_PARAMETER_VALUE &&
		ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_PROGRAM_LIMIT_EXCEEDED)
		ReThrowError(error);
	statement->problem = error_as_line(error);
	statement->analysis = (SqlAnalysis){.kind = STATEMENT_OTHER};
	statement->has_unknown_sources = unanalyzed_may_write(statement->sql);
}

bool
statement_defines_view(const ConnectionStatement *statement)
{
	return (statement->analysis.kind == STATEMENT_CREATE_VIEW ||
			statement->analysis.kind == STATEMENT_CREATE_MATERIALIZED_VIEW) &&
		   !statement->analysis.if_not_exists;
}

bool
statement_is_resolved(const ConnectionStatement *statement)
{
	return statement->problem == NULL && statement->analysis.unresolved_count == 0 &&
		   statement->analysis.uncertain_count == 0;
}

/*
 * Adds the edge from one column.  It frees the table's reference, because a statement may have
 * a million such edges.
 */
static void
add_use(const ConnectionStatement *statement, EdgeWriter *writer, QualifiedColumn used,
		const char *target, const char *output, EdgeKind kind)
{
	const char *table = table_ref(statement->connection, used.table);

	if (table == NULL)
		return;
	edges_add_use(writer, table, used.name, target, output, kind);
	pfree(unconstify(char *, table));
}

void
statement_add_edges(const ConnectionStatement *statement, EdgeWriter *writer, const char *target)
{
	const SqlAnalysis *analysis = &statement->analysis;

	Assert(statement->connection != NULL);
	for (int i = 0; i < list_length(statement->reads); i++)
		edges_add(writer, list_nth(statement->reads, i), target, true);
	for (int i = 0; i < analysis->uncertain_count; i++)
	{
		const char *table = table_ref(statement->connection, analysis->uncertain[i]);

		if (table != NULL)
			edges_add(writer, table, target, false);
	}
	for (int i = 0; i < analysis->output_count; i++)
	{
		const OutputColumn *output = &analysis->outputs[i];

		for (int j = 0; j < output->source_count; j++)
			add_use(statement, writer, output->sources[j].column, target, output->name,
					output->sources[j].is_copy ? EDGE_COPY : EDGE_VALUE);
	}
	for (int i = 0; i < analysis->indirect_count; i++)
		add_use(statement, writer, analysis->indirect[i], target, NULL, EDGE_INDIRECT);
}

void
statement_add_written_edges(const ConnectionStatement *statement, EdgeWriter *writer)
{
	if (statement->writes != NULL)
		statement_add_edges(statement, writer, statement->writes);

	/*
	 * A CTE may write further tables, for which the parser gives no columns.  Each gets an
	 * unresolved edge from every table that the statement reads.
	 */
	for (int i = 0; i < statement->analysis.other_write_count; i++)
	{
		const char *target = table_ref(statement->connection, statement->analysis.other_writes[i]);

		for (int j = 0; j < list_length(statement->reads) && target != NULL; j++)
			edges_add(writer, list_nth(statement->reads, j), target, false);
	}
}
