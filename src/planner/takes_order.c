/*
 * takes_order.c
 *		catalog.takes_order(), which gives a view the ORDER BY and LIMIT of the query that reads it.
 *
 * PostgreSQL does not push these into a security_barrier view, so a page of a view would read all
 * its rows and sort them. The function's planner support copies them into the view, which can then
 * read an index in order and stop early.
 *
 * The outer query still sorts and limits, so its result is the same. Nothing can leak: the copy
 * names only the view's own columns, and only a superuser can define a sort order.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "fmgr.h"
#include "nodes/makefuncs.h"
#include "nodes/supportnodes.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "parser/parse_clause.h"
#include "parser/parse_oper.h"

#include "planner/outer_query.h"

/* Does the query end after a number of rows that is known now? That number is limit_tuples. */
static bool
has_constant_limit(const PlannerInfo *query)
{
	const Query *parse = query->parse;

	/* limit_tuples is negative if rows are grouped or multiplied before the limit applies. */
	return query->limit_tuples > 0 && query->limit_tuples < UNREACHABLE_LIMIT &&
		   parse->limitOption == LIMIT_OPTION_COUNT && IsA(parse->limitCount, Const) &&
		   (parse->limitOffset == NULL || IsA(parse->limitOffset, Const));
}

/* Return the view's columns that the outer query sorts by, up to the first key that is not one. */
static List *
sorted_columns(const PlannerInfo *view)
{
	const Query *outer = view->parent_root->parse;
	List *columns = NIL;

	for (int i = 0; i < list_length(outer->sortClause); i++)
	{
		Node *key = get_sortgroupclause_expr(list_nth(outer->sortClause, i), outer->targetList);
		TargetEntry *column = outer_query_column(view, key);

		if (column == NULL)
			break;
		columns = lappend(columns, column);
	}
	return columns;
}

/* Give the view the outer query's first sort keys, which are these columns, and a limit. */
static void
set_order(PlannerInfo *view, const List *columns, int64 limit)
{
	Query *query = view->parse;

	for (int i = 0; i < list_length(columns); i++)
	{
		SortGroupClause *key = makeNode(SortGroupClause);

		*key = *list_nth_node(SortGroupClause, view->parent_root->parse->sortClause, i);
		key->tleSortGroupRef = assignSortGroupRef(list_nth(columns, i), query->targetList);
		query->sortClause = lappend(query->sortClause, key);
	}
	query->limitOption = LIMIT_OPTION_COUNT;
	query->limitCount = (Node *) makeConst(INT8OID, -1, InvalidOid, sizeof(int64),
										   Int64GetDatum(limit), false, FLOAT8PASSBYVAL);
}

/* Count the sort keys up to the view's first column, or return 0 if it is not among them. */
static int
keys_up_to_first_column(const List *columns)
{
	for (int i = 0; i < list_length(columns); i++)
	{
		if (list_nth_node(TargetEntry, columns, i)->resno == 1)
			return i + 1;
	}
	return 0;
}

static void
take_order(PlannerInfo *view, bool first_is_unique)
{
	const RelOptInfo *relation = outer_query_relation(view);
	const PlannerInfo *outer = view->parent_root;
	List *columns;
	TargetEntry *first;
	int deciding;

	if (relation == NULL || view->parse->sortClause != NIL || !has_constant_limit(outer))
		return;
	columns = sorted_columns(view);
	if (columns == NIL)
		return;

	/* The keys after a unique column cannot change the order. */
	deciding = first_is_unique ? keys_up_to_first_column(columns) : 0;
	if (deciding > 0)
		columns = list_truncate(columns, deciding);

	/*
	 * If the outer query still has filters or further sort keys, the view cannot know how many rows
	 * are needed. It then takes only an order by its first column, which an index gives. Any other
	 * order could make it sort rows that the outer filters then reject.
	 */
	first = linitial(columns);
	if (relation->baserestrictinfo == NIL &&
		(deciding > 0 || list_length(columns) == list_length(outer->parse->sortClause)))
		set_order(view, columns, (int64) outer->limit_tuples);
	else if (first->resno == 1 && IsA(first->expr, Var))
		set_order(view, list_make1(first), UNREACHABLE_LIMIT);
}

/*
 * Sort a page by this bigint if its query has no order and no filter.  Otherwise it may read the
 * table from its start, through all the rows that the caller may not see.
 */
static void
take_default_order(PlannerInfo *view, Expr *id)
{
	const PlannerInfo *outer = view->parent_root;
	Query *query = view->parse;
	SortGroupClause *key;
	TargetEntry *column;

	if (outer_query_relation(view) == NULL || query->sortClause != NIL ||
		!has_constant_limit(outer) || outer->parse->sortClause != NIL ||
		outer->parse->jointree->quals != NULL)
		return;
	column = makeTargetEntry(id, (AttrNumber) (list_length(query->targetList) + 1), NULL, true);
	query->targetList = lappend(query->targetList, column);
	key = makeNode(SortGroupClause);
	key->tleSortGroupRef = assignSortGroupRef(column, query->targetList);
	get_sort_group_operators(INT8OID, true, true, false, &key->sortop, &key->eqop, NULL,
							 &key->hashable);
	query->sortClause = list_make1(key);
	set_order(view, NIL, (int64) outer->limit_tuples);
}

/* The planner asks for this as it simplifies the view's WHERE clause, before its ORDER BY. */
static Node *
simplify_call(Node *request, bool first_is_unique)
{
	const List *arguments;
	PlannerInfo *view;

	if (!IsA(request, SupportRequestSimplify))
		return NULL;
	view = ((SupportRequestSimplify *) request)->root;
	arguments = ((SupportRequestSimplify *) request)->fcall->args;

	/* A table's CHECK constraint is simplified when it is too late to change the query's order. */
	if (view != NULL && view->simple_rel_array == NULL)
	{
		take_order(view, first_is_unique);
		if (arguments != NIL && !contain_subplans(linitial(arguments)))
			take_default_order(view, linitial(arguments));
	}
	return makeBoolConst(true, false);
}

PG_FUNCTION_INFO_V1(catalog_store_plan_takes_order);
Datum
catalog_store_plan_takes_order(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(simplify_call((Node *) PG_GETARG_POINTER(0), false));
}

PG_FUNCTION_INFO_V1(catalog_store_plan_takes_unique_order);
Datum
catalog_store_plan_takes_unique_order(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(simplify_call((Node *) PG_GETARG_POINTER(0), true));
}

PG_FUNCTION_INFO_V1(catalog_takes_order);
Datum
catalog_takes_order(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(true);
}
