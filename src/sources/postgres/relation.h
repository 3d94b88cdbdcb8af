/*
 * relation.h
 *		Converting a row of pg_relations_query to a dataset, and reporting it to the sink.
 */
#ifndef CATALOG_PG_RELATION_H
#define CATALOG_PG_RELATION_H

#include "sources/postgres/query_row.h"
#include "sources/postgres/rules.h"
#include "sources/source.h"

/* What all relations of one scan share. */
typedef struct PgScan
{
	const Connection *connection;
	Sink *sink;
	uint32 cluster; /* a hash that identifies the scanned cluster */
	bool is_remote;
	PgRules *rules;

	/* The warning to give if no relation is readable.  It is empty while none was denied. */
	StringInfo grant_warning;
} PgScan;

/* If the row describes a relation that cannot be read, tell the sink and return true. */
extern bool pg_relation_report_unreadable(const PgScan *scan, JsonValue *row);

extern NamePath pg_relation_path(JsonValue *relation);

/* True for a view, and for a table that is partitioned by an expression. */
extern bool pg_relation_has_definition(JsonValue *relation);

/*
 * Report a relation to the sink. If pg_relation_has_definition() is true of it, pass either
 * its definition or the problem that kept it from being read.
 */
extern void pg_relation_declare(const PgScan *scan, JsonValue *relation, const char *definition,
								const char *problem);

#endif
