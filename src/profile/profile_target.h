/*
 * profile_target.h
 *		A table that is being profiled or checked, from loading it to storing its status.
 *
 * The steps are: load, connect, read the status, run queries (query.h), disconnect, lock, store.
 * Only loading, locking and storing use our tables.  The steps between them use only the source,
 * so they may run in another transaction, and without a snapshot.
 *
 * A table's "status" is what its source knows without reading the rows: its size, the time of
 * its last change, and a fingerprint.
 */
#ifndef CATALOG_PROFILE_PROFILE_TARGET_H
#define CATALOG_PROFILE_PROFILE_TARGET_H

#include "curation/edit.h"
#include "dialects/profile_sql.h"
#include "sources/source.h"

typedef struct ProfileTarget
{
	/* The dataset, as the last scan stored it. */
	int64 id;
	const char *ref;
	NamePath path;
	int32 version;
	const SourceColumn *columns;
	int column_count;
	const Connection *connection;
	const char *unreadable_reason; /* why its rows cannot be read, or NULL if they can */

	/* A fingerprint is text that changes whenever the rows do.  Either may be NULL. */
	const char *last_fingerprint;	  /* of the stored status */
	const char *profiled_fingerprint; /* of the stored profile, if that is of this version */

	/* Set by profile_target_connect(). */
	const ProfileSql *sql;
	MemoryContext session; /* deleting it closes the reader */
	TableReader *reader;
	int64 timeout_ms;
	TimestampTz deadline;

	/* Set by profile_target_read_status(). */
	TimestampTz status_read_at;
	Jsonb *status;	   /* size, fingerprint and last change; see result_status() */
	double page_count; /* 0 if unknown */
	bool has_partitions;
} ProfileTarget;

/* Load a dataset, with no access check.  Returns NULL if it does not exist. */
extern ProfileTarget *profile_target_load(const char *dataset_ref);

/*
 * Load a dataset for a user's request.  Raises an error unless the caller may profile the
 * dataset and its rows can be read.  "action", such as "profile", completes the message
 * "cannot ...".
 */
extern ProfileTarget *profile_target_require(const Caller *caller, Ref ref, const char *action);

/*
 * Connect, or raise an error.  The timeout covers all queries; 0 means the connection's option
 * read_timeout.
 */
extern void profile_target_connect(ProfileTarget *target, int64 timeout_ms);

/* Read the table's status: its size, its fingerprint and the time of its last change. */
extern void profile_target_read_status(ProfileTarget *target);

/* This is safe to call when not connected, and after an error. */
extern void profile_target_disconnect(ProfileTarget *target);

/* An error as one line with the connection's secrets masked, fit to be stored. */
extern const char *profile_target_error_text(const ProfileTarget *target, const ErrorData *error);

/*
 * Add the dataset to a curation edit (curation/edit.h), so that edit_load() locks it.  The
 * lock keeps curators and other profiles and checks from writing to it until the commit.
 * Returns false if its connection is being purged, or was purged since it was loaded.
 */
extern bool profile_target_claim(const ProfileTarget *target, CurationEdit *edit);

/* Store the status, if one was read.  The dataset must be locked. */
extern void profile_target_store_status(const ProfileTarget *target);

#endif
