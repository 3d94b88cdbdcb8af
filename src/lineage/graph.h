/*
 * graph.h
 *		Reading the stored lineage graph with the active snapshot.
 *
 * Nodes are datasets, columns and files.  Writers never wait for each other, so one node or edge
 * may be stored in several rows, called duplicates.  Readers merge those.
 *
 * Nothing here checks access: walk.h and edges.h do.
 */
#ifndef CATALOG_GRAPH_H
#define CATALOG_GRAPH_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"

#include "ref/syntax.h"

/* Where two recordings of one edge disagree, the lower value wins. */
typedef enum EdgeKind
{
	EDGE_TABLE,	   /* between datasets and files */
	EDGE_INDIRECT, /* from a column that filters, joins or groups, to a dataset or file */
	EDGE_VALUE,	   /* between columns: the target is computed from the source */
	EDGE_COPY	   /* between columns: the value is copied unchanged */
} EdgeKind;

/* The names of the kinds, ending with NULL. */
extern const char *const edge_kind_names[];

typedef struct GraphNode
{
	int64 id;		  /* graph_hash of its reference */
	int64 dataset_id; /* for a column, the id of its dataset's node; else its own */
	const char *ref;
	bool is_stored;	   /* it has a row in lineage_node */
	bool is_cataloged; /* its dataset is in the catalog; always true for a file */

	/* Working state for the code that reads the graph.  It starts as zero. */
	bool is_checked; /* is_visible is known */
	bool is_visible;
	bool is_held;	  /* see graph_node_try_hold */
	bool is_reported; /* see unmatched_append */
	int marks;		  /* flags whose meaning that code defines */
} GraphNode;

/*
 * An edge between datasets is "unresolved" if its target may use columns of its source for
 * which no column edge is stored.  Its unresolved_by then identifies the statement, view or
 * job that recorded it so (the graph_hash of EdgeProducer.identity), or has this value if
 * several did.  It is 0 for a resolved edge.
 */
#define UNRESOLVED_BY_SEVERAL 1

typedef struct LineageEdge
{
	int64 from_id;
	int64 to_id;
	int64 serial; /* tells duplicates apart */
	TimestampTz first_seen_at;
	TimestampTz last_seen_at;
	int64 unresolved_by;
	int64 producer;			 /* the graph_hash of the latest producer's identity, or 0 */
	const char *origin;		 /* the kind of producer, such as "sql" or "view" */
	const char *recorded_by; /* the reference of the latest call, script or view to record it */
	EdgeKind kind;
	/* It comes from the target's definition (a view's SQL, say), so a new one replaces it. */
	bool defines;
} LineageEdge;

/* Combine the unresolved_by of two recordings of one edge. */
static inline int64
unresolved_by_both(int64 one, int64 other)
{
	if (one == 0 || other == 0)
		return one | other;
	return one == other ? one : UNRESOLVED_BY_SEVERAL;
}

/* Whether a routine, a trigger or a rule gave the edge.  Its recorded_by is then a dataset. */
static inline bool
edge_is_from_body(const LineageEdge *edge)
{
	return strcmp(edge->origin, "routine") == 0 || strcmp(edge->origin, "trigger") == 0 ||
		   strcmp(edge->origin, "rule") == 0;
}

/* Merge into an edge another one that has the same ends and origin. */
extern void edge_merge(LineageEdge *edge, const LineageEdge *duplicate);

typedef struct LineageGraph LineageGraph;

/*
 * Open the graph.  Nodes are cached in the current memory context, which must be current again
 * whenever a node is asked for.  After graph_close the nodes remain, and further reads use the
 * snapshot that is active then.
 */
extern LineageGraph *graph_open(void);
extern void graph_close(LineageGraph *graph);

/*
 * Return the id of a reference, or the hash of any other text.  It is never 0 or 1, which have
 * their own meanings in unresolved_by.
 */
extern int64 graph_hash(const char *text);

/* Return whether an edge was ever recorded at this reference.  It costs one index lookup. */
extern bool graph_has_node(const char *ref);

/* Return whether a recorded statement has dropped this table, and none has created it since. */
extern bool graph_table_was_dropped(const char *ref);

/*
 * Return the hash by which an edge's producer is recognized.  Imports and version 0.1.0 store none,
 * and then the script that recorded the edge stands for it.
 */
extern int64 edge_producer(const LineageEdge *edge);

/* Return whether a person has removed this edge, as this producer of this origin gave it. */
extern bool graph_edge_was_removed(LineageGraph *graph, const LineageEdge *edge);

/*
 * Return a node, which is the same struct each time.  graph_node_named creates one in memory if
 * none is stored, while graph_node returns NULL for an id that is neither stored nor in memory.
 */
extern GraphNode *graph_node_named(LineageGraph *graph, const char *ref);
extern GraphNode *graph_node(LineageGraph *graph, int64 id);

/*
 * Hold a node's connection (see connections/holds.h), before writing an edge to or from the node.
 * Returns false if the connection is being purged or is gone.
 */
extern bool graph_node_try_hold(GraphNode *node);

/* These return a list of edges, with duplicates merged. */
extern List *graph_edges_from(LineageGraph *graph, int64 id);
extern List *graph_edges_into(LineageGraph *graph, const GraphNode *node);
extern List *graph_edges_into_dataset(LineageGraph *graph, int64 id); /* and into its columns */
extern List *graph_edges_of_script(LineageGraph *graph, const char *ref);

/* Return one edge for each stored row between two nodes, without merging duplicates. */
extern List *graph_rows_between(LineageGraph *graph, int64 from_id, int64 to_id);

#endif
