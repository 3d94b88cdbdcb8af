/*
 * probe.c
 *		Looking one index up many times, without a statement.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/relscan.h"
#include "access/tableam.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/typcache.h"

#include "base/compat.h"
#include "db/extension.h"
#include "db/probe.h"

static Relation
open_stored(const char *name)
{
	extension_require_own_version();
	return relation_openrv(makeRangeVar("catalog_store", unconstify(char *, name), -1),
						   AccessShareLock);
}

static void
probe_open(Probe *probe)
{
	probe->table = open_stored(probe->table_name);
	probe->index = open_stored(probe->index_name);
	probe->row = table_slot_create(probe->table, NULL);
	probe->blocks = InvalidBlockNumber;
	probe->scan =
		compat_index_beginscan(probe->table, probe->index, GetActiveSnapshot(), probe->key_count);
	for (int i = 0; i < probe->key_count; i++)
	{
		TypeCacheEntry *type =
			lookup_type_cache(probe->index->rd_opcintype[i], TYPECACHE_EQ_OPR_FINFO);

		ScanKeyEntryInitializeWithInfo(&probe->keys[i], 0, (AttrNumber) (i + 1),
									   BTEqualStrategyNumber, InvalidOid,
									   probe->index->rd_indcollation[i], &type->eq_opr_finfo, 0);
	}
}

void
probe_start(Probe *probe, Datum first_key, Datum second_key)
{
	MemoryContext caller = CurrentMemoryContext;

	if (probe->context == NULL)
		probe->context = caller;
	MemoryContextSwitchTo(probe->context);
	if (probe->scan == NULL)
		probe_open(probe);
	probe->keys[0].sk_argument = first_key;
	probe->keys[1].sk_argument = second_key;
	index_rescan(probe->scan, probe->keys, probe->key_count, NULL, 0);
	MemoryContextSwitchTo(caller);
}

const Datum *
probe_next(Probe *probe, int column_count)
{
	/* A scan allocates as it goes, and keeps what it has allocated. */
	MemoryContext caller = MemoryContextSwitchTo(probe->context);
	bool has_row;

	CHECK_FOR_INTERRUPTS();
	has_row = index_getnext_slot(probe->scan, ForwardScanDirection, probe->row);
	MemoryContextSwitchTo(caller);
	if (!has_row)
		return NULL;
	slot_getsomeattrs(probe->row, column_count);
	return probe->row->tts_values;
}

/* The lock keeps the table from shrinking. */
const Datum *
probe_at(Probe *probe, ItemPointer place, int column_count)
{
	CHECK_FOR_INTERRUPTS();
	if (probe->scan == NULL)
		probe_open(probe);
	if (probe->blocks == InvalidBlockNumber)
		probe->blocks = RelationGetNumberOfBlocks(probe->table);
	if (ItemPointerGetBlockNumber(place) >= probe->blocks ||
		!table_tuple_fetch_row_version(probe->table, place, probe->scan->xs_snapshot, probe->row))
		return NULL;
	slot_getsomeattrs(probe->row, column_count);
	return probe->row->tts_values;
}

void
probe_close(Probe *probe)
{
	if (probe->scan == NULL)
		return;
	index_endscan(probe->scan);
	ExecDropSingleTupleTableSlot(probe->row);
	relation_close(probe->index, NoLock);
	relation_close(probe->table, NoLock);
	probe->scan = NULL;
}
