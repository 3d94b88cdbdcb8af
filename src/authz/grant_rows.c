/*
 * grant_rows.c
 *		Reading stored grants, with this transaction's pending changes applied.
 *
 * A row of pending_grant takes the place of the row of access_grant that has the same key. If its
 * level is null, the grant is revoked. changes.c explains why changes are pending.
 */
#include "postgres.h"

#include "authz/grant_rows.h"
#include "db/lookup.h"

bool has_pending_grants;

/* Both tables have these columns, and the first three are the key. */
static const char *const columns[] = {"ref", "principal_id", "owns", "level", NULL};
static const char *const pending_columns[] = {"ref",   "principal_id",	"owns",
											  "level", "is_superseded", NULL};

static List *
append_row(List *rows, const Lookup *lookup)
{
	GrantRow *row = palloc(sizeof(GrantRow));

	*row = (GrantRow){TextDatumGetCString(lookup->values[0]), DatumGetInt32(lookup->values[1]),
					  DatumGetBool(lookup->values[2]),
					  access_level_named(TextDatumGetCString(lookup->values[3]))};
	return lappend(rows, row);
}

/* The two indexes, one of each table, begin with the same columns. */
static List *
read_rows(const char *stored_index, const char *pending_index, const Datum *keys, int key_count)
{
	Lookup rows;
	Lookup replacement;
	List *found = NIL;

	lookup_init(&rows, "access_grant", stored_index, key_count, columns);
	lookup_init(&replacement, "pending_grant", "pending_grant_pkey", 3, columns);
	for (lookup_start_keys(&rows, keys, key_count); lookup_next(&rows);)
	{
		if (!has_pending_grants ||
			!lookup_find(&replacement, rows.values[0], rows.values[1], rows.values[2]))
			found = append_row(found, &rows);
	}
	lookup_close(&replacement);
	lookup_close(&rows);
	if (!has_pending_grants)
		return found;

	lookup_init(&rows, "pending_grant", pending_index, key_count, pending_columns);
	for (lookup_start_keys(&rows, keys, key_count); lookup_next(&rows);)
	{
		if (!rows.nulls[3] && !DatumGetBool(rows.values[4]))
			found = append_row(found, &rows);
	}
	lookup_close(&rows);
	return found;
}

List *
grant_rows_on(const char *ref)
{
	return read_rows("access_grant_pkey", "pending_grant_pkey",
					 LOOKUP_KEYS(CStringGetTextDatum(ref)));
}

List *
grant_rows_of(int32 principal)
{
	return read_rows("access_grant_principal", "pending_grant_principal",
					 LOOKUP_KEYS(Int32GetDatum(principal)));
}

List *
grant_rows_of_on(int32 principal, const char *ref)
{
	return read_rows("access_grant_pkey", "pending_grant_pkey",
					 LOOKUP_KEYS(CStringGetTextDatum(ref), Int32GetDatum(principal)));
}
