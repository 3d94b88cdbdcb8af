/*
 * scheduler.c
 *		Running what is due in one database.
 *
 * The launcher's scheduler process and CALL catalog_run_due() run the same
 * loop, under the one scan lock.  Each round is a short transaction that
 * commits an attempt for every scan that it starts.  An attempt whose process
 * died then counts as a failure and is retried with backoff, so a source that
 * crashes the server cannot do so in a loop.
 */
#include "postgres.h"

#include "commands/dbcommands.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/ipc.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "authz/caller.h"
#include "base/scratch.h"
#include "calls/call.h"
#include "db/identity.h"
#include "db/locks.h"
#include "db/settings.h"
#include "db/sql.h"
#include "jobs/jobs.h"
#include "jobs/wakeup.h"
#include "net/waiting.h"
#include "scan/log.h"
#include "search/fold.h"
#include "text/duration.h"
#include "worker/crew.h"
#include "worker/process.h"
#include "worker/profiler.h"
#include "worker/scanner.h"
#include "worker/scheduler.h"

#define ROUND_MS 200
#define WAIT_FOR_SLOT_MS (SILENCE_MS + 2000)
#define RETRY_BUSY_MS 2000

/* Waking is a hint that can be lost, as it is by a prepared transaction. */
#define LONGEST_SLEEP_MS (5 * MINUTE_MS)
#define LONGEST_SLEEP_UNUSED_MS HOUR_MS

extern PGDLLEXPORT void catalog_scheduler_main(Datum database);

typedef struct Scheduler
{
	bool is_call;
	Crew crew;
	List *served;				/* a CALL scans these again only if somebody asks */
	TimestampTz slotless_since; /* 0 unless no worker at all could be started */

	/* What the last round found. */
	TimestampTz next_due; /* DT_NOEND if no other scan is ahead */
	int32 own_scan;		  /* a connection for this process to scan, or 0 */
	Backlog profiles;
	bool is_installed;
} Scheduler;

typedef struct Due
{
	int32 connection_id;
	int32 revision;
} Due;

static void
look_again_at(Scheduler *scheduler, TimestampTz time)
{
	scheduler->next_due = Min(scheduler->next_due, time);
}

static void
fail_dead_attempts(const Scheduler *scheduler)
{
	static const Outcome interrupted = {
		"the scan was interrupted: it was cancelled, or its process ended", NULL, -1, -1};
	SqlRows rows =
		sql_exec("SELECT connection_id FROM catalog_store.scan WHERE finished_at IS NULL");

	for (int64 i = 0; i < rows.count; i++)
	{
		int32 id = row_int4(sql_row(rows, i), 0);
		int64 attempt;

		if (crew_is_scanning(&scheduler->crew, id) || !lock_try(LOCK_SCANNING, id))
			continue;
		attempt = scan_log_open_attempt(id);
		if (attempt != 0)
			scan_log_finish(attempt, &interrupted);
	}
}

/* Healthy connections come first, and those that gave way last. */
static List *
find_due(Scheduler *scheduler)
{
	SqlRows rows = sql_exec("SELECT connection_id, revision, due_at, asked_for, running "
							"FROM catalog_store.schedule WHERE due_at IS NOT NULL "
							"ORDER BY connection_id = ANY ($1), failures > 0, due_at, 1",
							arg_datum(INT4ARRAYOID, int4_array_of_list(scheduler->crew.gave_way)));
	List *found = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		int32 id = row_int4(row, 0);

		if (crew_is_scanning(&scheduler->crew, id) ||
			(list_member_int(scheduler->served, id) && !row_bool(row, 3)))
			continue;
		if (row_bool(row, 4))
			look_again_at(scheduler, deadline_after(RETRY_BUSY_MS));
		else if (!deadline_passed(row_int8(row, 2)))
			look_again_at(scheduler, row_int8(row, 2));
		else
		{
			Due *due = palloc(sizeof(Due));

			*due = (Due){id, row_int4(row, 1)};
			found = lappend(found, due);
		}
	}
	return found;
}

/* A request that comes after this is for the next scan. */
static void
record_attempt(Scheduler *scheduler, const Due *due)
{
	sql_exec("DELETE FROM catalog_store.scan_request WHERE connection_id = $1",
			 arg_int4(due->connection_id));
	scan_log_attempt(due->connection_id, due->revision, GetCurrentTimestamp());
	if (scheduler->is_call)
	{
		MemoryContext caller = MemoryContextSwitchTo(scheduler->crew.context);

		scheduler->served = list_append_unique_int(scheduler->served, due->connection_id);
		MemoryContextSwitchTo(caller);
	}
}

static void
cope_without_room(Scheduler *scheduler, const Due *due, TimestampTz slotless_since)
{
	if (!list_member_int(scheduler->crew.gave_way, due->connection_id))
		crew_make_room(&scheduler->crew);
	if (scheduler->crew.workers != NIL)
		return;

	/* Others have taken all of max_worker_processes: better one scan at a time than none. */
	if (slotless_since == 0)
		slotless_since = GetCurrentTimestamp();
	if (TimestampDifferenceExceeds(slotless_since, GetCurrentTimestamp(), WAIT_FOR_SLOT_MS))
	{
		record_attempt(scheduler, due);
		scheduler->own_scan = due->connection_id;
	}
	scheduler->slotless_since = slotless_since;
}

/* A scan in a session may have committed between the look and the lock. */
static bool
is_still_due(const Due *due)
{
	return sql_exec("SELECT FROM catalog_store.schedule "
					"WHERE connection_id = $1 AND due_at <= clock_timestamp()",
					arg_int4(due->connection_id))
			   .count > 0;
}

