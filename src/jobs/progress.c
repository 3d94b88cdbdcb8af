/*
 * progress.c
 *		Showing other sessions how far a scan or a job has come, before it commits.
 *
 * Without preloading we have no shared memory of our own, so the figures go in the progress slots
 * that every backend has for the pg_stat_progress views. We use the last 13 slots. A command such
 * as COPY may call our functions while it reports its own progress, but such commands use only the
 * earlier slots.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "base/compat.h"
#include "jobs/progress.h"
#include "net/waiting.h"

/*
 * Magic numbers: "catalog!" and "job!" in ASCII. When SLOT_SCAN_MARK or SLOT_JOB_MARK holds its
 * number, the slots that follow it describe a scan or a job of ours. The mark is written after
 * those slots.
 */
#define SCAN_MARK INT64CONST(0x636174616C6F6721)
#define JOB_MARK 0x6A6F6221
#define NOTICE_EVERY_MS 2000

enum
{
	SLOT_JOB_MARK = PGSTAT_NUM_PROGRESS_PARAM - 13, /* JOB_MARK << 32 | the role's OID */
	SLOT_JOB,
	SLOT_JOB_KIND,
	SLOT_JOB_STARTED,
	SLOT_JOB_DONE,
	SLOT_JOB_TOTAL,

	SLOT_SCAN_MARK,
	SLOT_CONNECTION,
	SLOT_PHASE,
	SLOT_DONE,
	SLOT_TOTAL,
	SLOT_STARTED,
	SLOT_LAST_DATA
};

static const char *const phase_names[] = {
	[PHASE_READING] = "reading",
	[PHASE_WRITING] = "writing",
	[PHASE_DESCRIBING] = "describing",
};

/* The scan that this process is running. */
static struct
{
	const char *name; /* NULL outside a scan */
	bool notify;
	TimestampTz last_notice_at;
	ScanPhase phase;
	int64 done;
	int64 total;
} own_scan;

static bool in_job;
static JobProgress own_progress;

/* Tell the client of a session's scan how far it has come, at most every NOTICE_EVERY_MS. */
static void
send_notice_if_due(void)
{
	if (own_scan.name == NULL || !own_scan.notify ||
		!TimestampDifferenceExceeds(own_scan.last_notice_at, GetCurrentTimestamp(),
									NOTICE_EVERY_MS))
		return;

	own_scan.last_notice_at = GetCurrentTimestamp();
	ereport(NOTICE,
			errmsg("scan of \"%s\": %s, " INT64_FORMAT "%s datasets so far", own_scan.name,
				   phase_names[own_scan.phase], own_scan.done,
				   own_scan.total < 0 ? "" : psprintf(" of " INT64_FORMAT, own_scan.total)));
}

/* net/waiting.c calls this during each wait for a source. */
static void
observe_wait(bool received_data)
{
	if (received_data)
		progress_scan_received();
	else
		send_notice_if_due();
}

void
progress_scan_begin(int32 connection_id, const char *name, TimestampTz started_at, bool notify)
{
	Assert(own_scan.name == NULL);
	wait_set_observer(observe_wait);
	own_scan.name = name;
	own_scan.notify = notify;
	own_scan.last_notice_at = GetCurrentTimestamp();
	pgstat_progress_update_param(SLOT_CONNECTION, connection_id);
	pgstat_progress_update_param(SLOT_STARTED, started_at);
	progress_scan_phase(PHASE_READING, -1);
	pgstat_progress_update_param(SLOT_SCAN_MARK, SCAN_MARK);
}

void
progress_scan_end(void)
{
	own_scan.name = NULL;
	pgstat_progress_update_param(SLOT_SCAN_MARK, 0);
}

void
progress_scan_phase(ScanPhase phase, int64 total)
{
	if (own_scan.name == NULL)
		return;
	own_scan.phase = phase;
	own_scan.done = 0;
	own_scan.total = total;
	pgstat_progress_update_param(SLOT_PHASE, phase);
	pgstat_progress_update_param(SLOT_DONE, 0);
	pgstat_progress_update_param(SLOT_TOTAL, total);
	progress_job(0, total);
	progress_scan_received();
}

void
progress_scan_count(void)
{
	if (own_scan.name == NULL)
		return;
	pgstat_progress_update_param(SLOT_DONE, ++own_scan.done);
	progress_job(own_scan.done, own_scan.total);
	progress_scan_received();
}

void
progress_scan_received(void)
{
	if (own_scan.name == NULL)
		return;
	pgstat_progress_update_param(SLOT_LAST_DATA, GetCurrentTimestamp());
	send_notice_if_due();
}

