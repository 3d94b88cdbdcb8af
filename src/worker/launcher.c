/*
 * launcher.c
 *		The standing process that starts each database's scheduler.
 *
 * It is connected to no database.  A scheduler runs what is due, says when it
 * is wanted again and ends, so an idle database has no process of ours.  A
 * commit that makes work wakes the launcher sooner (see jobs/wakeup.c).
 *
 * DROP DATABASE and CREATE DATABASE ... TEMPLATE lock the database and then
 * give its processes five seconds to leave.  We watch for that lock while a
 * scheduler runs, and stop the scheduler, which stops its workers.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/pg_database.h"
#include "miscadmin.h"
#include "postmaster/interrupt.h"
#include "storage/ipc.h"
#include "storage/lock.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "db/settings.h"
#include "jobs/wakeup.h"
#include "net/waiting.h"
#include "text/duration.h"
#include "worker/launcher.h"
#include "worker/process.h"
#include "worker/scheduler.h"

#define WATCH_MS 200
#define LIST_DATABASES_MS (10 * SECOND_MS)
#define LONGEST_BACKOFF_MS (5 * MINUTE_MS)

/* Starting all at once, in a cluster of many databases, would leave no slot for a scan worker. */
#define MAX_STARTING 2
#define STARTING_MS 1000

extern PGDLLEXPORT void catalog_launcher_main(Datum unused);

typedef struct Database
{
	Oid oid;
	bool listed;
	TimestampTz wake_at;
	TimestampTz not_before; /* after a scheduler died */
	int deaths;

	BackgroundWorkerHandle *scheduler; /* NULL when none runs */
	TimestampTz started_at;
	bool ended;
	bool reported;
} Database;

static List *databases;

/* A new one is due at once: only its scheduler can tell whether it has the extension. */
static Database *
known_database(Oid oid)
{
	MemoryContext caller;
	Database *database;

	for (int i = 0; i < list_length(databases); i++)
	{
		database = list_nth(databases, i);
		if (database->oid == oid)
			return database;
	}

	caller = MemoryContextSwitchTo(TopMemoryContext);
	database = palloc0(sizeof(Database));
	database->oid = oid;
	databases = lappend(databases, database);
	MemoryContextSwitchTo(caller);
	return database;
}

static void
list_databases(void)
{
	Relation relation = table_open(DatabaseRelationId, AccessShareLock);
	TableScanDesc scan = table_beginscan_catalog(relation, 0, NULL);

	for (int i = 0; i < list_length(databases); i++)
		((Database *) list_nth(databases, i))->listed = false;
	for (HeapTuple tuple; HeapTupleIsValid(tuple = heap_getnext(scan, ForwardScanDirection));)
	{
		Form_pg_database row = (Form_pg_database) GETSTRUCT(tuple);

		/* A limit below -1 marks what an interrupted DROP DATABASE left. */
		if (row->datallowconn && !row->datistemplate && row->datconnlimit >= -1)
			known_database(row->oid)->listed = true;
	}
	table_endscan(scan);
	table_close(relation, AccessShareLock);
}

static void
take_wakeups(void)
{
	Wakeup wakeups[MAX_WAKEUPS];
	int count = wakeup_collect(wakeups);

	for (int i = 0; i < count; i++)
	{
		Database *database = known_database(wakeups[i].database);

		database->wake_at = Min(database->wake_at, Max(wakeups[i].at, 0));
		database->reported |= wakeups[i].is_report;
	}
	for (int i = 0; count < 0 && i < list_length(databases); i++)
		((Database *) list_nth(databases, i))->wake_at = 0;
}

static void
note_end(Database *database)
{
	pfree(database->scheduler);
	database->scheduler = NULL;

	if (database->reported ||
		TimestampDifferenceExceeds(database->started_at, GetCurrentTimestamp(), LONGEST_BACKOFF_MS))
		database->deaths = 0;
	if (!database->reported)
	{
		database->wake_at = 0;
		database->not_before =
			deadline_after(Min(SECOND_MS << Min(database->deaths, 16), LONGEST_BACKOFF_MS));
		database->deaths++;
	}
}

/* Whether some command wants the database to itself. */
static bool
is_claimed(const Database *database)
{
	LOCKTAG tag;

	SET_LOCKTAG_OBJECT(tag, InvalidOid, DatabaseRelationId, database->oid, 0);
	if (LockAcquire(&tag, RowExclusiveLock, false, true) == LOCKACQUIRE_NOT_AVAIL)
		return true;
	LockRelease(&tag, RowExclusiveLock, false);
	return false;
}

