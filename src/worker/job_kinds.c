/*
 * job_kinds.c
 *		The table of job kinds, and the functions that look a kind up in it.
 *
 * A new kind of background job is one row here, with queue_policy, and one function.
 * Request a job of it with jobs_queue() and wakeup_at_commit().
 */
#include "postgres.h"

#include "funcapi.h"
#include "postmaster/bgworker.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "db/settings.h"
#include "jobs/progress.h"
#include "worker/job_kinds.h"
#include "worker/notify_job.h"
#include "worker/process.h"
#include "worker/profile_job.h"
#include "worker/queue_policy.h"
#include "worker/runner.h"
#include "worker/scan_job.h"
#include "worker/scan_policy.h"

extern PGDLLEXPORT void catalog_worker_main(Datum database);

static const int notifier_workers = 1;
static const int profile_workers = 2;

/*
 * scan_policy retries a failure with backoff, and queue_policy never retries. Checks and imports
 * have no function, because they run in the process that requested them. An import could not wait
 * in a queue, since its token for the other system must not be stored.
 */
const JobKind job_kinds[] = {
	{"scan", &scan_policy, scan_job_run, "scan worker", &setting_scan_workers},
	{"notify", &notify_policy, notify_job_run, "notifier worker", &notifier_workers},
	{"profile", &queue_policy, profile_job_run, "profile worker", &profile_workers},
	{.name = "checks", .policy = &queue_policy},
	{.name = "import", .policy = &queue_policy},
	{0}};

const JobKind *
job_kind_named(const char *name)
{
	for (const JobKind *kind = job_kinds; kind->name != NULL; kind++)
	{
		if (strcmp(kind->name, name) == 0)
			return kind;
	}
	elog(ERROR, "unrecognized job kind \"%s\"", name);
	pg_unreachable();
}

/* The main function of the workers of every kind. */
void
catalog_worker_main(Datum database)
{
	WorkerArguments arguments = runner_worker_arguments();

	process_connect();
	runner_run(&(JobTask){.kind = job_kind_named(arguments.kind),
						  .assignment = arguments.assignment,
						  .in_worker = true});
	process_finish();
}

/*
 * Return the name of the kind that has this progress_kind_hash(). The kind can be unknown, if the
 * job's process has loaded a newer version of the library than this one.
 */
static const char *
kind_name_of_hash(int64 hash)
{
	for (const JobKind *kind = job_kinds; kind->name != NULL; kind++)
	{
		if (progress_kind_hash(kind->name) == hash)
			return kind->name;
	}
	return "unknown";
}

/* Return a row for each job that a process of this database is running. */
PG_FUNCTION_INFO_V1(catalog_store_job_progress);
Datum
catalog_store_job_progress(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	List *jobs = progress_running_jobs();

	InitMaterializedSRF(fcinfo, 0);
	for (int i = 0; i < list_length(jobs); i++)
	{
		const RunningJob *job = list_nth(jobs, i);
		bool nulls[] = {false, false, false, false, false, job->progress.total < 0};
		Datum values[] = {Int64GetDatum(job->id),
						  CStringGetTextDatum(kind_name_of_hash(job->kind_hash)),
						  ObjectIdGetDatum(job->role),
						  TimestampTzGetDatum(job->started_at),
						  Int64GetDatum(job->progress.done),
						  Int64GetDatum(job->progress.total)};

		tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	}
	return (Datum) 0;
}
