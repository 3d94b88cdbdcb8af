/*
 * script.c
 *		Analyzes a text that may have several statements, DO blocks and temporary tables.
 *
 * The statements are analyzed in order, since each may change the temporary tables and the default
 * schema of the next.  The parser's working memory is far larger than its result.  So each of
 * several statements is analyzed in a scratch context, and its result is copied out.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "lineage/script.h"
#include "lineage/tracing.h"
#include "sqlparse/body.h"
#include "sqlparse/script.h"
#include "text/utf8.h"

typedef struct ScriptReader
{
	ConnectionStatement text; /* as given, with its temporary tables */
	bool raises;
	MemoryContext results; /* holds the parts */
	SqlScript pieces;
	NameDefaults names;
	ScriptPart *part; /* the one that is being analyzed */
	int position;	  /* of that part among the pieces */
} ScriptReader;

static ScriptPart *
part_create(const ScriptReader *reader, const char *sql)
{
	ScriptPart *part = MemoryContextAllocZero(reader->results, sizeof(ScriptPart));

	part->statement = reader->text;
	part->statement.sql = sql;
	part->statement.defaults = reader->names.defaults;
	part->statement.search_path = reader->names.search_path;
	part->statement.search_path_count = reader->names.search_path_count;
	part->surely_ran = true;
	return part;
}

/* Append to a list that is among the results. */
static List *
append_result(const ScriptReader *reader, List *list, void *item)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->results);

	list = lappend(list, item);
	MemoryContextSwitchTo(caller);
	return list;
}

static void
set_analysis(const ScriptReader *reader, ScriptPart *part, SqlAnalysis analysis)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->results);

	statement_set_analysis(&part->statement, analysis);
	MemoryContextSwitchTo(caller);
}

/* Run a step of a part's analysis.  Unless errors are raised, one becomes the part's problem. */
static void
run_step(ScriptReader *reader, ScriptPart *part, SubtransactionBody step)
{
	reader->part = part;
	if (reader->raises)
		step(reader);
	else if (!statement_try(&part->statement, step, reader))
		part->statement.problem = MemoryContextStrdup(reader->results, part->statement.problem);
}

/* Add the tables that a part writes to the builder's other_writes, apart from temporary ones. */
static void
add_targets(const ScriptReader *reader, AnalysisBuilder *builder, const SqlAnalysis *analysis)
{
	if (analysis->writes.length > 0 &&
		!is_temporary_path(reader->text.temporaries, analysis->writes))
		builder_add_tables(builder, &builder->other_writes, &analysis->writes, 1);
	for (int i = 0; i < analysis->other_write_count; i++)
	{
		if (!is_temporary_path(reader->text.temporaries, analysis->other_writes[i]))
			builder_add_tables(builder, &builder->other_writes, &analysis->other_writes[i], 1);
	}
}

/* Whether all the tables are the same one. */
static bool
is_one_table(const List *tables)
{
	for (int i = 1; i < list_length(tables); i++)
	{
		if (path_compare(*(NamePath *) linitial(tables), *(NamePath *) list_nth(tables, i)) != 0)
			return false;
	}
	return tables != NIL;
}

/*
 * Return the sum of the parts' analyses.  Its outputs are those that go to its one target, or those
 * of its queries if it writes nothing.
 */
static SqlAnalysis
sum_of_parts(const ScriptReader *reader, const List *parts)
{
	size_t bytes = 0;
	AnalysisBuilder builder = builder_begin(&bytes);
	SqlAnalysis sum = {.kind = STATEMENT_OTHER};
	bool is_unknown = false;

	for (int i = 0; i < list_length(parts); i++)
	{
		const ConnectionStatement *statement = &((ScriptPart *) list_nth(parts, i))->statement;

		builder_add_uses(&builder, &statement->analysis);
		add_targets(reader, &builder, &statement->analysis);
		is_unknown = is_unknown || statement->has_unknown_sources;
	}
	if (!is_unknown && is_one_table(builder.other_writes))
	{
		sum.writes = *(NamePath *) linitial(builder.other_writes);
		builder.other_writes = NIL;
	}
	for (int i = 0; i < list_length(parts) && builder.other_writes == NIL; i++)
	{
		const SqlAnalysis *analysis = &((ScriptPart *) list_nth(parts, i))->statement.analysis;

		if (path_compare(analysis->writes, sum.writes) == 0)
			builder_add_outputs(&builder, analysis);
	}
	return builder_finish(&builder, &sum, reader->results);
}

