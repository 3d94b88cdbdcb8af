/*
 * graph.h
 *		The stored nodes and edges, as of the active snapshot.
 *
 * Nothing here asks who is calling: walk.h and edges.h do.
 */
#ifndef CATALOG_GRAPH_H
#define CATALOG_GRAPH_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"

#include "ref/syntax.h"

typedef enum EdgeKind
{
	EDGE_TABLE,	   /* between datasets and files */
	EDGE_INDIRECT, /* from a column that filters, joins or groups, to a dataset or file */
	EDGE_VALUE,	   /* between columns */
	EDGE_COPY	   /* the same, and the value is left as it is */
} EdgeKind;

/* The names of the kinds, ending with NULL. */
extern const char *const edge_kind_names[];

typedef struct GraphNode
{
	int64 id;
	int64 dataset_id; /* the node of a column's dataset; else its own id */
	const char *ref;
	bool is_stored;
	bool is_cataloged; /* a file always is, and a column if its dataset is */

	/* For whoever walks or writes. */
	bool is_checked;
	bool is_visible;
	int marks;
} GraphNode;

/* An edge's unresolved_by when more than one producer is. */
#define UNRESOLVED_BY_SEVERAL 1

typedef struct Edge
{
	int64 from_id;
	int64 to_id;
	int64 serial;
	TimestampTz first_seen_at;
	TimestampTz last_seen_at;
	int64 unresolved_by; /* not 0: the target may use columns that have no edge */
	const char *origin;
	const char *recorded_by;
	EdgeKind kind;
	bool defines;
} Edge;

static inline int64
unresolved_by_both(int64 one, int64 other)
{
	if (one == 0 || other == 0)
		return one | other;
	return one == other ? one : UNRESOLVED_BY_SEVERAL;
}

/* Makes one edge of two that have the same ends and origin. */
extern void edge_merge(Edge *edge, const Edge *duplicate);

typedef struct Graph Graph;

/* All that it returns lives in the memory context that is current here. */
extern Graph *graph_open(void);
extern void graph_close(Graph *graph);

/* Never 0 or 1. */
extern int64 graph_hash(const char *text);

/* Whether any edge was ever recorded at this reference, for the price of one index probe. */
extern bool graph_knows(const char *ref);

/* The same node each time.  By reference it need not be stored; by id it is NULL unless it is. */
extern GraphNode *graph_node_named(Graph *graph, const char *ref);
extern GraphNode *graph_node(Graph *graph, int64 id);

/* Lists of Edge, in which twins are one. */
extern List *graph_edges_from(Graph *graph, int64 id);
extern List *graph_edges_into(Graph *graph, const GraphNode *node);
extern List *graph_edges_into_dataset(Graph *graph, int64 id); /* and into its columns */
extern List *graph_edges_of_script(Graph *graph, const char *ref);

/* Each row between two nodes, twins included. */
extern List *graph_rows_between(Graph *graph, int64 from_id, int64 to_id);

#endif
