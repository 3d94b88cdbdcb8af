/*
 * progress.c
 *		How far a scan or a job has come, visible to other sessions before it commits.
 *
 * Without preloading we have no shared memory of our own, so the figures go in
 * the progress slots that every backend has.  We take the last slots, which the
 * commands that can contain a function call (such as COPY) leave alone.
 */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "base/compat.h"
#include "jobs/progress.h"
#include "net/waiting.h"

#define OUR_MARK INT64CONST(0x636174616C6F6721)
#define JOB_MARK 0x6A6F6221
#define NOTICE_EVERY_MS 2000

enum
{
	SLOT_JOB_MARK = PGSTAT_NUM_PROGRESS_PARAM - 13, /* its lower half is the role */
	SLOT_JOB,
	SLOT_JOB_KIND,
	SLOT_JOB_STARTED,
	SLOT_JOB_DONE,
	SLOT_JOB_TOTAL,

	SLOT_MARK,
	SLOT_CONNECTION,
	SLOT_PHASE,
	SLOT_DONE,
	SLOT_TOTAL,
	SLOT_STARTED,
	SLOT_HEARD
};

static const char *const phase_names[] = {
	[PHASE_READING] = "reading",
	[PHASE_WRITING] = "writing",
	[PHASE_DESCRIBING] = "describing",
};

static struct
{
	const char *name; /* NULL outside a scan */
	bool notify;
	TimestampTz noticed;
	ScanPhase phase;
	int64 done;
	int64 total;
} current;

static bool in_job;
static JobProgress job;

static void
observe_wait(bool received_data)
{
	if (received_data)
		progress_heard();
	else
		progress_waiting();
}

void
progress_begin(int32 connection_id, const char *name, TimestampTz started_at, bool notify)
{
	wait_set_observer(observe_wait);
	current.name = name;
	current.notify = notify;
	current.noticed = GetCurrentTimestamp();
	pgstat_progress_update_param(SLOT_CONNECTION, connection_id);
	pgstat_progress_update_param(SLOT_STARTED, started_at);
	progress_phase(PHASE_READING, -1);
	pgstat_progress_update_param(SLOT_MARK, OUR_MARK);
}

void
progress_end(void)
{
	current.name = NULL;
	pgstat_progress_update_param(SLOT_MARK, 0);
}

void
progress_phase(ScanPhase phase, int64 total)
{
	if (current.name == NULL)
		return;
	current.phase = phase;
	current.done = 0;
	current.total = total;
	pgstat_progress_update_param(SLOT_PHASE, phase);
	pgstat_progress_update_param(SLOT_DONE, 0);
	pgstat_progress_update_param(SLOT_TOTAL, total);
	progress_job(0, total);
	progress_heard();
}

void
progress_count(void)
{
	if (current.name == NULL)
		return;
	pgstat_progress_update_param(SLOT_DONE, ++current.done);
	progress_job(current.done, current.total);
	progress_heard();
}

void
progress_heard(void)
{
	if (current.name == NULL)
		return;
	pgstat_progress_update_param(SLOT_HEARD, GetCurrentTimestamp());
	progress_waiting();
}

void
progress_waiting(void)
{
	if (current.name == NULL || !current.notify ||
		!TimestampDifferenceExceeds(current.noticed, GetCurrentTimestamp(), NOTICE_EVERY_MS))
		return;

	current.noticed = GetCurrentTimestamp();
	ereport(NOTICE, errmsg("scan of \"%s\": %s, " INT64_FORMAT "%s datasets so far", current.name,
						   phase_names[current.phase], current.done,
						   current.total < 0 ? "" : psprintf(" of " INT64_FORMAT, current.total)));
}

/* The backend with this index, if it is scanning. */
static const PgBackendStatus *
scanning_backend(int index)
{
	const PgBackendStatus *backend = &compat_backend_entry(index)->backendStatus;

	/* A mark that a dead process left in the slot is older than its new owner. */
	if (backend->st_progress_param[SLOT_MARK] != OUR_MARK ||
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
			return backend->st_progress_param[SLOT_HEARD];
	}
	return 0;
}

/* Like pg_stat_activity, this is read once in a transaction. */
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
							  TimestampTzGetDatum(slots[SLOT_HEARD])};

			tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
		}
	}
	return (Datum) 0;
}

void
progress_job_begin(int64 id, const char *kind, Oid role, TimestampTz started_at)
{
	int64 packed_kind = 0;

	memcpy(&packed_kind, kind, strnlen(kind, sizeof(packed_kind)));
	in_job = true;
	progress_job(0, -1);
	pgstat_progress_update_param(SLOT_JOB, id);
	pgstat_progress_update_param(SLOT_JOB_KIND, packed_kind);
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
	job = (JobProgress){done, total};
	pgstat_progress_update_multi_param(2, (const int[]){SLOT_JOB_DONE, SLOT_JOB_TOTAL},
									   (const int64[]){done, total});
}

JobProgress
progress_of_own_job(void)
{
	return job;
}

PG_FUNCTION_INFO_V1(catalog_store_job_progress);
Datum
catalog_store_job_progress(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;

	InitMaterializedSRF(fcinfo, 0);
	for (int i = 1; i <= pgstat_fetch_stat_numbackends(); i++)
	{
		const PgBackendStatus *backend = &compat_backend_entry(i)->backendStatus;
		const int64 *slots = backend->st_progress_param;

		if (slots[SLOT_JOB_MARK] >> 32 == JOB_MARK && backend->st_databaseid == MyDatabaseId &&
			slots[SLOT_JOB_STARTED] >= backend->st_proc_start_timestamp)
		{
			bool nulls[] = {false, false, false, false, false, slots[SLOT_JOB_TOTAL] < 0};
			Datum values[] = {
				Int64GetDatum(slots[SLOT_JOB]),
				CStringGetTextDatum(pnstrdup((const char *) &slots[SLOT_JOB_KIND], sizeof(int64))),
				ObjectIdGetDatum((Oid) slots[SLOT_JOB_MARK]),
				TimestampTzGetDatum(slots[SLOT_JOB_STARTED]),
				Int64GetDatum(slots[SLOT_JOB_DONE]),
				Int64GetDatum(slots[SLOT_JOB_TOTAL])};

			tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
		}
	}
	return (Datum) 0;
}
