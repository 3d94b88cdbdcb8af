/*
 * plans.c
 *		Discarding cached plans when our tables have outgrown them.
 *
 * A plan that was made for a nearly empty table may read all of it, and PostgreSQL keeps that
 * plan until the table is next analyzed.  Autovacuum cannot do so for the rows of an open
 * transaction, and may be late or switched off.  The planner does measure a table's present size,
 * though, so planning again helps.  planner/statistics.c deals with statistics that mislead it.
 *
 * Each backend therefore measures our tables from time to time, and discards its plans when one
 * has doubled.  That covers the plans of sql.c, of PL/pgSQL and of prepared statements alike.
 * Tables grow only by writing WAL, so they are measured only after WAL has been written.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/table.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "access/xlogrecovery.h"
#include "catalog/namespace.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_namespace.h"
#include "commands/extension.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/plancache.h"
#include "utils/rel.h"

#include "db/plans.h"

/* The tables are measured again after the server has written this much WAL. */
#define WAL_BYTES_BETWEEN_CHECKS (256 * 1024)

/* Any plan is good enough for a table of fewer pages than this. */
#define SMALL_TABLE_PAGES 4

typedef struct WatchedTable
{
	Oid id;
	BlockNumber pages;		   /* its size at the last check */
	BlockNumber planned_pages; /* no cached plan assumes that it is smaller than this */
} WatchedTable;

static List *watched_tables;
static Oid watched_schema; /* the schema that they are in, which DROP EXTENSION replaces */

/* Fill watched_tables with the tables of a schema.  pg_class has no index for this. */
static void
watch_tables(Oid schema)
{
	Relation dependencies = table_open(DependRelationId, AccessShareLock);
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple tuple;

	watched_schema = InvalidOid;
	list_free_deep(watched_tables);
	watched_tables = NIL;

	ScanKeyInit(&keys[0], Anum_pg_depend_refclassid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(NamespaceRelationId));
	ScanKeyInit(&keys[1], Anum_pg_depend_refobjid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(schema));
	scan = systable_beginscan(dependencies, DependReferenceIndexId, true, NULL, 2, keys);
	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Form_pg_depend member = (Form_pg_depend) GETSTRUCT(tuple);

		if (member->classid == RelationRelationId &&
			get_rel_relkind(member->objid) == RELKIND_RELATION)
		{
			MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);
			WatchedTable *table = palloc0(sizeof(WatchedTable));

			table->id = member->objid;
			watched_tables = lappend(watched_tables, table);
			MemoryContextSwitchTo(caller);
		}
	}
	systable_endscan(scan);
	table_close(dependencies, AccessShareLock);
	watched_schema = schema;
}

/* Measure a table.  One that is locked, as by VACUUM FULL, is left for the next check. */
static void
measure(WatchedTable *table)
{
	Relation relation;

	if (!ConditionalLockRelationOid(table->id, AccessShareLock))
		return;
	relation = try_relation_open(table->id, NoLock);
	if (relation != NULL)
	{
		/* VACUUM and ANALYZE discard a table's plans themselves when they set relpages. */
		BlockNumber analyzed_pages = (BlockNumber) relation->rd_rel->relpages;

		table->pages = RelationGetNumberOfBlocks(relation);
		table->planned_pages = Min(Max(table->planned_pages, analyzed_pages), table->pages);
		relation_close(relation, NoLock);
	}
	UnlockRelationOid(table->id, AccessShareLock);
}

bool
plans_are_outgrown(BlockNumber planned_pages, BlockNumber pages)
{
	return pages >= SMALL_TABLE_PAGES && pages / 2 >= planned_pages;
}

static void
check_tables(void)
{
	Oid schema = get_namespace_oid("catalog_store", true);
	bool has_doubled = false;

	if (schema != watched_schema)
		watch_tables(schema);
	for (int i = 0; i < list_length(watched_tables); i++)
	{
		WatchedTable *table = list_nth(watched_tables, i);

		measure(table);
		has_doubled |= plans_are_outgrown(table->planned_pages, table->pages);
	}
	if (!has_doubled)
		return;

	/*
	 * Discard all plans, and not only those that name the table.  A PL/pgSQL expression that
	 * calls an SQL function names no table, yet it keeps that function's plans.
	 */
	ResetPlanCache();
	for (int i = 0; i < list_length(watched_tables); i++)
	{
		WatchedTable *table = list_nth(watched_tables, i);

		table->planned_pages = table->pages;
	}
}

void
plans_discard_outgrown(void)
{
	static TimestampTz last_statement;
	static CommandId last_command;
	static XLogRecPtr checked_at;
	TimestampTz statement = GetCurrentStatementStartTimestamp();
	CommandId command = GetCurrentCommandId(false);
	XLogRecPtr position;

	/* Reading the WAL position takes a lock that all writers share, so do it once a command. */
	if ((statement == last_statement && command == last_command) || creating_extension)
		return;
	last_statement = statement;
	last_command = command;

	Assert(IsTransactionState());
	position = RecoveryInProgress() ? GetXLogReplayRecPtr(NULL) : GetXLogInsertRecPtr();
	if (checked_at == InvalidXLogRecPtr)
		checked_at = position;
	else if (position >= checked_at + WAL_BYTES_BETWEEN_CHECKS)
	{
		checked_at = position;
		check_tables();
	}
}
