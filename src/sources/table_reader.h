/*
 * table_reader.h
 *		Running our own aggregates on the rows of one table at a source.
 */
#ifndef CATALOG_TABLE_READER_H
#define CATALOG_TABLE_READER_H

/* A query that only reads, and returns one text column. */
typedef struct TableQuery
{
	const char *sql;
	int64 timeout_ms;

	/* Called for each row, in a memory context that is reset after it. */
	void (*on_row)(const char *value, void *argument);
	void *argument;
} TableQuery;

typedef struct TableReader TableReader;

struct TableReader
{
	const char *table; /* its name in the source's SQL */

	/*
	 * Returns NULL, or why the query failed in words that quote none of the
	 * table's values.  Losing the source is an error.
	 */
	const char *(*run)(TableReader *reader, const TableQuery *query);
};

#endif
