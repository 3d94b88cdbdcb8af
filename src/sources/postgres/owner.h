/*
 * owner.h
 *		Querying a table of this database as its owner.
 */
#ifndef CATALOG_PG_OWNER_H
#define CATALOG_PG_OWNER_H

#include "sources/source.h"

/* Returns NULL or the query's error.  Raises 42501 unless the connection's role may read it all. */
extern ErrorData *pg_run_as_owner(const Connection *connection, NamePath path,
								  const TableQuery *query);

#endif
