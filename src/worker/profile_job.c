/*
 * profile_job.c
 *		Running a job of the kind "profile": profiles and quality checks in the background.
 *
 * A job with options profiles the one table that a user asked for.  A job without them
 * is queued by a scan: it profiles all tables of the connection, and runs the checks of
 * those that belong to a data product.
 *
 * One transaction reads what the catalog has stored about a table, and a later one stores the
 * results.  The source is queried between them, so no lock on our tables is held meanwhile.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "db/provider.h"
#include "db/subtransaction.h"
#include "jobs/jobs.h"
#include "jobs/progress.h"
#include "json/jsonb_values.h"
#include "profile/checks.h"
#include "profile/profile.h"
#include "text/utf8.h"
#include "worker/process.h"
#include "worker/profile_job.h"
#include "worker/transaction.h"

/* The profile of one table, while it is made. */
typedef struct TableRun
{
	ProfileTarget *target;
	ProfileOptions options;
	bool skips_unchanged; /* do not measure a table whose rows are as they were */
	Jsonb *measures;	  /* NULL if the table was skipped, or failed */
	Jsonb *summary;		  /* the job's result */
	const char *error;
	bool is_unreachable; /* the error came from connecting to the source */
} TableRun;

/* The totals of a job that profiles a whole connection. */
typedef struct ConnectionRun
{
	MemoryContext context; /* outlives each table's scratch context */
	int64 profiled;
	int64 unchanged;
	int64 failed;
	int64 checked;
	List *errors; /* a Jsonb for each of the first tables that failed */

	/* Why the source is unreachable, or NULL.  Checks still run then, to record the outage. */
	const char *outage;
} ConnectionRun;

static void
measure(void *argument)
{
	TableRun *run = argument;
	ProfileTarget *target = run->target;

	run->is_unreachable = true;
	profile_target_connect(target, run->options.timeout_ms);
	run->is_unreachable = false;
	profile_target_read_status(target);
	if (!run->skips_unchanged || target->profiled_fingerprint == NULL ||
		!same_text(target->profiled_fingerprint, member_string(target->status, "fingerprint")))
		run->measures = profile_measure(target, &run->options);
}

static void
store_profile(void *argument)
{
	TableRun *run = argument;

	run->summary = profile_store(run->target, run->measures);
}

static void
store_checks(void *checks)
{
	checks_store(list_make1(checks));
}

/* Run a step unless an earlier one has failed, and make its error the table's. */
static void
run_step(TableRun *run, SubtransactionBody step, SubtransactionEnd end)
{
	const ErrorData *error = run->error == NULL ? run_in_subtransaction(step, run, end) : NULL;

	if (error != NULL)
		run->error = profile_target_error_text(run->target, error);
	profile_target_disconnect(run->target);
}

/*
 * Profile the one table that a user asked for, and record the job's outcome.
 *
 * This function, profile_connection_table() and profile_connection() are called inside a
 * transaction, commit it, and return true inside a later one. If the extension is dropped meanwhile
 * they return false, and there is no transaction for the caller to commit.
 */
static bool
profile_requested_table(int64 job, const char *ref, Jsonb *options)
{
	TableRun run = {.target = profile_target_load(ref), .options = profile_options(options)};

	if (run.target == NULL || run.target->unreadable_reason != NULL)
	{
		jobs_fail(job,
				  psprintf("cannot profile \"%s\": %s", ref,
						   run.target != NULL ? run.target->unreadable_reason : "it was purged"));
		return true;
	}
	worker_transaction_commit();
	run_step(&run, measure, SUBTRANSACTION_ROLL_BACK);
	if (!worker_transaction_begin())
		return false;
	run_step(&run, store_profile, SUBTRANSACTION_COMMIT);
	if (run.error != NULL)
		jobs_fail(job, run.error);
	else
		jobs_succeed(job, run.summary);
	return true;
}