/* Make the statement of a compound part sum up those in it.  It is a SubtransactionBody. */
static void
sum_up(void *argument)
{
	const ScriptReader *reader = argument;
	ScriptPart *whole = reader->part;

	set_analysis(reader, whole, sum_of_parts(reader, whole->parts));
	for (int i = 0; i < list_length(whole->parts); i++)
	{
		const ScriptPart *part = list_nth(whole->parts, i);

		whole->statement.has_unknown_sources |= part->statement.has_unknown_sources;
	}
}

/* Trace a statement that has been analyzed, and follow what it does to temporary tables. */
static void
trace_part(const ScriptReader *reader, ScriptPart *part, const SqlAnalysis *analysis,
		   SqlCommand command)
{
	TemporaryTables *temporaries = reader->text.temporaries;

	set_analysis(reader, part, trace_analysis(temporaries, analysis, reader->results));
	trace_changes(temporaries, &part->statement.analysis, command, part->surely_ran);
}

/* Analyze the statements of a DO block.  Dynamic SQL and other languages stay unknown. */
static void
read_block(ScriptReader *reader, ScriptPart *block)
{
	SqlSession session = statement_session(&block->statement);
	BodyAnalysis body = {.has_dynamic_sql = true};

	if (strcmp(block->statement.analysis.block_language, "plpgsql") == 0)
		body = sql_analyze_body(
			&(SqlBody){.language = BODY_PLPGSQL, .text = block->statement.analysis.block},
			&session);
	block->is_compound = true;
	for (int i = 0; i < body.statement_count; i++)
	{
		ScriptPart *part =
			part_create(reader, MemoryContextStrdup(reader->results, body.statements[i].sql));

		part->surely_ran = false;
		trace_part(reader, part, &body.statements[i].analysis, COMMAND_OTHER);
		block->parts = append_result(reader, block->parts, part);
	}
	sum_up(reader);
	block->statement.has_unknown_sources |= body.has_dynamic_sql;
}

/* Analyze one statement of the text.  It is a SubtransactionBody. */
static void
read_statement(void *argument)
{
	ScriptReader *reader = argument;
	ScriptPart *part = reader->part;
	TemporaryTables *temporaries = reader->text.temporaries;
	SqlCommand command = COMMAND_OTHER;
	SqlAnalysis analysis;

	statement_analyze_or_raise(&part->statement);
	analysis = part->statement.analysis;
	if (analysis.block != NULL)
	{
		read_block(reader, part);
		return;
	}
	if (reader->pieces.count <= 1 && !names_temporary_tables(temporaries, &analysis))
		return;
	if (analysis.kind == STATEMENT_OTHER)
		command = command_read(part->statement.sql, temporaries->dialect, &reader->names,
							   reader->text.defaults, reader->results);
	part->rolls_back = command == COMMAND_ROLLBACK;
	trace_part(reader, part, &analysis, command);
}

/* Note the temporary tables that a part may read.  It is a SubtransactionBody. */
static void
find_possible_sources(void *argument)
{
	const ScriptReader *reader = argument;
	ScriptPart *part = reader->part;
	TemporaryTables *temporaries = reader->text.temporaries;
	List *tables = temporaries_named_in(temporaries, part->statement.sql);
	AnalysisBuilder counter = builder_begin(&temporaries->bytes);

	for (int i = 0; i < list_length(tables); i++)
	{
		const TemporaryTable *table = list_nth(tables, i);
		TemporaryTable *copy;

		if (table->content.read_count == 0)
			continue;
		builder_add_tables(&counter, &counter.reads, table->content.reads,
						   table->content.read_count);
		copy = MemoryContextAlloc(reader->results, sizeof(TemporaryTable));
		*copy = *table;
		part->possible_sources = append_result(reader, part->possible_sources, copy);
	}
}

