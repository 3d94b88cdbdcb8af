/*
 * walk.h
 *		Walking the lineage graph through the nodes that are visible to the caller.
 */
#ifndef CATALOG_WALK_H
#define CATALOG_WALK_H

#include "authz/caller.h"
#include "base/compat.h"
#include "lineage/graph.h"

typedef enum WalkDirection
{
	UPSTREAM,
	DOWNSTREAM
} WalkDirection;

/* The names of the directions, then "both" and NULL. */
extern const char *const direction_names[];

/* An edge that a walk has reached. */
typedef struct WalkedEdge
{
	const LineageEdge *edge;
	const GraphNode *from;
	const GraphNode *to;
	int hops; /* 1 for an edge at the start node */
} WalkedEdge;

/* The calling code sets the first three fields, and leaves the results zero. */
typedef struct LineageWalk
{
	LineageGraph *graph;
	const Caller *caller;
	int max_edges; /* in each direction */

	/* For each direction, a list of WalkedEdge, ordered by hops and then by references. */
	List *edges[2];
	int64 withheld; /* how many edges lead to hidden nodes */
	bool truncated; /* a direction has more than max_edges */
} LineageWalk;

/*
 * Return whether a node is visible to the caller, and cache the answer in the node.  This is
 * always true for a file.  A file is visible if any node next to it is, and a walk reaches it
 * only from a visible node.
 */
extern bool graph_node_is_visible(const Caller *caller, GraphNode *node);

/*
 * Follow the edges from "start" in one direction, and add them to the walk.  Call this at most
 * once for each direction.  Nodes that are hidden or not cataloged are neither listed nor
 * passed through.
 */
extern void walk_from(LineageWalk *walk, GraphNode *start, WalkDirection direction, int max_hops);

/* Add a single edge, with 1 for its hops, if both its ends are cataloged and visible. */
extern void walk_add_edge(LineageWalk *walk, const LineageEdge *edge, WalkDirection direction);

/*
 * Return the node of the dataset, column or file that a user asked about.  Raises
 * undefined_object (42704) if it is missing or hidden, and invalid_parameter_value (22023) for
 * another kind of entity.
 */
extern GraphNode *walk_start(LineageGraph *graph, const Caller *caller, const char *given_ref);

#endif
