/*
 * walk.h
 *		Following edges, as far as the caller may see.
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

extern const char *const direction_names[];

typedef struct WalkedEdge
{
	const Edge *edge;
	const GraphNode *from;
	const GraphNode *to;
	int hops;
} WalkedEdge;

typedef struct LineageWalk
{
	Graph *graph;
	const Caller *caller;
	int max_edges;

	/* By direction, in the order of hops and then of references. */
	List *edges[2];
	int64 withheld; /* edges to what is hidden */
	bool truncated; /* a direction has more than max_steps */
} LineageWalk;

/* A file counts as visible, as it is once a visible dataset lies next to it. */
extern bool walk_sees(const Caller *caller, GraphNode *node);

/* Once for each direction.  It neither shows nor passes what is hidden or not yet cataloged. */
extern void walk_from(LineageWalk *walk, GraphNode *start, WalkDirection direction, int max_hops);

/* Take one edge that no walk led to, as a step of one hop, if both its ends may be shown. */
extern void walk_add_edge(LineageWalk *walk, const Edge *edge, WalkDirection direction);

/*
 * The dataset, column or file that a public function is asked about.  Raises
 * 42704 if it is missing or hidden, and 22023 for another kind of entity.
 */
extern GraphNode *walk_start(Graph *graph, const Caller *caller, const char *given_ref);

#endif
