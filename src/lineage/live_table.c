/*
 * live_table.c
 *		Tells whether a dataset is in the catalog at present.
 */
#include "postgres.h"

#include "base/limits.h"
#include "db/lookup.h"
#include "lineage/live_table.h"

bool
table_is_live(const char *ref)
{
	SqlRow row;

	return strlen(ref) <= MAX_REF_BYTES &&
		   lookup_row("dataset", "ref", CStringGetTextDatum(ref), LOOKUP_COLUMNS("removed_at"),
					  &row) &&
		   row_is_null(row, 0);
}
