/*
 * naming.h
 *		How SQL and OpenLineage name what a PostgreSQL connection sees.
 */
#ifndef CATALOG_POSTGRES_NAMING_H
#define CATALOG_POSTGRES_NAMING_H

#include "sources/source.h"

extern SqlDefaults postgres_sql_defaults(const Connection *connection);
extern List *postgres_namespaces(const Connection *connection);

#endif
