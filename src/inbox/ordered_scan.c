/*
 * ordered_scan.c
 *		A scan of the inbox that reads only the rows that its query takes.
 *
 * PostgreSQL reads all the rows of a function before it filters, sorts or limits them.  So this
 * custom scan takes the place of catalog.inbox_rows().  It gives the same rows one at a time, in
 * either order of their cursors, and narrows its range by the filters on "cursor" and "read".  The
 * filters are still applied to each row, so one that is not understood here only costs time.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/stratnum.h"
#include "access/sysattr.h"
#include "catalog/pg_opfamily.h"
#include "executor/executor.h"
#include "nodes/extensible.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "parser/parse_coerce.h"
#include "parser/parse_relation.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "base/compat.h"
#include "inbox/ordered_scan.h"
#include "inbox/reader.h"
#include "text/utf8.h"

#define SCAN_NAME "catalog inbox"

/*
 * The members of the plan's custom_private, which is a list of integers.  A btree strategy follows
 * them for each member of custom_exprs, which is a value that the cursor is compared with.
 */
enum
{
	PLAN_IS_DESCENDING,
	PLAN_SKIPS_READ,
	PLAN_SKIPS_UNREAD,
	PLAN_FIRST_STRATEGY
};

typedef struct InboxScanState
{
	CustomScanState scan;
	List *bounds;		   /* an ExprState for each member of custom_exprs */
	MemoryContext context; /* holds the reader */
	InboxReader *reader;   /* NULL before the first row */
} InboxScanState;

static set_rel_pathlist_hook_type previous_hook;

/* Return the rows to read.  A bound is included even after "<" or ">": the filter rejects it. */
static InboxQuery
query_of(const InboxScanState *state)
{
	const List *settings = ((CustomScan *) state->scan.ss.ps.plan)->custom_private;
	InboxQuery query = WHOLE_INBOX;

	query.range.is_descending = list_nth_int(settings, PLAN_IS_DESCENDING);
	query.skips_read = list_nth_int(settings, PLAN_SKIPS_READ);
	query.skips_unread = list_nth_int(settings, PLAN_SKIPS_UNREAD);
	for (int i = 0; i < list_length(state->bounds); i++)
	{
		int strategy = list_nth_int(settings, PLAN_FIRST_STRATEGY + i);
		bool is_null;
		Datum bound = ExecEvalExprSwitchContext(list_nth(state->bounds, i),
												state->scan.ss.ps.ps_ExprContext, &is_null);

		if (is_null || strategy <= BTEqualStrategyNumber)
			query.range.last = is_null ? 0 : Min(query.range.last, DatumGetInt64(bound));
		if (!is_null && strategy >= BTEqualStrategyNumber)
			query.range.first = Max(query.range.first, DatumGetInt64(bound));
	}
	return query;
}

static TupleTableSlot *
next_row(ScanState *scan)
{
	InboxScanState *state = (InboxScanState *) scan;
	TupleTableSlot *slot = ExecClearTuple(scan->ss_ScanTupleSlot);
	MemoryContext caller = MemoryContextSwitchTo(state->context);
	SqlRow row;

	PushActiveSnapshot(scan->ps.state->es_snapshot);
	if (state->reader == NULL)
		state->reader = inbox_open(query_of(state));
	if (inbox_next(state->reader, &row))
	{
		if (row.description->natts != slot->tts_tupleDescriptor->natts)
			elog(ERROR, "catalog.inbox_rows() has other columns than the library gives");
		heap_deform_tuple(row.tuple, row.description, slot->tts_values, slot->tts_isnull);
		ExecStoreVirtualTuple(slot);
	}
	PopActiveSnapshot();
	MemoryContextSwitchTo(caller);
	return slot;
}

static bool
recheck_row(ScanState *scan, TupleTableSlot *slot)
{
	return true;
}

static TupleTableSlot *
execute_scan(CustomScanState *scan)
{
	return ExecScan(&scan->ss, next_row, recheck_row);
}

