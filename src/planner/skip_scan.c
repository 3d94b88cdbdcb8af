/*
 * skip_scan.c
 *		An index scan that skips the datasets that the caller may not see.
 *
 * It reads a btree index in the order of a reference. On meeting a hidden dataset or column, it
 * starts again at the next reference that the caller could see. So its cost follows the number of
 * visible rows, wherever they sort.
 *
 * This is not an access check. The scan's filter still calls catalog.caller_sees() on each row.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/stratnum.h"
#include "access/tableam.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "authz/ranges.h"
#include "base/compat.h"
#include "planner/skip_scan.h"

typedef struct SkipScan
{
	CustomScanState node;
	bool is_backward;
	int fixed_columns;	  /* how many columns of the index come before the reference */
	List *bounds;		  /* an ExprState for each key but "resume" */
	ExprContext *lasting; /* holds the values of those keys */
	TupleTableSlot *row;  /* the table's current row */
	bool is_started;	  /* the keys are set for the current parameters */

	/* These are set at the first row, so that EXPLAIN alone opens nothing. */
	const DatasetRanges *visible;
	Relation index;
	IndexScanDesc index_scan;
	ScanKey keys;
	ScanKey resume; /* the one of them that says where the scan starts or resumes */
} SkipScan;

static Oid
setting(const SkipScan *scan, int position)
{
	return list_nth_oid(((CustomScan *) scan->node.ss.ps.plan)->custom_private, position);
}

static void
begin_scan(CustomScanState *node, EState *executor, int flags)
{
	SkipScan *scan = (SkipScan *) node;
	Relation table = node->ss.ss_currentRelation;

	scan->is_backward = setting(scan, SKIP_SCAN_IS_BACKWARD) != 0;
	scan->fixed_columns = (int) setting(scan, SKIP_SCAN_FIXED_COLUMNS);
	scan->bounds = ExecInitExprList(((CustomScan *) node->ss.ps.plan)->custom_exprs, &node->ss.ps);
	scan->lasting = CreateExprContext(executor);
	scan->row =
		ExecInitExtraTupleSlot(executor, RelationGetDescr(table), table_slot_callbacks(table));
}

static void
init_key(const SkipScan *scan, ScanKey key, int column, StrategyNumber strategy)
{
	Oid type = scan->index->rd_opcintype[column];
	Oid comparison =
		get_opfamily_member(scan->index->rd_opfamily[column], type, type, (int16) strategy);

	ScanKeyEntryInitialize(key, 0, (AttrNumber) (column + 1), strategy, InvalidOid,
						   scan->index->rd_indcollation[column], get_opcode(comparison), (Datum) 0);
}

/* Keys must be in the order of the index's columns, so "resume" follows those of the fixed ones. */
static ScanKey
key_of_bound(const SkipScan *scan, int bound)
{
	return &scan->keys[bound < scan->fixed_columns ? bound : bound + 1];
}

static void
open_index(SkipScan *scan)
{
	EState *executor = scan->node.ss.ps.state;
	MemoryContext caller = MemoryContextSwitchTo(executor->es_query_cxt);
	Caller reader = caller_load();
	int key_count = 1 + list_length(scan->bounds);

	scan->visible = dataset_ranges_of(&reader);
	scan->index = index_open(setting(scan, SKIP_SCAN_INDEX), AccessShareLock);
	scan->keys = palloc(key_count * sizeof(ScanKeyData));
	scan->resume = &scan->keys[scan->fixed_columns];
	init_key(scan, scan->resume, scan->fixed_columns,
			 scan->is_backward ? BTLessEqualStrategyNumber : BTGreaterEqualStrategyNumber);
	for (int i = 0; i < list_length(scan->bounds); i++)
	{
		int column = Min(i, scan->fixed_columns);

		init_key(scan, key_of_bound(scan, i), column,
				 get_op_opfamily_strategy(setting(scan, SKIP_SCAN_FIRST_OPERATOR + i),
										  scan->index->rd_opfamily[column]));
	}
	scan->index_scan = compat_index_beginscan(scan->node.ss.ss_currentRelation, scan->index,
											  executor->es_snapshot, key_count);
	MemoryContextSwitchTo(caller);
}

