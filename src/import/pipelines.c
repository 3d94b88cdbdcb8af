/*
 * pipelines.c
 *		Cataloging OpenLineage jobs as pipelines, and keeping their last runs.
 *
 * A job's pipeline is a dataset whose path is the job's namespace and name.  A dataset needs a
 * connection, and an event names none for its job.  So the pipeline is registered on the
 * connection of the first dataset that the job writes, or else reads, and later events find it
 * by its path.
 *
 * The job's edges go from its inputs to its outputs, and not through the pipeline, so that column
 * lineage stays exact.
 */
#include "postgres.h"

#include "base/limits.h"
#include "calls/event.h"
#include "connections/holds.h"
#include "connections/store.h"
#include "events/log.h"
#include "import/pipelines.h"
#include "json/jsonb_values.h"
#include "scan/declaration.h"
#include "scan/problems.h"
#include "scan/reconcile.h"
#include "scan/write_locks.h"
#include "text/utf8.h"

#define PENDING_BATCH_SIZE 1000

typedef struct Pipeline
{
	const Connection *connection; /* NULL if the job has no pipeline */
	NamePath path;
	const char *ref;
	bool is_live; /* it is cataloged, and not removed */
} Pipeline;

/* Return the pipeline that a job would have on a connection, if the caller may write it there. */
static Pipeline
pipeline_on(const Caller *caller, const Connection *connection, NamePath job)
{
	Pipeline pipeline = {connection, path_copy(job), NULL, false};

	if (connection == NULL || connection->dropped)
		return (Pipeline){0};
	for (int i = 0; i < job.length && connection->source->folds_case; i++)
		pipeline.path.parts[i] = utf8_lower(job.parts[i]);
	pipeline.ref = dataset_ref(connection, pipeline.path);
	if (problem_of_path(pipeline.path, strlen(pipeline.ref)).phrase != NULL ||
		!caller_may_on_ref(caller, "ingest", pipeline.ref) || !connection_try_hold(connection->id))
		return (Pipeline){0};
	return pipeline;
}

/* Return the oldest pipeline of this job that the caller may write. */
static Pipeline
find_pipeline(const Caller *caller, NamePath job)
{
	SqlRows rows =
		sql_exec("SELECT d.connection_id, d.ref, d.removed_at IS NULL "
				 "FROM (VALUES ($1, $2), ($3, $4)) AS job (namespace, name), "
				 "  LATERAL (SELECT * FROM catalog_store.dataset "
				 "           WHERE path[cardinality(path)] COLLATE \"default\" = job.name "
				 "             AND path[cardinality(path) - 1] = job.namespace OFFSET 0) d "
				 "WHERE d.class = 'pipeline' ORDER BY d.id",
				 arg_text(job.parts[0]), arg_text(job.parts[1]), arg_text(utf8_lower(job.parts[0])),
				 arg_text(utf8_lower(job.parts[1])));

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		Pipeline pipeline = pipeline_on(caller, connection_load(row_int4(row, 0)), job);

		pipeline.is_live = row_bool(row, 2);
		if (same_text(pipeline.ref, row_text(row, 1)))
			return pipeline;
	}
	return (Pipeline){0};
}

/* Whether a dataset of another class has this reference. */
static bool
is_taken(const char *ref)
{
	return sql_exec("SELECT FROM catalog_store.dataset "
					"WHERE catalog_store.same_ref(ref, $1) AND class <> 'pipeline'",
					arg_text(ref))
			   .count > 0;
}

/* Return a new pipeline on the first connection of these references that can take it. */
static Pipeline
place_pipeline(const Caller *caller, NamePath job, const List *refs)
{
	const char *tried = NULL;

	for (int i = 0; i < list_length(refs); i++)
	{
		const char *name = ref_parse(list_nth(refs, i)).connection;
		Pipeline pipeline;

		if (name == NULL || same_text(name, tried))
			continue;
		tried = name;
		pipeline = pipeline_on(caller, connection_find(name), job);
		if (pipeline.connection != NULL && !is_taken(pipeline.ref))
			return pipeline;
	}
	return (Pipeline){0};
}

/*
 * Register the pipeline.  Recording lineage waits for no scan, so this does nothing while another
 * transaction is writing it, or the whole connection.  pipelines_register_pending then tries again.
 */
static void
register_pipeline(Pipeline *pipeline, const char *author)
{
	SourceDataset dataset = {.path = pipeline->path,
							 .class = CLASS_PIPELINE,
							 .type = class_name(CLASS_PIPELINE),
							 .unknown = UNKNOWN_ALL};
	RecordSorter *declarations;
	StringInfoData record;

	if (!write_try_lock_dataset(pipeline->connection, pipeline->ref) || is_taken(pipeline->ref))
		return;
	initStringInfo(&record);
	declaration_write(&record, &dataset, 0);
	declarations = sorter_begin();
	sorter_put(declarations, record_datum(&record));
	reconcile_registration(scan_report_begin(pipeline->connection), declarations,
						   list_make1(unconstify(char *, pipeline->ref)), author);
	sorter_end(declarations);
	pipeline->is_live = true;
}

/* Return the status of a run after an event of this type. */
static const char *
status_after(const char *type)
{
	if (same_text(type, "COMPLETE"))
		return "succeeded";
	if (same_text(type, "FAIL"))
		return "failed";
	return same_text(type, "ABORT") ? "aborted" : "running";
}

