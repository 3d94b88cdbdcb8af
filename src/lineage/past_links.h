/*
 * past_links.h
 *		Remembering deleted edges and former names, for the inbox.
 *
 * The change that a watcher most needs to hear of often deletes the edge that led to it, or moves
 * the watch to another name.  So each such link is kept in the table past_link, and counts for the
 * events up to the last one of the transaction that ended it.
 */
#ifndef CATALOG_PAST_LINKS_H
#define CATALOG_PAST_LINKS_H

#include "lineage/graph.h"

/*
 * Set the function that stores the transaction's events, which the commit calls before it closes
 * the links.  Call this once, when the library is loaded.
 */
extern void past_links_set_event_writer(void (*writer)(void));

/* Remember an edge between datasets or files that this transaction has deleted. */
extern void past_link_add_edge(const LineageEdge *edge);

#endif
