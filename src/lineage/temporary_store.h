/*
 * temporary_store.h
 *		Keeping a source session's temporary tables from one recorded call to the next.
 */
#ifndef CATALOG_TEMPORARY_STORE_H
#define CATALOG_TEMPORARY_STORE_H

#include "nodes/pg_list.h"

#include "sqlparse/analysis.h"

/* Whose temporary tables they are. */
typedef struct TemporaryOwner
{
	int32 connection_id;
	int64 id; /* from temporary_owner_id */
} TemporaryOwner;

/* One stored row: what was put into a temporary table. */
typedef struct StoredTemporary
{
	bool has_all_columns;
	SqlAnalysis content; /* only its reads, uncertain, indirect and outputs are stored */
} StoredTemporary;

/*
 * Return the id of a session, or if that is NULL of a user, who may be NULL too.  It includes the
 * role that records the calls, so no role can read or change what another has recorded.
 */
extern int64 temporary_owner_id(const char *author, const char *session, const char *user);

/* Return a table's rows, as StoredTemporary.  Concurrent writers may have left several. */
extern List *temporary_rows_load(TemporaryOwner owner, NamePath table);

/* Return the owner's tables whose names occur in the SQL, as pointers to NamePath. */
extern List *temporary_rows_named_in(TemporaryOwner owner, const char *sql);

/* Replace a table's rows by this one, or by none if it is NULL. */
extern void temporary_rows_replace(TemporaryOwner owner, NamePath table,
								   const StoredTemporary *stored);

/* Delete up to "limit" rows that have expired, and return their number. */
extern int64 temporary_rows_expire(int limit);

#endif
