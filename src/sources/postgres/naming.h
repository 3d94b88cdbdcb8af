/*
 * naming.h
 *		The default database and schema of a PostgreSQL connection, and its OpenLineage
 *		namespaces.
 */
#ifndef CATALOG_POSTGRES_NAMING_H
#define CATALOG_POSTGRES_NAMING_H

#include "sources/source.h"

/* These implement Source.sql_defaults and Source.namespaces (see source.h). */
extern SqlDefaults postgres_sql_defaults(const Connection *connection);
extern List *postgres_namespaces(const Connection *connection);

#endif
