/*
 * unmatched.h
 *		Edges with an end that matches no dataset.
 *
 * There are two sorts of such ends.  One is on a connection but not cataloged.  It has a reference,
 * so its edges are stored like any other.  The other is an OpenLineage name that matches no
 * connection.  It has only a "key", and its edges are stored in the table unmatched_edge.
 */
#ifndef CATALOG_UNMATCHED_H
#define CATALOG_UNMATCHED_H

#include "authz/caller.h"
#include "json/jsonb_build.h"
#include "lineage/graph.h"

/*
 * Appends the references of those ends of an edge that are not cataloged, except temporary and
 * system tables.  The list and its copies of them are made in "context".
 */
extern void unmatched_append(List **refs, GraphNode *from, GraphNode *to, MemoryContext context);

/* Adds the references to a JSON answer, as "unmatched". */
extern void unmatched_build(JsonbBuilder *out, const List *refs);

/* Sends a notice that names the first few of these references, if there are any. */
extern void unmatched_notify(const List *refs);

/* Returns the key of an OpenLineage name.  No reference looks like a key. */
extern const char *unmatched_key(const char *namespace, const char *name);
extern bool unmatched_is_key(const char *end);

/* The edges of one event that have a key at an end. */
typedef struct UnmatchedEdges UnmatchedEdges;

extern UnmatchedEdges *unmatched_begin(const Caller *caller, const char *recorded_by);

/* Adds an edge, unless one of its ends is a reference that is hidden from the caller. */
extern void unmatched_add(UnmatchedEdges *edges, const char *from, const char *to);

/* Writes the edges, and deletes those that the same job recorded for keys that match by now. */
extern void unmatched_end(UnmatchedEdges *edges, const List *matched_keys);

/* Whether a dataset or file feeds something that matches no connection. */
extern bool unmatched_is_fed_by(int64 node_id);

/* Deletes up to batch_size edges that are older than catalog.call_retention, and counts them. */
extern int64 unmatched_expire(int batch_size);

#endif
