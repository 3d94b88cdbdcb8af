/*
 * grant_rows.h
 *		Reading stored grants, with this transaction's pending changes applied.
 */
#ifndef CATALOG_GRANT_ROWS_H
#define CATALOG_GRANT_ROWS_H

#include "nodes/pg_list.h"

#include "authz/access_level.h"

typedef struct GrantRow
{
	const char *ref;
	int32 principal;
	bool owns;
	AccessLevel level; /* as stored, so LEVEL_MANAGE for an owner */
} GrantRow;

/* Has this transaction written to the table pending_grant?  changes.c maintains this. */
extern bool has_pending_grants;

/*
 * Return a list of GrantRow, read with the active snapshot: all those on one reference, all those
 * of one principal, or those of one principal on one reference.
 */
extern List *grant_rows_on(const char *ref);
extern List *grant_rows_of(int32 principal);
extern List *grant_rows_of_on(int32 principal, const char *ref);

#endif