/* Continue the scan at this text, which need not be a well-formed reference. */
static void
resume_at(SkipScan *scan, const char *start)
{
	void *previous = DatumGetPointer(scan->resume->sk_argument);
	MemoryContext caller = MemoryContextSwitchTo(scan->node.ss.ps.state->es_query_cxt);

	scan->resume->sk_argument = CStringGetTextDatum(start);
	index_rescan(scan->index_scan, scan->keys, 1 + list_length(scan->bounds), NULL, 0);
	if (previous != NULL)
		pfree(previous);
	MemoryContextSwitchTo(caller);
}

static void
start_scan(SkipScan *scan)
{
	if (scan->index == NULL)
		open_index(scan);
	ResetExprContext(scan->lasting);
	for (int i = 0; i < list_length(scan->bounds); i++)
	{
		ScanKey key = key_of_bound(scan, i);
		bool is_null;

		key->sk_argument =
			ExecEvalExprSwitchContext(list_nth(scan->bounds, i), scan->lasting, &is_null);
		key->sk_flags = is_null ? SK_ISNULL : 0;
	}

	/* Every reference begins with "mcp:", and so sorts between these two. */
	resume_at(scan, scan->is_backward ? "n" : "");
	scan->is_started = true;
}

/* If the current row is about a hidden dataset or column, move the scan past it and return true. */
static bool
skip_if_hidden(SkipScan *scan)
{
	ExprContext *row_context = scan->node.ss.ps.ps_ExprContext;
	MemoryContext caller = MemoryContextSwitchTo(row_context->ecxt_per_tuple_memory);
	bool is_null;
	Datum ref = slot_getattr(scan->row, scan->index->rd_index->indkey.values[scan->fixed_columns],
							 &is_null);
	const char *next;

	Assert(!is_null); /* the key "resume" rules a null out */
	next = dataset_ranges_skip(scan->visible, TextDatumGetCString(ref), scan->is_backward);
	MemoryContextSwitchTo(caller);
	if (next != NULL)
		resume_at(scan, next);
	ResetExprContext(row_context);
	return next != NULL;
}

/* PostgreSQL 15 gives a custom scan a virtual slot, so the row's values are passed on in one. */
static TupleTableSlot *
next_row(ScanState *node)
{
	SkipScan *scan = (SkipScan *) node;
	TupleTableSlot *result = ExecClearTuple(node->ss_ScanTupleSlot);
	ScanDirection direction = scan->is_backward ? BackwardScanDirection : ForwardScanDirection;
	int count = result->tts_tupleDescriptor->natts;

	if (!scan->is_started)
		start_scan(scan);
	do
	{
		CHECK_FOR_INTERRUPTS();
		if (!index_getnext_slot(scan->index_scan, direction, scan->row))
			return result;
	} while (skip_if_hidden(scan));

	slot_getallattrs(scan->row);
	memcpy(result->tts_values, scan->row->tts_values, count * sizeof(Datum));
	memcpy(result->tts_isnull, scan->row->tts_isnull, count * sizeof(bool));
	return ExecStoreVirtualTuple(result);
}

static bool
recheck_row(ScanState *node, TupleTableSlot *row)
{
	elog(ERROR, "a skip scan is never planned for a statement that locks rows");
}

static TupleTableSlot *
run_scan(CustomScanState *node)
{
	return ExecScan(&node->ss, next_row, recheck_row);
}

static void
restart_scan(CustomScanState *node)
{
	((SkipScan *) node)->is_started = false;
	ExecScanReScan(&node->ss);
}

static void
end_scan(CustomScanState *node)
{
	SkipScan *scan = (SkipScan *) node;

	if (scan->index == NULL)
		return;
	index_endscan(scan->index_scan);
	index_close(scan->index, NoLock);
}

static const CustomExecMethods executor_methods = {.CustomName = SKIP_SCAN_NAME,
												   .BeginCustomScan = begin_scan,
												   .ExecCustomScan = run_scan,
												   .EndCustomScan = end_scan,
												   .ReScanCustomScan = restart_scan};

static Node *
create_scan(CustomScan *plan)
{
	SkipScan *scan = (SkipScan *) newNode(sizeof(SkipScan), T_CustomScanState);

	scan->node.methods = &executor_methods;
	return (Node *) scan;
}

const CustomScanMethods skip_scan_methods = {SKIP_SCAN_NAME, create_scan};
