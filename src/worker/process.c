/*
 * process.c
 *		Starting background processes, and their transactions.
 *
 * A process commits through SPI, as CALL catalog_run_due() must, so the two
 * share all their code.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_extension.h"
#include "commands/extension.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "postmaster/interrupt.h"
#include "storage/lmgr.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "db/identity.h"
#include "jobs/progress.h"
#include "worker/process.h"

static SavedIdentity identity_before_step;
static Oid extension_of_step;

BackgroundWorker
process_describe(const char *role, const char *entry_point)
{
	BackgroundWorker worker = {.bgw_flags =
								   BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION,
							   .bgw_start_time = BgWorkerStart_RecoveryFinished,
							   .bgw_restart_time = BGW_NEVER_RESTART};

	snprintf(worker.bgw_name, sizeof(worker.bgw_name), "catalog %s", role);
	strlcpy(worker.bgw_type, worker.bgw_name, sizeof(worker.bgw_type));
	strlcpy(worker.bgw_library_name, "catalog", sizeof(worker.bgw_library_name));
	strlcpy(worker.bgw_function_name, entry_point, sizeof(worker.bgw_function_name));
	return worker;
}

/* pg_upgrade starts both servers for a while, and copies the files of one that must not change. */
void
process_register(BackgroundWorker *process)
{
	if (!IsBinaryUpgrade)
		RegisterBackgroundWorker(process);
}

BackgroundWorkerHandle *
process_start(const char *role, const char *entry_point, Oid database, int32 argument)
{
	BackgroundWorker worker = process_describe(role, entry_point);
	BackgroundWorkerHandle *handle;

	worker.bgw_main_arg = ObjectIdGetDatum(database);
	memcpy(worker.bgw_extra, &argument, sizeof(argument));
	worker.bgw_notify_pid = MyProcPid;
	return RegisterDynamicBackgroundWorker(&worker, &handle) ? handle : NULL;
}

bool
process_has_ended(BackgroundWorkerHandle *handle)
{
	pid_t pid;

	return GetBackgroundWorkerPid(handle, &pid) == BGWH_STOPPED;
}

bool
process_is_stalled(BackgroundWorkerHandle *handle)
{
	TimestampTz since;
	pid_t pid;

	if (GetBackgroundWorkerPid(handle, &pid) != BGWH_STARTED)
		return false;
	since = progress_silent_since(pid);
	return since != 0 && TimestampDifferenceExceeds(since, GetCurrentTimestamp(), SILENCE_MS);
}

/* A database's owner can set these for every process that connects to it. */
void
process_pin_settings(void)
{
	static const char *const pinned[][2] = {
		{"search_path", "pg_catalog, pg_temp"},
		{"default_transaction_isolation", "read committed"},
		{"default_transaction_read_only", "off"},
		{"lock_timeout", "0"},
		{"transaction_timeout", "0"},
	};

	for (size_t i = 0; i < lengthof(pinned); i++)
	{
		if (GetConfigOption(pinned[i][0], true, false) != NULL)
			SetConfigOption(pinned[i][0], pinned[i][1], PGC_SUSET, PGC_S_OVERRIDE);
	}
}

int32
process_connect(void)
{
	int32 argument;

	pqsignal(SIGTERM, die);
	pqsignal(SIGHUP, SignalHandlerForConfigReload);
	BackgroundWorkerUnblockSignals();
	BackgroundWorkerInitializeConnectionByOid(DatumGetObjectId(MyBgworkerEntry->bgw_main_arg),
											  InvalidOid, 0);
	process_pin_settings();
	pgstat_report_appname(MyBgworkerEntry->bgw_type);

	SetCurrentStatementStartTimestamp();
	StartTransactionCommand();
	PortalContext = TopMemoryContext; /* where SPI keeps what outlives a commit */
	SPI_connect_ext(SPI_OPT_NONATOMIC);

	memcpy(&argument, MyBgworkerEntry->bgw_extra, sizeof(argument));
	return argument;
}

void
process_finish(void)
{
	SPI_finish();
	CommitTransactionCommand();
}

void
process_reload(void)
{
	/* A session reloads between its statements, and must not be made to within one. */
	if (ConfigReloadPending && MyBackendType == B_BG_WORKER)
	{
		ConfigReloadPending = false;
		ProcessConfigFile(PGC_SIGHUP);
	}
}

/* DROP EXTENSION takes this lock before any table's, so the two cannot deadlock. */
static bool
hold_extension(void)
{
	if (!OidIsValid(extension_of_step))
		return false;
	LockDatabaseObject(ExtensionRelationId, extension_of_step, 0, AccessShareLock);
	InvalidateCatalogSnapshot();
	return get_extension_oid("catalog", true) == extension_of_step;
}

bool
step_begin(void)
{
	XactIsoLevel = XACT_READ_COMMITTED;
	extension_of_step = get_extension_oid("catalog", true);
	if (!hold_extension())
		return false;
	PushActiveSnapshot(GetTransactionSnapshot());
	identity_before_step = identity_enter(extension_owner());
	return true;
}

void
step_pause(void)
{
	PopActiveSnapshot();
	UnlockDatabaseObject(ExtensionRelationId, extension_of_step, 0, AccessShareLock);
}

bool
step_resume(void)
{
	bool is_installed = hold_extension();

	PushActiveSnapshot(GetTransactionSnapshot());
	return is_installed;
}

void
step_commit(void)
{
	identity_leave(identity_before_step);
	PopActiveSnapshot();
	SPI_commit();
}
