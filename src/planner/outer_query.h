/*
 * outer_query.h
 *		Finding, while a view is being planned, the query that reads it.
 */
#ifndef CATALOG_OUTER_QUERY_H
#define CATALOG_OUTER_QUERY_H

#include "nodes/pathnodes.h"

/* More rows than any view has. The planner keeps plans that start fast only if there is a LIMIT. */
#define UNREACHABLE_LIMIT (INT64CONST(1) << 50)

/*
 * Return the outer query's relation for the view that "view" is planning.  Its baserestrictinfo
 * has the filters that PostgreSQL did not push into the view.  The result is NULL unless the outer
 * query reads this view alone, and the view only selects and joins rows.
 */
extern RelOptInfo *outer_query_relation(const PlannerInfo *view);

/* Return the view's column that an expression of the outer query is, or else NULL. */
extern TargetEntry *outer_query_column(const PlannerInfo *view, const Node *expression);

#endif
