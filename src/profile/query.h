/*
 * query.h
 *		Running the queries of a profile or of checks, within the time limit for their table.
 */
#ifndef CATALOG_PROFILE_QUERY_H
#define CATALOG_PROFILE_QUERY_H

#include "profile/profile_target.h"

/*
 * Run a query at the source.  Its timeout_ms is replaced by the time left until the target's
 * deadline.  Returns NULL on success, or else why it failed, with secrets masked.  Raises an
 * error if the time runs out.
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

/* Return t."name", the SQL for a column.  Profiles and checks give every table the alias t. */
extern char *profile_column_sql(const ProfileTarget *target, const SourceColumn *column);

#endif
