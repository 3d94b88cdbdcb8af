/*
 * analysis_builder.c
 *		Putting an analysis together from pieces of others.
 *
 * Tracing through temporary tables copies the sources of one statement into the next, so a short
 * text can cause much work.  Every piece is therefore counted by its size when it is added.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "base/sorted_set.h"
#include "lineage/analysis_builder.h"

/* About what a piece takes in memory, apart from its names. */
#define PIECE_BYTES 64

struct BuiltOutput
{
	const char *name;
	List *sources; /* of OutputSource */
};

AnalysisBuilder
builder_begin(size_t *bytes)
{
	return (AnalysisBuilder){.bytes = bytes, .outputs_by_name = map_create()};
}

static void
count_piece(const AnalysisBuilder *builder, NamePath table, const char *name)
{
	CHECK_FOR_INTERRUPTS();
	*builder->bytes += PIECE_BYTES + (name != NULL ? strlen(name) : 0);
	for (int i = 0; i < table.length; i++)
		*builder->bytes += strlen(table.parts[i]);
	if (*builder->bytes > (size_t) MAX_SCRIPT_ANALYSIS_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the lineage of these statements is larger than %d MiB",
					   MAX_SCRIPT_ANALYSIS_BYTES / MEBIBYTE));
}

void
builder_add_tables(AnalysisBuilder *builder, List **list, const NamePath *tables, int count)
{
	for (int i = 0; i < count; i++)
	{
		count_piece(builder, tables[i], NULL);
		*list = lappend(*list, unconstify(NamePath *, &tables[i]));
	}
}

void
builder_add_indirect(AnalysisBuilder *builder, const QualifiedColumn *column)
{
	count_piece(builder, column->table, column->name);
	builder->indirect = lappend(builder->indirect, unconstify(QualifiedColumn *, column));
}

void
builder_add_unresolved(AnalysisBuilder *builder, const SqlAnalysis *analysis)
{
	for (int i = 0; i < analysis->unresolved_count; i++)
	{
		count_piece(builder, EMPTY_PATH, analysis->unresolved[i]);
		builder->unresolved =
			lappend(builder->unresolved, unconstify(char *, analysis->unresolved[i]));
	}
}

BuiltOutput *
builder_output(AnalysisBuilder *builder, const char *name)
{
	const char *key = name != NULL ? name : "";
	BuiltOutput *output = map_get(builder->outputs_by_name, key);

	count_piece(builder, EMPTY_PATH, name);
	if (output == NULL)
	{
		output = palloc(sizeof(BuiltOutput));
		*output = (BuiltOutput){name, NIL};
		map_put(builder->outputs_by_name, key, output);
		builder->outputs = lappend(builder->outputs, output);
	}
	return output;
}

void
builder_add_source(AnalysisBuilder *builder, BuiltOutput *output, const QualifiedColumn *column,
				   bool is_copy)
{
	OutputSource *source = palloc(sizeof(OutputSource));

	count_piece(builder, column->table, column->name);
	*source = (OutputSource){*column, is_copy};
	output->sources = lappend(output->sources, source);
}

void
builder_add_uses(AnalysisBuilder *builder, const SqlAnalysis *analysis)
{
	builder_add_tables(builder, &builder->reads, analysis->reads, analysis->read_count);
	builder_add_tables(builder, &builder->named, analysis->reads, analysis->read_count);
	builder_add_tables(builder, &builder->uncertain, analysis->uncertain,
					   analysis->uncertain_count);
	for (int i = 0; i < analysis->indirect_count; i++)
		builder_add_indirect(builder, &analysis->indirect[i]);
	builder_add_unresolved(builder, analysis);
}

void
builder_add_outputs(AnalysisBuilder *builder, const SqlAnalysis *analysis)
{
	for (int i = 0; i < analysis->output_count; i++)
	{
		const OutputColumn *given = &analysis->outputs[i];
		BuiltOutput *output = builder_output(builder, given->name);

		for (int j = 0; j < given->source_count; j++)
			builder_add_source(builder, output, &given->sources[j].column,
							   given->sources[j].is_copy);
	}
}

static int
compare_table_cells(const ListCell *left, const ListCell *right)
{
	return path_compare(*(const NamePath *) lfirst(left), *(const NamePath *) lfirst(right));
}

