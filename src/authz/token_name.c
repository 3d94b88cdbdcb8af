/*
 * token_name.c
 *		Inserting a token, without waiting for another transaction that uses its name.
 *
 * An INSERT waits for any open transaction that has inserted or revoked a token of the same name.
 * Anyone can make a token, so anyone could make others wait. Such a name counts as taken instead.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_collation.h"
#include "common/hashfn.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "db/locks.h"
#include "db/sql.h"

/* Does the unique index have the name?  A dirty snapshot sees uncommitted rows too. */
static bool
name_is_taken(Datum name)
{
	Oid schema = get_namespace_oid("catalog_store", false);
	Relation table = table_open(get_relname_relid("token", schema), AccessShareLock);
	Relation index = index_open(get_relname_relid("token_name", schema), AccessShareLock);
	SnapshotData dirty;
	ScanKeyData key;
	SysScanDesc scan;
	bool is_taken;

	InitDirtySnapshot(dirty);
	ScanKeyEntryInitialize(&key, 0, get_attnum(RelationGetRelid(table), "name"),
						   BTEqualStrategyNumber, InvalidOid, DEFAULT_COLLATION_OID, F_TEXTEQ,
						   name);
	scan = systable_beginscan_ordered(table, index, &dirty, 1, &key);
	is_taken = systable_getnext_ordered(scan, ForwardScanDirection) != NULL;
	systable_endscan_ordered(scan);
	index_close(index, AccessShareLock);
	table_close(table, AccessShareLock);
	return is_taken;
}

/* The lock covers only the moment between the check and the INSERT. */
PG_FUNCTION_INFO_V1(catalog_store_insert_token);
Datum
catalog_store_insert_token(PG_FUNCTION_ARGS)
{
	char *name = text_to_cstring(PG_GETARG_TEXT_PP(0));
	int32 lock = (int32) hash_bytes((const unsigned char *) name, (int) strlen(name));

	if (!lock_try(LOCK_TOKEN_NAME, lock) || name_is_taken(CStringGetTextDatum(name)))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("token \"%s\" already exists", name),
				errhint("Revoke it first, or choose another name."));
	sql_exec("INSERT INTO catalog_store.token "
			 "  (name, hash, principal_id, maker_id, expires_at, parent_id) "
			 "VALUES ($1, $2, $3, $4, $5, catalog_store.acting_token())",
			 arg_text(name), arg_datum(BYTEAOID, PG_GETARG_DATUM(1)), arg_int4(PG_GETARG_INT32(2)),
			 arg_int4(PG_GETARG_INT32(3)),
			 PG_ARGISNULL(4) ? arg_null(TIMESTAMPTZOID) : arg_time(PG_GETARG_INT64(4)));
	lock_release(LOCK_TOKEN_NAME, lock);
	PG_RETURN_VOID();
}
