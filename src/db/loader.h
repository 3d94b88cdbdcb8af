/*
 * loader.h
 *		Inserting many rows into one of our tables, without a statement.
 *
 * Defaults, constraints and indexes work as they do for INSERT.  Privileges are
 * not checked, and there is no ON CONFLICT: for that, see batch.h.
 */
#ifndef CATALOG_LOADER_H
#define CATALOG_LOADER_H

#include "db/sql.h"

typedef struct Loader Loader;

/* A table of catalog_store, and the columns that each row gives, ending with NULL. */
extern Loader *loader_begin(const char *table, const char *const *columns);

/* One value for each of those columns, laid out as the column's type is. */
#define loader_insert(...) SQL_CALL(loader_insert_row, __VA_ARGS__, {0})
extern void loader_insert_row(Loader *loader, const SqlArg *values);

/* What the last row got for its identity column. */
extern int64 loader_last_id(const Loader *loader);

/* Loaders end in the reverse order of their beginning. */
extern void loader_end(Loader *loader);

#endif
