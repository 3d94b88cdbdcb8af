/*
 * query_row.h
 *		Reading the rows of a scan's queries, each of which is one JSON text.
 */
#ifndef CATALOG_PG_QUERY_ROW_H
#define CATALOG_PG_QUERY_ROW_H

#include "json/jsonc.h"

/* Parse a row as JSON, or raise an error. */
extern JsonValue *pg_parse_row(const char *row);

/* Return an element that a real server never leaves null, or raise an error. */
extern const char *pg_required_text(JsonValue *array, size_t index);

#endif
