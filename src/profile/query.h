/*
 * query.h
 *		Running the queries of a profile or of checks, within the time limit for their table.
 */
#ifndef CATALOG_PROFILE_QUERY_H
#define CATALOG_PROFILE_QUERY_H

#include "profile/profile_target.h"

/*
 * Run a query in the time that is left, which replaces its timeout_ms.  Returns NULL, or why it
 * failed, with secrets masked.  Raises an error if the time runs out.
 */
extern const char *profile_query(ProfileTarget *target, TableQuery query);

/* Raise an error for a problem that profile_query() returned, unless it is NULL. */
extern void profile_raise_if_failed(const ProfileTarget *target, const char *problem);

/*
 * Run a query that has at most one row, and return its values: all NULL if there is no row.
 * On failure, the first function returns NULL and sets *problem, and the second raises an error.
 */
extern const char **profile_try_row(ProfileTarget *target, const char *sql, int column_count,
									const char **problem);
extern const char **profile_require_row(ProfileTarget *target, const char *sql, int column_count);

/* The expression for a column in a query that calls the table t. */
extern char *profile_column_sql(const ProfileTarget *target, const SourceColumn *column);

#endif
