/*
 * same_as.h
 *		Reading and checking the connection option "same_as".
 *
 * The option says that a space of the connection, such as a Trino catalog, shows the data of a
 * space of another connection: {"pg": "mcp:space:(postgres,shop,shop)"}.
 */
#ifndef CATALOG_CONNECTION_SAME_AS_H
#define CATALOG_CONNECTION_SAME_AS_H

#include "sources/source.h"

/* One entry of the option: the connection's own space, and then the other connection's. */
typedef struct SameSpaces
{
	Ref spaces[2];
} SameSpaces;

/* Returns a list of SameSpaces, given the option's value.  Raises an error if it is malformed. */
extern List *same_as_read(const Connection *connection, const JsonbValue *option);

/* Raises an error unless the value is well formed, and the connections that it names exist. */
extern void same_as_check(const Connection *connection, const JsonbValue *option);

#endif
