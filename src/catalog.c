/*
 * catalog.c
 *		The library's entry point.
 *
 * Any session may load the library, which defines the settings, the hook that keeps
 * secrets out of the log, and those that help to plan queries on our tables. Shared memory and
 * background workers exist only if it is in shared_preload_libraries.
 */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"
#include "utils/guc.h"

#include "authz/settings.h"
#include "calls/backup.h"
#include "connections/log_guard.h"
#include "db/settings.h"
#include "events/log.h"
#include "inbox/ordered_scan.h"
#include "jobs/wakeup.h"
#include "lineage/past_links.h"
#include "planner/skip_path.h"
#include "planner/statistics.h"
#include "server/startup.h"
#include "worker/call_recorder.h"
#include "worker/launcher.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	settings_install();
	authz_settings_install();
	server_install();
	MarkGUCPrefixReserved("catalog");

	log_guard_install();
	skip_path_install();
	inbox_scan_install();
	statistics_install();
	past_links_set_event_writer(events_before_commit);
	call_backup_set_recorder(call_recorder_start);
	if (process_shared_preload_libraries_in_progress)
	{
		wakeup_install();
		launcher_register();
	}
}