static void
begin_scan(CustomScanState *scan, EState *executor, int flags)
{
	InboxScanState *state = (InboxScanState *) scan;

	state->bounds = ExecInitExprList(((CustomScan *) scan->ss.ps.plan)->custom_exprs, &scan->ss.ps);
	state->context = AllocSetContextCreate(CurrentMemoryContext, SCAN_NAME, ALLOCSET_DEFAULT_SIZES);
}

/* This both ends the scan and prepares it to start again. */
static void
reset_scan(CustomScanState *scan)
{
	InboxScanState *state = (InboxScanState *) scan;

	ExecClearTuple(scan->ss.ss_ScanTupleSlot);
	state->reader = NULL;
	MemoryContextReset(state->context);
}

static const CustomExecMethods execution_methods = {.CustomName = SCAN_NAME,
													.BeginCustomScan = begin_scan,
													.ExecCustomScan = execute_scan,
													.EndCustomScan = reset_scan,
													.ReScanCustomScan = reset_scan};

static Node *
create_state(CustomScan *plan)
{
	InboxScanState *state = palloc0(sizeof(InboxScanState));

	NodeSetTag(state, T_CustomScanState);
	state->scan.methods = &execution_methods;
	return (Node *) state;
}

static const CustomScanMethods scan_methods = {.CustomName = SCAN_NAME,
											   .CreateCustomScanState = create_state};

static bool
is_column(const Node *node, const RelOptInfo *relation, AttrNumber column)
{
	return IsA(node, Var) && ((const Var *) node)->varno == (int) relation->relid &&
		   ((const Var *) node)->varattno == column;
}

static void
add_bound(CustomScan *plan, int strategy, Node *value)
{
	plan->custom_private = lappend_int(plan->custom_private, strategy);
	plan->custom_exprs = lappend(
		plan->custom_exprs, coerce_to_target_type(NULL, value, exprType(value), INT8OID, -1,
												  COERCION_IMPLICIT, COERCE_IMPLICIT_CAST, -1));
}

/* Narrow the plan by a filter, if it compares the cursor with one value or tests "read". */
static void
use_filter(CustomScan *plan, const RelOptInfo *relation, Node *filter)
{
	if (is_column(filter, relation, INBOX_READ_COLUMN))
		lfirst_int(list_nth_cell(plan->custom_private, PLAN_SKIPS_UNREAD)) = true;
	else if (is_notclause(filter) &&
			 is_column((Node *) get_notclausearg(filter), relation, INBOX_READ_COLUMN))
		lfirst_int(list_nth_cell(plan->custom_private, PLAN_SKIPS_READ)) = true;
	else if (IsA(filter, NullTest) && ((NullTest *) filter)->nulltesttype == IS_NULL &&
			 is_column((Node *) ((NullTest *) filter)->arg, relation, INBOX_CURSOR_COLUMN))
		add_bound(plan, BTEqualStrategyNumber, (Node *) makeNullConst(INT8OID, -1, InvalidOid));
	else if (is_opclause(filter) && is_column(get_leftop(filter), relation, INBOX_CURSOR_COLUMN))
	{
		int strategy = get_op_opfamily_strategy(((OpExpr *) filter)->opno, INTEGER_BTREE_FAM_OID);
		Node *value = get_rightop(filter);

		if (strategy != 0 && !contain_var_clause(value) && !contain_volatile_functions(value) &&
			!contain_subplans(value))
			add_bound(plan, strategy, value);
	}
}

