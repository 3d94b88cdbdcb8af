/*
 * process.c
 *		Starting the catalog's background processes, and setting them up.
 *
 * The launcher, the schedulers, the job workers and the HTTP server's processes all
 * use this.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "postmaster/interrupt.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "jobs/progress.h"
#include "worker/process.h"

BackgroundWorker
process_describe(const char *name, const char *entry_point)
{
	BackgroundWorker worker = {.bgw_flags =
								   BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION,
							   .bgw_start_time = BgWorkerStart_RecoveryFinished,
							   .bgw_restart_time = BGW_NEVER_RESTART};

	snprintf(worker.bgw_name, sizeof(worker.bgw_name), "catalog %s", name);
	strlcpy(worker.bgw_type, worker.bgw_name, sizeof(worker.bgw_type));
	strlcpy(worker.bgw_library_name, "catalog", sizeof(worker.bgw_library_name));
	strlcpy(worker.bgw_function_name, entry_point, sizeof(worker.bgw_function_name));
	return worker;
}

/*
 * pg_upgrade starts both servers for a while and then copies their files, so nothing
 * of ours may write meanwhile.
 */
void
process_register(BackgroundWorker *process)
{
	if (!IsBinaryUpgrade)
		RegisterBackgroundWorker(process);
}

BackgroundWorkerHandle *
process_start(BackgroundWorker *process, Oid database)
{
	BackgroundWorkerHandle *handle;

	process->bgw_main_arg = ObjectIdGetDatum(database);
	process->bgw_notify_pid = MyProcPid;
	return RegisterDynamicBackgroundWorker(process, &handle) ? handle : NULL;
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
	return since != 0 && TimestampDifferenceExceeds(since, GetCurrentTimestamp(), STALLED_AFTER_MS);
}

/*
 * Override these settings, because a database's owner could set them with ALTER DATABASE, and our
 * processes run as a superuser. A setting that this version of PostgreSQL lacks is skipped.
 */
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

void
process_connect(void)
{
	pqsignal(SIGTERM, die);
	pqsignal(SIGHUP, SignalHandlerForConfigReload);
	BackgroundWorkerUnblockSignals();
	BackgroundWorkerInitializeConnectionByOid(DatumGetObjectId(MyBgworkerEntry->bgw_main_arg),
											  InvalidOid, 0);
	process_pin_settings();
	pgstat_report_appname(MyBgworkerEntry->bgw_type);

	SetCurrentStatementStartTimestamp();
	StartTransactionCommand();
	PortalContext = TopMemoryContext; /* SPI allocates what outlives a commit here */
	SPI_connect_ext(SPI_OPT_NONATOMIC);
}

void
process_finish(void)
{
	SPI_finish();
	CommitTransactionCommand();
}

void
process_reload_config(void)
{
	/*
	 * Do nothing in a user's session, which gets here through CALL catalog_run_due(). Its settings
	 * must change only between statements.
	 */
	if (ConfigReloadPending && MyBackendType == B_BG_WORKER)
	{
		ConfigReloadPending = false;
		ProcessConfigFile(PGC_SIGHUP);
	}
}

void
process_report_activity(const char *work, const char *target)
{
	if (MyBackendType == B_BG_WORKER)
		pgstat_report_activity(STATE_RUNNING, psprintf("%s of %s", work, target));
}