/* Return the status of the backend with this index, or NULL if it is not scanning. */
static const PgBackendStatus *
scanning_backend(int index)
{
	const PgBackendStatus *backend = &compat_backend_entry(index)->backendStatus;

	/* A process that died may have left its mark to the next user of the backend entry. */
	if (backend->st_progress_param[SLOT_SCAN_MARK] != SCAN_MARK ||
		backend->st_progress_param[SLOT_STARTED] < backend->st_proc_start_timestamp)
		return NULL;
	return backend;
}

TimestampTz
progress_silent_since(int pid)
{
	pgstat_clear_backend_activity_snapshot();
	for (int i = 1; i <= pgstat_fetch_stat_numbackends(); i++)
	{
		const PgBackendStatus *backend = scanning_backend(i);

		if (backend != NULL && backend->st_procpid == pid &&
			backend->st_progress_param[SLOT_PHASE] == PHASE_READING)
			return backend->st_progress_param[SLOT_LAST_DATA];
	}
	return 0;
}

/*
 * Return a row for each scan in this database. Like pg_stat_activity, the figures are
 * read once in a transaction.
 */
PG_FUNCTION_INFO_V1(catalog_store_scan_progress);
Datum
catalog_store_scan_progress(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;

	InitMaterializedSRF(fcinfo, 0);
	for (int i = 1; i <= pgstat_fetch_stat_numbackends(); i++)
	{
		const PgBackendStatus *backend = scanning_backend(i);

		if (backend != NULL && backend->st_databaseid == MyDatabaseId)
		{
			const int64 *slots = backend->st_progress_param;
			bool nulls[] = {false, false, false, false, slots[SLOT_TOTAL] < 0, false, false};
			Datum values[] = {Int32GetDatum(backend->st_procpid),
							  Int32GetDatum((int32) slots[SLOT_CONNECTION]),
							  CStringGetTextDatum(phase_names[slots[SLOT_PHASE]]),
							  Int64GetDatum(slots[SLOT_DONE]),
							  Int64GetDatum(slots[SLOT_TOTAL]),
							  TimestampTzGetDatum(slots[SLOT_STARTED]),
							  TimestampTzGetDatum(slots[SLOT_LAST_DATA])};

			tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
		}
	}
	return (Datum) 0;
}

void
progress_job_begin(int64 id, const char *kind, Oid role, TimestampTz started_at)
{
	Assert(!in_job);
	in_job = true;
	progress_job(0, -1);
	pgstat_progress_update_param(SLOT_JOB, id);
	pgstat_progress_update_param(SLOT_JOB_KIND, progress_kind_hash(kind));
	pgstat_progress_update_param(SLOT_JOB_STARTED, started_at);
	pgstat_progress_update_param(SLOT_JOB_MARK, (int64) JOB_MARK << 32 | role);
}

void
progress_job_end(void)
{
	in_job = false;
	pgstat_progress_update_param(SLOT_JOB_MARK, 0);
}

void
progress_job(int64 done, int64 total)
{
	if (!in_job)
		return;
	own_progress = (JobProgress){done, total};
	pgstat_progress_update_multi_param(2, (const int[]){SLOT_JOB_DONE, SLOT_JOB_TOTAL},
									   (const int64[]){done, total});
}

JobProgress
progress_of_own_job(void)
{
	return own_progress;
}

List *
progress_running_jobs(void)
{
	List *jobs = NIL;

	for (int i = 1; i <= pgstat_fetch_stat_numbackends(); i++)
	{
		const PgBackendStatus *backend = &compat_backend_entry(i)->backendStatus;
		const int64 *slots = backend->st_progress_param;
		RunningJob *job;

		/* As in scanning_backend(), a mark may be left over from a process that died. */
		if (slots[SLOT_JOB_MARK] >> 32 != JOB_MARK || backend->st_databaseid != MyDatabaseId ||
			slots[SLOT_JOB_STARTED] < backend->st_proc_start_timestamp)
			continue;
		job = palloc(sizeof(RunningJob));
		*job = (RunningJob){.id = slots[SLOT_JOB],
							.kind_hash = slots[SLOT_JOB_KIND],
							.role = (Oid) slots[SLOT_JOB_MARK],
							.started_at = slots[SLOT_JOB_STARTED],
							.progress = {slots[SLOT_JOB_DONE], slots[SLOT_JOB_TOTAL]}};
		jobs = lappend(jobs, job);
	}
	return jobs;
}

int64
progress_kind_hash(const char *kind)
{
	return (int64) hash_bytes_extended((const unsigned char *) kind, (int) strlen(kind), 0);
}
