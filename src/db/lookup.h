/*
 * lookup.h
 *		Reading our tables without a statement, for the paths that every fetch takes.
 *
 * Starting the executor costs several times what reading a row by its key does.
 * These read with the caller's snapshot, as sql_read does, but check no privilege.
 */
#ifndef CATALOG_LOOKUP_H
#define CATALOG_LOOKUP_H

#include "db/sql.h"

/* The columns to read, which count from 0 in this order. */
#define LOOKUP_COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Every row of a small table of catalog_store, in no order. */
extern SqlRows lookup_all(const char *table, const char *const *columns);

/*
 * The row with this value in a unique column; the value is laid out as that
 * column's type is.  If there is none, the result is false and *row all nulls.
 */
extern bool lookup_row(const char *table, const char *key_column, Datum key,
					   const char *const *columns, SqlRow *row);

/* The rows whose first columns in the named index have these values, in no order. */
#define lookup_prefix(table, index, columns, ...)                                                  \
	lookup_rows(table, index, columns, (const Datum[]){__VA_ARGS__},                               \
				sizeof((const Datum[]){__VA_ARGS__}) / sizeof(Datum))
extern SqlRows lookup_rows(const char *table, const char *index, const char *const *columns,
						   const Datum *keys, int key_count);

#endif
