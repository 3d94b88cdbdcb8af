/*
 * scan.c
 *		One scan of one connection, in steps.
 *
 * Each step is a subtransaction. Those that only read are rolled back even when they
 * succeed, which releases their locks.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "base/scratch.h"
#include "connections/store.h"
#include "db/sql.h"
#include "db/subtransaction.h"
#include "jobs/jobs.h"
#include "jobs/progress.h"
#include "jobs/wakeup.h"
#include "json/arguments.h"
#include "lineage/bodies.h"
#include "lineage/views.h"
#include "scan/details.h"
#include "scan/log.h"
#include "scan/reconcile.h"
#include "scan/scan.h"
#include "scan/write_locks.h"

struct ScanRun
{
	MemoryContext context;
	int32 connection_id;
	bool in_session;
	TimestampTz started_at;
	int64 id; /* of its row in catalog_store.scan; in a session, 0 until the write */
	Connection *connection;
	ScanReport *report;
	Spool *listing;		  /* what the source has listed */
	ScanDetails *details; /* NULL if there are none to read */
	ScanOutcome outcome;
};

/* Load the connection and, for a background scan, claim its attempt. */
static void
load(void *argument)
{
	ScanRun *scan = argument;

	scan->connection = connection_load(scan->connection_id);
	if (!scan->in_session)
		scan->id = scan_log_claim_attempt(scan->connection_id);
}

ScanRun *
scan_begin(int32 connection_id, bool in_session)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext context = scratch_begin();
	ScanRun *scan = palloc(sizeof(ScanRun));
	ErrorData *error;

	*scan = (ScanRun){.context = context,
					  .connection_id = connection_id,
					  .in_session = in_session,
					  .started_at = GetCurrentTimestamp(),
					  .outcome = {.read_ms = -1, .write_ms = -1}};
	error = run_in_subtransaction(load, scan, SUBTRANSACTION_ROLL_BACK);
	if (error != NULL)
		ReThrowError(error);
	if (scan->connection == NULL || scan->connection->dropped || (!in_session && scan->id == 0))
	{
		scratch_end(context);
		return NULL;
	}

	scan->report = scan_report_begin(scan->connection);
	scan->listing = spool_begin(scan->report);
	MemoryContextSwitchTo(caller);
	return scan;
}

/*
 * Run a step, and return its error in the form that may be stored, or NULL. What the
 * step allocates in the current memory context is freed.
 */
static const char *
run_step(ScanRun *scan, SubtransactionBody step, SubtransactionEnd end)
{
	MemoryContext scratch = scratch_begin();
	const char *volatile problem = NULL;

	progress_scan_begin(scan->connection_id, scan->connection->name, scan->started_at,
						scan->in_session);
	PG_TRY();
	{
		ErrorData *error = run_in_subtransaction(step, scan, end);

		if (error != NULL)
			problem = MemoryContextStrdup(scan->context,
										  scan_report_line(scan->report, error_as_line(error)));
	}
	PG_FINALLY();
	{
		progress_scan_end();
	}
	PG_END_TRY();
	scratch_end(scratch);
	return problem;
}

static int64
milliseconds_since(TimestampTz start)
{
	return TimestampDifferenceMilliseconds(start, GetCurrentTimestamp());
}

static void
list(void *argument)
{
	ScanRun *scan = argument;
	const Source *source = scan->connection->source;

	if (source->list == NULL)
		elog(ERROR, "connections of kind \"%s\" are never scanned", source->kind);
	source->list(scan->connection, &scan->listing->sink);
}

void
scan_read(ScanRun *scan)
{
	TimestampTz start = GetCurrentTimestamp();

	scan->outcome.error = run_step(scan, list, SUBTRANSACTION_ROLL_BACK);
	scan->outcome.read_ms = milliseconds_since(start);
}

static void
plan_details(void *argument)
{
	ScanRun *scan = argument;
	MemoryContext caller = MemoryContextSwitchTo(scan->context);

	scan->details = details_plan(scan->listing);
	MemoryContextSwitchTo(caller);
}

void
scan_plan_details(ScanRun *scan)
{
	Assert(scan->outcome.read_ms >= 0);
	if (scan->outcome.error == NULL)
		run_step(scan, plan_details, SUBTRANSACTION_ROLL_BACK);
}

/* Store an API's schema document, unless it is unchanged. A new body gets a new version. */
static void
write_document(const Spool *listing)
{
	sql_exec(
		"INSERT INTO catalog_store.document AS d (connection_id, ref, media_type, body) "
		"SELECT $1, $2, $3, $4 WHERE NOT EXISTS ("
		"  SELECT FROM catalog_store.document "
		"  WHERE connection_id = $1 AND (ref::text, media_type, body) = ($2, $3, $4)) "
		"ON CONFLICT (connection_id) DO UPDATE "
		"SET ref = excluded.ref, media_type = $3, body = $4, updated_at = excluded.updated_at, "
		"  version = d.version + ((d.media_type, d.body) <> ($3, $4))::integer",
		arg_int4(listing->connection->id), arg_text(listing->document_ref),
		arg_text(listing->document_media_type),
		arg_datum(TEXTOID, PointerGetDatum(listing->document_body)));
}