/* The scan has no table, so its plan lists the columns of its rows. */
static Plan *
make_plan(PlannerInfo *root, RelOptInfo *relation, CustomPath *path, List *columns, List *filters,
		  List *children)
{
	CustomScan *plan = makeNode(CustomScan);
	List *variables;

	compat_all_columns(planner_rt_fetch(relation->relid, root), (int) relation->relid, &variables);
	for (int i = 0; i < list_length(variables); i++)
		plan->custom_scan_tlist =
			lappend(plan->custom_scan_tlist,
					makeTargetEntry(list_nth(variables, i), (AttrNumber) (i + 1), NULL, false));

	plan->methods = &scan_methods;
	plan->flags = path->flags;
	plan->scan.plan.targetlist = columns;
	plan->scan.plan.qual = extract_actual_clauses(filters, false);
	plan->custom_private = list_make3_int(linitial_int(path->custom_private), false, false);
	for (int i = 0; i < list_length(plan->scan.plan.qual); i++)
		use_filter(plan, relation, list_nth(plan->scan.plan.qual, i));
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = SCAN_NAME,
											   .PlanCustomPath = make_plan};

/* Return the query's first sort key if that is the cursor, and otherwise NULL. */
static PathKey *
order_by_cursor(const PlannerInfo *root, const RelOptInfo *relation)
{
	PathKey *key = root->query_pathkeys != NIL ? linitial(root->query_pathkeys) : NULL;

	if (key == NULL || key->pk_opfamily != INTEGER_BTREE_FAM_OID)
		return NULL;
	for (int i = 0; i < list_length(key->pk_eclass->ec_members); i++)
	{
		const EquivalenceMember *member = list_nth(key->pk_eclass->ec_members, i);

		if (is_column((Node *) member->em_expr, relation, INBOX_CURSOR_COLUMN))
			return key;
	}
	return NULL;
}

/* The name is not enough: in a database without the extension, anyone may use it. */
static bool
is_inbox_rows(const RangeTblEntry *entry)
{
	const FuncExpr *call;
	FmgrInfo found;

	if (entry->rtekind != RTE_FUNCTION || list_length(entry->functions) != 1 ||
		entry->funcordinality)
		return false;
	call = (FuncExpr *) linitial_node(RangeTblFunction, entry->functions)->funcexpr;
	if (!IsA(call, FuncExpr) || call->args != NIL ||
		!same_text(get_func_name(call->funcid), "inbox_rows"))
		return false;
	fmgr_info(call->funcid, &found);
	return found.fn_addr == catalog_inbox_rows;
}

/* The scan has no value for a whole row, and is not made for joins or for locking rows. */
static bool
reads_only_its_columns(const PlannerInfo *root, const RelOptInfo *relation)
{
	List *used = list_concat_copy(relation->reltarget->exprs,
								  extract_actual_clauses(relation->baserestrictinfo, false));
	Bitmapset *columns = NULL;

	pull_varattnos((Node *) used, relation->relid, &columns);
	return !bms_is_member(-FirstLowInvalidHeapAttributeNumber, columns) &&
		   relation->reloptkind == RELOPT_BASEREL && root->rowMarks == NIL &&
		   bms_membership(root->all_baserels) == BMS_SINGLETON;
}

static void
use_ordered_scan(PlannerInfo *root, RelOptInfo *relation, Index position, RangeTblEntry *entry)
{
	CustomPath *path;
	PathKey *order;

	if (previous_hook != NULL)
		previous_hook(root, relation, position, entry);
	if (!is_inbox_rows(entry) || IS_DUMMY_REL(relation) || !reads_only_its_columns(root, relation))
		return;

	order = order_by_cursor(root, relation);
	path = makeNode(CustomPath);
	path->path = *(Path *) linitial(relation->pathlist);
	NodeSetTag(path, T_CustomPath);
	path->path.pathtype = T_CustomScan;
	path->path.pathkeys = order != NULL ? list_make1(order) : NIL;
	path->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	path->methods = &path_methods;
	path->custom_private = list_make1_int(order == NULL || compat_is_descending(order));
	relation->pathlist = list_make1(path);
}

void
inbox_scan_install(void)
{
	RegisterCustomScanMethods(&scan_methods);
	previous_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = use_ordered_scan;
}
