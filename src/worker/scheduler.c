/*
 * scheduler.c
 *		Running the background work that is due in one database.
 *
 * The launcher's scheduler process and CALL catalog_run_due() run the same loop, and
 * LOCK_SCHEDULE lets only one of them run at a time.  Each round of the loop is a short
 * transaction, in which every job kind starts workers for what is due and expired rows
 * are deleted.  The search index is maintained between rounds.  The loop ends when it
 * has no worker left to supervise.
 */
#include "postgres.h"

#include "commands/dbcommands.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/ipc.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "authz/caller.h"
#include "base/scratch.h"
#include "calls/call.h"
#include "db/extension.h"
#include "db/identity.h"
#include "db/locks.h"
#include "db/settings.h"
#include "db/sql.h"
#include "events/log.h"
#include "import/pipelines.h"
#include "jobs/jobs.h"
#include "jobs/wakeup.h"
#include "net/waiting.h"
#include "search/index_maintenance.h"
#include "text/duration.h"
#include "worker/job_kinds.h"
#include "worker/pool.h"
#include "worker/process.h"
#include "worker/runner.h"
#include "worker/scheduler.h"
#include "worker/transaction.h"

#define ROUND_MS 200
#define EXPIRY_BATCH_SIZE 5000

/*
 * The longest that a database goes without a scheduler. This polling is needed because a wake-up
 * can be lost: a prepared transaction, for example, sends none.
 */
#define LONGEST_SLEEP_MS (5 * MINUTE_MS)
#define LONGEST_SLEEP_WITHOUT_EXTENSION_MS HOUR_MS

extern PGDLLEXPORT void catalog_scheduler_main(Datum database);

typedef struct Scheduler
{
	List *pools;		  /* a WorkerPool for each job kind that has workers */
	SchedulerRound round; /* the latest; its lists are in that round's scratch context */
	bool is_installed;	  /* whether the latest round found the extension */
} Scheduler;

static Scheduler *
scheduler_create(bool in_procedure)
{
	Scheduler *scheduler = palloc0(sizeof(Scheduler));

	scheduler->round.in_procedure = in_procedure;
	for (const JobKind *kind = job_kinds; kind->name != NULL; kind++)
	{
		WorkerPool *pool;

		if (kind->run == NULL)
			continue;
		pool = palloc(sizeof(WorkerPool));
		*pool = (WorkerPool){.kind = kind, .context = CurrentMemoryContext};
		scheduler->pools = lappend(scheduler->pools, pool);
	}
	return scheduler;
}

/*
 * Return whether background work may run. So as not to disturb a restore, it waits for the first
 * write or for catalog_resume(); see audit_note_write().
 */
static bool
is_activated(bool in_procedure)
{
	SqlRow row = sql_row(sql_exec("SELECT EXISTS (SELECT FROM catalog_store.activation), "
								  "  catalog_store.awaits_resume()"),
						 0);

	if (!row_bool(row, 0) && row_bool(row, 1))
		ereport(in_procedure ? WARNING : LOG,
				errmsg("the catalog in database \"%s\" was restored, and is not scanned yet",
					   get_database_name(MyDatabaseId)),
				errhint("Call catalog_resume() once the restore has finished."));
	return row_bool(row, 0);
}

/* Delete a batch of each sort of expired row.  Returns true if more may be left. */
static bool
expire_rows(void)
{
	bool has_more = calls_expire();

	has_more |= jobs_expire();
	has_more |= row_bool(sql_row(sql_exec("SELECT catalog_store.expire_profiles()"), 0), 0);
	has_more |= row_bool(
		sql_row(sql_exec("SELECT catalog_store.expire_retained($1)", arg_int4(EXPIRY_BATCH_SIZE)),
				0),
		0);
	return has_more;
}

/*
 * Run tasks in the scheduler's own process. That may take long, so first tell the launcher when
 * other work will be due.
 */
static void
run_own_tasks(const SchedulerRound *round, const List *tasks)
{
	if (tasks != NIL)
		wakeup_at(round->next_due);
	for (int i = 0; i < list_length(tasks); i++)
		runner_run(list_nth(tasks, i));
}

/*
 * Merge or rebuild the search index if that is due. This is not part of the round's transaction,
 * because the workers that the round started wait for that to commit.
 */
static void
maintain_index(SchedulerRound *round)
{
	if (!worker_transaction_begin())
		return;
	round_schedule_next(round, index_maintain(round->in_procedure));
	worker_transaction_commit();
}