/* Replace the comments on the connection's databases and schemas.  Unchanged rows stay. */
static void
write_space_comments(const Spool *listing)
{
	SqlArg refs = arg_datum(TEXTARRAYOID, text_array_of_list(listing->commented_spaces));
	SqlArg comments = arg_datum(TEXTARRAYOID, text_array_of_list(listing->space_comments));

	sql_exec(
		"DELETE FROM catalog_store.space_comment WHERE ref = ANY (ARRAY("
		"  SELECT ref FROM (SELECT ref, comment FROM catalog_store.space_comment WHERE connection_id = $1 "
		"                   EXCEPT SELECT * FROM unnest($2, $3)) outdated))",
		arg_int4(listing->connection->id), refs, comments);
	if (listing->commented_spaces != NIL)
		sql_exec("INSERT INTO catalog_store.space_comment SELECT $1, * FROM unnest($2, $3) "
				 "ON CONFLICT DO NOTHING",
				 arg_int4(listing->connection->id), refs, comments);
}

static void
write_listing(void *argument)
{
	ScanRun *scan = argument;

	progress_scan_phase(PHASE_WRITING, scan->listing->dataset_count);
	write_lock_connection(scan->connection);
	if (connection_require(scan->connection->name)->revision != scan->connection->revision)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("connection \"%s\" was altered during the scan", scan->connection->name));

	reconcile_listing(scan->listing);
	write_space_comments(scan->listing);
	dependencies_write(&scan->listing->dependencies, scan->connection);
	views_record(scan->connection, scan->report->has_changes);
	bodies_record(scan->connection, scan->report->has_changes);
	if (scan->listing->document_ref != NULL)
		write_document(scan->listing);
}

/*
 * Queue a job that profiles the connection's tables, if its option "profile" is on and no such job
 * is queued already. This is done after a failed scan too, because the job also runs the quality
 * checks, which then record that the source was unavailable.
 */
static void
request_profiles(const Connection *connection)
{
	if (connection->source->open_table == NULL ||
		!object_has(&connection->options->root, "profile"))
		return;
	if (sql_exec("SELECT FROM catalog_store.connection c "
				 "WHERE id = $1 AND options @> '{\"profile\": true}' AND NOT EXISTS ("
				 "  SELECT FROM catalog_store.job WHERE target = c.name AND finished_at IS NULL "
				 "    AND kind = 'profile' AND status = 'queued')",
				 arg_int4(connection->id))
			.count == 0)
		return;
	jobs_queue("profile", connection->name, NULL);
	wakeup_at_commit();
}

void
scan_write(ScanRun *scan)
{
	TimestampTz start = GetCurrentTimestamp();

	Assert(scan->outcome.read_ms >= 0);
	if (scan->outcome.error == NULL)
	{
		scan->outcome.error = run_step(scan, write_listing, SUBTRANSACTION_COMMIT);
		scan->outcome.write_ms = milliseconds_since(start);
	}
	spool_end(scan->listing);

	if (scan->outcome.error == NULL)
		scan->outcome.report = scan->report;
	else
		scan->details = NULL;
	if (scan->in_session)
		scan->id =
			scan_log_attempt(scan->connection_id, scan->connection->revision, scan->started_at);
	scan_log_finish(scan->id, &scan->outcome);
	request_profiles(scan->connection);
}

static void
describe(void *argument)
{
	details_read(((ScanRun *) argument)->details);
}

void
scan_describe(ScanRun *scan)
{
	if (scan->details != NULL)
		run_step(scan, describe, SUBTRANSACTION_ROLL_BACK);
}

static void
write_details(void *argument)
{
	const ScanRun *scan = argument;

	details_write(scan->details, scan->id);
}

/*
 * An error in storing the details is ignored, since the next scan asks for the same details again.
 */
void
scan_write_details(ScanRun *scan)
{
	Assert(scan->id != 0);
	if (scan->details != NULL)
		run_step(scan, write_details, SUBTRANSACTION_COMMIT);
}

static void
follow_renames(void *argument)
{
	const ScanRun *scan = argument;

	sql_exec("SELECT catalog_store.follow_due_renames(id) FROM catalog_store.connection "
			 "WHERE id = $1 AND dropped_at IS NULL AND options @> '{\"follow_renames\": true}'",
			 arg_int4(scan->connection_id));
}

bool
scan_follows_renames(const ScanRun *scan)
{
	return scan->outcome.error == NULL &&
		   object_has(&scan->connection->options->root, "follow_renames");
}

/* The scan has succeeded whatever happens here, and the renames stay listed. */
void
scan_follow_renames(ScanRun *scan)
{
	const char *problem = run_step(scan, follow_renames, SUBTRANSACTION_COMMIT);

	if (problem != NULL)
		ereport(WARNING, errmsg("the renames of connection \"%s\" were not followed: %s",
								scan->connection->name, problem));
}

const char *
scan_connection_name(const ScanRun *scan)
{
	return scan->connection->name;
}

void
scan_end(ScanRun *scan)
{
	MemoryContextDelete(scan->context);
}
