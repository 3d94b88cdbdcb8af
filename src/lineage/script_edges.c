/*
 * script_edges.c
 *		Recording what analyzed statements do to lineage: their edges, drops, creations and renames.
 *
 * A DROP deletes no edge.  A job may load a staging table, read it and drop it, and what it loaded
 * from there still depends on the sources.  The edges are replaced when the table is created again.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "lineage/live_table.h"
#include "lineage/script_edges.h"

/* What a script has done with a table so far. */
typedef struct TableHistory
{
	bool was_passed_on; /* the script wrote it, and then read it */
} TableHistory;

bool
statement_changes_lineage(const ConnectionStatement *statement)
{
	return statement->writes != NULL || statement->analysis.drops ||
		   statement->analysis.renamed.length > 0;
}

bool
script_changes_lineage(const ScriptPart *script)
{
	return script->parts != NIL || script->possible_sources != NIL ||
		   statement_changes_lineage(&script->statement);
}

/*
 * Tools such as dbt build a table under a temporary name and then rename it, so its edges move to
 * the new name.  A cataloged table keeps its lineage, like its curation, until catalog_move() is
 * called.
 */
static void
follow_rename(const ConnectionStatement *statement, EdgeWriter *writer)
{
	const char *from = table_ref(statement->connection, statement->analysis.renamed);
	const char *to = table_ref(statement->connection, statement->analysis.renamed_to);

	if (from != NULL && to != NULL && strcmp(from, to) != 0 && !table_is_live(from))
		edges_note_rename(writer, from, to);
}

static void
record_ddl(const ConnectionStatement *statement, EdgeWriter *writer, bool may_replace)
{
	const SqlAnalysis *analysis = &statement->analysis;

	for (int i = 0; i < list_length(statement->named) && analysis->drops; i++)
		edges_note_drop(writer, list_nth(statement->named, i));
	follow_rename(statement, writer);
	if (statement->writes != NULL && analysis->kind < STATEMENT_INSERT)
	{
		if (analysis->kind == STATEMENT_CREATE_TABLE && analysis->or_replace)
			edges_note_drop(writer, statement->writes);
		edges_note_creation(writer, statement->writes, may_replace);
	}
	edges_set_definition(writer, statement_defines_view(statement) ? statement->writes : NULL);
}

void
statement_record_ddl(const ConnectionStatement *statement, EdgeWriter *writer)
{
	record_ddl(statement, writer, true);
}

/*
 * Note what a statement reads and writes.  Returns whether the script has already loaded its target
 * and passed the rows on.  Those edges must then stay, even if the table is made anew.
 */
static bool
note_use(ScriptRecording *recording, const ConnectionStatement *statement)
{
	TableHistory *history;

	for (int i = 0; i < list_length(statement->reads); i++)
	{
		history = map_get(recording->written, list_nth(statement->reads, i));
		if (history != NULL)
			history->was_passed_on = true;
	}
	if (statement->writes == NULL)
		return false;
	history = map_get(recording->written, statement->writes);
	if (history == NULL)
		map_put(recording->written, MemoryContextStrdup(recording->context, statement->writes),
				MemoryContextAllocZero(recording->context, sizeof(TableHistory)));
	return history != NULL && history->was_passed_on;
}

/*
 * Impact analysis searches SQL that could not be analyzed for the names of affected tables.  Put
 * the temporary tables that such SQL may read into the graph, so that it finds those names too.
 */
static void
add_possible_sources(const ScriptPart *part, EdgeWriter *writer)
{
	const Connection *connection = part->statement.connection;

	for (int i = 0; i < list_length(part->possible_sources); i++)
	{
		const TemporaryTable *table = list_nth(part->possible_sources, i);
		const char *target = table_ref(connection, table->path);

		for (int j = 0; j < table->content.read_count && target != NULL; j++)
		{
			const char *source = table_ref(connection, table->content.reads[j]);

			if (source != NULL)
				edges_add(writer, source, target, false);
		}
	}
}

/* Return the statement without the temporary tables among its targets. */
static ConnectionStatement
without_temporary_targets(ConnectionStatement statement)
{
	SqlAnalysis *analysis = &statement.analysis;
	const NamePath *others = analysis->other_writes;
	int count = analysis->other_write_count;

	if (is_temporary_path(statement.temporaries, analysis->writes))
		statement.writes = NULL;
	analysis->other_writes = palloc(count * sizeof(NamePath));
	analysis->other_write_count = 0;
	for (int i = 0; i < count; i++)
	{
		if (!is_temporary_path(statement.temporaries, others[i]))
			analysis->other_writes[analysis->other_write_count++] = others[i];
	}
	return statement;
}

static void
record_part(ScriptRecording *recording, const ScriptPart *part, bool may_be_undone)
{
	ConnectionStatement statement = without_temporary_targets(part->statement);
	bool was_passed_on = !part->is_compound && note_use(recording, &statement);
	MemoryContext scratch = scratch_begin();

	edges_set_definition(recording->writer, NULL);
	add_possible_sources(part, recording->writer);
	if (!part->is_compound)
	{
		if (part->surely_ran && !may_be_undone)
			record_ddl(&statement, recording->writer, !was_passed_on);
		statement_add_written_edges(&statement, recording->writer);
	}
	scratch_end(scratch);
	for (int i = 0; i < list_length(part->parts); i++)
		record_part(recording, list_nth(part->parts, i), may_be_undone);
}

ScriptRecording
script_recording_begin(EdgeWriter *writer)
{
	return (ScriptRecording){writer, CurrentMemoryContext, map_create()};
}

void
script_record(ScriptRecording *recording, const ScriptPart *script)
{
	record_part(recording, script, script->rolls_back);
	edges_set_definition(recording->writer, NULL);
}

void
script_add_edges(const ScriptPart *script, EdgeWriter *writer, const char *file)
{
	if (!script->is_compound)
		statement_add_edges(&script->statement, writer, file);
	for (int i = 0; i < list_length(script->parts); i++)
		script_add_edges(list_nth(script->parts, i), writer, file);
}
