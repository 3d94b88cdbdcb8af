/*
 * scanner.c
 *		The scan of one connection in the background.
 *
 * The listing commits before any detail is asked for, so slow details hold
 * nothing up.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "pgstat.h"

#include "db/locks.h"
#include "scan/scan.h"
#include "worker/process.h"
#include "worker/scanner.h"

extern PGDLLEXPORT void catalog_scanner_main(Datum database);

BackgroundWorkerHandle *
scanner_start(int32 connection_id)
{
	return process_start("scan worker", "catalog_scanner_main", MyDatabaseId, connection_id);
}

void
scanner_run(int32 connection_id)
{
	ScanRun *scan;

	lock_wait(LOCK_SCANNING, connection_id);
	if (!step_begin())
		return;
	scan = scan_begin(connection_id, false);
	if (scan != NULL)
	{
		if (MyBackendType == B_BG_WORKER)
			pgstat_report_activity(STATE_RUNNING,
								   psprintf("scan of %s", scan_connection_name(scan)));
		step_pause();
		scan_read(scan);
		if (step_resume())
		{
			scan_plan_details(scan);
			scan_write(scan);
		}
	}
	step_commit();
	if (scan == NULL)
		return;

	scan_describe(scan);
	if (step_begin())
	{
		scan_write_details(scan);
		step_commit();
	}
	scan_end(scan);
}

void
catalog_scanner_main(Datum database)
{
	scanner_run(process_connect());
	process_finish();
}