static int
count_starting(void)
{
	int count = 0;

	for (int i = 0; i < list_length(databases); i++)
	{
		const Database *database = list_nth(databases, i);

		count +=
			database->scheduler != NULL &&
			!TimestampDifferenceExceeds(database->started_at, GetCurrentTimestamp(), STARTING_MS);
	}
	return count;
}

static void
start_scheduler(Database *database)
{
	MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

	database->scheduler = scheduler_start(database->oid);
	MemoryContextSwitchTo(caller);
	if (database->scheduler == NULL)
	{
		wakeup_want_slot();
		return;
	}
	database->started_at = GetCurrentTimestamp();
	database->wake_at = DT_NOEND;
	database->reported = false;
}

/* A scheduler that got no worker scans by itself, and cannot give way as a worker does. */
static bool
holds_others_up(const Database *database)
{
	return process_is_stalled(database->scheduler) &&
		   (deadline_passed(database->wake_at) || wakeup_offer_slot());
}

/* Returns when this database next needs looking at. */
static TimestampTz
tend(Database *database)
{
	TimestampTz due;

	if (database->ended)
		note_end(database);
	if (database->scheduler != NULL)
	{
		if (!database->listed || is_claimed(database) || holds_others_up(database))
			TerminateBackgroundWorker(database->scheduler);
		return deadline_after(WATCH_MS);
	}

	if (!setting_worker || !database->listed)
	{
		database->wake_at = 0;
		return DT_NOEND;
	}
	due = Max(database->wake_at, database->not_before);
	if (!deadline_passed(due))
		return due;
	if (count_starting() < MAX_STARTING && !is_claimed(database))
		start_scheduler(database);
	return deadline_after(WATCH_MS);
}

static TimestampTz
tend_all(void)
{
	TimestampTz next = deadline_after(LIST_DATABASES_MS);

	SetCurrentStatementStartTimestamp();
	StartTransactionCommand();

	/* In this order, or a scheduler could be seen to end before its report is. */
	for (int i = 0; i < list_length(databases); i++)
	{
		Database *database = list_nth(databases, i);

		database->ended = database->scheduler != NULL && process_has_ended(database->scheduler);
	}
	take_wakeups();
	list_databases();
	for (int i = list_length(databases) - 1; i >= 0; i--)
	{
		Database *database = list_nth(databases, i);
		TimestampTz wanted = tend(database);

		next = Min(next, wanted);
		if (!database->listed && database->scheduler == NULL)
		{
			databases = list_delete_nth_cell(databases, i);
			pfree(database);
		}
	}
	CommitTransactionCommand();
	return next;
}

/* A scheduler that outlived us would have nobody to stop it for DROP DATABASE. */
static void
stop_schedulers(int code, Datum unused)
{
	for (int i = 0; i < list_length(databases); i++)
	{
		const Database *database = list_nth(databases, i);

		if (database->scheduler != NULL)
			TerminateBackgroundWorker(database->scheduler);
	}
}

void
catalog_launcher_main(Datum unused)
{
	pqsignal(SIGTERM, die);
	pqsignal(SIGHUP, SignalHandlerForConfigReload);
	BackgroundWorkerUnblockSignals();
	BackgroundWorkerInitializeConnection(NULL, NULL, 0);
	before_shmem_exit(stop_schedulers, (Datum) 0);
	wakeup_listen();

	for (;;)
	{
		TimestampTz next = tend_all();

		wait_briefly(0, PGINVALID_SOCKET,
					 TimestampDifferenceMilliseconds(GetCurrentTimestamp(), next));
		process_reload();
	}
}

void
launcher_register(void)
{
	BackgroundWorker launcher = process_describe("launcher", "catalog_launcher_main");

	launcher.bgw_restart_time = 1;
	process_register(&launcher);
}

PG_FUNCTION_INFO_V1(catalog_store_worker_state);
Datum
catalog_store_worker_state(PG_FUNCTION_ARGS)
{
	const char *state = wakeup_has_listener() ? "running" : "starting";

	if (!wakeup_installed())
		state = "not preloaded";
	else if (RecoveryInProgress())
		state = "standby";
	else if (!setting_worker)
		state = "off";
	PG_RETURN_TEXT_P(cstring_to_text(state));
}
