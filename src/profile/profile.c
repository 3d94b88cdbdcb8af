/*
 * profile.c
 *		catalog_profile() and catalog_request_profile(), and the storing of a profile.
 *
 * measure.c does the measuring, and worker/profile_job.c runs the requested profiles.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "audit/audit.h"
#include "connections/holds.h"
#include "jobs/jobs.h"
#include "jobs/wakeup.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "profile/profile.h"
#include "sensitivity/follow.h"
#include "text/duration.h"

#define DEFAULT_SAMPLE_ROWS 30000
#define MIN_SAMPLE_ROWS 100
#define MAX_ROWS INT64CONST(1000000000000)

ProfileOptions
profile_options(Jsonb *given)
{
	static const char *const keys[] = {"timeout", "exact_rows", "sample_rows", NULL};
	JsonbValue values[lengthof(keys)];
	ProfileOptions options = {.counts_progress = given != NULL};
	const char *timeout;

	object_read(&(given != NULL ? given : jsonb_of_text("{}"))->root, keys, values, "option");
	if ((timeout = option_string(&values[0], "timeout")) != NULL)
		options.timeout_ms = duration_parse(timeout, "timeout", 1, DAY_MS);
	options.exact_rows = option_count(&values[1], "exact_rows", -1, MAX_ROWS);
	options.sample_rows = option_count(&values[2], "sample_rows", DEFAULT_SAMPLE_ROWS, MAX_ROWS);
	if (options.sample_rows < MIN_SAMPLE_ROWS)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"sample_rows\" must be at least %d", MIN_SAMPLE_ROWS));
	return options;
}

Jsonb *
profile_store(const ProfileTarget *target, Jsonb *measures)
{
	CurationEdit *edit = edit_begin_maintenance("profile");
	Jsonb *summary = NULL;

	if (profile_target_claim(target, edit))
	{
		edit_load(edit);
		profile_target_store_status(target);
		if (measures != NULL)
			summary =
				row_jsonb(sql_row(sql_exec("SELECT catalog_store.store_profile($1, $2, $3, $4, $5)",
										   arg_int8(target->id), arg_int4(target->version),
										   arg_time(target->status_read_at),
										   arg_jsonb(target->status), arg_jsonb(measures)),
								  0),
						  0);

		/* A column that this table copies may be classified by a transaction that is still open. */
		if (measures != NULL)
			labels_follow_datasets(list_make1(unconstify(char *, target->ref)));
	}
	edit_end(edit);
	return summary;
}

/* Load the table that the first argument names, if the caller may profile it. */
static ProfileTarget *
target_argument(FunctionCallInfo fcinfo)
{
	Caller caller = caller_load();
	ProfileTarget *target = profile_target_require(
		&caller, ref_parse(required_text_argument(fcinfo, 0, "ref")), "profile");

	PreventCommandIfReadOnly("profiling");
	return target;
}

PG_FUNCTION_INFO_V1(catalog_profile);
Datum
catalog_profile(PG_FUNCTION_ARGS)
{
	ProfileOptions options = profile_options(object_argument(fcinfo, 1, "options"));
	ProfileTarget *target = target_argument(fcinfo);
	int64 job = jobs_begin("profile", target->ref);
	Jsonb *measures;
	Jsonb *profile;

	profile_target_connect(target, options.timeout_ms);
	profile_target_read_status(target);
	measures = profile_measure(target, &options);
	profile_target_disconnect(target);
	jobs_succeed(job, profile_store(target, measures));
	audit_note_write();

	profile = row_jsonb(
		sql_row(sql_exec("SELECT catalog_store.shown_profile($1)", arg_int8(target->id)), 0), 0);
	if (profile == NULL)
		PG_RETURN_NULL();
	PG_RETURN_JSONB_P(profile);
}

/* Queue a profile. If the caller's identical request is still queued, return that job. */
PG_FUNCTION_INFO_V1(catalog_request_profile);
Datum
catalog_request_profile(PG_FUNCTION_ARGS)
{
	Jsonb *options = object_argument(fcinfo, 1, "options");
	JsonbBuilder out = build_document();
	const ProfileTarget *target;
	SqlRows duplicates;

	/* Refuse bad options here, since the worker cannot report them to the caller. */
	profile_options(options);
	target = target_argument(fcinfo);
	connection_hold(target->connection->id);
	duplicates = sql_exec("SELECT id FROM catalog_store.job "
						  "WHERE target = $1 AND finished_at IS NULL AND status = 'queued' "
						  "  AND kind = 'profile' AND options = $2 "
						  "  AND principal_id = ANY (catalog.caller_as_author())",
						  arg_text(target->ref), arg_jsonb(options));
	build_int(&out, "job",
			  duplicates.count > 0 ? row_int8(sql_row(duplicates, 0), 0)
								   : jobs_queue("profile", target->ref, options));
	build_string(&out, "ref", target->ref);
	build_string(&out, "status", "queued");
	audit_note_write();
	wakeup_at_commit();
	PG_RETURN_JSONB_P(build_finish(&out));
}
