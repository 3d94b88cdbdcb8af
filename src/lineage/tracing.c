/*
 * tracing.c
 *		Tracing a statement through temporary tables, and following what it does to them.
 *
 * A temporary table is treated like a subquery.  What filtered its rows is used indirectly by each
 * statement that reads it.  So are the sources of its columns that feed no output, because the
 * table could not be filled without them.
 */
#include "postgres.h"

#include "lineage/tracing.h"

/* A temporary table that the statement uses. */
typedef struct UsedTable
{
	const SqlAnalysis *content;
	bool is_target;		/* the statement writes it */
	StringMap *columns; /* the outputs of its content, by name */
	bool *feeds_output; /* for each of those */
	bool is_uncertain;	/* the statement may use any column of the tables that filled it */
} UsedTable;

typedef struct Tracing
{
	TemporaryTables *all;
	NamePath target;
	AnalysisBuilder builder;
	List *used;
	StringMap *used_by_path;
} Tracing;

bool
names_temporary_tables(const TemporaryTables *all, const SqlAnalysis *analysis)
{
	for (int i = 0; i < analysis->named_count; i++)
	{
		if (is_temporary_path(all, analysis->named[i]))
			return true;
	}
	return is_temporary_path(all, analysis->writes);
}

/* Note the use of a table if it is a known temporary one.  Returns NULL for any other. */
static UsedTable *
use_table(Tracing *tracing, NamePath path)
{
	UsedTable *used;
	const TemporaryTable *table;

	if (!is_temporary_path(tracing->all, path))
		return NULL;
	used = map_get(tracing->used_by_path, path_text(path));
	table = used == NULL ? temporary_find(tracing->all, path) : NULL;
	if (table == NULL)
		return used;

	used = palloc(sizeof(UsedTable));
	*used = (UsedTable){.content = &table->content,
						.is_target = path_compare(path, tracing->target) == 0,
						.columns = map_create(),
						.feeds_output = palloc0(table->content.output_count * sizeof(bool))};
	for (int i = 0; i < table->content.output_count; i++)
	{
		if (table->content.outputs[i].name != NULL)
			map_put(used->columns, table->content.outputs[i].name, &table->content.outputs[i]);
	}
	map_put(tracing->used_by_path, path_text(path), used);
	tracing->used = lappend(tracing->used, used);
	return used;
}

/* Return what filled a column.  If that is not known, the table is marked uncertain. */
static const OutputColumn *
use_column(UsedTable *used, const char *name)
{
	const OutputColumn *column = map_get(used->columns, name);

	used->is_uncertain = used->is_uncertain || column == NULL;
	return column;
}

static void
add_sources_as_indirect(Tracing *tracing, const OutputColumn *column)
{
	for (int i = 0; column != NULL && i < column->source_count; i++)
		builder_add_indirect(&tracing->builder, &column->sources[i].column);
}

static void
trace_source(Tracing *tracing, BuiltOutput *output, const OutputSource *source)
{
	UsedTable *used = use_table(tracing, source->column.table);
	const OutputColumn *column = used != NULL ? use_column(used, source->column.name) : NULL;

	if (used == NULL)
		builder_add_source(&tracing->builder, output, &source->column, source->is_copy);
	if (column == NULL)
		return;
	used->feeds_output[column - used->content->outputs] = true;
	for (int i = 0; i < column->source_count; i++)
		builder_add_source(&tracing->builder, output, &column->sources[i].column,
						   source->is_copy && column->sources[i].is_copy);
}

static void
trace_columns(Tracing *tracing, const SqlAnalysis *analysis)
{
	for (int i = 0; i < analysis->output_count; i++)
	{
		BuiltOutput *output = builder_output(&tracing->builder, analysis->outputs[i].name);

		for (int j = 0; j < analysis->outputs[i].source_count; j++)
			trace_source(tracing, output, &analysis->outputs[i].sources[j]);
	}
	for (int i = 0; i < analysis->indirect_count; i++)
	{
		UsedTable *used = use_table(tracing, analysis->indirect[i].table);

		if (used == NULL)
			builder_add_indirect(&tracing->builder, &analysis->indirect[i]);
		else
			add_sources_as_indirect(tracing, use_column(used, analysis->indirect[i].name));
	}
}

