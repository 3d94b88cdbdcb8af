/*
 * crew.c
 *		The scan workers that one scheduler has started.
 *
 * A worker that we stop ourselves has not failed: its attempt is taken off the
 * record and its scan is requested again.
 */
#include "postgres.h"

#include "db/locks.h"
#include "db/settings.h"
#include "db/sql.h"
#include "jobs/wakeup.h"
#include "worker/crew.h"
#include "worker/process.h"
#include "worker/scanner.h"

typedef struct Worker
{
	int32 connection_id;
	int32 revision;
	BackgroundWorkerHandle *handle;
	bool withdrawn;
} Worker;

static bool
is_full(const Crew *crew)
{
	return list_length(crew->workers) >= setting_scan_workers;
}

bool
crew_start(Crew *crew, int32 connection_id, int32 revision)
{
	BackgroundWorkerHandle *handle;
	MemoryContext caller;

	/* A scan that gave way must not take the slot back from whoever wanted it. */
	if (is_full(crew) ||
		(list_member_int(crew->gave_way, connection_id) && wakeup_slot_is_wanted()))
		return false;

	caller = MemoryContextSwitchTo(crew->context);
	handle = scanner_start(connection_id);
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

static bool
is_stalled(const Worker *worker)
{
	return !worker->withdrawn && process_is_stalled(worker->handle);
}

static void
give_way(Crew *crew, Worker *worker)
{
	MemoryContext caller = MemoryContextSwitchTo(crew->context);

	crew->gave_way = lappend_int(crew->gave_way, worker->connection_id);
	MemoryContextSwitchTo(caller);
	withdraw(worker);
}

/* A session that waits for a worker may hold what the worker is going to need. */
static bool
is_in_the_way(const Worker *worker)
{
	return lock_is_awaited(LOCK_SCANNING, worker->connection_id);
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
		else if (!worker->withdrawn && (is_outdated(worker) || is_in_the_way(worker)))
			withdraw(worker);
		else if (wakeup_slot_is_wanted() && is_stalled(worker) && wakeup_offer_slot())
			give_way(crew, worker);
	}
}

static bool
all_are_stalled(const Crew *crew)
{
	for (int i = 0; i < list_length(crew->workers); i++)
	{
		if (!is_stalled(list_nth(crew->workers, i)))
			return false;
	}
	return true;
}

void
crew_make_room(Crew *crew)
{
	if (crew->workers != NIL && all_are_stalled(crew))
		give_way(crew, llast(crew->workers));
	else if (!is_full(crew))
		wakeup_want_slot();
}

void
crew_dismiss(Crew *crew)
{
	for (int i = 0; i < list_length(crew->workers); i++)
		TerminateBackgroundWorker(((Worker *) list_nth(crew->workers, i))->handle);
}