/* Append run.failed to the event log, unless the run has failed or been aborted before. */
static void
report_failure(const Pipeline *pipeline, const char *run_id)
{
	if (sql_exec("SELECT FROM catalog_store.pipeline_run "
				 "WHERE catalog_store.same_ref(pipeline, $1) AND author = $2 AND run_id = $3 "
				 "  AND status IN ('failed', 'aborted')",
				 arg_text(pipeline->ref), arg_text(caller_name()), arg_text(run_id))
			.count == 0)
		event_append(&(Event){
			.type = "run.failed", .ref = pipeline->ref, .detail = OBJECT_OF("run_id", run_id)});
}

/*
 * Add an event to its run, and delete the pipeline's oldest runs.  Events may come twice or out
 * of order, so a run that has ended never goes back to running, and one that failed stays failed.
 */
static void
record_run(const Pipeline *pipeline, const char *run_id, const char *type,
		   const EdgeProducer *producer)
{
	sql_exec("INSERT INTO catalog_store.pipeline_run AS r "
			 "  (connection_id, pipeline, author, run_id, status, script, is_pending, seen_at, "
			 "   started_at, finished_at) "
			 "SELECT $1, $2, $3, $4, $5, $6, $9, at, "
			 "  CASE WHEN $7 THEN at END, CASE WHEN $5 <> 'running' THEN at END "
			 "FROM coalesce($8, now()) AS at "
			 "ON CONFLICT (pipeline, author, run_id) DO UPDATE "
			 "SET status = CASE WHEN $5 = 'running' OR r.status IN ('failed', 'aborted') "
			 "                  THEN r.status ELSE $5 END, "
			 "  seen_at = greatest(r.seen_at, excluded.seen_at), "
			 "  started_at = least(r.started_at, excluded.started_at), "
			 "  finished_at = greatest(r.finished_at, excluded.finished_at)",
			 arg_int4(pipeline->connection->id), arg_text(pipeline->ref), arg_text(caller_name()),
			 arg_text(run_id), arg_text(status_after(type)), arg_text(producer->recorded_by),
			 arg_bool(same_text(type, "START")),
			 producer->seen_at != 0 ? arg_time(producer->seen_at) : arg_null(TIMESTAMPTZOID),
			 arg_bool(!pipeline->is_live));
	sql_exec("DELETE FROM catalog_store.pipeline_run WHERE ctid = ANY (ARRAY("
			 "  SELECT ctid FROM catalog_store.pipeline_run WHERE ctid = ANY (ARRAY("
			 "    SELECT ctid FROM catalog_store.pipeline_run "
			 "    WHERE catalog_store.same_ref(pipeline, $1) "
			 "    ORDER BY seen_at DESC, run_id DESC OFFSET $2)) "
			 "  FOR UPDATE SKIP LOCKED))",
			 arg_text(pipeline->ref), arg_int8(MAX_PIPELINE_RUNS));
}

/* A job that writes nothing has no other edges, so impact would miss it without these. */
static void
record_reads(const Caller *caller, const Pipeline *pipeline, const EdgeProducer *producer,
			 const List *inputs)
{
	EdgeWriter *writer = edges_begin("openlineage");

	edges_restrict(writer, caller, "ingest");
	edges_set_producer(writer, producer);
	for (int i = 0; i < list_length(inputs); i++)
		edges_add(writer, list_nth(inputs, i), pipeline->ref, false);
	edges_end(writer);
}

const char *
pipeline_record(const Caller *caller, JsonbContainer *event, const EdgeProducer *producer,
				const List *inputs, const List *outputs)
{
	JsonbContainer *job = event_object(event, "job");
	const char *run_id = event_string(event_object(event, "run"), "runId");
	const char *type = event_string(event, "eventType");
	NamePath path = {2, (const char *[]){event_required_string(job, "namespace", "the job"),
										 event_required_string(job, "name", "the job")}};
	Pipeline pipeline = find_pipeline(caller, path);

	if (pipeline.connection == NULL)
		pipeline = place_pipeline(caller, path, list_concat_copy(outputs, inputs));
	if (pipeline.connection == NULL)
		return NULL;

	if (!pipeline.is_live)
		register_pipeline(&pipeline, caller_name());
	if (same_text(type, "FAIL"))
		report_failure(&pipeline, run_id);
	if (run_id != NULL)
		record_run(&pipeline, run_id, type, producer);
	if (same_text(type, "COMPLETE") && inputs != NIL && outputs == NIL)
		record_reads(caller, &pipeline, producer, inputs);
	return pipeline.is_live ? pipeline.ref : NULL;
}

void
pipelines_register_pending(void)
{
	SqlRows rows =
		sql_exec("SELECT connection_id, pipeline, author FROM catalog_store.pipeline_run "
				 "WHERE is_pending LIMIT $1",
				 arg_int8(PENDING_BATCH_SIZE));

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		const char *ref = row_text(row, 1);
		Pipeline pipeline = {connection_load(row_int4(row, 0)), ref_parse(ref).path, ref, false};

		if (pipeline.connection == NULL || !connection_try_hold(pipeline.connection->id))
			continue;
		if (!pipeline.connection->dropped)
			register_pipeline(&pipeline, row_text(row, 2));
		if (pipeline.is_live || pipeline.connection->dropped || is_taken(ref))
			sql_exec(
				"UPDATE catalog_store.pipeline_run SET is_pending = false WHERE ctid = ANY (ARRAY("
				"  SELECT ctid FROM catalog_store.pipeline_run "
				"  WHERE catalog_store.same_ref(pipeline, $1) AND is_pending FOR UPDATE SKIP LOCKED))",
				arg_text(ref));
	}
}
