/*
 * loader.h
 *		Inserting many rows into one of our tables, without running a statement.
 *
 * Defaults, constraints and indexes work as they do for INSERT.  Privileges are not checked, and
 * there is no ON CONFLICT; batch.h can do that.
 */
#ifndef CATALOG_LOADER_H
#define CATALOG_LOADER_H

#include "db/sql.h"

typedef struct RowLoader RowLoader;

/* Open a table of catalog_store.  "columns" names those that rows supply, and ends with NULL. */
extern RowLoader *loader_begin(const char *table, const char *const *columns);

/*
 * loader_insert(loader, values...) inserts one row.  The values are not converted, so each must
 * have its column's binary layout.
 */
#define loader_insert(...) SQL_CALL(loader_insert_row, __VA_ARGS__, {0})
extern void loader_insert_row(RowLoader *loader, const SqlArg *values);

/* Return the value that the last row got for the table's bigint identity column. */
extern int64 loader_last_id(const RowLoader *loader);

/* Finish, and make the rows visible to later commands.  Nested loaders end innermost first. */
extern void loader_end(RowLoader *loader);

#endif
