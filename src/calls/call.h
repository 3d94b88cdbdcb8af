/*
 * call.h
 *		Recording calls: statements that were run on a connection.
 */
#ifndef CATALOG_CALL_H
#define CATALOG_CALL_H

#include "lineage/statement.h"

/* One call, as it is to be recorded. */
typedef struct CallRecord
{
	const ConnectionStatement *statement; /* after statement_analyze() */
	const char *via;					  /* execute, record or trino_event */
	TimestampTz at;						  /* when it ran; 0 for the present time */
	bool succeeded;
	const char *error;		 /* this and the next two may be NULL */
	const char *query_id;	 /* the source's id for it, by which a repeat is recognized */
	const char *source_user; /* who ran it at the source */
	int64 duration_ms;		 /* this and the next are negative if unknown */
	int64 row_count;

	/* Set by call_write. */
	const char *ref; /* mcp:call:<id> */
	bool is_repeat;	 /* its author had recorded this query_id before */
} CallRecord;

/*
 * Call this first in a function that records calls or lineage. It blocks a purge until
 * the transaction ends, and pushes a fresh snapshot, which the caller must pop.
 */
extern Caller recording_begin(void);

/*
 * Store the call and count it towards popularity. Returns a writer for the edges into
 * the table that it wrote, or NULL if it is to have no edges.
 */
extern EdgeWriter *call_write(CallRecord *call);

/* End that writer, with a warning if the caller lacked the right to some of the edges. */
extern EdgeCounts call_end_edges(EdgeWriter *writer);

/*
 * For the scheduler: delete a batch of expired calls, popularity counts and
 * OpenLineage runs. Returns true if more may be left.
 */
extern bool calls_expire(void);

#endif
