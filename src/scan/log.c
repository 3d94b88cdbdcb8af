/*
 * log.c
 *		Writing the rows of catalog_store.scan, which record each scan and its outcome.
 *
 * The scheduler commits a background scan's row before the scan starts. A scan in a
 * session inserts its row when it writes its datasets.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "db/settings.h"
#include "db/sql.h"
#include "jobs/interrupt.h"
#include "scan/events.h"
#include "scan/log.h"

static int64
id_or_zero(SqlRows rows)
{
	return rows.count > 0 ? row_int8(sql_row(rows, 0), 0) : 0;
}

int64
scan_log_attempt(int32 connection_id, int32 revision, TimestampTz started_at)
{
	return id_or_zero(
		sql_exec("INSERT INTO catalog_store.scan (connection_id, revision, started_at, release) "
				 "VALUES ($1, $2, $3, '" CATALOG_VERSION "') RETURNING id",
				 arg_int4(connection_id), arg_int4(revision), arg_time(started_at)));
}

bool
scan_log_is_from_first_release(int32 connection_id)
{
	return sql_exec("SELECT FROM catalog_store.last_scan l JOIN catalog_store.scan s "
					"  ON (s.connection_id, s.finished_at) = (l.connection_id, l.last_success_at) "
					"WHERE l.of_connection = $1 AND s.release IS NULL",
					arg_int4(connection_id))
			   .count > 0;
}

/* Return the connection's attempt that has no outcome yet, or 0. */
static int64
open_attempt(int32 connection_id)
{
	return id_or_zero(sql_exec("SELECT id FROM catalog_store.scan "
							   "WHERE connection_id = $1 AND finished_at IS NULL",
							   arg_int4(connection_id)));
}

int64
scan_log_claim_attempt(int32 connection_id)
{
	int64 scan_id = open_attempt(connection_id);

	if (scan_id == 0)
		return 0;

	/*
	 * Arming waits for any cancel of this attempt that is in progress. That cancel ends the
	 * attempt, so look for the attempt again afterwards.
	 */
	interrupt_arm(SCAN_ATTEMPT_KEY(scan_id));
	return open_attempt(connection_id);
}

/*
 * Delete the connection's scans that are past catalog.history_retention. This one and
 * the last successful one stay.
 */
static void
prune(int64 scan_id)
{
	sql_exec("DELETE FROM catalog_store.scan s USING catalog_store.scan last "
			 "WHERE last.id = $1 AND s.connection_id = last.connection_id "
			 "  AND s.finished_at < last.finished_at - make_interval(mins => $2) "
			 "  AND s.finished_at IS DISTINCT FROM last.last_success_at",
			 arg_int8(scan_id), arg_int4(setting_history_retention_minutes));
}

void
scan_log_finish(int64 scan_id, const ScanOutcome *outcome)
{
	const ScanReport *report = outcome->report != NULL ? outcome->report : scan_report_begin(NULL);

	Assert((outcome->error == NULL) == (outcome->report != NULL));
	if (!outcome->is_cancelled)
		scan_events_outcome(scan_id, outcome->error);

	/*
	 * Store the outcome, and carry the time of the last success and the count of failures over from
	 * the connection's last scan, "l".
	 *
	 * This attempt's process may have died, and a session may have scanned since (l.id > s.id).
	 * Then the failure is dated at the attempt's start, so that it does not replace the newer scan
	 * as the connection's last.
	 */
	sql_exec(
		"UPDATE catalog_store.scan s SET (finished_at, last_success_at, consecutive_failures) = ("
		"    SELECT CASE WHEN $3 IS NOT NULL AND l.id > s.id THEN s.started_at ELSE $2 END, "
		"      CASE WHEN $3 IS NULL THEN $2 ELSE l.last_success_at END, "
		"      CASE WHEN $3 IS NULL THEN 0 ELSE coalesce(l.consecutive_failures, 0) + $11 END "
		"    FROM (SELECT) AS one "
		"    LEFT JOIN catalog_store.last_scan l ON l.of_connection = s.connection_id), "
		"  error = $3, written = $4, changed = $5, removed = $6, unread = $7, warnings = $8, "
		"  read_ms = $9, write_ms = $10 "
		"WHERE id = $1",
		arg_int8(scan_id), arg_time(GetCurrentTimestamp()), arg_text(outcome->error),
		arg_int8(report->written), arg_int8(report->changed), arg_int8(report->removed),
		arg_jsonb(scan_report_unread_list(report)), arg_jsonb(scan_report_warning_list(report)),
		arg_count(outcome->read_ms), arg_count(outcome->write_ms),
		arg_int4(outcome->is_cancelled ? 0 : 1));
	prune(scan_id);
}
