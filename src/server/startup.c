/*
 * startup.c
 *		Setting up the HTTP server when the library is loaded.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "server/metrics.h"
#include "server/rate_limit.h"
#include "server/settings.h"
#include "server/slots.h"
#include "server/startup.h"
#include "worker/process.h"

/*
 * Register background workers that also run on a standby, and restart after a second. Each
 * gets the number of its slot in shared memory as its argument.
 */
static void
register_processes(const char *role, const char *entry_point, int count)
{
	BackgroundWorker process = process_describe(role, entry_point);

	process.bgw_start_time = BgWorkerStart_ConsistentState;
	process.bgw_restart_time = 1;
	for (int i = 0; i < count; i++)
	{
		process.bgw_main_arg = Int32GetDatum(i);
		process_register(&process);
	}
}

void
server_install(void)
{
	/*
	 * How many other slots of max_worker_processes are needed: for PostgreSQL's logical replication
	 * launcher, our launcher, one scheduler and one scan worker.
	 */
	const int others = 4;

	server_define_settings();
	if (!process_shared_preload_libraries_in_progress || setting_http_listen[0] == '\0')
		return;

	if (setting_http_workers + setting_http_executors + others > max_worker_processes)
		ereport(
			WARNING,
			errmsg("max_worker_processes is too low for the catalog's HTTP server and its scans"),
			errhint("Raise it to at least %d.",
					setting_http_workers + setting_http_executors + others));
	slots_install();
	rate_limit_install();
	metrics_install();
	register_processes("http worker", "catalog_http_worker_main", setting_http_workers);
	register_processes("http executor", "catalog_http_executor_main", setting_http_executors);
}
