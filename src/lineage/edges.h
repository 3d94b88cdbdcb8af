/*
 * edges.h
 *		The one door for lineage.  References are in their stored form.
 */
#ifndef CATALOG_EDGES_H
#define CATALOG_EDGES_H

#include "authz/caller.h"
#include "json/jsonb_build.h"
#include "lineage/graph.h"

typedef struct EdgeWriter EdgeWriter;

/* What the edges that follow are recorded by.  Its strings are copied. */
typedef struct Producer
{
	const char *recorded_by;

	/* Its SQL or its job.  Only the one that left a use unresolved can resolve it. */
	const char *identity;
	TimestampTz seen_at; /* 0 for the start of this transaction */

	/*
	 * A dataset that it defines, or NULL.  Its edges take the place of those
	 * from the earlier definition.
	 */
	const char *defines;
} Producer;

typedef struct EdgeTally
{
	int64 given;   /* between datasets and files */
	int64 added;   /* of those, the new ones */
	int64 columns; /* between columns */
	int64 refused; /* between datasets and files, for want of a right */
} EdgeTally;

extern EdgeWriter *edges_begin(const char *origin);

/* Leave out edges unless the caller sees both ends, and has the capability on the target. */
extern void edges_restrict(EdgeWriter *writer, const Caller *caller, const char *capability);
extern void edges_produce(EdgeWriter *writer, const Producer *producer);

/* Between datasets and files.  Unless resolved, "to" may use any column of "from". */
extern void edges_add(EdgeWriter *writer, const char *from, const char *to, bool is_resolved);

/* From a column of "from" to one of "to", or for EDGE_INDIRECT to all of it. */
extern void edges_add_use(EdgeWriter *writer, const char *from, const char *from_column,
						  const char *to, const char *to_column, EdgeKind kind);

/* The only edge of this origin into its target: it replaces an earlier one from elsewhere. */
extern void edges_set(EdgeWriter *writer, const char *from, const char *to,
					  const char *recorded_by);

extern EdgeTally edges_end(EdgeWriter *writer);
extern void edges_build_tally(Builder *out, EdgeTally tally);

#endif
