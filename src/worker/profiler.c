/*
 * profiler.c
 *		Profiles and checks in the background.
 *
 * A job is one table that somebody asked for, or all tables of a connection after
 * its scan.  Each sort has a lane with one worker, so that a request never waits
 * for a whole connection.  A job is committed as running before it reaches a
 * source, so one that crashes the server is not tried again.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "pgstat.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "db/locks.h"
#include "db/provider.h"
#include "db/subtransaction.h"
#include "jobs/jobs.h"
#include "jobs/progress.h"
#include "json/jsonb_values.h"
#include "profile/checks.h"
#include "profile/profile.h"
#include "text/utf8.h"
#include "worker/process.h"
#include "worker/profiler.h"

#define QUEUED_IN_LANE                                                                             \
	"FROM catalog_store.job WHERE finished_at IS NULL AND status = 'queued' AND kind = 'profile' " \
	"AND (options IS NULL) = $1 "

extern PGDLLEXPORT void catalog_profiler_main(Datum database);

typedef enum Lane
{
	LANE_TABLES,
	LANE_CONNECTIONS,
	LANE_COUNT
} Lane;

/* The work on one table. */
typedef struct Visit
{
	Survey *survey;
	ProfileOptions options;
	bool skips_unchanged;
	Jsonb *measures;
	Jsonb *summary;
	const char *error;
	bool is_unreachable;
} Visit;

/* The work on all tables of a connection. */
typedef struct Sweep
{
	MemoryContext context;
	int64 profiled;
	int64 unchanged;
	int64 failed;
	int64 checked;
	List *errors;
	const char *outage; /* once the source is gone, only checks go on: they record that */
} Sweep;

static void
measure(void *argument)
{
	Visit *visit = argument;
	Survey *survey = visit->survey;

	visit->is_unreachable = true;
	survey_connect(survey, visit->options.timeout_ms);
	visit->is_unreachable = false;
	survey_look(survey);
	if (!visit->skips_unchanged || survey->profiled_fingerprint == NULL ||
		!same_text(survey->profiled_fingerprint, member_string(survey->look, "fingerprint")))
		visit->measures = profile_measure(survey, &visit->options);
}

static void
keep(void *argument)
{
	Visit *visit = argument;

	visit->summary = profile_keep(visit->survey, visit->measures);
}

static void
keep_checks(void *checks)
{
	checks_keep(list_make1(checks));
}

static void
attempt(Visit *visit, SubtransactionBody body, SubtransactionEnd end)
{
	const ErrorData *error = visit->error == NULL ? run_in_subtransaction(body, visit, end) : NULL;

	if (error != NULL)
		visit->error = survey_error_text(visit->survey, error);
	survey_disconnect(visit->survey);
}

/* Each of these two begins within a step, and returns whether it ends within one. */
static bool
profile_table(int64 job, const char *ref, Jsonb *options)
{
	Visit visit = {.survey = survey_load(ref), .options = profile_options(options)};

	if (visit.survey == NULL || visit.survey->obstacle != NULL)
	{
		jobs_fail(job, psprintf("cannot profile \"%s\": %s", ref,
								visit.survey != NULL ? visit.survey->obstacle : "it was purged"));
		return true;
	}
	step_commit();
	attempt(&visit, measure, SUBTRANSACTION_ROLL_BACK);
	if (!step_begin())
		return false;
	attempt(&visit, keep, SUBTRANSACTION_COMMIT);
	if (visit.error != NULL)
		jobs_fail(job, visit.error);
	else
		jobs_succeed(job, visit.summary);
	return true;
}

static void
count_visit(Sweep *sweep, const Visit *visit)
{
	MemoryContext caller = MemoryContextSwitchTo(sweep->context);

	if (visit->error == NULL)
		++*(visit->measures != NULL ? &sweep->profiled : &sweep->unchanged);
	else if (sweep->failed++ < MAX_LISTED_WARNINGS)
		sweep->errors =
			lappend(sweep->errors, OBJECT_OF("dataset", visit->survey->ref, "error", visit->error));
	if (visit->is_unreachable)
		sweep->outage = pstrdup(visit->error);
	MemoryContextSwitchTo(caller);
}

