/*
 * rows.h
 *		Writing the rows of nodes and edges, for edges.c and rewire.c only.
 */
#ifndef CATALOG_LINEAGE_ROWS_H
#define CATALOG_LINEAGE_ROWS_H

#include "db/batch.h"
#include "lineage/graph.h"

typedef struct NewRows
{
	Batch *nodes;
	Batch *edges;
} NewRows;

extern NewRows rows_begin(void);

/* With its nodes, where those are new. */
extern void rows_insert(NewRows rows, GraphNode *from, GraphNode *to, const Edge *edge);
extern void rows_end(NewRows rows);

/* False if somebody else holds that row, or has changed what it says since it was read. */
extern bool rows_update(const Edge *stored, const Edge *edge);

/* With its twins, but not one that somebody else is recording again just now. */
extern bool rows_delete(const Edge *edge);

#endif
