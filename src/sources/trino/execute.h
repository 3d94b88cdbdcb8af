/*
 * execute.h
 *		Users' SQL on a Trino connection.
 */
#ifndef CATALOG_TRINO_EXECUTE_H
#define CATALOG_TRINO_EXECUTE_H

#include "sources/source.h"

extern Executed trino_execute(const Connection *connection, const Execution *execution);

#endif
