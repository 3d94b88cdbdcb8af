/*
 * edges.h
 *		The write path for lineage edges.
 *
 * An edge records that data goes from one dataset, column or file to another.  Its "producer"
 * is the statement, view or job that moves the data, and its "origin" is the kind of producer,
 * such as "sql" or "view".  Call edges_begin, then edges_set_producer before the edges of each
 * statement, view or job, and finally edges_end.  References must be spelled as the catalog
 * stores them (see source_stored_form).  From the first edges_set_producer until edges_end,
 * the writer has an active snapshot pushed.
 */
#ifndef CATALOG_EDGES_H
#define CATALOG_EDGES_H

#include "authz/caller.h"
#include "json/jsonb_build.h"
#include "lineage/graph.h"

typedef struct EdgeWriter EdgeWriter;

/* The statement, view or job that edges come from. */
typedef struct EdgeProducer
{
	const char *recorded_by; /* its reference */

	/*
	 * Its SQL or its job's name, by which it is recognized when it runs again.  If it records
	 * an edge as unresolved (see edges_add), only a producer with the same identity, or a new
	 * definition, can make that edge resolved.
	 */
	const char *identity;
	TimestampTz seen_at; /* 0 for the start of this transaction */

	/*
	 * The dataset that it defines, as CREATE VIEW does, or NULL.  Its edges then replace those
	 * of the dataset's earlier definition.
	 */
	const char *defines;
} EdgeProducer;

/* How many edges a writer was given. */
typedef struct EdgeCounts
{
	int64 given;	 /* between datasets and files */
	int64 added;	 /* of those, the new ones */
	int64 columns;	 /* between columns */
	int64 refused;	 /* between datasets and files, left out for lack of access or for a purge */
	List *unmatched; /* a sorted set of the datasets at their ends that are not cataloged */
} EdgeCounts;

/* Begin writing edges of one origin, such as "sql".  The string is not copied. */
extern EdgeWriter *edges_begin(const char *origin);

/*
 * Refuse edges unless the caller may see the source and has this capability on the target.  If
 * "capability" is NULL, it is enough to see the target.
 */
extern void edges_restrict(EdgeWriter *writer, const Caller *caller, const char *capability);

/* Keep what is stored even if a producer defines its target anew, since it may not have run. */
extern void edges_only_add(EdgeWriter *writer);

/* Set the producer of the edges that follow.  Its strings need not outlive the call. */
extern void edges_set_producer(EdgeWriter *writer, const EdgeProducer *producer);

/* Say which dataset the producer's further edges define (see EdgeProducer), or NULL for none. */
extern void edges_set_definition(EdgeWriter *writer, const char *ref);

/*
 * Record that the producer drops, creates or renames a table.  Creating a table that was dropped
 * replaces the edges that statements have recorded into it, unless may_replace is false.  A rename
 * moves the edges.  All three do nothing if the writer only adds, or may not write the tables.
 */
extern void edges_note_drop(EdgeWriter *writer, const char *ref);
extern void edges_note_creation(EdgeWriter *writer, const char *ref, bool may_replace);
extern void edges_note_rename(EdgeWriter *writer, const char *from, const char *to);

/* Give the current producer's further edges another origin.  The string is not copied. */
extern void edges_set_origin(EdgeWriter *writer, const char *origin);

/*
 * Add an edge between datasets or files.  Pass false for is_resolved if we do not know which
 * columns of "from" are used: "to" may then depend on any of them.
 */
extern void edges_add(EdgeWriter *writer, const char *from, const char *to, bool is_resolved);

/*
 * Add an edge from a column of "from" to a column of "to", or for EDGE_INDIRECT to all of "to".
 * This also adds the edge between the two datasets.
 */
extern void edges_add_use(EdgeWriter *writer, const char *from, const char *from_column,
						  const char *to, const char *to_column, EdgeKind kind);

/*
 * Add an indirect edge from a column of "from", or from all of it if from_column is NULL: "to"
 * breaks without it, but takes no data from it.  This adds no other edge, and checks no access.
 */
extern void edges_add_need(EdgeWriter *writer, const char *from, const char *from_column,
						   const char *to);

/* Make this the only edge of the writer's origin into "to".  It needs no edges_set_producer. */
extern void edges_set(EdgeWriter *writer, const char *from, const char *to,
					  const char *recorded_by);

/* Write the remaining edges, and return the counts. */
extern EdgeCounts edges_end(EdgeWriter *writer);

/*
 * Delete the edges into these datasets and their columns that a routine, trigger or rule gave, and
 * that were last recorded before this time.  only_unresolved keeps those that are resolved.
 */
extern void edges_drop_of_bodies(const char *const *targets, int count, TimestampTz before,
								 bool only_unresolved);

/* Add the counts to a JSON answer. */
extern void edges_build_counts(JsonbBuilder *out, EdgeCounts counts);

#endif
