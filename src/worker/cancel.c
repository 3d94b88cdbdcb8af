/*
 * cancel.c
 *		catalog_cancel_job(): ending a queued or running job of any kind.
 *
 * The stop function of the job's kind (see JobPolicy in job_kind.h) stops the work and waits until
 * it has stopped. Only then do we record the job as failed, so a job that finished first keeps its
 * own outcome. The cancelling session writes that record because the job's process may be unable
 * to: if the job runs in a user's session, the cancel aborts its whole transaction.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "pgstat.h"

#include "audit/audit.h"
#include "authz/caller.h"
#include "db/sql.h"
#include "json/jsonb_build.h"
#include "json/jsonb_values.h"
#include "worker/job_kinds.h"

/* The columns of find_job()'s row. */
enum
{
	JOB_KIND,
	JOB_STATUS,
	JOB_ERROR,
	JOB_HAS_ENDED,
	JOB_TARGET,
	JOB_REQUESTED_BY,
	JOB_REQUESTED_AT,
	JOB_DONE,
	JOB_TOTAL
};

/*
 * Return a job's row of catalog.jobs, or raise an error. This is also the access check: the view
 * shows a job only to its requester and to administrators, who are those who may cancel it. So a
 * hidden job and a missing one give the same error.
 */
static SqlRow
find_job(int64 id)
{
	SqlRows rows;

	/*
	 * Get fresh progress figures. The view reads them from the backends' status, which PostgreSQL
	 * caches for the whole transaction.
	 */
	pgstat_clear_backend_activity_snapshot();
	rows = sql_exec("SELECT kind, status, error, status IN ('succeeded', 'failed'), target, "
					"  requested_by, requested_at, done, coalesce(total, -1) "
					"FROM catalog.jobs WHERE id = $1",
					arg_int8(id));
	if (rows.count == 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("job " INT64_FORMAT " does not exist", id));
	return sql_row(rows, 0);
}

/*
 * Record a stopped job as failed, and return false if it had ended by itself.  A job that
 * ran in a session has lost its uncommitted row, so write one for those who poll it.
 */
static bool
record_cancel(int64 id, SqlRow job, const char *error)
{
	SqlArg done = arg_int8(row_int8(job, JOB_DONE));
	SqlArg total = arg_count(row_int8(job, JOB_TOTAL));

	return sql_exec("UPDATE catalog_store.job SET status = 'failed', error = $2, "
					"  finished_at = clock_timestamp(), done = $3, total = $4 "
					"WHERE id = $1 AND finished_at IS NULL",
					arg_int8(id), arg_text(error), done, total)
				   .count > 0 ||
		   sql_exec("INSERT INTO catalog_store.job (id, status, error, finished_at, done, total, "
					"  kind, requested_by, principal_id, requested_at, started_at) "
					"OVERRIDING SYSTEM VALUE "
					"SELECT $1, 'failed', $2, clock_timestamp(), $3, $4, "
					"  $5, $6, catalog_store.principal_of($6), $7, $7 "
					"WHERE NOT EXISTS (SELECT FROM catalog_store.job WHERE id = $1) "
					"ON CONFLICT DO NOTHING",
					arg_int8(id), arg_text(error), done, total, arg_text(row_text(job, JOB_KIND)),
					arg_text(row_text(job, JOB_REQUESTED_BY)),
					arg_time(row_int8(job, JOB_REQUESTED_AT)))
				   .count > 0;
}

PG_FUNCTION_INFO_V1(catalog_cancel_job);
Datum
catalog_cancel_job(PG_FUNCTION_ARGS)
{
	JsonbBuilder out = build_document();
	bool is_cancelled = false;
	SqlRow job;
	int64 id;

	if (PG_ARGISNULL(0))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("id cannot be null"));
	PreventCommandIfReadOnly("catalog_cancel_job()");
	id = PG_GETARG_INT64(0);
	job = find_job(id);

	if (!row_bool(job, JOB_HAS_ENDED))
	{
		const char *caller = caller_name();

		job_kind_named(row_text(job, JOB_KIND))->policy->stop(id, caller);
		is_cancelled = record_cancel(id, job, psprintf("the job was cancelled by \"%s\"", caller));
		job = find_job(id);
	}
	if (is_cancelled)
		audit_record("cancel_job", psprintf(INT64_FORMAT, id),
					 OBJECT_OF("kind", row_text(job, JOB_KIND), "target", row_text(job, JOB_TARGET),
							   "requested_by", row_text(job, JOB_REQUESTED_BY)),
					 NULL);

	build_int(&out, "job", id);
	build_string(&out, "kind", row_text(job, JOB_KIND));
	build_bool(&out, "cancelled", is_cancelled);
	build_string(&out, "status", row_text(job, JOB_STATUS));
	build_string(&out, "error", row_text(job, JOB_ERROR));
	PG_RETURN_JSONB_P(build_finish(&out));
}
