/*
 * index_maintenance.c
 *		Scheduled maintenance of the search index, and catalog_reindex().
 *
 * This decides when the changed entries in search_queue are merged into the index, and when the
 * whole index is rebuilt. index_writer.c does the work.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/timestamp.h"

#include "authz/caller.h"
#include "db/locks.h"
#include "db/settings.h"
#include "db/subtransaction.h"
#include "json/jsonb_build.h"
#include "search/backlog.h"
#include "search/index_maintenance.h"
#include "search/index_writer.h"

#define RETRY_BUSY_SECONDS 2
#define RETRY_FAILED_SECONDS 60

/* Add seconds to a time.  DT_NOEND stays as it is. */
static TimestampTz
seconds_after(TimestampTz time, int seconds)
{
	return time == DT_NOEND ? time : time + seconds * USECS_PER_SEC;
}

/* The argument and the result of run_due_maintenance. */
typedef struct Maintenance
{
	bool in_procedure;
	TimestampTz next;
} Maintenance;

/*
 * Merge or rebuild if either is due, and set the time of the next check.  A CALL does not wait
 * for catalog.index_reconcile_interval, because whoever schedules it has chosen the interval.
 */
static void
run_due_maintenance(void *argument)
{
	Maintenance *maintenance = argument;
	TimestampTz now = GetCurrentTimestamp();
	TimestampTz rebuild_at = seconds_after(index_rebuilt_at(), setting_index_sync_seconds);
	TimestampTz merge_at = seconds_after(
		backlog_read().oldest, maintenance->in_procedure ? 0 : setting_index_reconcile_seconds);
	bool rebuilds = rebuild_at <= now;

	maintenance->next =
		seconds_after(now, Min(setting_index_reconcile_seconds, setting_index_sync_seconds));
	if (!rebuilds && merge_at > now && !backlog_is_urgent() && !index_needs_merging())
		maintenance->next = Min(maintenance->next, Min(merge_at, rebuild_at));
	else if (lock_try(LOCK_INDEX, 0))
		index_merge_queue(rebuilds ? MERGE_REBUILD : MERGE_IN_BACKGROUND);
	else
		maintenance->next = seconds_after(now, RETRY_BUSY_SECONDS);
}

/*
 * An error is only logged as a warning, so that the scheduler goes on with its scans.  Without
 * maintenance, searches get slower but stay correct.
 */
TimestampTz
index_maintain(bool in_procedure)
{
	Maintenance maintenance = {in_procedure, 0};
	ErrorData *error =
		run_in_subtransaction(run_due_maintenance, &maintenance, SUBTRANSACTION_COMMIT);

	if (error == NULL)
		return maintenance.next;
	ereport(WARNING, errmsg("could not update the search index: %s", error_as_line(error)));
	return seconds_after(GetCurrentTimestamp(), RETRY_FAILED_SECONDS);
}

/* Rebuild the index now, after waiting for any merge that is running. */
PG_FUNCTION_INFO_V1(catalog_reindex);
Datum
catalog_reindex(PG_FUNCTION_ARGS)
{
	JsonbBuilder out = build_document();

	caller_require_admin("rebuild the search index");
	PreventCommandIfReadOnly("catalog_reindex()");
	lock_wait(LOCK_INDEX, 0);
	build_int(&out, "indexed", index_merge_queue(MERGE_REBUILD));
	PG_RETURN_JSONB_P(build_finish(&out));
}
