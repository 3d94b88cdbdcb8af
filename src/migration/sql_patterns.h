/*
 * sql_patterns.h
 *		Searches the stored definitions of routines with regular expressions.
 */
#ifndef CATALOG_MIGRATION_SQL_PATTERNS_H
#define CATALOG_MIGRATION_SQL_PATTERNS_H

#include "lineage/graph.h"

/* Returns a pattern that finds a name as a whole word. */
extern char *pattern_of_name(const char *name);

/* Whether a dataset's definition matches a pattern, in any letter case. */
extern bool definition_matches(const char *dataset, const char *pattern);

/* Whether an edge from a column is only that of a trigger which stores its whole row as JSON. */
extern bool edge_only_serializes_row(const LineageEdge *edge, const char *column);

#endif
