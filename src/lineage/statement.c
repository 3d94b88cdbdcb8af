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
#include "lineage/partitions.h"
#include "lineage/routine_names.h"
#include "lineage/spelling.h"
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
		.defaults = {
			spelling_of_catalog(
				connection, default_name(connection, given.catalog ? given.catalog : own.catalog)),
			default_name(connection, given.schema ? given.schema : own.schema)}};
}

const char *
table_ref(const Connection *connection, NamePath path)
{
	Ref ref = {REF_DATASET, connection->source->kind, connection->name, path, NULL};
	const char *text;

	if (!path_is_complete(path) || path.length > MAX_PATH_PARTS)
		return NULL;
	text = ref_print(&ref);
	return strlen(text) <= MAX_REF_BYTES ? text : NULL;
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
	NamePath spelled = spelling_of_parsed_path(statement->connection, statement->caller, table);
	NamePath counted = partition_counted_path(statement->connection, statement->caller, spelled);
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
	const ConnectionStatement *statement = argument;
	const TemporaryTable *temporary =
		statement->temporaries != NULL ? temporary_find(statement->temporaries, table) : NULL;
	SqlRow row;

	if (temporary != NULL)
		return temporary_columns(temporary, columns, count);
	if (!find_table(statement, table, LOOKUP_COLUMNS("removed_at", "column_names"), &row))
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
 * The parser's TemporaryFinder.  A temporary table hides a cataloged one of its name, unless it
 * comes from an earlier call that may have been made in another session.
 */
static bool
is_temporary(void *argument, NamePath table)
{
	const ConnectionStatement *statement = argument;
	TemporaryTables *all = statement->temporaries;
	MemoryContext scratch = scratch_begin();
	NamePath path = path_copy(table);
	const TemporaryTable *temporary;
	bool is_meant;
	SqlRow row;

	path.parts[path.length - 2] = all->dialect->temporary_schema;
	temporary = temporary_find(all, path);
	is_meant =
		temporary != NULL && (all->is_one_session || !temporary->is_from_earlier_call ||
							  !find_table(statement, table, LOOKUP_COLUMNS("removed_at"), &row));
	scratch_end(scratch);
	return is_meant;
}

/* Returns the routines that a call may mean in this schema, or in any if it is NULL. */
static List *
routines_in(const ConnectionStatement *statement, SqlCall call, const char *schema)
{
	const char **last = &call.name.parts[call.name.length - 1];
	const char *catalog = call.name.length > 2 ? last[-2] : statement->defaults.catalog;

	return routines_called(statement->connection, NAME_PATH(catalog, schema, *last),
						   call.argument_count);
}

/*
 * Returns the routines that a call without a schema may mean.  If the search path has none, it may
 * have run with another path, unless it is the server's own printing of a definition.
 */
static List *
routines_on_path(const ConnectionStatement *statement, SqlCall call)
{
	const char *schema = statement->defaults.schema;
	List *found = NIL;

	if (same_text(schema, connection_dialect(statement->connection)->system_schema))
		return NIL;
	if (statement->search_path_count == 0 && schema != NULL)
		found = routines_in(statement, call, schema);
	for (int i = 0; i < statement->search_path_count; i++)
	{
		if (i == 0 || strcmp(statement->search_path[i], statement->search_path[i - 1]) != 0)
			found = list_concat(found, routines_in(statement, call, statement->search_path[i]));
	}
	return found != NIL ? found : routines_in(statement, call, NULL);
}

/* The parser's RoutineFinder. */
static int
find_routines(void *argument, SqlCall call, NamePath **routines)
{
	const ConnectionStatement *statement = argument;
	List *found = call.name.length > 1
					  ? routines_in(statement, call, call.name.parts[call.name.length - 2])
					  : routines_on_path(statement, call);
	int count = 0;

	*routines = palloc(list_length(found) * sizeof(NamePath));
	for (int i = 0; i < list_length(found); i++)
	{
		NamePath path = *(NamePath *) list_nth(found, i);

		if (statement->caller == NULL ||
			caller_can_see_ref(statement->caller, table_ref(statement->connection, path)))
			(*routines)[count++] = path;
	}
	return count;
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

SqlSession
statement_session(ConnectionStatement *statement)
{
	return (SqlSession){.dialect = connection_dialect(statement->connection),
						.server = connection_default_server(statement->connection),
						.catalog = statement->defaults.catalog,
						.schema = statement->defaults.schema,
						.search_path = statement->search_path,
						.search_path_count = statement->search_path_count,
						.find_columns = find_columns,
						.find_type = find_type,
						.is_temporary = statement->temporaries != NULL ? is_temporary : NULL,
						.find_routines = statement->follows_routines ? find_routines : NULL,
						.argument = statement};
}

void
statement_set_analysis(ConnectionStatement *statement, SqlAnalysis analysis)
{
	const Connection *connection = statement->connection;
	List *named;

	spelling_apply(connection, statement->caller, &analysis);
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

/* Runs the parser and fills in the statement's output.  It is a SubtransactionBody. */
static void
analyze(void *argument)
{
	ConnectionStatement *statement = argument;
	SqlSession session = statement_session(statement);

	statement_set_analysis(statement, sql_analyze(statement->sql, &session));
}

void
statement_analyze_or_raise(ConnectionStatement *statement)
{
	analyze(statement);
}

bool
statement_try(ConnectionStatement *statement, SubtransactionBody step, void *argument)
{
	ErrorData *error = run_in_subtransaction(step, argument, SUBTRANSACTION_COMMIT);

	if (error == NULL)
		return true;
	if (error->sqlerrcode != ERRCODE_INVALID_PARAMETER_VALUE &&
		ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_PROGRAM_LIMIT_EXCEEDED)
		ReThrowError(error);
	statement->problem = error_as_line(error);
	statement->analysis = (SqlAnalysis){.kind = STATEMENT_OTHER};
	statement->named = statement->reads = NIL;
	statement->writes = NULL;
	statement->has_unknown_sources = unanalyzed_may_write(statement->sql);
	return false;
}

void
statement_analyze(ConnectionStatement *statement)
{
	statement_try(statement, analyze, statement);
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
