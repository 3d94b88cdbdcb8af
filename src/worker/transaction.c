/*
 * transaction.c
 *		The transactions of the scheduler and of the workers.
 *
 * A background process commits through SPI, as CALL catalog_run_due() has to, so
 * that the two can share all their code.  SPI starts the next transaction at each
 * commit; worker_transaction_begin() only prepares it for use.
 *
 * A procedure can recover from an error only by rolling back a subtransaction, and
 * cannot commit inside one.  So cancellable work has a subtransaction open at all
 * times, and worker_transaction_commit() closes it just for the commit.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_extension.h"
#include "commands/extension.h"
#include "executor/spi.h"
#include "storage/lmgr.h"
#include "utils/snapmgr.h"

#include "db/identity.h"
#include "jobs/interrupt.h"
#include "jobs/jobs.h"
#include "worker/transaction.h"

static SavedIdentity outer_identity;
static Oid extension_oid;

/* Whether worker_run_cancellable() has its subtransaction open. */
static bool in_subtransaction;

/*
 * Lock the extension against DROP EXTENSION, and return whether it still exists.
 * That command takes this lock before any table's, so the two cannot deadlock.
 */
static bool
lock_extension(void)
{
	if (!OidIsValid(extension_oid))
		return false;
	LockDatabaseObject(ExtensionRelationId, extension_oid, 0, AccessShareLock);
	InvalidateCatalogSnapshot();
	return get_extension_oid("catalog", true) == extension_oid;
}

bool
worker_transaction_begin(void)
{
	XactIsoLevel = XACT_READ_COMMITTED;
	extension_oid = get_extension_oid("catalog", true);
	if (!lock_extension())
		return false;
	PushActiveSnapshot(GetTransactionSnapshot());
	outer_identity = identity_enter(extension_owner());
	return true;
}

void
worker_transaction_pause(void)
{
	Assert(ActiveSnapshotSet());
	PopActiveSnapshot();
	UnlockDatabaseObject(ExtensionRelationId, extension_oid, 0, AccessShareLock);
}

bool
worker_transaction_resume(void)
{
	bool is_installed = lock_extension();

	PushActiveSnapshot(GetTransactionSnapshot());
	return is_installed;
}

static void
open_subtransaction(void)
{
	MemoryContext caller = CurrentMemoryContext;

	Assert(!in_subtransaction && !IsSubTransaction());
	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(caller);
	in_subtransaction = true;
	interrupt_resume();
}

static void
release_subtransaction(void)
{
	MemoryContext caller = CurrentMemoryContext;

	Assert(in_subtransaction && GetCurrentTransactionNestLevel() == 2);
	interrupt_hold();
	ReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(caller);
	in_subtransaction = false;
}

void
worker_transaction_commit(void)
{
	bool is_cancellable = in_subtransaction;

	Assert(ActiveSnapshotSet());
	identity_leave(outer_identity);
	PopActiveSnapshot();
	if (is_cancellable)
		release_subtransaction();
	SPI_commit();
	if (is_cancellable)
		open_subtransaction();
}

void
worker_run_cancellable(void (*body)(void *argument), void *argument)
{
	MemoryContext caller = CurrentMemoryContext;

	open_subtransaction();
	PG_TRY();
	{
		body(argument);
		release_subtransaction();
	}
	PG_CATCH();
	{
		bool is_cancelled = interrupt_caused_error();
		ErrorData *error;

		interrupt_hold();
		MemoryContextSwitchTo(caller);
		error = CopyErrorData();
		FlushErrorState();
		if (in_subtransaction)
			RollbackAndReleaseCurrentSubTransaction();
		in_subtransaction = false;
		MemoryContextSwitchTo(caller);
		if (!is_cancelled)
		{
			/*
			 * Disarm here if the work was a scan. For a job, the abort that follows does that (see
			 * jobs/jobs.c).
			 */
			if (jobs_current() == 0)
				interrupt_disarm();
			ReThrowError(error);
		}
		SPI_rollback();
	}
	PG_END_TRY();

	/* A job is left unfinished here only if the extension was dropped. */
	jobs_release();
	interrupt_disarm();
}
