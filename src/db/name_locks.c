/*
 * name_locks.c
 *		Exclusive locks on names, of which a transaction may hold any number.
 *
 * An advisory lock for each name could fill the server's lock table, and one for each hash of a
 * name would make unrelated work wait.  So a name is locked by inserting it into the table
 * name_lock, whose unique index makes the next inserter wait until this transaction ends.  That
 * holds even though the row is deleted at once, so nobody ever sees a row there.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "db/arrays.h"
#include "db/name_locks.h"
#include "db/sql.h"

void
names_lock(LockClass class, int32 id, const List *names)
{
	SqlRows inserted = sql_exec(
		"WITH inserted AS ("
		"  INSERT INTO catalog_store.name_lock "
		"  SELECT $1, $2, name FROM unnest($3 COLLATE \"C\") AS name GROUP BY name ORDER BY name "
		"  RETURNING ctid) "
		"SELECT ARRAY(SELECT ctid FROM inserted)",
		arg_int4(class), arg_int4(id), arg_datum(TEXTARRAYOID, text_array_of_list(names)));

	sql_exec("DELETE FROM catalog_store.name_lock WHERE ctid = ANY ($1)",
			 arg_datum(TIDARRAYOID, row_datum(sql_row(inserted, 0), 0)));
}

/* A dirty snapshot sees the rows of other open transactions, and reports who inserted them. */
TransactionId
name_holder(LockClass class, int32 id, const char *name)
{
	Oid schema = get_namespace_oid("catalog_store", false);
	Relation table = table_open(get_relname_relid("name_lock", schema), AccessShareLock);
	Relation index = index_open(get_relname_relid("name_lock_pkey", schema), AccessShareLock);
	TransactionId holder = InvalidTransactionId;
	SnapshotData dirty;
	ScanKeyData keys[3];
	SysScanDesc scan;

	InitDirtySnapshot(dirty);
	ScanKeyInit(&keys[0], 1, BTEqualStrategyNumber, F_INT4EQ, Int32GetDatum(class));
	ScanKeyInit(&keys[1], 2, BTEqualStrategyNumber, F_INT4EQ, Int32GetDatum(id));
	if (name != NULL)
		ScanKeyInit(&keys[2], 3, BTEqualStrategyNumber, F_TEXTEQ, CStringGetTextDatum(name));
	scan = systable_beginscan_ordered(table, index, &dirty, name != NULL ? 3 : 2, keys);
	if (systable_getnext_ordered(scan, ForwardScanDirection) != NULL)
		holder = dirty.xmin;
	systable_endscan_ordered(scan);
	index_close(index, AccessShareLock);
	table_close(table, AccessShareLock);
	return holder;
}
