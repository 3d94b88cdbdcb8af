/*
 * statement.h
 *		SQL on a connection, read with what the catalog knows of its tables.
 */
#ifndef CATALOG_STATEMENT_H
#define CATALOG_STATEMENT_H

#include "lineage/edges.h"
#include "sources/source.h"
#include "sqlparse/analysis.h"

typedef struct Statement
{
	/* Given. */
	const Connection *connection;
	const Caller *caller; /* what it may not see counts as unknown; NULL sees all */
	const char *sql;
	SqlDefaults defaults;

	/* Found by statement_read. */
	const char *problem; /* why it could not be parsed, and then the rest is empty */
	Analysis analysis;
	List *named; /* references, as the next two */
	List *reads;
	const char *writes;
	bool hides_sources; /* it may move data between tables that cannot be told */
} Statement;

/* On a connection that takes SQL, with its defaults unless others are given. */
extern Statement statement_on(const Connection *connection, const Caller *caller, const char *sql,
							  SqlDefaults given);

/* The first raises what the parser raises; the second makes it the statement's problem. */
extern void statement_read_or_raise(Statement *statement);
extern void statement_read(Statement *statement);

/* NULL if no dataset can have this name. */
extern const char *table_ref(const Connection *connection, NamePath path);

/* Whether it is cataloged, and not removed. */
extern bool table_is_live(const char *ref);

extern bool statement_defines_view(const Statement *statement);
extern bool statement_is_resolved(const Statement *statement);

/* From all that it uses, to a dataset or a file. */
extern void statement_add_edges(const Statement *statement, EdgeWriter *writer, const char *target);

/* The same, to whatever it writes. */
extern void statement_add_written_edges(const Statement *statement, EdgeWriter *writer);

#endif