static ScriptPart *
read_part(ScriptReader *reader, const char *sql)
{
	ScriptPart *part = part_create(reader, sql);

	run_step(reader, part, read_statement);
	if (part->statement.has_unknown_sources && !reader->raises)
		run_step(reader, part, find_possible_sources);
	return part;
}

/* The error context while one of several statements is analyzed. */
static void
say_which_statement(void *argument)
{
	const ScriptReader *reader = argument;

	errcontext("statement %d, which starts on line %d", reader->position + 1,
			   reader->pieces.statements[reader->position].line);
}

static void
read_several(ScriptReader *reader, ScriptPart *whole)
{
	ErrorContextCallback callback = {error_context_stack, say_which_statement, reader};
	MemoryContext scratch = scratch_begin();
	const char *problem = NULL;

	error_context_stack = &callback;
	for (; reader->position < reader->pieces.count; reader->position++, scratch_reset(scratch))
	{
		const ScriptStatement *piece = &reader->pieces.statements[reader->position];
		ScriptPart *part;

		/* psql's \c and \connect lead to another database. */
		if (piece->is_client_command)
		{
			if (starts_with(piece->sql, "\\c ") || starts_with(piece->sql, "\\connect "))
				reader->names = (NameDefaults){0};
			continue;
		}
		part = read_part(reader, piece->sql);
		whole->parts = append_result(reader, whole->parts, part);
		whole->rolls_back |= part->rolls_back;
		if (problem == NULL && part->statement.problem != NULL)
			problem = MemoryContextStrdup(
				reader->results, psprintf("statement %d, line %d: %s", list_length(whole->parts),
										  piece->line, part->statement.problem));
	}
	error_context_stack = callback.previous;
	whole->is_compound = true;
	run_step(reader, whole, sum_up);
	if (problem != NULL)
		whole->statement.problem = problem;
	scratch_end(scratch);
}

/* It is a SubtransactionBody. */
static void
split_text(void *argument)
{
	ScriptReader *reader = argument;

	reader->pieces = sql_split(reader->text.sql, reader->text.temporaries->dialect);
}

/* Return the text up to the end of its only statement, so that an error has its true position. */
static const char *
only_statement(const ScriptReader *reader)
{
	const ScriptStatement *piece = &reader->pieces.statements[0];

	if (memchr(reader->text.sql, ';', piece->start) != NULL)
		return piece->sql;
	return pnstrdup(reader->text.sql, piece->start + strlen(piece->sql));
}

static ScriptPart *
read_text(const ConnectionStatement *text, bool raises)
{
	ScriptReader reader = {.text = *text,
						   .raises = raises,
						   .results = CurrentMemoryContext,
						   .names.defaults = text->defaults};
	ScriptPart *whole;

	if (text->temporaries == NULL)
		reader.text.temporaries = temporaries_begin(text->connection);
	whole = part_create(&reader, text->sql);

	/* Most texts have no semicolon.  The parser refuses one that has no statement. */
	if (strchr(text->sql, ';') != NULL)
		run_step(&reader, whole, split_text);
	if (whole->statement.problem != NULL)
		return whole;
	if (reader.pieces.count > 1)
	{
		read_several(&reader, whole);
		return whole;
	}
	whole = read_part(&reader, reader.pieces.count == 1 ? only_statement(&reader) : text->sql);
	whole->statement.sql = text->sql;
	return whole;
}

ScriptPart *
script_analyze(const ConnectionStatement *text)
{
	return read_text(text, false);
}

ScriptPart *
script_analyze_or_raise(const ConnectionStatement *text)
{
	return read_text(text, true);
}
