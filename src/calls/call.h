/*
 * call.h
 *		Recording calls: statements that were run on a connection.
 */
#ifndef CATALOG_CALL_H
#define CATALOG_CALL_H

#include "lineage/script.h"

typedef enum CallStatus
{
	CALL_SUCCEEDED,
	CALL_FAILED,
	CALL_UNKNOWN /* the source may have run it, but did not say how it ended */
} CallStatus;

/* The name of each status, and then NULL. */
extern const char *const call_status_names[];

/* One call, as it is to be recorded. */
typedef struct CallRecord
{
	const ConnectionStatement *statement; /* after statement_analyze() */
	const ScriptPart *script; /* NULL, or what script_analyze() gave; "statement" is then its own */
	const char *via;		  /* "execute", "record" or "trino_event" */
	TimestampTz at;			  /* when it ran; 0 for the present time */
	CallStatus status;
	const char *error;		 /* this and the next two may be NULL */
	const char *query_id;	 /* the source's id for it, by which a repeat is recognized */
	const char *source_user; /* who ran it at the source */
	int64 duration_ms;		 /* this and the next are negative if unknown */
	int64 row_count;

	/* Set by call_write. */
	int64 id;
	const char *ref; /* mcp:call:<id> */
	bool is_repeat;	 /* the same role has already recorded this query_id */
} CallRecord;

/*
 * Call this first in a function that records calls or lineage, to get the calling role's
 * rights. It also pushes a fresh snapshot, which that function must pop.
 */
extern Caller recording_begin(void);

/*
 * Store the call, and count a read of each table that it read (lineage/popularity.h). Returns
 * a writer, to which the lineage edges into the written table must then be added. Returns NULL
 * if the call wrote no table, failed or is a repeat, or if its SQL may not be stored. A call whose
 * status is unknown adds edges, but replaces none and counts no read.
 *
 * For a script, this stores its temporary tables, and the writer is for script_record().
 */
extern EdgeWriter *call_write(CallRecord *call);

/*
 * Store a statement whose sources are not all known as a call, and nothing else of it. Impact
 * analysis then searches its text.
 */
extern void call_write_unread(ConnectionStatement statement);

/* Return the text, or raise an error if it is too long. "what" names it in the error. */
extern const char *checked_label(const char *text, const char *what);

/* End the writer of call_write(), with a warning if the caller may not record some edges. */
extern EdgeCounts call_end_edges(EdgeWriter *writer);

/*
 * For the scheduler: delete a batch of expired calls, popularity counts, temporary tables and
 * OpenLineage runs. Returns true if more may be left.
 */
extern bool calls_expire(void);

#endif
