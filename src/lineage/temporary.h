/*
 * temporary.h
 *		The temporary tables of one script, session or user, and what was put into each.
 *
 * A temporary table is not a node of the lineage graph.  Instead, a statement that reads one is
 * "traced" to the tables that filled it (tracing.h).
 */
#ifndef CATALOG_TEMPORARY_H
#define CATALOG_TEMPORARY_H

#include "lineage/analysis_builder.h"
#include "lineage/temporary_store.h"
#include "sources/source.h"

typedef struct TemporaryTable
{
	NamePath path; /* in the dialect's temporary schema */
	bool exists;
	bool has_all_columns; /* the outputs of its content are all of its columns, in order */
	SqlAnalysis content;  /* the statements that filled it, traced and merged */
	bool is_from_earlier_call;
	bool is_changed; /* it differs from what is stored */
} TemporaryTable;

typedef struct TemporaryTables
{
	const Dialect *dialect;
	MemoryContext context; /* holds the tables */
	size_t bytes;		   /* counts the work on them, for AnalysisBuilder */
	StringMap *by_path;
	List *tables;

	/* Set by temporaries_resume. */
	bool is_stored;
	bool is_one_session; /* if false, the tables are a user's, and their session may have ended */
	TemporaryOwner owner;
} TemporaryTables;

/* Begin with no table, in the current memory context.  The connection may be NULL. */
extern TemporaryTables *temporaries_begin(const Connection *connection);

/* Also know the tables of earlier calls: those of this session, or if it is NULL of this user. */
extern void temporaries_resume(TemporaryTables *all, const char *session, const char *user);

/* Store the changed tables, for later calls. */
extern void temporaries_store(const TemporaryTables *all);

/* Whether the path is in the temporary schema.  It may be empty. */
extern bool is_temporary_path(const TemporaryTables *all, NamePath path);

/* Return the temporary table that has this path, or NULL. */
extern TemporaryTable *temporary_find(TemporaryTables *all, NamePath path);

/* Return the tables whose names occur anywhere in the SQL. */
extern List *temporaries_named_in(TemporaryTables *all, const char *sql);

/* Gives a table's columns, as the parser's ColumnFinder does. */
extern bool temporary_columns(const TemporaryTable *table, const char ***columns, int *count);

/* Begin a table anew, with nothing in it. */
extern void temporary_create(TemporaryTables *all, NamePath path, bool has_all_columns);

/* Add what a traced statement uses and outputs.  This creates the table if it is not known. */
extern void temporary_fill(TemporaryTables *all, NamePath path, const SqlAnalysis *filling);

/* Forget where a table's rows came from, and keep its columns. */
extern void temporary_truncate(TemporaryTables *all, TemporaryTable *table);

#endif
