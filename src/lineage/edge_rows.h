/*
 * rows.h
 *		Writing the rows of nodes and edges, for edges.c and rewire.c only.
 */
#ifndef CATALOG_EDGE_ROWS_H
#define CATALOG_EDGE_ROWS_H

#include "db/batch.h"
#include "lineage/graph.h"

typedef struct EdgeInserts
{
	Batch *nodes;
	Batch *edges;
} EdgeInserts;

extern EdgeInserts edge_rows_begin(void);

/* With its nodes, where those are new. */
extern void edge_rows_insert(EdgeInserts rows, GraphNode *from, GraphNode *to, const Edge *edge);
extern void edge_rows_end(EdgeInserts rows);

/* False if somebody else holds that row, or has changed what it says since it was read. */
extern bool edge_rows_update(const Edge *stored, const Edge *edge);

/* With its twins, but not one that somebody else is recording again just now. */
extern bool edge_rows_delete(const Edge *edge);

#endif
