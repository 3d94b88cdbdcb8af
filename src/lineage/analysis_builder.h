/*
 * analysis_builder.h
 *		Putting an analysis together from pieces of others.
 *
 * The builder only points to what it is given, so that must last until builder_finish.
 */
#ifndef CATALOG_ANALYSIS_BUILDER_H
#define CATALOG_ANALYSIS_BUILDER_H

#include "nodes/pg_list.h"

#include "base/string_map.h"
#include "sqlparse/analysis.h"

/* An output column, with its sources so far. */
typedef struct BuiltOutput BuiltOutput;

typedef struct AnalysisBuilder
{
	size_t *bytes; /* the size of all that was added, here and in the builders that share it */

	/* These four hold pointers to NamePath. */
	List *reads;
	List *named;
	List *uncertain;
	List *other_writes;

	List *indirect;
	List *unresolved;
	List *outputs;
	StringMap *outputs_by_name;
} AnalysisBuilder;

/* Adding raises program_limit_exceeded (54000) once *bytes exceeds MAX_SCRIPT_ANALYSIS_BYTES. */
extern AnalysisBuilder builder_begin(size_t *bytes);

/* Add tables to one of the builder's four lists of them. */
extern void builder_add_tables(AnalysisBuilder *builder, List **list, const NamePath *tables,
							   int count);
extern void builder_add_indirect(AnalysisBuilder *builder, const QualifiedColumn *column);
extern void builder_add_unresolved(AnalysisBuilder *builder, const SqlAnalysis *analysis);

/* Find or add an output.  Outputs of one name become one, and so do those without a name. */
extern BuiltOutput *builder_output(AnalysisBuilder *builder, const char *name);
extern void builder_add_source(AnalysisBuilder *builder, BuiltOutput *output,
							   const QualifiedColumn *column, bool is_copy);

/* Add all that an analysis reads and uses, apart from its outputs; and then those. */
extern void builder_add_uses(AnalysisBuilder *builder, const SqlAnalysis *analysis);
extern void builder_add_outputs(AnalysisBuilder *builder, const SqlAnalysis *analysis);

/*
 * Return a copy of "base" that has the builder's lists, sorted and without duplicates.  All of it
 * is allocated in the given context.  It has no calls, and no block.
 */
extern SqlAnalysis builder_finish(AnalysisBuilder *builder, const SqlAnalysis *base,
								  MemoryContext context);

/* Compare two cells that point to QualifiedColumn, for list_sort. */
extern int compare_column_cells(const ListCell *left, const ListCell *right);

#endif
