/*
 * other_names.h
 *		The other references of a table that several connections show.
 *
 * The connection option "same_as" says which tables those are.  Nothing here checks access.
 */
#ifndef CATALOG_OTHER_NAMES_H
#define CATALOG_OTHER_NAMES_H

#include "nodes/pg_list.h"

/* Reads the option of every connection, for other_names_of.  It is NIL if none has the option. */
extern List *other_names_load(void);

/* Returns the other references of a dataset or a column.  They need not be cataloged. */
extern List *other_names_of(const List *links, const char *ref);

#endif
