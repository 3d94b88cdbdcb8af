/*
 * skip_path.c
 *		Planning the index scan that skips hidden datasets, which skip_scan.c runs.
 *
 * The hook acts only on a table of catalog_store that has the filter catalog.caller_sees(column).
 * It puts the skip scan in the place of each scan of a range of an index on that column, with the
 * same cost and order. So the planner's other choices stay as they would be without it.
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "access/sysattr.h"
#include "catalog/pg_am.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"

#include "authz/caller.h"
#include "planner/skip_path.h"
#include "planner/skip_scan.h"

typedef struct SkipPath
{
	CustomPath path;
	const IndexOptInfo *index;
	List *index_clauses; /* of IndexClause; see reads_range */
	int fixed_columns;
	bool is_backward;
} SkipPath;

static set_rel_pathlist_hook_type previous_hook;

static bool
has_name(const char *name, const char *wanted)
{
	return name != NULL && strcmp(name, wanted) == 0;
}

/*
 * Is this our catalog.caller_sees()? Its name is not enough: the library may be loaded in a
 * database without the extension, where anyone can make a function of that name for another type.
 */
static bool
is_caller_sees(Oid function)
{
	FmgrInfo found;

	if (!has_name(get_func_name(function), "caller_sees"))
		return false;
	fmgr_info(function, &found);
	return found.fn_addr == catalog_caller_sees;
}

/* Return the column in the filter catalog.caller_sees(column), or 0 if the table has none. */
static AttrNumber
checked_column(const RelOptInfo *relation, Oid table)
{
	for (int i = 0; i < list_length(relation->baserestrictinfo); i++)
	{
		const FuncExpr *call =
			(FuncExpr *) list_nth_node(RestrictInfo, relation->baserestrictinfo, i)->clause;

		if (IsA(call, FuncExpr) && list_length(call->args) == 1 && IsA(linitial(call->args), Var) &&
			is_caller_sees(call->funcid) &&
			has_name(get_namespace_name(get_rel_namespace(table)), "catalog_store"))
			return linitial_node(Var, call->args)->varattno;
	}
	return InvalidAttrNumber;
}

/* Return how many columns of an ascending btree index come before this one, or else -1. */
static int
position_in(const IndexOptInfo *index, AttrNumber column)
{
	for (int i = 0; i < index->nkeycolumns && index->relam == BTREE_AM_OID; i++)
	{
		if (index->indexkeys[i] == column && !index->reverse_sort[i] && !index->hypothetical)
			return i;
	}
	return -1;
}

/* Return the clause's only comparison, with the index's column on its left, or else NULL. */
static const OpExpr *
comparison_of(const IndexClause *clause)
{
	const Expr *only = linitial_node(RestrictInfo, clause->indexquals)->clause;

	return list_length(clause->indexquals) == 1 && !clause->lossy && IsA(only, OpExpr)
			   ? (const OpExpr *) only
			   : NULL;
}

/*
 * Does the path fix each of the index's first columns by "=", and read one range of the next? With
 * "=" on that one too, there is nothing to skip.
 */
static bool
reads_range(const IndexPath *path, int fixed_columns)
{
	for (int i = 0; i < list_length(path->indexclauses); i++)
	{
		const IndexClause *clause = list_nth(path->indexclauses, i);
		const OpExpr *comparison = comparison_of(clause);
		Oid type = path->indexinfo->opcintype[clause->indexcol];
		Oid equality = get_opfamily_member(path->indexinfo->opfamily[clause->indexcol], type, type,
										   BTEqualStrategyNumber);

		if (clause->indexcol != Min(i, fixed_columns) || comparison == NULL ||
			(comparison->opno == equality) != (i < fixed_columns))
			return false;
	}
	return list_length(path->indexclauses) >= fixed_columns;
}

