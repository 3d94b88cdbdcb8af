/*
 * execute.h
 *		Users' SQL on a Trino connection.  source.h describes these.
 */
#ifndef CATALOG_TRINO_EXECUTE_H
#define CATALOG_TRINO_EXECUTE_H

#include "sources/source.h"

extern SqlDefaults trino_sql_defaults(const Connection *connection);
extern List *trino_namespaces(const Connection *connection);
extern Executed trino_execute(const Connection *connection, const Execution *execution);
extern void trino_list_one(const Connection *connection, NamePath path, Sink *sink);

#endif