int
compare_column_cells(const ListCell *left, const ListCell *right)
{
	const QualifiedColumn *a = lfirst(left);
	const QualifiedColumn *b = lfirst(right);
	int order = path_compare(a->table, b->table);

	return order != 0 ? order : strcmp(a->name, b->name);
}

/* Whether an item of a sorted list equals the one before it. */
static bool
is_repeat(const List *list, int i, list_sort_comparator compare)
{
	return i > 0 && compare(list_nth_cell(list, i - 1), list_nth_cell(list, i)) == 0;
}

static NamePath
copy_table(NamePath table)
{
	return table.length > 0 ? path_copy(table) : EMPTY_PATH;
}

static QualifiedColumn
copy_column(const QualifiedColumn *column)
{
	return (QualifiedColumn){path_copy(column->table), pstrdup(column->name)};
}

static NamePath *
finish_tables(List *tables, int *count)
{
	NamePath *copies = palloc(list_length(tables) * sizeof(NamePath));

	list_sort(tables, compare_table_cells);
	*count = 0;
	for (int i = 0; i < list_length(tables); i++)
	{
		if (!is_repeat(tables, i, compare_table_cells))
			copies[(*count)++] = path_copy(*(NamePath *) list_nth(tables, i));
	}
	return copies;
}

static QualifiedColumn *
finish_columns(List *columns, int *count)
{
	QualifiedColumn *copies = palloc(list_length(columns) * sizeof(QualifiedColumn));

	list_sort(columns, compare_column_cells);
	*count = 0;
	for (int i = 0; i < list_length(columns); i++)
	{
		if (!is_repeat(columns, i, compare_column_cells))
			copies[(*count)++] = copy_column(list_nth(columns, i));
	}
	return copies;
}

/* A source that was added twice is a copy only if it is one both times. */
static OutputColumn
finish_output(const BuiltOutput *built)
{
	OutputColumn output = {built->name != NULL ? pstrdup(built->name) : NULL,
						   palloc(list_length(built->sources) * sizeof(OutputSource)), 0};

	StaticAssertStmt(offsetof(OutputSource, column) == 0, "a source is sorted as its column");
	list_sort(built->sources, compare_column_cells);
	for (int i = 0; i < list_length(built->sources); i++)
	{
		const OutputSource *source = list_nth(built->sources, i);

		if (!is_repeat(built->sources, i, compare_column_cells))
			output.sources[output.source_count++] =
				(OutputSource){copy_column(&source->column), true};
		if (!source->is_copy)
			output.sources[output.source_count - 1].is_copy = false;
	}
	return output;
}

SqlAnalysis
builder_finish(AnalysisBuilder *builder, const SqlAnalysis *base, MemoryContext context)
{
	List *unresolved = sorted_set(builder->unresolved);
	MemoryContext caller = MemoryContextSwitchTo(context);
	SqlAnalysis analysis = {.kind = base->kind,
							.if_not_exists = base->if_not_exists,
							.or_replace = base->or_replace,
							.drops = base->drops,
							.calls_table_function = base->calls_table_function,
							.has_incomplete_table_name = base->has_incomplete_table_name,
							.length = base->length,
							.renamed = copy_table(base->renamed),
							.renamed_to = copy_table(base->renamed_to),
							.writes = copy_table(base->writes),
							.output_count = list_length(builder->outputs),
							.unresolved_count = list_length(unresolved)};

	analysis.reads = finish_tables(builder->reads, &analysis.read_count);
	analysis.named = finish_tables(builder->named, &analysis.named_count);
	analysis.uncertain = finish_tables(builder->uncertain, &analysis.uncertain_count);
	analysis.other_writes = finish_tables(builder->other_writes, &analysis.other_write_count);
	analysis.indirect = finish_columns(builder->indirect, &analysis.indirect_count);
	analysis.outputs = palloc(analysis.output_count * sizeof(OutputColumn));
	for (int i = 0; i < analysis.output_count; i++)
		analysis.outputs[i] = finish_output(list_nth(builder->outputs, i));
	analysis.unresolved = palloc(analysis.unresolved_count * sizeof(char *));
	for (int i = 0; i < analysis.unresolved_count; i++)
		analysis.unresolved[i] = pstrdup(list_nth(unresolved, i));
	MemoryContextSwitchTo(caller);
	return analysis;
}
