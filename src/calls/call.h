/*
 * call.h
 *		The record of statements that were run.
 */
#ifndef CATALOG_CALL_H
#define CATALOG_CALL_H

#include "lineage/statement.h"

typedef struct Call
{
	const Statement *statement; /* read already, on behalf of the caller */
	const char *via;			/* execute, record or trino_event */
	TimestampTz at;				/* 0 for now */
	bool succeeded;
	const char *error;	  /* this and the next two may be NULL */
	const char *query_id; /* unless executed, its author's repeat of it is the same call */
	const char *source_user;
	int64 duration_ms; /* this and the next are negative if unknown */
	int64 row_count;

	/* Set by call_write. */
	const char *ref;
	bool is_repeat;
} Call;

/* First in a function that records: it keeps a purge out, and pushes a fresh snapshot. */
extern Caller recording_begin(void);

/*
 * Returns a writer for the edges into what it wrote, to be ended with
 * call_end_edges, or NULL if the call is to leave none.
 */
extern EdgeWriter *call_write(Call *call);
extern EdgeTally call_end_edges(EdgeWriter *writer);

/* For the worker: delete some of what has outlived its use.  True if more may be left. */
extern bool calls_expire(void);

#endif
