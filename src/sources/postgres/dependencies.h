/*
 * dependencies.h
 *		Reading from pg_depend what uses each table, view and routine.
 */
#ifndef CATALOG_PG_DEPENDENCIES_H
#define CATALOG_PG_DEPENDENCIES_H

#include "sources/postgres/query_row.h"
#include "sources/postgres/session.h"

/* Report that a table's plain keys depend on it.  "keys" is the RELATION_KEYS of its row. */
extern void pg_report_plain_keys(Sink *sink, NamePath table, JsonValue *keys);

/*
 * Report every other dependency to the sink, followed by sink_dependencies_end().  If the query
 * fails, give a warning instead.
 */
extern void pg_report_dependencies(PgSession *session, Sink *sink, const char *lock_timeout,
								   int64 unread_routines);

#endif