static void
start_due(Scheduler *scheduler)
{
	List *found = find_due(scheduler);
	TimestampTz slotless_since = scheduler->slotless_since;

	scheduler->slotless_since = 0;
	for (int i = 0; i < list_length(found); i++)
	{
		const Due *due = list_nth(found, i);

		if (!lock_try(LOCK_SCANNING, due->connection_id))
			look_again_at(scheduler, deadline_after(RETRY_BUSY_MS));
		else if (!is_still_due(due))
			look_again_at(scheduler, GetCurrentTimestamp());
		else if (crew_start(&scheduler->crew, due->connection_id, due->revision))
			record_attempt(scheduler, due);
		else
		{
			cope_without_room(scheduler, due, slotless_since);
			if (i + 1 < list_length(found))
				look_again_at(scheduler, GetCurrentTimestamp());
			break;
		}
	}
}

static bool
is_activated(const Scheduler *scheduler)
{
	SqlRow row = sql_row(sql_exec("SELECT EXISTS (SELECT FROM catalog_store.activation), "
								  "  EXISTS (SELECT FROM catalog_store.connection)"),
						 0);

	if (!row_bool(row, 0) && row_bool(row, 1))
		ereport(scheduler->is_call ? WARNING : LOG,
				errmsg("the catalog in database \"%s\" was restored, and is not scanned yet",
					   get_database_name(MyDatabaseId)),
				errhint("Call catalog_resume() once the restore has finished."));
	return row_bool(row, 0);
}

/* In a step of its own, so that the scans that were just started do not wait for it. */
static void
keep_index(Scheduler *scheduler)
{
	if (!step_begin())
		return;
	look_again_at(scheduler, index_keep_up(scheduler->is_call));
	step_commit();
}

/* Returns whether there is need for another. */
static bool
run_round(Scheduler *scheduler)
{
	bool has_more_to_expire = false;
	bool is_active;

	scheduler->own_scan = 0;
	scheduler->profiles = BACKLOG_NONE;
	scheduler->next_due = DT_NOEND;
	scheduler->is_installed = (scheduler->is_call || setting_worker) && step_begin();
	if (!scheduler->is_installed)
		return false;

	is_active = is_activated(scheduler);
	if (is_active)
	{
		crew_review(&scheduler->crew);
		fail_dead_attempts(scheduler);
		start_due(scheduler);
		sql_exec("SELECT catalog_store.follow_scan_jobs()");
		has_more_to_expire = calls_expire();
		has_more_to_expire |= jobs_expire();
		has_more_to_expire |=
			row_bool(sql_row(sql_exec("SELECT catalog_store.expire_profiles()"), 0), 0);
		scheduler->profiles = profiler_review(!scheduler->is_call);
		if (scheduler->profiles != BACKLOG_NONE)
			look_again_at(scheduler, deadline_after(RETRY_BUSY_MS));
	}
	step_commit();

	if (scheduler->own_scan != 0)
	{
		wakeup_at(scheduler->next_due);
		scanner_run(scheduler->own_scan);
	}
	if (is_active && (scheduler->crew.workers == NIL || !scheduler->is_call))
		keep_index(scheduler);
	return scheduler->crew.workers != NIL || scheduler->slotless_since != 0 || has_more_to_expire;
}

/* Also when an error or a signal ends the loop. */
static void
leave_schedule(int code, Datum scheduler)
{
	crew_dismiss(&((Scheduler *) DatumGetPointer(scheduler))->crew);
	lock_release_session(LOCK_SCHEDULE, 0);
}

/* Returns when there will be work again, or 0 if another process holds the scan lock. */
static TimestampTz
run_schedule(bool is_call)
{
	Scheduler *scheduler = palloc0(sizeof(Scheduler));
	MemoryContext scratch;

	scheduler->is_call = is_call;
	scheduler->crew.context = CurrentMemoryContext;
	if (!lock_try_session(LOCK_SCHEDULE, 0))
		return 0;

	PG_ENSURE_ERROR_CLEANUP(leave_schedule, PointerGetDatum(scheduler));
	{
		for (scratch = scratch_begin(); run_round(scheduler); scratch_reset(scratch))
		{
			if (scheduler->own_scan == 0)
				wait_briefly(0, PGINVALID_SOCKET, ROUND_MS);
			process_reload();
		}
		scratch_end(scratch);
	}
	PG_END_ENSURE_ERROR_CLEANUP(leave_schedule, PointerGetDatum(scheduler));
	leave_schedule(0, PointerGetDatum(scheduler));
	if (scheduler->profiles == BACKLOG_UNSTAFFED)
	{
		wakeup_at(scheduler->next_due);
		profiler_run();
	}
	look_again_at(scheduler, deadline_after(scheduler->is_installed ? LONGEST_SLEEP_MS
																	: LONGEST_SLEEP_UNUSED_MS));
	return scheduler->next_due;
}

BackgroundWorkerHandle *
scheduler_start(Oid database)
{
	return process_start("scheduler", "catalog_scheduler_main", database, 0);
}

void
catalog_scheduler_main(Datum database)
{
	TimestampTz next_due;

	process_connect();
	pgstat_report_activity(STATE_RUNNING, "running due scans");
	next_due = run_schedule(false);
	process_finish();
	wakeup_report(next_due != 0 ? next_due : deadline_after(RETRY_BUSY_MS));
}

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
	SPI_commit();
	if (run_schedule(true) == 0)
		ereport(NOTICE, errmsg("another process is running the work that is due"));
	SPI_finish();
	PG_RETURN_VOID();
}
