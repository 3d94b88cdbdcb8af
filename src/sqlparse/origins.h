/*
 * origins.h
 *		Where a value comes from, as a graph whose leaves are columns of tables.
 *
 * Values share their inputs instead of copying sets of columns, and a recursive
 * CTE is simply a cycle.  Sets are made only at the end, for what is reported.
 */
#ifndef CATALOG_SQLPARSE_ORIGINS_H
#define CATALOG_SQLPARSE_ORIGINS_H

#include "sqlparse/workspace.h"

typedef struct Origin
{
	struct Table *table; /* only a leaf has one */
	Symbol *column;		 /* NULL in the leaf that stands for all of a table's unknown columns */
	Vector inputs;
	int64 visit;
	bool is_open; /* it may yet gain inputs */
	bool feeds_output;
} Origin;

/* A constant has no origin. */
typedef struct Value
{
	Origin *origin;
	bool is_copy;
} Value;

/* One column's values from several branches. */
typedef struct Blend
{
	Vector origins;
	bool is_changed;
} Blend;

static inline Value
derived(Origin *origin)
{
	return (Value){origin, false};
}

static inline void
origins_add(Workspace *work, Vector *origins, Origin *origin)
{
	if (origin != NULL && (origins->count == 0 || origins->items[origins->count - 1] != origin))
		vector_add(work, origins, origin);
}

/* What is made of all of these. */
extern Origin *origins_join(Workspace *work, const Vector *origins);

/* Put in "leaves", in place of what it had, each leaf that these lead to. */
extern void origins_leaves(Workspace *work, const Vector *origins, Vector *leaves);

extern void blend_add(Workspace *work, Blend *blend, Value value);
extern Value blend_value(Workspace *work, const Blend *blend);

#endif
