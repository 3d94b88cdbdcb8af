/*
 * run_checks.c
 *		catalog_run_checks(): running the checks of a dataset, or of a data product's assets.
 *
 * A check counts the rows of a table that break its quality rules (checks.h). A data product
 * is a named group of datasets, which are called its assets.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "audit/audit.h"
#include "db/provider.h"
#include "jobs/jobs.h"
#include "jobs/progress.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "profile/checks.h"

/*
 * Return the product's assets that the caller may check. Other visible assets are
 * added to *skipped with the reason; hidden ones are not mentioned at all.
 */
static List *
assets_to_check(const Caller *caller, const char *product, List **skipped)
{
	SqlRows rows = sql_exec("SELECT dataset::text FROM catalog_store.product_dataset "
							"WHERE catalog_store.same_ref(product, $1) "
							"  AND catalog.caller_sees(dataset) ORDER BY dataset_id",
							arg_text(product));

	/* A product with no visible asset has nothing to check, so the capability alone is enough. */
	bool may_any = rows.count == 0 && caller_may_anywhere(caller, "profile");
	List *targets = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		ProfileTarget *target = profile_target_load(row_text(sql_row(rows, i), 0));
		bool may = target != NULL && caller_may_on_ref(caller, "profile", target->ref);

		may_any |= may;
		if (may && target->unreadable_reason == NULL)
			targets = lappend(targets, target);
		else if (target != NULL)
			*skipped = lappend(*skipped, OBJECT_OF("dataset", target->ref, "reason",
												   may ? target->unreadable_reason
													   : "the caller may not profile it"));
	}
	if (!may_any)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to check \"%s\"", product),
				errdetail("It takes the right to profile one of its assets."));
	return targets;
}

PG_FUNCTION_INFO_V1(catalog_run_checks);
Datum
catalog_run_checks(PG_FUNCTION_ARGS)
{
	Ref given = ref_parse(required_text_argument(fcinfo, 0, "ref"));
	Caller caller = caller_load();
	CurationViewer viewer = viewer_begin(&caller);
	List *skipped = NIL;
	List *runs;
	List *targets;
	const char *ref;
	Jsonb *report;
	int64 job;

	provider_require("run checks");
	if (given.entity != REF_DATASET && given.entity != REF_DATA_PRODUCT)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot check \"%s\": it is neither a dataset nor a data product",
					   ref_print(&given)));
	ref = target_find(&viewer, given, PRESENT_ONLY).ref;
	targets = given.entity == REF_DATASET
				  ? list_make1(profile_target_require(&caller, given, "check"))
				  : assets_to_check(&caller, ref, &skipped);
	PreventCommandIfReadOnly("catalog_run_checks()");

	/* Run all checks before storing any result, so no row is locked while a source works. */
	job = jobs_begin("checks", ref);
	runs = checks_load(targets);
	for (int i = 0; i < list_length(runs); i++)
	{
		progress_job(i, list_length(runs));
		checks_evaluate(list_nth(runs, i));
	}
	report = checks_store(runs);
	report =
		row_jsonb(sql_row(sql_exec("SELECT catalog_store.checks_report($1, $2, $3)", arg_text(ref),
								   arg_jsonb(report), arg_jsonb(jsonb_of_list(skipped))),
						  0),
				  0);
	jobs_succeed(job, OBJECT_OF("status", member_string(report, "status")));
	audit_note_write();
	PG_RETURN_JSONB_P(report);
}