static Plan *
make_plan(PlannerInfo *root, RelOptInfo *relation, CustomPath *chosen, List *columns, List *filters,
		  List *children)
{
	const SkipPath *path = (const SkipPath *) chosen;
	CustomScan *plan = makeNode(CustomScan);
	List *remaining = NIL;

	plan->custom_private =
		list_make3_oid(path->index->indexoid, path->is_backward, path->fixed_columns);
	for (int i = 0; i < list_length(path->index_clauses); i++)
	{
		const OpExpr *comparison = comparison_of(list_nth(path->index_clauses, i));

		plan->custom_private = lappend_oid(plan->custom_private, comparison->opno);
		plan->custom_exprs = lappend(plan->custom_exprs, lsecond(comparison->args));
	}
	for (int i = 0; i < list_length(filters); i++)
	{
		if (!is_redundant_with_indexclauses(list_nth(filters, i), path->index_clauses))
			remaining = lappend(remaining, list_nth(filters, i));
	}

	plan->methods = &skip_scan_methods;
	plan->flags = chosen->flags;
	plan->scan.scanrelid = relation->relid;
	plan->scan.plan.targetlist = columns;
	plan->scan.plan.qual = extract_actual_clauses(remaining, false);
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = SKIP_SCAN_NAME,
											   .PlanCustomPath = make_plan};

/* Return a skip scan of the whole index that has the rows, costs and order of another path. */
static SkipPath *
make_path(const Path *replaced, const IndexOptInfo *index)
{
	SkipPath *path = palloc0(sizeof(SkipPath));

	path->path.path = *replaced;
	NodeSetTag(path, T_CustomPath);
	path->path.path.pathtype = T_CustomScan;
	path->path.flags = CUSTOMPATH_SUPPORT_PROJECTION;
	path->path.methods = &path_methods;
	path->index = index;
	return path;
}

static Path *
instead_of_index_scan(IndexPath *scan, AttrNumber column)
{
	int fixed_columns = position_in(scan->indexinfo, column);
	SkipPath *path;

	if (fixed_columns < 0 || !reads_range(scan, fixed_columns))
		return &scan->path;
	path = make_path(&scan->path, scan->indexinfo);
	path->index_clauses = scan->indexclauses;
	path->fixed_columns = fixed_columns;
	path->is_backward = ScanDirectionIsBackward(scan->indexscandir);
	return &path->path.path;
}

/*
 * An administrator sees everything, and so keeps the sequential scan. The choice affects only
 * speed, so a cached plan is right for any caller.
 */
static Path *
instead_of_table_scan(Path *scan, AttrNumber column)
{
	const List *indexes = scan->parent->indexlist;

	for (int i = 0; i < list_length(indexes); i++)
	{
		const IndexOptInfo *index = list_nth(indexes, i);

		if (position_in(index, column) == 0 && index->indpred == NIL && !caller_load().admin)
			return &make_path(scan, index)->path.path;
	}
	return scan;
}

/* A custom scan's rows have no system columns, which a statement that locks rows needs too. */
static bool
reads_only_own_columns(const PlannerInfo *root, const RelOptInfo *relation)
{
	Bitmapset *columns = NULL;

	pull_varattnos((Node *) relation->reltarget->exprs, relation->relid, &columns);
	pull_varattnos((Node *) extract_actual_clauses(relation->baserestrictinfo, false),
				   relation->relid, &columns);
	return (bms_is_empty(columns) ||
			bms_next_member(columns, -1) + FirstLowInvalidHeapAttributeNumber >= 0) &&
		   root->parse->commandType == CMD_SELECT && root->rowMarks == NIL;
}

static void
use_skip_scans(PlannerInfo *root, RelOptInfo *relation, Index position, RangeTblEntry *entry)
{
	AttrNumber column;

	if (previous_hook != NULL)
		previous_hook(root, relation, position, entry);
	if (entry->rtekind != RTE_RELATION || !IS_SIMPLE_REL(relation))
		return;
	column = checked_column(relation, entry->relid);
	if (column == InvalidAttrNumber || !reads_only_own_columns(root, relation))
		return;

	for (int i = 0; i < list_length(relation->pathlist); i++)
	{
		ListCell *cell = list_nth_cell(relation->pathlist, i);
		Path *path = lfirst(cell);

		if (path->param_info == NULL && IsA(path, IndexPath))
			lfirst(cell) = instead_of_index_scan((IndexPath *) path, column);
		else if (path->param_info == NULL && path->pathtype == T_SeqScan)
			lfirst(cell) = instead_of_table_scan(path, column);
	}
}

void
skip_path_install(void)
{
	RegisterCustomScanMethods(&skip_scan_methods);
	previous_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = use_skip_scans;
}
