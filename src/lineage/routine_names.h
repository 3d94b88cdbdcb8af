/*
 * routine_names.h
 *		Finding the cataloged routines that a name or a call may mean.
 *
 * The last part of a routine's path ends with the types of its arguments, as in "refund(bigint)".
 * The part before them is its "bare name".  Nothing here checks access.
 */
#ifndef CATALOG_ROUTINE_NAMES_H
#define CATALOG_ROUTINE_NAMES_H

#include "sources/source.h"

/* Return the text before the first parenthesis, or all of it if it has none. */
extern const char *routine_bare_name(const char *name);

/*
 * Return a NamePath * for each live routine of this database, schema and bare name, which are the
 * three parts of "name".  A schema of NULL means any.  Unless argument_count is negative, only the
 * routines that accept so many arguments are returned.
 */
extern List *routines_called(const Connection *connection, NamePath name, int argument_count);

/* The same, whatever arguments they take. */
#define routines_named(connection, name) routines_called(connection, name, -1)

#endif
