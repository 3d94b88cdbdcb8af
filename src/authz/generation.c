/*
 * generation.c
 *		Telling other sessions that rights have changed.
 *
 * A transaction that changes a role's grants inserts a row with the role and its own id into the
 * table rights_generation. A session notices the change by the new row, on a standby too. Updating
 * one row for each role would make writers wait for each other, so they only insert, and delete
 * those older rows that nobody else is deleting.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "common/hashfn.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/xid8.h"

#include "authz/generation.h"
#include "db/lookup.h"

static void
start_reading(Lookup *rows, Oid role)
{
	static const char *const columns[] = {"xact", NULL};

	lookup_init(rows, "rights_generation", "rights_generation_pkey", 1, columns);
	lookup_start(rows, ObjectIdGetDatum(role));
}

uint64
generation_read(Oid role)
{
	uint64 sum = 0;
	Lookup rows;

	for (start_reading(&rows, role); lookup_next(&rows);)
	{
		FullTransactionId writer = DatumGetFullTransactionId(rows.values[0]);

		sum += hash_bytes_extended((const unsigned char *) &writer, sizeof(writer), 0);
	}
	lookup_close(&rows);
	return sum;
}

/*
 * SQL cannot do this under REPEATABLE READ: even with SKIP LOCKED, it fails on a row that another
 * transaction has deleted since the snapshot.
 */
static void
delete_older_rows(Oid role)
{
	Relation table = table_open(
		get_relname_relid("rights_generation", get_namespace_oid("catalog_store", false)),
		RowExclusiveLock);
	Lookup rows;

	for (start_reading(&rows, role); lookup_next(&rows);)
	{
		ItemPointerData tid = lookup_tid(&rows);
		TM_FailureData ignored;

		if (!FullTransactionIdEquals(DatumGetFullTransactionId(rows.values[0]),
									 GetTopFullTransactionId()))
			(void) table_tuple_delete(table, &tid, GetCurrentCommandId(true), GetActiveSnapshot(),
									  InvalidSnapshot, false, &ignored, false);
	}
	lookup_close(&rows);
	table_close(table, NoLock);
}

void
generation_advance(Oid role)
{
	if (sql_exec("INSERT INTO catalog_store.rights_generation (role_oid) VALUES ($1) "
				 "ON CONFLICT DO NOTHING",
				 arg_datum(OIDOID, ObjectIdGetDatum(role)))
			.count > 0)
		delete_older_rows(role);
}

/* It is a catalog snapshot, because GetLatestSnapshot does not work in a parallel query. */
void
rights_push_snapshot(void)
{
	InvalidateCatalogSnapshot();
	PushActiveSnapshot(GetCatalogSnapshot(InvalidOid));
}
