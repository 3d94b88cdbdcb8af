/*
 * analysis.h
 *		What a SQL statement reads and writes, down to the column.
 *
 * This is the interface of the folder; README.md explains how it works.  Nothing here
 * reads a table of the catalog.  The caller passes callbacks that describe the source's
 * tables.
 */
#ifndef CATALOG_SQLPARSE_ANALYSIS_H
#define CATALOG_SQLPARSE_ANALYSIS_H

#include "dialects/dialect.h"
#include "ref/path.h"

/* Gives the names of a table's columns, in order.  Returns false if they are not known. */
typedef bool (*ColumnFinder)(void *argument, NamePath table, const char ***columns, int *count);

/*
 * Returns a column's type as the source prints it, or NULL.  It is called only to expand a row
 * or an UNNEST, and the text must last until sql_analyze returns.
 */
typedef const char *(*TypeFinder)(void *argument, NamePath table, const char *column);

/*
 * Whether an unqualified name means a temporary table.  "table" is the name completed with the
 * session's defaults.
 */
typedef bool (*TemporaryFinder)(void *argument, NamePath table);

/* A call of a function or a procedure. */
typedef struct SqlCall
{
	NamePath name;		/* the parts that are written, with their case folded */
	int argument_count; /* or -1 for an aggregate with WITHIN GROUP */
} SqlCall;

/*
 * Gives the full names of the routines that a call may mean, and returns their number.  Each then
 * counts as a table that the statement reads, whose columns are what the routine returns.  A
 * result that is one unnamed value must be a column with the routine's own name.
 */
typedef int (*RoutineFinder)(void *argument, SqlCall call, NamePath **routines);

/* What the source's session would know when it ran the statement. */
typedef struct SqlSession
{
	const Dialect *dialect;

	/*
	 * The defaults that complete a table's name; any may be NULL.  A dialect with two-part
	 * names uses only the schema, and one with three-part names does not use the server.
	 */
	const char *server;
	const char *catalog;
	const char *schema;

	/*
	 * Schemas in which to look for an existing table whose name has none, in order.  If
	 * find_columns knows it in none of them, it is in "schema".
	 */
	const char **search_path;
	int search_path_count;

	/* Any callback may be NULL.  Each is passed "argument". */
	ColumnFinder find_columns;
	TypeFinder find_type;
	TemporaryFinder is_temporary;
	RoutineFinder find_routines;
	void *argument;
} SqlSession;

/* A column of a table.  Here and below, a table's path has the dialect's number of parts. */
typedef struct QualifiedColumn
{
	NamePath table;
	const char *name;
} QualifiedColumn;

/* A column that an output is computed from. */
typedef struct OutputSource
{
	QualifiedColumn column;
	bool is_copy; /* the output is this column unchanged, and has no other source */
} OutputSource;

/* A column that the statement returns or writes. */
typedef struct OutputColumn
{
	const char *name;
	OutputSource *sources;
	int source_count;
} OutputColumn;

/* The order matters: the kinds that create a table come before STATEMENT_INSERT. */
typedef enum StatementKind
{
	STATEMENT_QUERY, /* writes nothing: SELECT, VALUES, SHOW, DESCRIBE, or EXPLAIN of those */
	STATEMENT_CREATE_TABLE,
	STATEMENT_CREATE_VIEW,
	STATEMENT_CREATE_MATERIALIZED_VIEW,
	STATEMENT_INSERT, /* also COPY ... FROM */
	STATEMENT_MERGE,
	STATEMENT_UPDATE,
	STATEMENT_DELETE,
	STATEMENT_OTHER /* may change something, but moves no data that we can follow */
} StatementKind;

/* Each list is sorted and free of duplicates, except that outputs keep the statement's order. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the fields are grouped by subject */
typedef struct SqlAnalysis
{
	StatementKind kind; /* for EXPLAIN ANALYZE and EXECUTE IMMEDIATE, the kind that they run */
	bool if_not_exists; /* CREATE ... IF NOT EXISTS */
	bool or_replace;	/* CREATE OR REPLACE */
	bool drops;			/* it drops the tables or views of "named" */
	bool calls_table_function; /* such as system.query, which can do anything at the source */
	/* A table's name needs a default, such as the schema, that the session lacks. */
	bool has_incomplete_table_name;
	int length; /* in bytes, without the closing semicolon */

	/* The old and the new name if it renames a table, and otherwise empty. */
	NamePath renamed;
	NamePath renamed_to;

	NamePath *reads;
	int read_count;

	/* Every table that it names, including those that it only describes, plans or alters. */
	NamePath *named;
	int named_count;

	/* The table that receives the outputs, or empty; and any others that its CTEs write. */
	NamePath writes;
	NamePath *other_writes;
	int other_write_count;

	OutputColumn *outputs;
	int output_count;

	/* Columns that filter, join, group or order, and columns that are named but feed no output. */
	QualifiedColumn *indirect;
	int indirect_count;

	/* The tables, columns and stars that could not be resolved, as they are written. */
	const char **unresolved;
	int unresolved_count;

	/* Tables whose use is not fully known: the statement may use columns that are not listed. */
	NamePath *uncertain;
	int uncertain_count;

	/* The functions and procedures that it calls, built-in ones included. */
	SqlCall *calls;
	int call_count;

	/* For DO, the language and the text of its block (see body.h); otherwise NULL. */
	const char *block_language;
	const char *block;
} SqlAnalysis;

/*
 * Analyzes one statement.  The result is allocated in the current memory context.  Raises
 * invalid_parameter_value (22023), with the position, for text that it cannot parse, and
 * program_limit_exceeded (54000) if the statement is too large or too complex.
 */
extern SqlAnalysis sql_analyze(const char *sql, const SqlSession *session);

#endif
