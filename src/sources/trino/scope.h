/*
 * scope.h
 *		Reading a Trino catalog, schema or table in a few bulk queries.
 */
#ifndef CATALOG_TRINO_SCOPE_H
#define CATALOG_TRINO_SCOPE_H

#include "sources/trino/client.h"

typedef struct TrinoScope
{
	TrinoClient *client;
	Sink *sink;
	NamePath path;		  /* a catalog, catalog.schema or catalog.schema.table */
	bool has_files;		  /* its tables have a location and a format */
	TimestampTz deadline; /* or 0 */
} TrinoScope;

/* Declare all tables in the scope and count them, or, if that fails, declare none. */
extern TrinoResult trino_read_scope(const TrinoScope *scope, int64 *tables);

#endif
