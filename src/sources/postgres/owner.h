/*
 * owner.h
 *		Running a profile's or check's query on a table of this database, as the table's owner.
 */
#ifndef CATALOG_PG_OWNER_H
#define CATALOG_PG_OWNER_H

#include "sources/source.h"

/*
 * Returns NULL, or the error that the query raised. Raises 42501 unless the connection's role
 * may read every column and row of the table.
 */
extern ErrorData *pg_run_as_owner(const Connection *connection, NamePath path,
								  const TableQuery *query);

#endif
