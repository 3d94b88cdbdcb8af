/*
 * rewire.h
 *		The steps that catalog_store.rewire_edges() takes.  rewire.c describes them.
 */
#ifndef CATALOG_REWIRE_H
#define CATALOG_REWIRE_H

#include "json/jsonb_build.h"
#include "lineage/graph.h"

/* The origin of the edges that people add. */
#define MANUAL_ORIGIN "manual"

/* The "before" or the "after" of one step. */
typedef struct StepEdge
{
	bool exists;	 /* false if the step has none, or if it turned out to need no write */
	bool is_removal; /* it stands for the edge's row in removed_edge, not for the edge */
	GraphNode *from;
	GraphNode *to;
	LineageEdge edge;
} StepEdge;

/* Return the stored edge that has the same ends and origin.  It may not exist. */
extern StepEdge step_edge_stored(LineageGraph *graph, const StepEdge *side);

/* Add a step to the open array. */
extern void step_build(JsonbBuilder *out, const StepEdge *before, const StepEdge *after);

#endif
