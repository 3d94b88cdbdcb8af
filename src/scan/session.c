/*
 * session.c
 *		catalog_scan(), which scans in the caller's session, and catalog_request_scan().
 */
#include "postgres.h"

#include "miscadmin.h"

#include "audit/audit.h"
#include "authz/caller.h"
#include "connections/holds.h"
#include "connections/store.h"
#include "db/locks.h"
#include "jobs/jobs.h"
#include "json/arguments.h"
#include "json/jsonb_build.h"
#include "scan/scan.h"

/*
 * Return the id and name of the named connection, or of all that are not paused. They
 * come in the order of their ids, so that two sessions lock them in the same order.
 */
static SqlRows
connections_to_scan(const char *name)
{
	if (name != NULL && connection_require(name)->source->list == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("connection \"%s\" is never scanned", name),
				errhint("Declare its datasets with catalog_register()."));
	return sql_exec("SELECT id, name FROM catalog_store.connection "
					"WHERE scannable AND dropped_at IS NULL AND coalesce(name = $1, NOT paused) "
					"ORDER BY id",
					arg_text(name));
}

/*
 * Take the connection's LOCK_SCANNING. If a background worker holds it, the scheduler sees us
 * waiting and stops that worker. If another session holds it, we wait for its scan to end.
 */
static void
lock_for_scan(int32 connection_id, const char *name)
{
	if (lock_try(LOCK_SCANNING, connection_id))
		return;
	ereport(NOTICE, errmsg("scan of \"%s\": waiting for the scan that is under way", name));
	lock_wait(LOCK_SCANNING, connection_id);
}

/*
 * Scan, and return the names of the scanned connections. All sources are read before
 * anything is written, so no row is locked while a source is slow.
 */
PG_FUNCTION_INFO_V1(catalog_store_scan_now);
Datum
catalog_store_scan_now(PG_FUNCTION_ARGS)
{
	const char *name = optional_text_argument(fcinfo, 0);
	List *scans = NIL;
	List *names = NIL;
	SqlRows rows;

	caller_require_admin("scan a connection");
	PreventCommandIfReadOnly("catalog_scan()");

	rows = connections_to_scan(name);
	for (int64 i = 0; i < rows.count; i++)
	{
		int32 id = row_int4(sql_row(rows, i), 0);
		ScanRun *scan;

		lock_for_scan(id, row_text(sql_row(rows, i), 1));
		scan = scan_begin(id, true);
		if (scan == NULL)
			continue;
		scan_read(scan);
		scan_plan_details(scan);
		scan_describe(scan);
		scans = lappend(scans, scan);
	}
	for (int i = 0; i < list_length(scans); i++)
	{
		ScanRun *scan = list_nth(scans, i);

		scan_write(scan);
		scan_write_details(scan);
	}
	for (int i = 0; i < list_length(scans); i++)
	{
		ScanRun *scan = list_nth(scans, i);

		if (scan_follows_renames(scan))
			scan_follow_renames(scan);
		names = lappend(names, pstrdup(scan_connection_name(scan)));
		scan_end(scan);
	}
	audit_record("scan", name, NULL, NULL);
	return text_array_of_list(names);
}

/*
 * Request background scans of one connection or of all, and queue a job that reports their progress
 * and outcome (see worker/scan_policy.c).
 */
PG_FUNCTION_INFO_V1(catalog_request_scan);
Datum
catalog_request_scan(PG_FUNCTION_ARGS)
{
	const char *name = optional_text_argument(fcinfo, 0);
	JsonbBuilder out = build_document();
	JsonbBuilder options = build_document();
	SqlRows rows;

	caller_require_admin("request a scan");
	rows = connections_to_scan(name);
	build_array(&out, "requested");
	build_array(&options, "connections");
	for (int64 i = 0; i < rows.count; i++)
	{
		int32 id = row_int4(sql_row(rows, i), 0);

		if (name != NULL)
			connection_hold(id);
		else if (!connection_try_hold(id))
			continue;
		sql_exec("INSERT INTO catalog_store.scan_request VALUES ($1)", arg_int4(id));
		build_column(&out, NULL, sql_row(rows, i), 1);
		build_column(&options, NULL, sql_row(rows, i), 0);
	}
	build_end(&out);
	build_int(&out, "job", jobs_queue("scan", name, build_finish(&options)));
	audit_record("request_scan", name, NULL, NULL);
	PG_RETURN_JSONB_P(build_finish(&out));
}
