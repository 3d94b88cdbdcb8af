/*
 * rename_changes.h
 *		Telling a rename from the other changes that the same scan finds.
 *
 * "at" is the time with which the scan's renames were stored.
 */
#ifndef CATALOG_RENAME_CHANGES_H
#define CATALOG_RENAME_CHANGES_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"

/* A column before or after a rename.  The name is NULL if it did not exist then. */
typedef struct ColumnState
{
	const char *name;
	const char *type;
	bool nullable;
} ColumnState;

typedef struct ColumnDifference
{
	ColumnState old;
	ColumnState new;
} ColumnDifference;

/*
 * Return a ColumnDifference for each column that a renamed dataset has gained or lost, or that has
 * another type or nullability.  If the two ids are the same, only the columns that were renamed in
 * the dataset's newest version are compared.
 */
extern List *columns_changed_with_rename(int64 from_id, int64 to_id, TimestampTz at);

/*
 * The history has a key as removed and added if one of its columns, or the table that it points at,
 * was renamed.  Return this list of HistoryChange without those.
 */
extern List *without_renamed_keys(int64 id, TimestampTz at, List *changes);

#endif
