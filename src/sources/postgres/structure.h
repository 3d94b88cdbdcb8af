/*
 * structure.h
 *		The "structure" of a PostgreSQL relation: its keys, its partitioning and its columns' types.
 *
 * Each function takes a row of pg_relations_query.
 */
#ifndef CATALOG_PG_STRUCTURE_H
#define CATALOG_PG_STRUCTURE_H

#include "json/jsonc.h"
#include "sources/source.h"

/* Return the JSON text for a table.  partition_key is NULL unless the key has an expression. */
extern const char *pg_table_structure(const Connection *connection, JsonValue *relation,
									  const char *partition_key);

/* Return the JSON text for a view, or NULL if there is nothing to say. */
extern const char *pg_view_structure(const Connection *connection, JsonValue *relation);

/* Make a column nullable if its NOT NULL constraint is NOT VALID, since it may hold nulls. */
extern void pg_allow_unchecked_nulls(JsonValue *relation, SourceColumn *columns, int count);

#endif