/* Run one round, and return whether another is needed. */
static bool
run_round(Scheduler *scheduler)
{
	SchedulerRound *round = &scheduler->round;
	bool has_workers = false;
	bool has_more = false;
	bool is_active;

	*round = (SchedulerRound){.in_procedure = round->in_procedure, .next_due = DT_NOEND};
	scheduler->is_installed = (round->in_procedure || setting_worker) && worker_transaction_begin();
	if (!scheduler->is_installed)
		return false;

	is_active = is_activated(round->in_procedure);
	for (int i = 0; i < list_length(scheduler->pools) && is_active; i++)
	{
		WorkerPool *pool = list_nth(scheduler->pools, i);

		pool->kind->policy->dispatch(pool, round);
		has_workers |= pool->workers != NIL;
		has_more |= pool->no_slot_since != 0;
	}
	if (is_active)
	{
		has_more |= expire_rows();
		pipelines_register_pending();
		events_publish_prepared();
		sql_exec("SELECT catalog_store.follow_label_backlog()");
	}
	worker_transaction_commit();

	run_own_tasks(round, round->run_next);
	if (is_active && !(round->in_procedure && has_workers))
		maintain_index(round);
	return has_workers || has_more;
}

/* Terminate the supervised workers and release the lock, also after an error or a signal. */
static void
leave_schedule(int code, Datum argument)
{
	const Scheduler *scheduler = (const Scheduler *) DatumGetPointer(argument);

	for (int i = 0; i < list_length(scheduler->pools); i++)
		pool_terminate(list_nth(scheduler->pools, i));
	lock_release_session(LOCK_SCHEDULE, 0);
}

/* Returns when there will be work again, or 0 if another process is the scheduler. */
static TimestampTz
run_schedule(bool in_procedure)
{
	Scheduler *scheduler = scheduler_create(in_procedure);
	SchedulerRound *round = &scheduler->round;
	MemoryContext scratch;

	if (!lock_try_session(LOCK_SCHEDULE, 0))
		return 0;

	scratch = scratch_begin();
	PG_ENSURE_ERROR_CLEANUP(leave_schedule, PointerGetDatum(scheduler));
	{
		while (run_round(scheduler))
		{
			if (round->run_next == NIL)
				wait_briefly(0, PGINVALID_SOCKET, ROUND_MS);
			process_reload_config();
			scratch_reset(scratch);
		}
	}
	PG_END_ENSURE_ERROR_CLEANUP(leave_schedule, PointerGetDatum(scheduler));
	leave_schedule(0, PointerGetDatum(scheduler));

	/* With the lock released, another scheduler can start scans while these run. */
	run_own_tasks(round, round->run_last);
	scratch_end(scratch);
	return Min(round->next_due,
			   deadline_after(scheduler->is_installed ? LONGEST_SLEEP_MS
													  : LONGEST_SLEEP_WITHOUT_EXTENSION_MS));
}

BackgroundWorkerHandle *
scheduler_start(Oid database)
{
	BackgroundWorker scheduler = process_describe("scheduler", "catalog_scheduler_main");

	return process_start(&scheduler, database);
}

void
catalog_scheduler_main(Datum database)
{
	TimestampTz next_due;

	process_connect();
	pgstat_report_activity(STATE_RUNNING, "running due scans");

	/* An error here would make the launcher back off, and so delay the work after the update. */
	if (extension_has_other_version())
	{
		ereport(
			LOG,
			errmsg(
				"the catalog's background work in database \"%s\" waits for ALTER EXTENSION catalog UPDATE",
				get_database_name(MyDatabaseId)));
		next_due = deadline_after(LONGEST_SLEEP_WITHOUT_EXTENSION_MS);
	}
	else
		next_due = run_schedule(false);
	process_finish();
	wakeup_report(next_due != 0 ? next_due : deadline_after(RETRY_BUSY_MS));
}

/* A procedure that commits cannot be SECURITY DEFINER, so become the owner for the check. */
static void
require_admin(void)
{
	SavedIdentity saved = identity_enter(extension_owner());

	PushActiveSnapshot(GetTransactionSnapshot());
	caller_require_admin("run due work");
	PopActiveSnapshot();
	identity_leave(saved);
}

PG_FUNCTION_INFO_V1(catalog_run_due);
Datum
catalog_run_due(PG_FUNCTION_ARGS)
{
	const CallContext *call = (const CallContext *) fcinfo->context;

	require_admin();
	PreventCommandIfReadOnly("catalog_run_due()");
	if (call == NULL || !IsA(call, CallContext) || call->atomic)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("catalog_run_due() commits, so it cannot run inside a transaction block"),
				errhint("Send the CALL as a statement of its own, or use catalog_scan()."));

	SPI_connect_ext(SPI_OPT_NONATOMIC);

	/* End the caller's transaction, whose isolation level is not ours to choose. */
	SPI_commit();
	if (run_schedule(true) == 0)
		ereport(NOTICE, errmsg("another process is running the work that is due"));
	SPI_finish();
	PG_RETURN_VOID();
}
