/*
 * routines.h
 *		Listing PostgreSQL's functions, procedures and aggregates as datasets of the class routine.
 *
 * A routine's definition is its body, and its columns are what it returns.  Its structure is
 *
 *		{"language", "routine": {"parameters": [{"name", "schema", "table"}, ...], "min_arguments",
 *		 "max_arguments", "is_atomic", "returns_trigger", "search_path": [schema, ...],
 *		 "triggers": [{"name", "table", "old_table", "new_table"}, ...]}}
 *
 * A parameter has "schema" and "table" only if it holds a table's row, and a numeric one has
 * "is_number".  "max_arguments" is absent if there is no limit, and "search_path" if the routine
 * sets none.
 */
#ifndef CATALOG_PG_ROUTINES_H
#define CATALOG_PG_ROUTINES_H

#include "sources/postgres/relation.h"

/* Returns one JSON array for each routine.  Its first element is the routine's OID. */
extern const char *const pg_routines_query;

/* Takes an array of OIDs.  Each row is [oid, the routine's body].  It needs PostgreSQL 14. */
extern const char *const pg_atomic_bodies_query;

extern NamePath pg_routine_path(JsonValue *routine);

/* True if the server stores the body parsed, as for BEGIN ATOMIC, so that it must print it. */
extern bool pg_routine_is_atomic(JsonValue *routine);

/*
 * Report a routine to the sink.  If pg_routine_is_atomic() is true of it, pass either its body or
 * the problem that kept it from being read.
 */
extern void pg_routine_declare(const PgScan *scan, JsonValue *routine, const char *body,
							   const char *problem);

#endif
