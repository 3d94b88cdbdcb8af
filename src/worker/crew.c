/*
 * crew.c
 *		The scan workers that one scheduler has started.
 *
 * A worker that we stop ourselves has not failed: its attempt is taken off the
 * record and its scan is requested again.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "support/progress.h"
#include "support/settings.h"
#include "support/sql.h"
#include "worker/crew.h"
#include "worker/job.h"
#include "worker/process.h"

#define SILENCE_MS 3000

typedef struct Worker
{
	int32 connection_id;
	int32 revision;
	BackgroundWorkerHandle *handle;
	bool withdrawn;
} Worker;

bool
crew_start(Crew *crew, int32 connection_id, int32 revision)
{
	MemoryContext caller = MemoryContextSwitchTo(crew->context);
	BackgroundWorkerHandle *handle =
		list_length(crew->workers) < setting_scan_workers ? job_start(connection_id) : NULL;

	if (handle != NULL)
	{
		Worker *worker = palloc(sizeof(Worker));

		*worker = (Worker){connection_id, revision, handle, false};
		crew->workers = lappend(crew->workers, worker);
		crew->gave_way = list_delete_int(crew->gave_way, connection_id);
	}
	MemoryContextSwitchTo(caller);
	return handle != NULL;
}

bool
crew_is_scanning(const Crew *crew, int32 connection_id)
{
	for (int i = 0; i < list_length(crew->workers); i++)
	{
		if (((Worker *) list_nth(crew->workers, i))->connection_id == connection_id)
			return true;
	}
	return false;
}

static void
withdraw(Worker *worker)
{
	worker->withdrawn = true;
	TerminateBackgroundWorker(worker->handle);
}

static void
request_again(int32 connection_id)
{
	sql_exec("WITH attempt AS ("
			 "  DELETE FROM catalog_store.scan WHERE connection_id = $1 AND finished_at IS NULL "
			 "  RETURNING started_at) "
			 "INSERT INTO catalog_store.scan_request SELECT c.id, started_at "
			 "FROM attempt, catalog_store.connection c WHERE c.id = $1 AND c.dropped_at IS NULL",
			 arg_int4(connection_id));
}

static bool
is_outdated(const Worker *worker)
{
	return sql_exec("SELECT FROM catalog_store.connection WHERE id = $1 AND revision = $2",
					arg_int4(worker->connection_id), arg_int4(worker->revision))
			   .count == 0;
}

void
crew_review(Crew *crew)
{
	for (int i = list_length(crew->workers) - 1; i >= 0; i--)
	{
		Worker *worker = list_nth(crew->workers, i);

		if (process_has_ended(worker->handle))
		{
			if (worker->withdrawn)
				request_again(worker->connection_id);
			crew->workers = list_delete_nth_cell(crew->workers, i);
			pfree(worker->handle);
			pfree(worker);
		}
		else if (!worker->withdrawn && is_outdated(worker))
			withdraw(worker);
	}
}

static bool
is_stalled(const Worker *worker)
{
	TimestampTz since;
	pid_t pid;

	if (worker->withdrawn || GetBackgroundWorkerPid(worker->handle, &pid) != BGWH_STARTED)
		return false;
	since = progress_silent_since(pid);
	return since != 0 && TimestampDifferenceExceeds(since, GetCurrentTimestamp(), SILENCE_MS);
}

void
crew_make_room(Crew *crew)
{
	MemoryContext caller;
	Worker *newest;

	for (int i = 0; i < list_length(crew->workers); i++)
	{
		if (!is_stalled(list_nth(crew->workers, i)))
			return;
	}

	newest = llast(crew->workers);
	withdraw(newest);
	caller = MemoryContextSwitchTo(crew->context);
	crew->gave_way = lappend_int(crew->gave_way, newest->connection_id);
	MemoryContextSwitchTo(caller);
}

void
crew_dismiss(Crew *crew)
{
	for (int i = 0; i < list_length(crew->workers); i++)
		TerminateBackgroundWorker(((Worker *) list_nth(crew->workers, i))->handle);
}
