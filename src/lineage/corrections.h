/*
 * corrections.h
 *		Planning a person's correction of lineage: adding an edge, or removing one.
 *
 * Nothing here writes, or checks access.
 */
#ifndef CATALOG_CORRECTIONS_H
#define CATALOG_CORRECTIONS_H

#include "lineage/rewire.h"

typedef struct CorrectionPlan
{
	Jsonb *steps;	/* for catalog_store.rewire_edges() */
	int edge_count; /* how many edges they add, change or remove */
} CorrectionPlan;

/* Plan to add an edge.  One from a column also needs the edge between the two datasets. */
extern CorrectionPlan correction_to_add(LineageGraph *graph, GraphNode *from, GraphNode *to,
										EdgeKind kind);

/*
 * Plan to remove the edges of one origin between two nodes, or of all if "origin" is NULL.  Between
 * datasets, that includes the edges of their columns.
 */
extern CorrectionPlan correction_to_remove(LineageGraph *graph, GraphNode *from, GraphNode *to,
										   const char *origin);

#endif
