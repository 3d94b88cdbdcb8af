/*
 * analysis.h
 *		What a SQL statement reads and writes, down to the column.
 *
 * Nothing in this folder touches a table: what it needs to know of one, it asks.
 */
#ifndef CATALOG_ANALYSIS_H
#define CATALOG_ANALYSIS_H

#include "dialects/dialect.h"
#include "ref/path.h"

/* Indexes the SQL in profile/patterns.c.  The parser takes a SqlDialect. */
typedef enum Dialect
{
	DIALECT_TRINO,
	DIALECT_POSTGRES
} Dialect;

/* The names of a table's columns, in order.  False if the table or its columns are not known. */
typedef bool (*ColumnFinder)(void *argument, NamePath table, const char ***columns, int *count);

/* A column's type as Trino prints it, or NULL.  Asked only to expand a row or an UNNEST. */
typedef const char *(*TypeFinder)(void *argument, NamePath table, const char *column);

/* Whether a bare name, which would be this table, is a temporary table's. */
typedef bool (*TemporaryFinder)(void *argument, NamePath table);

typedef struct SqlSession
{
	const SqlDialect *dialect;

	/* The defaults, or NULL.  Two-part names use only the last, and three-part names the last two.
	 */
	const char *server;
	const char *catalog;
	const char *schema;
	ColumnFinder find_columns;
	void *argument;
	TypeFinder find_type; /* this and the next may be NULL */
	TemporaryFinder is_temporary;
} SqlSession;

/* A table's path has the dialect's number of parts. */
typedef struct ColumnName
{
	NamePath table;
	const char *name;
} ColumnName;

typedef struct ColumnSource
{
	ColumnName column;
	bool is_copy; /* the output is this column as it is: no expression, and no other source */
} ColumnSource;

typedef struct OutputColumn
{
	const char *name;
	ColumnSource *sources;
	int source_count;
} OutputColumn;

typedef enum StatementKind
{
	STATEMENT_QUERY, /* writes nothing: SELECT, VALUES, SHOW, DESCRIBE, EXPLAIN of those */
	STATEMENT_CREATE_TABLE,
	STATEMENT_CREATE_VIEW,
	STATEMENT_CREATE_MATERIALIZED_VIEW,
	STATEMENT_INSERT,
	STATEMENT_MERGE,
	STATEMENT_UPDATE,
	STATEMENT_DELETE,
	STATEMENT_OTHER /* may change something, and moves no data that we can follow */
} StatementKind;

/* Each list is sorted and has no repeats, except that outputs are in the statement's order. */
typedef struct Analysis
{
	StatementKind kind; /* through EXPLAIN ANALYZE and EXECUTE IMMEDIATE, that of what they run */
	bool if_not_exists;
	bool calls_table_function; /* one such as system.query can do anything at the source */
	bool has_unplaced_table;   /* whose name needs a default that the session lacks */
	int length;				   /* in bytes, up to the semicolon that ends it */
	NamePath renamed;		   /* this and the next are empty unless it renames a table */
	NamePath renamed_to;
	NamePath *reads;
	int read_count;
	int named_count;
	NamePath *named;		/* all its tables, also those that it only describes or alters */
	NamePath writes;		/* empty if none */
	NamePath *other_writes; /* of PostgreSQL's WITH, if the statement writes more than one table */
	int other_write_count;
	OutputColumn *outputs;
	int output_count;
	ColumnName *indirect; /* used to filter, join, group or order, or named and feeding no output */
	int indirect_count;
	const char **unresolved; /* each as the statement has it: a table, a column or a star */
	int unresolved_count;
	NamePath *uncertain; /* tables of which it may use columns that are not listed above */
	int uncertain_count;
} Analysis;

/* Raises 22023 with the position for what it cannot parse, and 54000 past a limit. */
extern Analysis sql_analyze(const char *sql, const SqlSession *session);

#endif
