/*
 * dependents.h
 *		Impact analysis: finding all that depends on a dataset, a column or a file.
 */
#ifndef CATALOG_DEPENDENTS_H
#define CATALOG_DEPENDENTS_H

#include "lineage/walk.h"

typedef struct Dependent
{
	GraphNode *node;
	const GraphNode *through; /* the node that it depends on directly */
	int hops;
	/* It would break without the start, but holds no value that is computed from it. */
	bool is_indirect;
	const char *unresolved_reason; /* why the dependency is uncertain, or NULL if it is certain */
} Dependent;

/* The lists have the nearest Dependent first, and include datasets that are not cataloged. */
typedef struct Dependents
{
	List *certain;
	List *unresolved; /* those that may or may not depend on the start */
	int64 withheld;	  /* how many dependents are hidden from the caller */
	bool truncated;	  /* a limit was reached, so there may be more */
} Dependents;

/* Find all that depends on "start", directly or not.  This uses the marks of the graph's nodes. */
extern Dependents dependents_of(LineageGraph *graph, const Caller *caller, GraphNode *start);

#endif
