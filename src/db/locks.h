/*
 * locks.h
 *		Our advisory locks, all of them.
 */
#ifndef CATALOG_LOCKS_H
#define CATALOG_LOCKS_H

typedef enum LockClass
{
	/* The scan lock: its holder alone decides what is due and starts it. */
	LOCK_SCHEDULE = 1,

	/* A connection is being scanned: held from the first read to the commit. */
	LOCK_SCANNING,

	/* Connections, rights or settings are being changed.  Taken after LOCK_SCANNING. */
	LOCK_ADMINISTRATION,

	/* Shared by all who write curation or lineage, so that a purge can wait for them. */
	LOCK_CURATION,

	/* A bucket of definitions: shared by who refers to one, and held alone to delete one. */
	LOCK_DEFINITIONS,

	/* A definition is given another parent. */
	LOCK_HIERARCHY,

	/* The search index is being written.  A writer of anything else only tries it. */
	LOCK_INDEX,

	/* From a changeset's place in the feed to its commit. */
	LOCK_FEED,

	/* An import is running. */
	LOCK_IMPORT,

	/* A job lives. */
	LOCK_JOB,

	/* A worker runs one lane of profile jobs. */
	LOCK_PROFILING
} LockClass;

/* These hold until the transaction ends.  The id is a connection's, or 0. */
extern void lock_wait(LockClass class, int32 id);
extern void lock_share(LockClass class, int32 id);
extern bool lock_try(LockClass class, int32 id);

/* Whether another process holds it alone. */
extern bool lock_is_held(LockClass class, int32 id);

/* Whether one process holds it and another waits for it. */
extern bool lock_is_awaited(LockClass class, int32 id);

/* These outlive commits and aborts alike: the taker must release. */
extern void lock_wait_session(LockClass class, int32 id);
extern bool lock_try_session(LockClass class, int32 id);
extern void lock_release_session(LockClass class, int32 id);

#endif
