/*
 * tracing.h
 *		Tracing a statement through temporary tables, and following what it does to them.
 */
#ifndef CATALOG_TRACING_H
#define CATALOG_TRACING_H

#include "lineage/commands.h"
#include "lineage/temporary.h"

/* Whether the statement names a table in the temporary schema. */
extern bool names_temporary_tables(const TemporaryTables *all, const SqlAnalysis *analysis);

/*
 * Return a copy of the analysis, allocated in the given context, in which each temporary table that
 * it reads is replaced by what filled it.  The tables that it writes stay.
 */
extern SqlAnalysis trace_analysis(TemporaryTables *all, const SqlAnalysis *analysis,
								  MemoryContext context);

/*
 * Change the temporary tables as a traced statement does.  One that may not have run only adds to
 * them.
 */
extern void trace_changes(TemporaryTables *all, const SqlAnalysis *traced, SqlCommand command,
						  bool surely_ran);

#endif
