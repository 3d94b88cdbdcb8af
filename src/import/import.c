/*
 * import.c
 *		The start and the end of an import, which are the same for every source.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/timestamp.h"

#include "audit/audit.h"
#include "authz/caller.h"
#include "connections/holds.h"
#include "curation/input.h"
#include "db/batch.h"
#include "db/locks.h"
#include "db/provider.h"
#include "import/import.h"
#include "jobs/jobs.h"
#include "jobs/progress.h"
#include "json/jsonb_values.h"
#include "net/waiting.h"

#define NOTICE_EVERY_MS 5000

void
import_read_options(Import *import, const JsonbValue *values)
{
	static const char *const sources[] = {"datahub", "dbt", NULL};
	List *given = input_list(&values[1]);

	import->dry_run = input_flag(&values[0], "dry_run");
	for (int i = 0; i < list_length(given); i++)
		import->overwritten =
			lappend(import->overwritten,
					pstrdup(input_choice(list_nth(given, i), sources, "source to overwrite")));
	import->mapping = targets_read_mapping(&values[2]);
}

static bool
try_lock(const Import *import)
{
	if (import->has_definitions)
		return lock_try(LOCK_IMPORT, 0);
	Assert(import->connection_id != 0);
	return lock_try_share(LOCK_IMPORT, 0) && lock_try(LOCK_IMPORT, import->connection_id);
}

void
import_begin(Import *import, const char *id_key)
{
	provider_require("import");
	PreventCommandIfReadOnly("an import");
	if (!try_lock(import))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("another import is running"),
				errhint("The view catalog.imports shows how far it has come."));

	import->job = jobs_begin("import", import->url);
	import->id = jobs_current();
	import->report = report_empty(id_key);
	import->definitions = map_create();
	import->dry_run_links = map_create();
	import->notice_at = deadline_after(NOTICE_EVERY_MS);
	sql_exec("INSERT INTO catalog_store.import (id, dry_run, source, scope, url, started_by) "
			 "VALUES ($1, $2, $3, $4, $5, $6)",
			 arg_int8(import->id), arg_bool(import->dry_run), arg_text(import->source),
			 arg_text(import->scope), arg_text(import->url), arg_text(caller_name()));
}

void
import_begin_writing(Import *import)
{
	Assert(import->id != 0);
	import->targets =
		targets_load(import->connection_id, import->mapping, import->source, import->scope);

	/* Keep the datasets that were loaded from being purged until we commit. */
	for (int i = 0; i < list_length(import->targets.all) && !import->dry_run; i++)
		connection_hold(((const ImportTarget *) list_nth(import->targets.all, i))->connection_id);
}

void
import_progress(Import *import, const char *doing, int64 done, int64 total)
{
	progress_job(done, total);
	if (!deadline_passed(import->notice_at))
		return;
	import->notice_at = deadline_after(NOTICE_EVERY_MS);
	ereport(NOTICE, total < 0 ? errmsg("import: %s, %lld so far", doing, (long long) done)
							  : errmsg("import: %s, %lld of %lld", doing, (long long) done,
									   (long long) total));
}

void
import_remember_targets(Import *import, const List *targets)
{
	static const char *const statements[] = {
		"INSERT INTO catalog_store.import_target "
		"SELECT id, $2, $3 FROM unnest($1) AS r (id bigint) ON CONFLICT DO NOTHING",
		NULL};
	RowBatch *batch;

	if (import->dry_run || targets == NIL)
		return;
	batch = batch_create_inserts(
		statements, (const SqlArg[]){arg_text(import->source), arg_text(import->scope), {0}});
	for (int i = 0; i < list_length(targets); i++)
		batch_add(batch, arg_int8(((const ImportTarget *) list_nth(targets, i))->id));
	batch_flush(batch);
}

Jsonb *
import_finish(Import *import)
{
	JsonbBuilder brief = build_document();
	JsonbBuilder out = build_document();
	Jsonb *summary;
	Jsonb *report;

	Assert(import->id == jobs_current());
	build_int(&brief, "import_id", import->id);
	build_string(&brief, "source", import->source);
	build_bool(&brief, "dry_run", import->dry_run);
	summary = build_finish(&brief);

	build_members(&out, summary);
	report_build(&import->report, &out);
	report = build_finish(&out);

	sql_exec("UPDATE catalog_store.import SET finished_at = clock_timestamp(), report = $2 "
			 "WHERE id = $1",
			 arg_int8(import->id), arg_jsonb(report));
	if (!import->dry_run)
		audit_record("import", import->url != NULL ? import->url : import->scope, NULL, summary);
	jobs_succeed(import->job, summary);
	return report;
}
