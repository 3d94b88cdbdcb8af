/*
 * dependents.h
 *		All that depends on a dataset, a column or a file, at any depth.
 */
#ifndef CATALOG_DEPENDENTS_H
#define CATALOG_DEPENDENTS_H

#include "lineage/walk.h"

typedef struct Dependent
{
	GraphNode *node;
	const GraphNode *through; /* what it depends on at first hand */
	int hops;
	bool is_indirect;  /* it breaks, though the value does not reach it */
	const char *doubt; /* why it cannot be told whether it depends; or NULL */
} Dependent;

/* The lists have the nearest first.  They include datasets that are not cataloged yet. */
typedef struct Dependents
{
	List *certain;
	List *unresolved;
	int64 withheld;
	bool truncated;
} Dependents;

extern Dependents dependents_of(Graph *graph, const Caller *caller, GraphNode *start);

#endif
