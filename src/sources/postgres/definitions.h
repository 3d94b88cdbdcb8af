/*
 * definitions.h
 *		Reading the definitions that the server must print, such as the SQL of views.
 *
 * Printing a definition locks the relations that it uses, so definitions are read after the
 * listing, in small batches with a short lock timeout. A table that a migration has locked then
 * affects only the views and routines that use it.
 */
#ifndef CATALOG_PG_DEFINITIONS_H
#define CATALOG_PG_DEFINITIONS_H

#include "db/spill_file.h"
#include "sources/postgres/relation.h"
#include "sources/postgres/session.h"

/* The objects of one kind that wait for their definitions. */
typedef struct DefinitionQueue
{
	const char *query; /* takes an array of OIDs, and returns [oid, definition] for each */

	/* Reports an object, with either its definition or the problem that kept it from being read. */
	void (*declare)(const PgScan *scan, JsonValue *row, const char *definition,
					const char *problem);
	SpillFile *rows;
} DefinitionQueue;

/* Set a listed object aside. Its row is a JSON array that starts with its OID. */
extern void pg_definitions_defer(const DefinitionQueue *queue, const char *row);

/* Read the definitions, declare each object, and end the queue's file. */
extern void pg_definitions_read(const DefinitionQueue *queue, const PgScan *scan,
								PgSession *session);

#endif
