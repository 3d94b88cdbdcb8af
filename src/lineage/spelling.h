/*
 * spelling.h
 *		Finds how the catalog spells a name that a statement or an event spells in another way.
 *
 * A dataset that is hidden from "caller" counts as not cataloged.  If it is NULL, none is hidden.
 */
#ifndef CATALOG_SPELLING_H
#define CATALOG_SPELLING_H

#include "authz/caller.h"
#include "base/string_map.h"
#include "sources/source.h"
#include "sqlparse/analysis.h"

/*
 * Returns the name under which scans list a catalog, which may be NULL.  It differs if the
 * connection reaches its one database through an alias, as a pooler such as PgBouncer allows.
 */
extern const char *spelling_of_catalog(const Connection *connection, const char *catalog);

/*
 * Looks for a live dataset with this path, and then for one whose path differs only in letter
 * case.  If there is one, stores its path in *path and returns true.
 */
extern bool spelling_find_dataset(const Connection *connection, const Caller *caller,
								  NamePath *path);

/* Reads the names of a dataset's columns, for spelling_of_column.  It checks no access. */
extern StringMap *spelling_load_columns(const char *dataset_ref);

/* Returns the column with this name, or else with this name in another case, or else the name. */
extern const char *spelling_of_column(StringMap *columns, const char *name);

/*
 * A dialect may fold every name to lower case although the connection's datasets have capitals,
 * as registered ones can.  These two then give the parser's names the catalog's letter case.
 * Otherwise, and if "connection" is NULL, they change nothing.
 */
extern NamePath spelling_of_parsed_path(const Connection *connection, const Caller *caller,
										NamePath path);
extern void spelling_apply(const Connection *connection, const Caller *caller,
						   SqlAnalysis *analysis);

#endif
