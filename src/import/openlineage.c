/*
 * openlineage.c
 *		catalog_record_openlineage: records the lineage edges of one OpenLineage event.
 *
 * A run is one execution of a job, such as a Spark application. It may name its inputs in one
 * event and its outputs in another, and events may come twice or out of order. So the table
 * openlineage_run gathers the datasets of each run, and every event records the edges from all
 * its inputs so far to all its outputs so far. Edges do not wait for COMPLETE, but a run
 * records nothing more after FAIL or ABORT.
 */
#include "postgres.h"

#include "utils/snapmgr.h"

#include "audit/audit.h"
#include "base/limits.h"
#include "base/sorted_set.h"
#include "calls/call.h"
#include "calls/event.h"
#include "connections/access.h"
#include "connections/holds.h"
#include "db/settings.h"
#include "import/openlineage_event.h"
#include "import/pipelines.h"
#include "text/utf8.h"

#define MAX_RUN_ID_BYTES 500
#define MAX_JOB_NAME_BYTES 900

/* The types up to the index LAST_FAILING_TYPE mean that the run failed. */
static const char *const event_types[] = {"FAIL",	  "ABORT", "START", "RUNNING",
										  "COMPLETE", "OTHER", NULL};
#define LAST_FAILING_TYPE 1

/* What is known of a run. The lists are sorted sets of references. */
typedef struct LineageRun
{
	const char *id; /* NULL if the event has no run, or there is nothing to store for it */
	bool failed;
	List *inputs;
	List *outputs;
	List *explained; /* the outputs for which every use of an input column is known */
} LineageRun;

/* The state of recording one event. */
typedef struct EventRecording
{
	const Caller *caller;
	const char *sql; /* the job's SQL, from its facet "sql"; or NULL */
	EdgeWriter *writer;
	LineageRun run;
} EventRecording;

static List *
append_refs(List *refs, const EventDataset *dataset)
{
	for (int i = 0; i < list_length(dataset->matches); i++)
	{
		const NamespaceMatch *match = list_nth(dataset->matches, i);

		/* Leave out a dataset whose connection is being purged. */
		if (connection_try_hold(match->connection->id))
			refs = lappend(refs, unconstify(char *, match->ref));
	}
	return refs;
}

static List *
append_stored_refs(List *refs, SqlRow row, int column)
{
	int count;
	const char **stored = text_array_elements(row_datum(row, column), &count);

	for (int i = 0; i < count; i++)
		refs = lappend(refs, unconstify(char *, stored[i]));
	return refs;
}

/*
 * Combine the event's datasets with those of the run's earlier events. The upsert locks the
 * run's row; otherwise two concurrent events could each miss the other's datasets.
 */