static void
trace_tables(Tracing *tracing, const SqlAnalysis *analysis)
{
	AnalysisBuilder *builder = &tracing->builder;

	for (int i = 0; i < analysis->read_count; i++)
	{
		if (use_table(tracing, analysis->reads[i]) == NULL)
			builder_add_tables(builder, &builder->reads, &analysis->reads[i], 1);
	}
	for (int i = 0; i < analysis->uncertain_count; i++)
	{
		UsedTable *used = use_table(tracing, analysis->uncertain[i]);

		if (used == NULL)
			builder_add_tables(builder, &builder->uncertain, &analysis->uncertain[i], 1);
		else
			used->is_uncertain = true;
	}
}

/* Add what a temporary table needs, whichever of its columns the statement takes. */
static void
add_needs(Tracing *tracing, const UsedTable *used)
{
	AnalysisBuilder *builder = &tracing->builder;
	const SqlAnalysis *content = used->content;

	builder_add_uses(builder, content);
	if (used->is_uncertain)
		builder_add_tables(builder, &builder->uncertain, content->reads, content->read_count);

	/* The other columns of a target are still in it afterwards, for its readers to use. */
	for (int i = 0; i < content->output_count && !used->is_target; i++)
	{
		if (!used->feeds_output[i])
			add_sources_as_indirect(tracing, &content->outputs[i]);
	}
}

SqlAnalysis
trace_analysis(TemporaryTables *all, const SqlAnalysis *analysis, MemoryContext context)
{
	Tracing tracing = {all, analysis->writes, builder_begin(&all->bytes), NIL, map_create()};
	AnalysisBuilder *builder = &tracing.builder;

	trace_tables(&tracing, analysis);
	trace_columns(&tracing, analysis);
	for (int i = 0; i < list_length(tracing.used); i++)
		add_needs(&tracing, list_nth(tracing.used, i));
	builder_add_tables(builder, &builder->named, analysis->named, analysis->named_count);
	builder_add_tables(builder, &builder->other_writes, analysis->other_writes,
					   analysis->other_write_count);
	builder_add_unresolved(builder, analysis);
	return builder_finish(builder, analysis, context);
}

/* Fill a table from others, without knowing which of their columns go where. */
static void
fill_from_tables(TemporaryTables *all, NamePath path, NamePath *sources, int count)
{
	temporary_fill(
		all, path,
		&(SqlAnalysis){
			.reads = sources, .read_count = count, .uncertain = sources, .uncertain_count = count});
}

static void
follow_write(TemporaryTables *all, const SqlAnalysis *traced, bool surely_ran)
{
	NamePath path = traced->writes;

	if (traced->kind < STATEMENT_INSERT)
	{
		TemporaryTable *earlier = temporary_find(all, path);

		if (earlier == NULL || (surely_ran && !traced->if_not_exists))
			temporary_create(all, path, traced->unresolved_count == 0);
		else
			earlier->has_all_columns = false;
	}
	temporary_fill(all, path, traced);

	/*
	 * Impact analysis lists the target of a call whose sources are unknown (unanalyzed.h).  The
	 * table stays a source of its readers, so that it goes on from there.
	 */
	if (traced->has_incomplete_table_name || traced->calls_table_function)
		fill_from_tables(all, path, &path, 1);
}

/* Follow DROP, TRUNCATE or ALTER of one table. */
static void
follow_command(TemporaryTables *all, TemporaryTable *table, const SqlAnalysis *traced,
			   SqlCommand command, bool surely_ran)
{
	if (traced->drops && surely_ran)
		table->exists = false;
	else if (command == COMMAND_TRUNCATE && surely_ran)
		temporary_truncate(all, table);
	else if (command == COMMAND_ALTER)
		table->has_all_columns = false;
	else
		return;
	table->is_changed = true;
}

void
trace_changes(TemporaryTables *all, const SqlAnalysis *traced, SqlCommand command, bool surely_ran)
{
	TemporaryTable *renamed = temporary_find(all, traced->renamed);

	if (is_temporary_path(all, traced->writes))
		follow_write(all, traced, surely_ran);
	for (int i = 0; i < traced->other_write_count; i++)
	{
		if (is_temporary_path(all, traced->other_writes[i]))
			fill_from_tables(all, traced->other_writes[i], traced->reads, traced->read_count);
	}
	if (renamed != NULL && is_temporary_path(all, traced->renamed_to))
	{
		TemporaryTable old = *renamed;

		renamed->exists = !surely_ran;
		renamed->is_changed = true;
		temporary_create(all, traced->renamed_to, old.has_all_columns);
		temporary_fill(all, traced->renamed_to, &old.content);
		return;
	}
	for (int i = 0; i < traced->named_count && traced->kind == STATEMENT_OTHER; i++)
	{
		TemporaryTable *table = temporary_find(all, traced->named[i]);

		if (table != NULL)
			follow_command(all, table, traced, command, surely_ran);
	}
}
