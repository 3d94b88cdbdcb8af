/*
 * relation.h
 *		From a row of pg_relations_query to a dataset.
 */
#ifndef CATALOG_PG_RELATION_H
#define CATALOG_PG_RELATION_H

#include "json/jsonc.h"
#include "sources/source.h"

/* Where rows come from, and where their datasets go. */
typedef struct PgOrigin
{
	const Connection *connection;
	Sink *sink;
	uint32 cluster; /* a hash that differs from one cluster to the next */
} PgOrigin;

/* An error unless it is JSON. */
extern JsonValue *pg_parse_row(const char *row);

/* If the row is of a relation that cannot be read, tell the sink and return true. */
extern bool pg_relation_doubt(Sink *sink, JsonValue *row);

extern NamePath pg_relation_path(JsonValue *relation);

/* True for a view, and for a table that is partitioned by an expression. */
extern bool pg_relation_has_definition(JsonValue *relation);

/* For such a relation, give either its definition or why that could not be read. */
extern void pg_relation_declare(const PgOrigin *origin, JsonValue *relation, const char *definition,
								const char *problem);

#endif