static void
gather_run(LineageRun *run, const LineageEvent *event)
{
	for (int i = 0; i < list_length(event->inputs); i++)
		run->inputs = append_refs(run->inputs, list_nth(event->inputs, i));
	for (int i = 0; i < list_length(event->outputs); i++)
		run->outputs =
			append_refs(run->outputs, ((EventOutput *) list_nth(event->outputs, i))->dataset);

	if (run->inputs == NIL && run->outputs == NIL && !run->failed)
		run->id = NULL;
	if (run->id != NULL)
	{
		SqlRow row = sql_row(
			sql_exec("INSERT INTO catalog_store.openlineage_run AS r (author, run_id, failed) "
					 "VALUES ($1, $2, $3) ON CONFLICT (author, run_id) "
					 "DO UPDATE SET touched_at = now(), failed = r.failed OR $3 "
					 "RETURNING failed, inputs, outputs, explained",
					 arg_text(caller_name()), arg_text(run->id), arg_bool(run->failed)),
			0);

		run->failed = row_bool(row, 0);
		run->inputs = append_stored_refs(run->inputs, row, 1);
		run->outputs = append_stored_refs(run->outputs, row, 2);
		run->explained = append_stored_refs(NIL, row, 3);
	}
	run->inputs = sorted_set(run->inputs);
	run->outputs = sorted_set(run->outputs);
	if ((int64) list_length(run->inputs) * list_length(run->outputs) > MAX_RECORDED_EDGES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the run's inputs and outputs make more than %d edges", MAX_RECORDED_EDGES));
}

static void
store_run(const LineageRun *run)
{
	Assert(run->id != NULL && !run->failed);
	sql_exec("UPDATE catalog_store.openlineage_run SET (inputs, outputs, explained) = ($3, $4, $5) "
			 "WHERE author = $1 AND run_id = $2 AND (inputs, outputs, explained) <> ($3, $4, $5)",
			 arg_text(caller_name()), arg_text(run->id),
			 arg_datum(TEXTARRAYOID, stored_ref_array(run->inputs, "the run's inputs")),
			 arg_datum(TEXTARRAYOID, stored_ref_array(run->outputs, "the run's outputs")),
			 arg_datum(TEXTARRAYOID, stored_ref_array(run->explained, "the run's outputs")));
}

/*
 * Whether an input gets an edge to an output. A table that two connections catalog is two
 * datasets. If one of the two is on the output's connection, only that one gets the edge.
 */
static bool
feeds(const List *inputs, const char *input, const char *output)
{
	Ref own = ref_parse(input);
	Ref target = ref_parse(output);

	if (strcmp(own.connection, target.connection) == 0)
		return true;
	own.kind = target.kind;
	own.connection = target.connection;
	return !sorted_set_has(inputs, ref_print(&own));
}

/* Return a column's name in the letter case in which its connection stores it. */
static const char *
stored_column(const NamespaceMatch *table, const char *name)
{
	return name != NULL && table->connection->source->folds_case ? utf8_lower(name) : name;
}

/*
 * Try to get complete column lineage from the job's SQL. If the SQL resolves, reads exactly
 * the run's inputs and writes no other table, add its edges and return true.
 */
static bool
is_explained_by_sql(const EventRecording *recording, const NamespaceMatch *output)
{
	const LineageRun *run = &recording->run;
	ConnectionStatement statement = {
		.connection = output->connection, .caller = recording->caller, .sql = recording->sql};
	const ScriptPart *script;

	if (recording->sql == NULL || output->connection->source->sql_defaults == NULL)
		return false;
	statement.defaults = (SqlDefaults){output->path.parts[0], output->path.parts[1]};
	script = script_analyze(&statement);
	statement = script->statement;
	if (!statement_is_resolved(&statement) ||
		(script->is_compound &&
		 (statement.has_unknown_sources || statement.analysis.other_write_count > 0)) ||
		(statement.writes != NULL && strcmp(statement.writes, output->ref) != 0))
		return false;

	statement.reads = sorted_set(statement.reads);
	for (int i = 0; i < list_length(run->inputs); i++)
	{
		const char *input = list_nth(run->inputs, i);

		if (feeds(run->inputs, input, output->ref) && !sorted_set_has(statement.reads, input))
			return false;
	}
	for (int i = 0; i < list_length(statement.reads); i++)
	{
		if (!sorted_set_has(run->inputs, list_nth(statement.reads, i)))
			return false;
	}
	statement_add_edges(&statement, recording->writer, output->ref);
	return true;
}

/*
 * Add the column edges into one output. If a column comes from a table that is not among the
 * run's inputs, also add the edge from that table to the output, since record_run will not.
 */
static void
record_uses(EventRecording *recording, const EventOutput *output, const NamespaceMatch *to)
{
	bool is_explained = output->lists_all_uses || is_explained_by_sql(recording, to);

	if (is_explained)
		recording->run.explained = lappend(recording->run.explained, unconstify(char *, to->ref));
	for (int i = 0; i < list_length(output->uses); i++)
	{
		const ColumnUse *use = list_nth(output->uses, i);
		List *refs = sorted_set(append_refs(NIL, use->from));

		for (int j = 0; j < list_length(use->from->matches); j++)
		{
			const NamespaceMatch *from = list_nth(use->from->matches, j);

			if (!feeds(refs, from->ref, to->ref))
				continue;
			if (!sorted_set_has(recording->run.inputs, from->ref))
				edges_add(recording->writer, from->ref, to->ref, is_explained);
			edges_add_use(recording->writer, from->ref, stored_column(from, use->from_column),
						  to->ref, stored_column(to, use->to_column), use->kind);
		}
	}
}

/* Write the event's column edges, and an edge from each of the run's inputs to each output. */
static EdgeCounts
record_run(EventRecording *recording, const LineageEvent *event, const EdgeProducer *producer)
{
	LineageRun *run = &recording->run;

	recording->writer = edges_begin("openlineage");
	edges_restrict(recording->writer, recording->caller, "ingest");
	edges_set_producer(recording->writer, producer);
	for (int i = 0; i < list_length(event->outputs); i++)
	{
		const EventOutput *output = list_nth(event->outputs, i);

		for (int j = 0; j < list_length(output->dataset->matches); j++)
			record_uses(recording, output, list_nth(output->dataset->matches, j));
	}

	run->explained = sorted_set(run->explained);
	for (int i = 0; i < list_length(run->outputs); i++)
	{
		const char *output = list_nth(run->outputs, i);

		for (int j = 0; j < list_length(run->inputs); j++)
		{
			if (feeds(run->inputs, list_nth(run->inputs, j), output))
				edges_add(recording->writer, list_nth(run->inputs, j), output,
						  sorted_set_has(run->explained, output));
		}
	}
	if (run->id != NULL)
		store_run(run);
	return edges_end(recording->writer);
}

/* Return what the edges are credited to: the event's job, as a script named "namespace/name". */
static EdgeProducer
producer_of(JsonbContainer *event, JsonbContainer *job)
{
	const char *time = event_string(event, "eventTime");
	const char *name = psprintf("%s/%s", event_required_string(job, "namespace", "the job"),
								event_required_string(job, "name", "the job"));
	Ref script = {.entity = REF_SCRIPT,
				  .name = pnstrdup(name, utf8_clip(name, strlen(name), MAX_JOB_NAME_BYTES))};

	return (EdgeProducer){ref_print_checked(&script), name,
						  time != NULL ? parse_past_time(time, "eventTime") : 0, NULL};
}

static LineageRun
run_of(JsonbContainer *event)
{
	JsonbContainer *run = event_object(event, "run");
	const char *type = event_string(event, "eventType");
	const char *id = run != NULL ? event_required_string(run, "runId", "the run") : NULL;

	if (id != NULL && strlen(id) > MAX_RUN_ID_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("\"runId\" is longer than %d bytes", MAX_RUN_ID_BYTES));
	return (LineageRun){.id = id,
						.failed = type != NULL &&
								  choose(type, event_types, "eventType") <= LAST_FAILING_TYPE};
}

/* Add the list of the datasets that match no connection. */
static void
build_unmatched(JsonbBuilder *out, const LineageEvent *event)
{
	build_array(out, "unmatched");
	for (int i = 0; i < list_length(event->datasets); i++)
	{
		const EventDataset *dataset = list_nth(event->datasets, i);

		if (dataset->matches != NIL)
			continue;
		build_object(out, NULL);
		build_string(out, "namespace", dataset->namespace);
		build_string(out, "name", dataset->name);
		build_end(out);
	}
	build_end(out);
}

PG_FUNCTION_INFO_V1(catalog_record_openlineage);
Datum
catalog_record_openlineage(PG_FUNCTION_ARGS)
{
	JsonbContainer *whole = &object_argument(fcinfo, 0, "event")->root;
	JsonbBuilder out = build_document();
	LineageEvent event = {0};
	EdgeCounts counts = {0};
	JsonbContainer *job;
	Caller caller;

	caller = recording_begin();
	require_ingest_anywhere(&caller, "events");
	job = event_object(whole, "job");
	if (job == NULL && event_object(whole, "dataset") == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("the event lacks \"job\""));

	/* An event with a dataset and no job has no lineage. */
	if (job != NULL)
	{
		EdgeProducer producer = producer_of(whole, job);
		EventRecording recording = {.caller = &caller, .run = run_of(whole)};

		if (setting_audit_log_parameters)
			recording.sql = event_string(event_object(event_object(job, "facets"), "sql"), "query");
		event = openlineage_read(whole, namespaces_load(&caller));
		gather_run(&recording.run, &event);
		if (!recording.run.failed)
			counts = record_run(&recording, &event, &producer);
		build_string(&out, "pipeline",
					 pipeline_record(&caller, whole, &producer, recording.run.inputs,
									 recording.run.outputs));
		audit_note_write();
		build_string(&out, "job", producer.recorded_by);
	}
	edges_build_counts(&out, counts);
	build_unmatched(&out, &event);
	PopActiveSnapshot();
	PG_RETURN_JSONB_P(build_finish(&out));
}
