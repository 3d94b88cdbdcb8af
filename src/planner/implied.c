/*
 * implied.c
 *		catalog.implied(), which lets a filter on a view's computed column use an index.
 *
 * A view states, in implied(shown, condition), a condition that is true of all its rows and that
 * mentions one of its columns. For example, catalog.columns says that a row's dataset is
 * subject_of(ref). If a query has the filter "ref = X", the function's planner support replaces the
 * call by the condition with X in place of the column. Otherwise it replaces it by true.
 *
 * The query's own filter remains, so its result is the same. Nothing can leak: all that enters the
 * view is the value X, and the functions that see hidden rows are the view's own.
 */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/supportnodes.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "planner/outer_query.h"

/* A longer list in IN (...) implies nothing, because each value adds a copy of the condition. */
#define MAX_VALUES 100

typedef struct Implication
{
	PlannerInfo *view;
	Node *shown;
	Node *condition;
	bool in_outer_query; /* the filters that are being read are those of the outer query */
	Node *value;		 /* what replace_shown puts in place of "shown" */
	List *found;		 /* the conditions that the filters imply */
} Implication;

static Node *
replace_shown(Node *node, void *context)
{
	const Implication *implication = context;

	if (equal(node, implication->shown))
		return copyObjectImpl(implication->value);
	return expression_tree_mutator(node, replace_shown, context);
}

static Node *
condition_for(Implication *implication, Node *value)
{
	implication->value = value;
	return eval_const_expressions(implication->view,
								  replace_shown(implication->condition, implication));
}

/* "shown" has been simplified, so an operand from the view's own WHERE clause must be too. */
static bool
is_shown(const Implication *implication, Node *operand)
{
	const TargetEntry *column;

	if (!implication->in_outer_query)
		return equal(eval_const_expressions(NULL, operand), implication->shown);
	column = outer_query_column(implication->view, operand);
	return column != NULL && equal(column->expr, implication->shown);
}

/* Does this operator hold only between values of the type of "shown" that are the same? */
static bool
is_identity(const Implication *implication, Oid operator_id, Oid collation)
{
	return operator_id ==
			   lookup_type_cache(exprType(implication->shown), TYPECACHE_EQ_OPR)->eq_opr &&
		   (!OidIsValid(collation) || get_collation_isdeterministic(collation));
}

/* Is this one value for all rows, and of the type of "shown"? */
static bool
is_fixed_value(const Implication *implication, Node *operand)
{
	return exprType(operand) == exprType(implication->shown) && !contain_var_clause(operand) &&
		   !contain_subplans(operand) && !contain_volatile_functions(operand);
}

/* Read the filter "shown = value" or "value = shown". */
static void
read_equality(Implication *implication, const OpExpr *filter)
{
	if (!is_identity(implication, filter->opno, filter->inputcollid))
		return;
	for (int side = 0; side < 2; side++)
	{
		Node *value = list_nth(filter->args, side);

		if (is_fixed_value(implication, value) &&
			is_shown(implication, list_nth(filter->args, 1 - side)))
			implication->found = lappend(implication->found, condition_for(implication, value));
	}
}

/* Read the filter "shown = ANY (constant array)". */
static void
read_list(Implication *implication, const ScalarArrayOpExpr *filter)
{
	const Const *array = lsecond(filter->args);
	const TypeCacheEntry *type = lookup_type_cache(exprType(implication->shown), 0);
	List *choices = NIL;
	Datum *values;
	bool *nulls;
	int count;

	if (!filter->useOr || !IsA(array, Const) || array->constisnull ||
		get_element_type(array->consttype) != type->type_id ||
		!is_identity(implication, filter->opno, filter->inputcollid) ||
		!is_shown(implication, linitial(filter->args)))
		return;

	deconstruct_array(DatumGetArrayTypeP(array->constvalue), type->type_id, type->typlen,
					  type->typbyval, type->typalign, &values, &nulls, &count);
	if (count == 0 || count > MAX_VALUES)
		return;
	for (int i = 0; i < count; i++)
	{
		Const *value = makeConst(type->type_id, -1, type->typcollation, type->typlen, values[i],
								 nulls[i], type->typbyval);

		choices = lappend(choices, condition_for(implication, (Node *) value));
	}

	/* Simplifying flattens nested ORs, which the planner does not expect to meet. */
	implication->found =
		lappend(implication->found,
				eval_const_expressions(implication->view, (Node *) make_orclause(choices)));
}

static void
read_filter(Implication *implication, Node *filter)
{
	if (filter == NULL)
		return;
	check_stack_depth();
	if (is_andclause(filter))
	{
		const List *parts = ((BoolExpr *) filter)->args;

		for (int i = 0; i < list_length(parts); i++)
			read_filter(implication, list_nth(parts, i));
	}
	else if (IsA(filter, OpExpr))
		read_equality(implication, (OpExpr *) filter);
	else if (IsA(filter, ScalarArrayOpExpr))
		read_list(implication, (ScalarArrayOpExpr *) filter);
}

/* PostgreSQL has pushed leakproof filters into the view, and has left the others outside it. */
static void
read_filters(Implication *implication)
{
	const RelOptInfo *outer = outer_query_relation(implication->view);

	read_filter(implication, implication->view->parse->jointree->quals);
	implication->in_outer_query = true;
	for (int i = 0; outer != NULL && i < list_length(outer->baserestrictinfo); i++)
		read_filter(implication,
					(Node *) list_nth_node(RestrictInfo, outer->baserestrictinfo, i)->clause);
}

/* The planner calls this as it simplifies the view's WHERE clause. */
PG_FUNCTION_INFO_V1(catalog_store_plan_implied);
Datum
catalog_store_plan_implied(PG_FUNCTION_ARGS)
{
	SupportRequestSimplify *request = (SupportRequestSimplify *) PG_GETARG_POINTER(0);
	Implication implication;

	if (!IsA(request, SupportRequestSimplify))
		PG_RETURN_POINTER(NULL);
	implication = (Implication){.view = request->root,
								.shown = linitial(request->fcall->args),
								.condition = lsecond(request->fcall->args)};

	/* An expression that is planned outside a query has no filters around it. */
	if (request->root != NULL && request->root->parse != NULL &&
		request->root->parse->jointree != NULL && !contain_subplans(implication.condition))
		read_filters(&implication);
	PG_RETURN_POINTER(
		eval_const_expressions(request->root, (Node *) make_ands_explicit(implication.found)));
}

PG_FUNCTION_INFO_V1(catalog_implied);
Datum
catalog_implied(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(true);
}
