/*
 * launcher.c
 *		The permanent process that starts each database's scheduler.
 *
 * The launcher is connected to no database. A scheduler runs what is due, reports when
 * it is needed again, and exits, so an idle database has no process of ours. A commit
 * that makes work due wakes the launcher sooner (see jobs/wakeup.c).
 *
 * DROP DATABASE and CREATE DATABASE ... TEMPLATE lock the database and then give its
 * processes five seconds to exit. We watch for that lock while a scheduler runs, and
 * stop the scheduler, which stops its scan workers.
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

/*
 * Only this many schedulers may be younger than STARTING_MS. In a cluster of many
 * databases, starting them all at once would leave no process slot for a worker.
 */
#define MAX_STARTING 2
#define STARTING_MS 1000

extern PGDLLEXPORT void catalog_launcher_main(Datum unused);

/* What the launcher knows about one database. */
typedef struct Database
{
	Oid oid;
	bool is_listed;			/* it is in pg_database, allows connections, and is no template */
	TimestampTz wake_at;	/* when it has work due; 0 for at once */
	TimestampTz not_before; /* the end of the backoff after its scheduler died */
	int crashes;			/* how many schedulers in a row have died */

	BackgroundWorkerHandle *scheduler; /* NULL when none runs */
	TimestampTz started_at;
	bool ended;	   /* the scheduler has exited */
	bool reported; /* it has said when it is needed again, so it did not die */
} Database;

static List *databases;

/*
 * Return a database's entry, adding one if need be. A new entry is due at once, since only a
 * scheduler that connects to the database can tell whether it has the extension.
 */
static Database *
find_or_add_database(Oid oid)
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

/* Read pg_database, and set is_listed in every entry. */
static void
list_databases(void)
{
	Relation relation = table_open(DatabaseRelationId, AccessShareLock);
	TableScanDesc scan = table_beginscan_catalog(relation, 0, NULL);

	for (int i = 0; i < list_length(databases); i++)
		((Database *) list_nth(databases, i))->is_listed = false;
	for (HeapTuple tuple; HeapTupleIsValid(tuple = heap_getnext(scan, ForwardScanDirection));)
	{
		Form_pg_database row = (Form_pg_database) GETSTRUCT(tuple);

		/* A connection limit below -1 marks a database whose DROP was interrupted. */
		if (row->datallowconn && !row->datistemplate && row->datconnlimit >= -1)
			find_or_add_database(row->oid)->is_listed = true;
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
		Database *database = find_or_add_database(wakeups[i].database);

		database->wake_at = Min(database->wake_at, Max(wakeups[i].at, 0));
		database->reported |= wakeups[i].is_report;
	}

	/* A negative count means that wake-ups were lost, so make every database due. */
	for (int i = 0; count < 0 && i < list_length(databases); i++)
		((Database *) list_nth(databases, i))->wake_at = 0;
}

/*
 * Clean up after a scheduler's exit. If it did not call wakeup_report() it has died, so start it
 * again, with exponential backoff.
 */
static void
handle_scheduler_exit(Database *database)
{
	Assert(database->scheduler != NULL);
	pfree(database->scheduler);
	database->scheduler = NULL;

	if (database->reported ||
		TimestampDifferenceExceeds(database->started_at, GetCurrentTimestamp(), LONGEST_BACKOFF_MS))
		database->crashes = 0;
	if (!database->reported)
	{
		database->wake_at = 0;
		database->not_before =
			deadline_after(Min(SECOND_MS << Min(database->crashes, 16), LONGEST_BACKOFF_MS));
		database->crashes++;
	}
}

/* Return whether a command such as DROP DATABASE has locked the database. */
static bool
is_locked(const Database *database)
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

/*
 * A scheduler that could start no worker runs a scan itself, and then cannot start
 * other work. Return whether that scan is stalled while other work is due or its
 * process slot is wanted.
 */
static bool
is_blocking_other_work(const Database *database)
{
	return process_is_stalled(database->scheduler) &&
		   (deadline_passed(database->wake_at) || wakeup_offer_slot());
}

/* Start or stop the database's scheduler as needed, and return when to check again. */
static TimestampTz
check_database(Database *database)
{
	TimestampTz due;

	if (database->ended)
		handle_scheduler_exit(database);
	if (database->scheduler != NULL)
	{
		if (!database->is_listed || is_locked(database) || is_blocking_other_work(database))
			TerminateBackgroundWorker(database->scheduler);
		return deadline_after(WATCH_MS);
	}

	if (!setting_worker || !database->is_listed)
	{
		database->wake_at = 0;
		return DT_NOEND;
	}
	due = Max(database->wake_at, database->not_before);
	if (!deadline_passed(due))
		return due;
	if (count_starting() < MAX_STARTING && !is_locked(database))
		start_scheduler(database);
	return deadline_after(WATCH_MS);
}

/* Check every database, and return when to check again. */
static TimestampTz
check_databases(void)
{
	TimestampTz next = deadline_after(LIST_DATABASES_MS);

	SetCurrentStatementStartTimestamp();
	StartTransactionCommand();

	/* Check for exits first.  Otherwise we could see an exit and miss the report before it. */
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
		TimestampTz wanted = check_database(database);

		next = Min(next, wanted);
		if (!database->is_listed && database->scheduler == NULL)
		{
			databases = list_delete_nth_cell(databases, i);
			pfree(database);
		}
	}
	CommitTransactionCommand();
	return next;
}

/*
 * Stop the schedulers when the launcher exits. Without a launcher to watch for DROP DATABASE, a
 * scheduler would block that command.
 */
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
		TimestampTz next = check_databases();

		wait_briefly(0, PGINVALID_SOCKET,
					 TimestampDifferenceMilliseconds(GetCurrentTimestamp(), next));
		process_reload_config();
	}
}

void
launcher_register(void)
{
	BackgroundWorker launcher = process_describe("launcher", "catalog_launcher_main");

	launcher.bgw_restart_time = 1;
	process_register(&launcher);
}

/* Return the key "worker" of catalog_health(). */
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
