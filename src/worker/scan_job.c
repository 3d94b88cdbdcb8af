/*
 * scan_job.c
 *		The function of the job kind "scan": one connection's scan in the background.
 *
 * The datasets are committed before their details are read (see scan/details.c), so
 * slow details do not delay them.
 */
#include "postgres.h"

#include "scan/scan.h"
#include "worker/process.h"
#include "worker/scan_job.h"
#include "worker/transaction.h"

void
scan_job_run(const JobTask *task)
{
	ScanRun *scan;

	if (!worker_transaction_begin())
		return;
	scan = scan_begin(task->assignment, false);
	if (scan != NULL)
	{
		process_report_activity(task->kind->name, scan_connection_name(scan));
		worker_transaction_pause();
		scan_read(scan);
		if (worker_transaction_resume())
		{
			scan_plan_details(scan);
			scan_write(scan);
		}
	}
	worker_transaction_commit();
	if (scan == NULL)
		return;

	if (scan_follows_renames(scan) && worker_transaction_begin())
	{
		scan_follow_renames(scan);
		worker_transaction_commit();
	}
	scan_describe(scan);
	if (worker_transaction_begin())
	{
		scan_write_details(scan);
		worker_transaction_commit();
	}
	scan_end(scan);
}
