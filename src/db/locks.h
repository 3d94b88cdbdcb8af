/*
 * locks.h
 *		All the advisory locks that the extension takes.
 *
 * A lock is a class and an id within one database.  The id is 0 unless its class says otherwise.
 */
#ifndef CATALOG_LOCKS_H
#define CATALOG_LOCKS_H

typedef enum LockClass
{
	/* Held by the one process that decides which work is due, and starts it. */
	LOCK_SCHEDULE = 1,

	/* Held by a scan from its first read until its commit.  The id is the connection's. */
	LOCK_SCANNING,

	/*
	 * Held to change the settings, or to resume.  Connections, personas and grants are locked by
	 * their rows.
	 */
	LOCK_ADMINISTRATION,

	/*
	 * Shared by those who write to a connection, and taken exclusively to purge it (see
	 * connections/holds.h).  The id is the connection's, or 0 for any.
	 */
	LOCK_PURGE,

	/*
	 * Taken shared to link to a definition, such as a tag, and exclusively to begin deleting one
	 * (see curation/definition_locks.c).  The id is the number of a bucket of definitions.
	 */
	LOCK_DEFINITIONS,

	/* Held to give a definition another parent, so that concurrent changes cannot form a cycle. */
	LOCK_HIERARCHY,

	/* Held to write the search index.  Only catalog_reindex() waits for it. */
	LOCK_INDEX,

	/* Held from when changesets and events get their cursors until their commit. */
	LOCK_FEED,

	/* Held by a commit that stores many events, before LOCK_LABELS and LOCK_FEED. */
	LOCK_LARGE_COMMIT,

	/*
	 * Held while an import runs.  The id is 0 for one that writes definitions.  Any other shares
	 * that id, and takes its connection's.
	 */
	LOCK_IMPORT,

	/*
	 * Held by the process that runs a job or a background scan, to show that it is alive (see
	 * jobs/interrupt.h). The id is the job's, or the negated id of the scan's row. The id 0 is
	 * special: catalog_cancel_job() holds it, so that scan jobs are cancelled one at a time.
	 */
	LOCK_JOB,

	/*
	 * Held by the worker that serves one queue of jobs. The id is a hash of the job kind's name,
	 * combined with the queue's number.
	 */
	LOCK_JOB_QUEUE,

	/*
	 * Shared by those who store grants on a connection, and taken exclusively to drop it.  The id
	 * is derived from the connection's.  Changes of personas share the id 0.
	 */
	LOCK_GRANTS,

	/* Held to store a space's owners.  The id is derived from the space's reference. */
	LOCK_OWNERS,

	/* Held by the one process that posts the notifiers' events. */
	LOCK_NOTIFYING,

	/* Held for the moment in which a token is inserted.  The id is a hash of its name. */
	LOCK_TOKEN_NAME,

	/*
	 * Shared to write some of a connection's datasets, and taken exclusively to write any of them
	 * (see scan/write_locks.c).  The id is the connection's.
	 */
	LOCK_DATASETS,

	/* Held briefly to keep new writers from sharing LOCK_DATASETS.  The id is the connection's. */
	LOCK_DATASETS_PAUSE,

	/* Held by the writer of datasets that has a slot.  The id is a hash of connection and slot. */
	LOCK_WRITER_SLOT,

	/* Held for the moment in which a dataset is locked without waiting.  The id is a hash. */
	LOCK_DATASET_NAME,

	/* Held by a commit while it lets labels follow its changes (see sensitivity/follow.c). */
	LOCK_LABELS
} LockClass;

/*
 * These locks last until the transaction ends.  lock_share waits for a shared lock, and the
 * others take an exclusive one.  lock_try returns false if it would have to wait.
 */
extern void lock_wait(LockClass class, int32 id);
extern void lock_share(LockClass class, int32 id);
extern bool lock_try(LockClass class, int32 id);

/* Take a shared lock until the transaction ends, or return false if that would have to wait. */
extern bool lock_try_share(LockClass class, int32 id);
extern bool lock_is_shared_by_me(LockClass class, int32 id);

/* Release an exclusive or a shared lock before the transaction ends. */
extern void lock_release(LockClass class, int32 id);
extern void lock_release_share(LockClass class, int32 id);

/* Wait for the other transactions that hold the lock now.  Nobody ever waits behind this. */
extern void lock_await_holders(LockClass class, int32 id);

/* Return whether another process holds the lock exclusively. */
extern bool lock_is_held(LockClass class, int32 id);

/* Return whether this process holds the lock exclusively. */
extern bool lock_is_held_by_me(LockClass class, int32 id);

/* Return whether one process holds the lock and another waits for it. */
extern bool lock_is_awaited(LockClass class, int32 id);

/* These exclusive locks survive both commit and abort, until they are released. */
extern void lock_wait_session(LockClass class, int32 id);
extern bool lock_try_session(LockClass class, int32 id);
extern void lock_release_session(LockClass class, int32 id);

#endif
