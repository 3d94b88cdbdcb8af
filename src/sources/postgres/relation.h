/*
 * relation.h
 *		From a row of pg_relations_query to a dataset.
 */
#ifndef CATALOG_PG_RELATION_H
#define CATALOG_PG_RELATION_H

#include "sources/source.h"
#include "support/json.h"

/* An error unless it is JSON. */
extern JsonValue *pg_parse_row(const char *row);

extern NamePath pg_relation_path(JsonValue *relation);

/* True for a view, and for a table that is partitioned by an expression. */
extern bool pg_relation_has_definition(JsonValue *relation);

/* For such a relation, give either its definition or why that could not be read. */
extern void pg_relation_declare(const Connection *connection, Sink *sink, JsonValue *relation,
								const char *definition, const char *problem);

#endif
