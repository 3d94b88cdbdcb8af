/*
 * outer_query.c
 *		Finding, while a view is being planned, the query that reads it.
 *
 * PostgreSQL plans a security_barrier view as a subquery, from a copy of its definition. It does so
 * in the middle of planning the outer query, whose state is then in parent_root.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"

#include "planner/outer_query.h"

static bool
has_limit(const Query *query)
{
	const Const *count = (const Const *) query->limitCount;

	return query->limitOffset != NULL ||
		   (count != NULL && (!IsA(count, Const) || count->constisnull ||
							  DatumGetInt64(count->constvalue) != UNREACHABLE_LIMIT));
}

/* Can a filter or a limit be added to this query without changing the rows that remain? */
static bool
only_selects_and_joins(const Query *query)
{
	return query->commandType == CMD_SELECT && query->setOperations == NULL && !query->hasAggs &&
		   !query->hasWindowFuncs && !query->hasTargetSRFs && query->groupClause == NIL &&
		   query->groupingSets == NIL && query->havingQual == NULL &&
		   query->distinctClause == NIL && !has_limit(query) && query->rowMarks == NIL;
}

RelOptInfo *
outer_query_relation(const PlannerInfo *view)
{
	const PlannerInfo *outer = view->parent_root;
	RelOptInfo *relation;
	int index;

	/* all_baserels is still empty while the outer query's CTEs and sublinks are planned. */
	if (outer == NULL || outer->rowMarks != NIL || !only_selects_and_joins(view->parse) ||
		!bms_get_singleton_member(outer->all_baserels, &index))
		return NULL;

	/* "inh" marks a UNION ALL, of which the view would be only one branch. */
	relation = outer->simple_rel_array[index];
	if (relation->rtekind != RTE_SUBQUERY || outer->simple_rte_array[index]->inh ||
		relation->subroot != NULL)
		return NULL;
	return relation;
}

TargetEntry *
outer_query_column(const PlannerInfo *view, const Node *expression)
{
	const Var *column = (const Var *) expression;
	TargetEntry *entry;

	if (!IsA(expression, Var) || column->varlevelsup != 0)
		return NULL;
	entry = get_tle_by_resno(view->parse->targetList, column->varattno);
	return entry != NULL && exprType((Node *) entry->expr) == column->vartype ? entry : NULL;
}
