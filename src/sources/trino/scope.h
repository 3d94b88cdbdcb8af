/*
 * scope.h
 *		Listing one scope of Trino (a catalog, a schema or a table) with a few bulk queries.
 */
#ifndef CATALOG_TRINO_SCOPE_H
#define CATALOG_TRINO_SCOPE_H

#include "sources/trino/client.h"

typedef struct TrinoScope
{
	TrinoClient *client;
	Sink *sink;
	NamePath path;		  /* a catalog, catalog.schema or catalog.schema.table */
	bool has_files;		  /* Hive or Iceberg: its tables have a location and a format */
	TimestampTz deadline; /* or 0 */
} TrinoScope;

/* Report all tables in the scope to the sink and count them. On failure, none is reported. */
extern TrinoResult trino_read_scope(const TrinoScope *scope, int64 *tables);

#endif
