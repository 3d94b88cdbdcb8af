/*
 * provenance.h
 *		Where a value comes from, as a graph whose leaves are the columns of tables.
 *
 * A computed value points to its inputs, which other values share, so no set of columns is
 * copied from one subquery to the next.  A recursive CTE is a cycle in the graph.  The
 * sets of columns are collected once, at the end of the analysis.
 */
#ifndef CATALOG_SQLPARSE_PROVENANCE_H
#define CATALOG_SQLPARSE_PROVENANCE_H

#include "sqlparse/workspace.h"

/* Either a leaf, which is a column of a table, or a value that is computed from "inputs". */
typedef struct Provenance
{
	struct ResolvedTable *table; /* set in a leaf only */
	SqlSymbol *column;	  /* NULL in the leaf that stands for all of a table's unknown columns */
	PointerVector inputs; /* of Provenance */
	/* The number of the last traversal that reached it, so that none visits it twice. */
	int64 visit;
	/* The last statement that was found to have this leaf as the source of an output. */
	const struct SqlResolver *feeds_output_of;
	bool is_open; /* a variable, or a column of a recursive CTE, which may still gain inputs */
	bool is_rows; /* the leaf stands for the rows of its table, and for no column */
} Provenance;

/* What we know of an expression's value. */
typedef struct TracedValue
{
	Provenance *provenance; /* NULL for a constant, or for a name that was not resolved */
	bool is_copy;			/* the value is its leaf's column, unchanged */
	/* For a row whose fields are known one by one, the value of each; otherwise NULL. */
	struct ResolvedRelation *fields;
} TracedValue;

/* Collects the values that one column may take, such as one from each branch of a UNION. */
typedef struct ValueAlternatives
{
	PointerVector provenances;
	bool has_non_copy;
} ValueAlternatives;

/* Returns a value that is computed from the provenance, and so is not a copy. */
static inline TracedValue
derived_value(Provenance *provenance)
{
	return (TracedValue){.provenance = provenance};
}

/* Appends to a vector, unless the provenance is NULL or is already the last item. */
static inline void
provenance_add(SqlWorkspace *work, PointerVector *provenances, Provenance *provenance)
{
	if (provenance != NULL &&
		(provenances->count == 0 || provenances->items[provenances->count - 1] != provenance))
		vector_add(work, provenances, provenance);
}

/* Returns the provenance of a value that is computed from all of these; NULL if there are none. */
extern Provenance *provenance_combine(SqlWorkspace *work, const PointerVector *provenances);

/* Replaces the contents of "leaves" with the distinct leaves that these provenances lead to. */
extern void provenance_leaves(SqlWorkspace *work, const PointerVector *provenances,
							  PointerVector *leaves);

extern void alternatives_add(SqlWorkspace *work, ValueAlternatives *alternatives,
							 TracedValue value);

/* Combines the alternatives.  The result is a copy only if all are copies of the same column. */
extern TracedValue alternatives_value(SqlWorkspace *work, const ValueAlternatives *alternatives);

#endif
