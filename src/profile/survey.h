/*
 * survey.h
 *		A table that is being profiled or checked, from loading it to storing its status.
 *
 * The steps are: load, connect, read the status, run queries (query.h), disconnect, lock, store.
 * Only loading, locking and storing use our tables.  The steps between them use only the source,
 * so they may run in another transaction, and without a snapshot.
 */
#ifndef CATALOG_SURVEY_H
#define CATALOG_SURVEY_H

#include "curation/edit.h"
#include "dialects/profile_sql.h"
#include "sources/source.h"

typedef struct Survey
{
	/* The dataset, as the last scan stored it. */
	int64 id;
	const char *ref;
	NamePath path;
	int32 version;
	const SourceColumn *columns;
	int column_count;
	const Connection *connection;
	const char *obstacle; /* why its rows cannot be read, or NULL if they can */

	/* A fingerprint is text that changes whenever the rows do.  Either may be NULL. */
	const char *last_fingerprint;	  /* of the stored status */
	const char *profiled_fingerprint; /* of the stored profile, if that is of this version */

	/* Set by survey_connect(). */
	const ProfileSql *sql;
	MemoryContext session; /* deleting it closes the reader */
	TableReader *reader;
	int64 timeout_ms;
	TimestampTz deadline;

	/* Set by survey_look(). */
	TimestampTz looked_at;
	Jsonb *look;	   /* the status; see result_status() */
	double page_count; /* 0 if unknown */
	bool has_partitions;
} Survey;

/* Load a dataset, with no access check.  Returns NULL if it does not exist. */
extern Survey *survey_load(const char *dataset_ref);

/*
 * The same for a public function: raises an error unless the caller may profile the dataset and
 * its rows can be read.  "action" completes the message "cannot ...".
 */
extern Survey *survey_require(const Caller *caller, Ref ref, const char *action);

/* Connect, or raise an error.  The timeout covers all queries; 0 means read_timeout. */
extern void survey_connect(Survey *target, int64 timeout_ms);

/* Read the table's status: its size, its fingerprint and the time of its last change. */
extern void survey_look(Survey *target);

/* This is safe to call when not connected, and after an error. */
extern void survey_disconnect(Survey *target);

/* An error as one line with the connection's secrets masked, fit to be stored. */
extern const char *survey_error_text(const Survey *target, const ErrorData *error);

/*
 * Add the dataset to an edit, so that edit_load() locks it until the commit against curators and
 * against other profiles and checks.  Returns false if it was purged since it was loaded.
 */
extern bool survey_claim(const Survey *target, Edit *edit);

/* Store the status, if one was read.  The dataset must be locked. */
extern void survey_keep_look(const Survey *target);

#endif