static bool
sweep_table(Sweep *sweep, const char *ref, bool is_asset)
{
	Visit visit = {.survey = survey_load(ref),
				   .options = profile_options(NULL),
				   .skips_unchanged = true,
				   .error = sweep->outage};
	CheckRun *checks;
	const ErrorData *error;

	if (visit.survey == NULL || visit.survey->obstacle != NULL ||
		!jsonb_same(member_of(visit.survey->connection->options, "profile"), jsonb_of_text("true")))
		return true;
	checks = is_asset && provider_is_on() ? checks_load(visit.survey) : NULL;
	step_commit();
	attempt(&visit, measure, SUBTRANSACTION_ROLL_BACK);
	if (checks != NULL)
		checks_evaluate(checks);
	if (!step_begin())
		return false;
	attempt(&visit, keep, SUBTRANSACTION_COMMIT);
	if (checks != NULL &&
		(error = run_in_subtransaction(keep_checks, checks, SUBTRANSACTION_COMMIT)) != NULL)
		visit.error = visit.error != NULL ? visit.error : survey_error_text(visit.survey, error);
	else if (checks != NULL)
		sweep->checked++;
	count_visit(sweep, &visit);
	return true;
}

static Jsonb *
sweep_summary(const Sweep *sweep)
{
	Builder out = build_document();

	build_int(&out, "profiled", sweep->profiled);
	build_int(&out, "unchanged", sweep->unchanged);
	build_int(&out, "failed", sweep->failed);
	build_int(&out, "checked", sweep->checked);
	build_jsonb(&out, "errors",
				sweep->errors != NIL ? jsonb_of_list(sweep->errors) : jsonb_of_text("[]"));
	return build_finish(&out);
}

static bool
profile_connection(int64 job, const char *name)
{
	SqlRows tables = sql_bulk(
		"SELECT d.ref, d.id IN (SELECT dataset_id FROM catalog_store.product_dataset) "
		"FROM catalog_store.connection c JOIN catalog_store.dataset d ON d.connection_id = c.id "
		"WHERE c.name = $1 AND d.scanned AND d.removed_at IS NULL ORDER BY d.path",
		arg_text(name));
	Sweep sweep = {.context = CurrentMemoryContext};
	bool is_in_step = true;

	for (int64 i = 0; i < tables.count && is_in_step; i++)
	{
		MemoryContext scratch = scratch_begin();

		CHECK_FOR_INTERRUPTS();
		process_reload();
		progress_job(i, tables.count);
		is_in_step =
			sweep_table(&sweep, row_text(sql_row(tables, i), 0), row_bool(sql_row(tables, i), 1));
		scratch_end(scratch);
	}
	if (is_in_step && sweep.outage != NULL)
		jobs_fail(job, sweep.outage);
	else if (is_in_step)
		jobs_succeed(job, sweep_summary(&sweep));
	return is_in_step;
}

/* False when there is none left. */
static bool
run_next(Lane lane)
{
	SqlRows rows;
	bool is_in_step = step_begin();

	if (!is_in_step)
		return false;
	rows = sql_exec("SELECT id, target, options " QUEUED_IN_LANE
					"ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED",
					arg_bool(lane == LANE_CONNECTIONS));
	if (rows.count > 0)
	{
		int64 job = row_int8(sql_row(rows, 0), 0);
		const char *target = row_text(sql_row(rows, 0), 1);
		Jsonb *options = jsonb_copy(row_jsonb(sql_row(rows, 0), 2));

		jobs_start(job);
		if (MyBackendType == B_BG_WORKER)
			pgstat_report_activity(STATE_RUNNING, psprintf("profile of %s", target));
		is_in_step = lane == LANE_CONNECTIONS ? profile_connection(job, target)
											  : profile_table(job, target, options);
	}
	if (is_in_step)
		step_commit();
	return is_in_step && rows.count > 0;
}

static void
run_lane(Lane lane)
{
	MemoryContext scratch = scratch_begin();

	while (run_next(lane))
		scratch_reset(scratch);
	scratch_end(scratch);
}

void
profiler_run(void)
{
	for (Lane lane = 0; lane < LANE_COUNT; lane++)
		run_lane(lane);
}

Backlog
profiler_review(bool may_start)
{
	Backlog backlog = BACKLOG_NONE;

	for (Lane lane = 0; lane < LANE_COUNT; lane++)
	{
		if (sql_exec("SELECT " QUEUED_IN_LANE "LIMIT 1", arg_bool(lane == LANE_CONNECTIONS))
				.count == 0)
			continue;
		if (may_start &&
			(lock_is_held(LOCK_PROFILING, lane) ||
			 process_start("profile worker", "catalog_profiler_main", MyDatabaseId, lane) != NULL))
			backlog = Max(backlog, BACKLOG_IN_HAND);
		else
			backlog = BACKLOG_UNSTAFFED;
	}
	return backlog;
}

void
catalog_profiler_main(Datum database)
{
	Lane lane = process_connect();

	if (lock_try_session(LOCK_PROFILING, lane))
		run_lane(lane);
	process_finish();
}
