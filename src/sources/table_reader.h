/*
 * table_reader.h
 *		The interface through which profiles and checks query one table at its source.
 *
 * A profile computes statistics of the table's data, and a check tests its rows against quality
 * rules.
 */
#ifndef CATALOG_TABLE_READER_H
#define CATALOG_TABLE_READER_H

/*
 * Receives a row's values as text, with NULL for a null.  Numbers are in decimal notation, perhaps
 * with an exponent, and lose no digits.  Text may be ill-formed UTF-8.  The values and the current
 * memory context last only for the call.
 */
typedef void (*TableRowCallback)(const char *const *values, void *argument);

/* A read-only query whose result columns are numbers or text. */
typedef struct TableQuery
{
	const char *sql;
	int column_count; /* a row of another width is a protocol violation */
	int64 timeout_ms;
	TableRowCallback on_row;
	void *argument;
} TableQuery;

typedef struct TableReader TableReader;

/* A source embeds this as the first member of its own reader. */
struct TableReader
{
	const char *table; /* the table's name, quoted for the source's SQL */

	/*
	 * Run a query.  Returns NULL, or why it failed, in words that quote none of the table's
	 * values.  Raises an error if the connection to the source is lost.
	 */
	const char *(*run)(TableReader *reader, const TableQuery *query);
};

#endif
