/*
 * statement.h
 *		Analyzes a statement for a connection, and turns the result into lineage edges.
 */
#ifndef CATALOG_STATEMENT_H
#define CATALOG_STATEMENT_H

#include "db/subtransaction.h"
#include "lineage/edges.h"
#include "lineage/temporary.h"
#include "sources/source.h"
#include "sqlparse/analysis.h"

/* The SQL of one statement, and what the parser found in it. */
typedef struct ConnectionStatement
{
	/* Input.  The strings are not copied. */
	const Connection *connection; /* if NULL, no table is known and no reference is made */
	const Caller *caller; /* tables hidden from it count as unknown; if NULL, none is hidden */
	const char *sql;
	SqlDefaults defaults;
	const char **search_path; /* see SqlSession */
	int search_path_count;
	TemporaryTables *temporaries; /* those that it may name, or NULL */
	bool follows_routines;		  /* a call of a cataloged routine counts as reading it */

	/* Output of statement_analyze. */
	const char *problem; /* why it could not be parsed, or NULL; if set, the lists are empty */
	SqlAnalysis analysis;
	List *named;			  /* the references of all tables that it names */
	List *reads;			  /* the references of those that it reads */
	const char *writes;		  /* the reference of the table that it writes, or NULL */
	bool has_unknown_sources; /* it may write, and we cannot identify all of its tables */
} ConnectionStatement;

/*
 * Prepares a statement for statement_analyze.  "given" has the default catalog and schema for
 * unqualified names; where it has none, the connection's own apply.  Raises an error if the
 * connection's kind has no SQL, or if the text is too long.
 */
extern ConnectionStatement statement_create(const Connection *connection, const Caller *caller,
											const char *sql, SqlDefaults given);

/*
 * Both analyze the statement.  If it cannot be parsed or exceeds a limit, the first raises the
 * error, and the second stores it in "problem".
 */
extern void statement_analyze_or_raise(ConnectionStatement *statement);
extern void statement_analyze(ConnectionStatement *statement);

/*
 * Runs a step of an analysis.  If that fails as statement_analyze may, this empties the output,
 * sets "problem" and returns false.
 */
extern bool statement_try(ConnectionStatement *statement, SubtransactionBody step, void *argument);

/* Returns what the parser needs to know in order to analyze SQL in the statement's place. */
extern SqlSession statement_session(ConnectionStatement *statement);

/* Fills in the statement's output from an analysis. */
extern void statement_set_analysis(ConnectionStatement *statement, SqlAnalysis analysis);

/* Returns the reference of a connection's table, or NULL if no dataset can have this path. */
extern const char *table_ref(const Connection *connection, NamePath path);

/*
 * Whether the statement sets a view's definition.  False with IF NOT EXISTS, which may do
 * nothing.
 */
extern bool statement_defines_view(const ConnectionStatement *statement);

/* Whether the statement was parsed, and every name in it was resolved. */
extern bool statement_is_resolved(const ConnectionStatement *statement);

/* Adds edges from every table and column that it uses to "target", a dataset or a file. */
extern void statement_add_edges(const ConnectionStatement *statement, EdgeWriter *writer,
								const char *target);

/* Adds those edges for each table that the statement itself writes. */
extern void statement_add_written_edges(const ConnectionStatement *statement, EdgeWriter *writer);

#endif
