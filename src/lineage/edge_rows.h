/*
 * edge_rows.h
 *		Inserting, updating and deleting the rows of lineage nodes and edges.
 *
 * Only edges.c and rewire.c use this.  One edge may be stored in several rows, which are
 * called duplicates; see graph.h.
 */
#ifndef CATALOG_EDGE_ROWS_H
#define CATALOG_EDGE_ROWS_H

#include "db/batch.h"
#include "lineage/graph.h"

/* Rows that wait to be inserted, until edge_rows_end at the latest. */
typedef struct EdgeInserts
{
	RowBatch *nodes;
	RowBatch *edges;
} EdgeInserts;

extern EdgeInserts edge_rows_begin(void);

/* Insert an edge, and those of its nodes that are not stored yet. */
extern void edge_rows_insert(EdgeInserts rows, GraphNode *from, GraphNode *to,
							 const LineageEdge *edge);
extern void edge_rows_end(EdgeInserts rows);

/*
 * Update the row that "stored" was read from.  Returns false if another transaction has locked
 * the row, or has changed its kind or unresolved_by since.
 */
extern bool edge_rows_update(const LineageEdge *stored, const LineageEdge *edge);

/*
 * Delete an edge and its duplicates, except for rows that another transaction has locked because
 * it is recording the edge again.  Returns whether any row was deleted.
 */
extern bool edge_rows_delete(const LineageEdge *edge);

/*
 * Let labels follow the edges between columns that were added, changed or deleted.  The list has
 * the GraphNodes that those edges lead to, or their datasets'.  See sensitivity/follow.h.
 */
extern void edge_rows_announce(const List *targets);

/*
 * Store or delete the note that a person has removed an edge, as its producer gave it.  Both return
 * whether they changed anything.
 */
extern bool edge_rows_insert_removal(const LineageEdge *edge);
extern bool edge_rows_delete_removal(const LineageEdge *edge);

/*
 * Note when a node's table was dropped, or clear that note if it is not later than the given time.
 * The second returns the time in that note, or 0 if there was none.
 */
extern void edge_rows_set_dropped(int64 node_id, TimestampTz at);
extern TimestampTz edge_rows_clear_dropped(int64 node_id, TimestampTz at);

#endif