static void
count_table(ConnectionRun *totals, const TableRun *run)
{
	MemoryContext caller = MemoryContextSwitchTo(totals->context);

	if (run->error == NULL && run->measures != NULL)
		totals->profiled++;
	else if (run->error == NULL)
		totals->unchanged++;
	else if (totals->failed++ < MAX_LISTED_WARNINGS)
		totals->errors =
			lappend(totals->errors, OBJECT_OF("dataset", run->target->ref, "error", run->error));
	if (run->is_unreachable)
		totals->outage = pstrdup(run->error);
	MemoryContextSwitchTo(caller);
}

/* Profile one of a connection's tables, and check it if it belongs to a data product. */
static bool
profile_connection_table(ConnectionRun *totals, const char *ref, bool is_asset)
{
	TableRun run = {.target = profile_target_load(ref),
					.options = profile_options(NULL),
					.skips_unchanged = true,
					.error = totals->outage};
	CheckRun *checks;

	/* The table may have been removed, or the option turned off, since the job began. */
	if (run.target == NULL || run.target->unreadable_reason != NULL ||
		!jsonb_same(member_of(run.target->connection->options, "profile"), jsonb_of_text("true")))
		return true;
	checks = is_asset && provider_is_on() ? linitial(checks_load(list_make1(run.target))) : NULL;
	worker_transaction_commit();

	run_step(&run, measure, SUBTRANSACTION_ROLL_BACK);
	if (checks != NULL)
		checks_evaluate(checks);

	if (!worker_transaction_begin())
		return false;
	run_step(&run, store_profile, SUBTRANSACTION_COMMIT);
	if (checks != NULL)
	{
		const ErrorData *error = run_in_subtransaction(store_checks, checks, SUBTRANSACTION_COMMIT);

		if (error == NULL)
			totals->checked++;
		else if (run.error == NULL)
			run.error = profile_target_error_text(run.target, error);
	}
	count_table(totals, &run);
	return true;
}

static Jsonb *
connection_summary_of(const ConnectionRun *totals)
{
	JsonbBuilder out = build_document();

	build_int(&out, "profiled", totals->profiled);
	build_int(&out, "unchanged", totals->unchanged);
	build_int(&out, "failed", totals->failed);
	build_int(&out, "checked", totals->checked);
	build_jsonb(&out, "errors",
				totals->errors != NIL ? jsonb_of_list(totals->errors) : jsonb_of_text("[]"));
	return build_finish(&out);
}

static bool
profile_connection(int64 job, const char *name)
{
	SqlRows tables = sql_bulk(
		"SELECT d.ref, d.id IN (SELECT dataset_id FROM catalog_store.product_dataset) "
		"FROM catalog_store.connection c JOIN catalog_store.dataset d ON d.connection_id = c.id "
		"WHERE c.name = $1 AND d.scanned AND d.removed_at IS NULL AND d.class = 'data' "
		"ORDER BY d.path",
		arg_text(name));
	ConnectionRun totals = {.context = CurrentMemoryContext};

	for (int64 i = 0; i < tables.count; i++)
	{
		MemoryContext scratch = scratch_begin();
		SqlRow table = sql_row(tables, i);
		bool is_installed;

		CHECK_FOR_INTERRUPTS();
		process_reload_config();
		progress_job(i, tables.count);
		is_installed = profile_connection_table(&totals, row_text(table, 0), row_bool(table, 1));
		scratch_end(scratch);
		if (!is_installed)
			return false;
	}
	if (totals.outage != NULL)
		jobs_fail(job, totals.outage);
	else
		jobs_succeed(job, connection_summary_of(&totals));
	return true;
}

void
profile_job_run(const JobTask *task)
{
	if (!worker_transaction_begin())
		return;
	if (task->options != NULL ? profile_requested_table(task->job, task->target, task->options)
							  : profile_connection(task->job, task->target))
		worker_transaction_commit();
}
