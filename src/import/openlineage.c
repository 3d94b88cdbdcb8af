/*
 * openlineage.c
 *		catalog_record_openlineage: records the lineage edges of one OpenLineage event.
 *
 * A run is one execution of a job, such as a Spark application. It may name its inputs in one
 * event and its outputs in another, and events may come twice or out of order. So the table
 * openlineage_run gathers the datasets of each run, and every event records the edges from all
 * its inputs so far to all its outputs so far. Edges do not wait for COMPLETE, but a run
 * records nothing more after FAIL or ABORT. If the run has the facet "lineage", only the edges
 * that it declares are recorded.
 *
 * An "end" of an edge is a reference, or the key of a name that matches nothing (unmatched.h).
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
#include "lineage/unmatched.h"
#include "text/utf8.h"

#define MAX_RUN_ID_BYTES 500
#define MAX_JOB_NAME_BYTES 900

/* What the edges of an event without a job are credited to. */
#define DATASET_EVENTS "mcp:script:openlineage-dataset-events"

/* The types up to the index LAST_FAILING_TYPE mean that the run failed. */
static const char *const event_types[] = {"FAIL",	  "ABORT", "START", "RUNNING",
										  "COMPLETE", "OTHER", NULL};
#define LAST_FAILING_TYPE 1

/* What is known of a run. The lists are sorted sets of ends. */
typedef struct LineageRun
{
	const char *id; /* NULL if the event has no run, or there is nothing to store for it */
	bool failed;
	bool declares_lineage; /* see LineageEvent */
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
	UnmatchedEdges *unmatched;
	LineageRun run;
} EventRecording;

static List *
append_refs(List *refs, const EventDataset *dataset)
{
	for (int i = 0; i < list_length(dataset->matches); i++)
	{
		const NamespaceMatch *match = list_nth(dataset->matches, i);

		/* Leave out a dataset whose connection is being purged. */
		if (match->connection == NULL || connection_try_hold(match->connection->id))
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

	run->declares_lineage = event->declares_lineage;
	if (run->inputs == NIL && run->outputs == NIL && !run->failed && !run->declares_lineage)
		run->id = NULL;
	if (run->id != NULL)
	{
		SqlRow row =
			sql_row(sql_exec("INSERT INTO catalog_store.openlineage_run AS r "
							 "  (author, run_id, failed, declares_lineage) "
							 "VALUES ($1, $2, $3, $4) ON CONFLICT (author, run_id) "
							 "DO UPDATE SET touched_at = now(), failed = r.failed OR $3, "
							 "  declares_lineage = r.declares_lineage OR $4 "
							 "RETURNING failed, inputs, outputs, explained, declares_lineage",
							 arg_text(caller_name()), arg_text(run->id), arg_bool(run->failed),
							 arg_bool(run->declares_lineage)),
					0);

		run->failed = row_bool(row, 0);
		run->inputs = append_stored_refs(run->inputs, row, 1);
		run->outputs = append_stored_refs(run->outputs, row, 2);
		run->explained = append_stored_refs(NIL, row, 3);
		run->declares_lineage = row_bool(row, 4);
	}
	run->inputs = sorted_set(run->inputs);
	run->outputs = sorted_set(run->outputs);
	if (!run->declares_lineage &&
		(int64) list_length(run->inputs) * list_length(run->outputs) > MAX_RECORDED_EDGES)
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
	Ref own;
	Ref target;

	if (!ref_names_dataset(input) || !ref_names_dataset(output))
		return true;
	own = ref_parse(input);
	target = ref_parse(output);
	if (strcmp(own.connection, target.connection) == 0)
		return true;
	own.kind = target.kind;
	own.connection = target.connection;
	return !sorted_set_has(inputs, ref_print(&own));
}

static void
add_edge(const EventRecording *recording, const char *from, const char *to, bool is_resolved)
{
	if (unmatched_is_key(from) || unmatched_is_key(to))
		unmatched_add(recording->unmatched, from, to);
	else
		edges_add(recording->writer, from, to, is_resolved);
}

/* Add an edge to one end from each of the given ends that feeds it. */
static void
add_edges_from(const EventRecording *recording, const List *ends, const char *to, bool is_resolved)
{
	for (int i = 0; i < list_length(ends); i++)
	{
		if (feeds(ends, list_nth(ends, i), to))
			add_edge(recording, list_nth(ends, i), to, is_resolved);
	}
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

	if (recording->sql == NULL || run->declares_lineage || output->connection == NULL ||
		output->connection->source->sql_defaults == NULL)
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

		if (ref_names_dataset(input) && feeds(run->inputs, input, output->ref) &&
			!sorted_set_has(statement.reads, input))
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
 * Add the column edges into one output. Also add the edge from each column's table to the output,
 * unless record_run will.
 */
static void
record_uses(EventRecording *recording, const EventOutput *output, NamespaceMatch *to)
{
	LineageRun *run = &recording->run;
	bool is_explained = output->lists_all_uses || is_explained_by_sql(recording, to);

	if (is_explained)
		run->explained = lappend(run->explained, unconstify(char *, to->ref));
	for (int i = 0; i < list_length(output->uses); i++)
	{
		const ColumnUse *use = list_nth(output->uses, i);
		List *refs = sorted_set(append_refs(NIL, use->from));

		for (int j = 0; j < list_length(use->from->matches); j++)
		{
			NamespaceMatch *from = list_nth(use->from->matches, j);

			if (!feeds(refs, from->ref, to->ref))
				continue;
			if (run->declares_lineage || !sorted_set_has(run->inputs, from->ref))
				add_edge(recording, from->ref, to->ref, is_explained);
			if (!unmatched_is_key(from->ref) && !unmatched_is_key(to->ref))
				edges_add_use(recording->writer, from->ref,
							  namespaces_column(from, use->from_column), to->ref,
							  namespaces_column(to, use->to_column), use->kind);
		}
	}
}

/*
 * Add the edges from the datasets that are declared as the sources of one output. The output may
 * use any column of a source, unless it lists all its uses and one is of that source.
 */
static void
record_sources(const EventRecording *recording, const EventOutput *output, const List *sources,
			   const char *to)
{
	StringMap *is_used;

	if (sources == NIL)
		return;
	is_used = map_create();
	for (int i = 0; i < list_length(output->uses) && output->lists_all_uses; i++)
		map_put(is_used, ((const ColumnUse *) list_nth(output->uses, i))->from->key, output);
	for (int i = 0; i < list_length(sources); i++)
	{
		const EventDataset *source = list_nth(sources, i);
		List *ends = sorted_set(append_refs(NIL, source));

		add_edges_from(recording, ends, to, map_get(is_used, source->key) != NULL);
		list_free(ends);
	}
}

static void
record_output(EventRecording *recording, const LineageEvent *event, const EventOutput *output)
{
	for (int i = 0; i < list_length(output->dataset->matches); i++)
	{
		NamespaceMatch *to = list_nth(output->dataset->matches, i);

		record_uses(recording, output, to);
		record_sources(recording, output, output->sources, to->ref);
		if (output->comes_from_job)
			record_sources(recording, output, event->job_inputs, to->ref);
	}
}

static bool
has_connection(const EventDataset *dataset)
{
	return ((const NamespaceMatch *) linitial(dataset->matches))->connection != NULL;
}

static List *
keys_with_connection(const LineageEvent *event)
{
	List *keys = NIL;

	for (int i = 0; i < list_length(event->datasets); i++)
	{
		const EventDataset *dataset = list_nth(event->datasets, i);

		if (has_connection(dataset))
			keys = lappend(keys, unconstify(char *, dataset->key));
	}
	return keys;
}

/*
 * Write the edges that the event's facets give. Unless the run declares its lineage, also write one
 * from each of its inputs to each output.
 */
static EdgeCounts
record_run(EventRecording *recording, const LineageEvent *event, const EdgeProducer *producer)
{
	LineageRun *run = &recording->run;
	EdgeCounts counts;

	recording->unmatched = unmatched_begin(recording->caller, producer->recorded_by);
	recording->writer = edges_begin("openlineage");
	edges_restrict(recording->writer, recording->caller, "ingest");
	edges_set_producer(recording->writer, producer);
	for (int i = 0; i < list_length(event->outputs); i++)
		record_output(recording, event, list_nth(event->outputs, i));

	run->explained = sorted_set(run->explained);
	for (int i = 0; i < list_length(run->outputs) && !run->declares_lineage; i++)
		add_edges_from(recording, run->inputs, list_nth(run->outputs, i),
					   sorted_set_has(run->explained, list_nth(run->outputs, i)));
	if (run->id != NULL)
		store_run(run);
	counts = edges_end(recording->writer);
	unmatched_end(recording->unmatched, counts.given > 0 ? keys_with_connection(event) : NIL);
	return counts;
}

/* Return the event's time, or 0 if it has none. */
static TimestampTz
time_of(JsonbContainer *event)
{
	const char *time = event_string(event, "eventTime");

	return time != NULL ? parse_past_time(time, "eventTime") : 0;
}

/* Return what the edges are credited to: the event's job, as a script named "namespace/name". */
static EdgeProducer
producer_of(JsonbContainer *event, JsonbContainer *job)
{
	const char *name = psprintf("%s/%s", event_required_string(job, "namespace", "the job"),
								event_required_string(job, "name", "the job"));
	Ref script = {.entity = REF_SCRIPT,
				  .name = pnstrdup(name, utf8_clip(name, strlen(name), MAX_JOB_NAME_BYTES))};

	return (EdgeProducer){ref_print_checked(&script), name, time_of(event), NULL};
}

/* The edges of an event without a job are recognized by the dataset that they lead to. */
static EdgeProducer
producer_without_job(JsonbContainer *whole, const LineageEvent *event)
{
	const EventOutput *output = linitial(event->outputs);

	return (EdgeProducer){DATASET_EVENTS, output->dataset->key, time_of(whole), NULL};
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

/* Return the reference under which a dataset's edges are stored, or NULL if it is cataloged. */
static const char *
uncataloged_ref(const EventDataset *dataset)
{
	const NamespaceMatch *first = linitial(dataset->matches);

	for (int i = 0; i < list_length(dataset->matches); i++)
	{
		if (((const NamespaceMatch *) list_nth(dataset->matches, i))->is_cataloged)
			return NULL;
	}
	return first->ref;
}

/*
 * Add the list of the event's datasets that match no cataloged one. It replaces the list of
 * references that edges_build_counts adds.
 */
static void
build_unmatched(JsonbBuilder *out, const LineageEvent *event)
{
	build_array(out, "unmatched");
	for (int i = 0; i < list_length(event->datasets); i++)
	{
		const EventDataset *dataset = list_nth(event->datasets, i);
		const char *ref = has_connection(dataset) ? uncataloged_ref(dataset) : NULL;

		if (has_connection(dataset) && ref == NULL)
			continue;
		build_object(out, NULL);
		build_string(out, "namespace", dataset->namespace);
		build_string(out, "name", dataset->name);
		if (ref != NULL)
			build_string(out, "ref", ref);
		build_end(out);
	}
	build_end(out);
}

static List *
without_keys(const List *ends)
{
	List *refs = NIL;

	for (int i = 0; i < list_length(ends); i++)
	{
		if (!unmatched_is_key(list_nth(ends, i)))
			refs = lappend(refs, list_nth(ends, i));
	}
	return refs;
}

PG_FUNCTION_INFO_V1(catalog_record_openlineage);
Datum
catalog_record_openlineage(PG_FUNCTION_ARGS)
{
	JsonbContainer *whole = &object_argument(fcinfo, 0, "event")->root;
	JsonbBuilder out = build_document();
	LineageEvent event;
	EdgeCounts counts = {0};
	JsonbContainer *job;
	Caller caller;

	caller = recording_begin();
	require_ingest_anywhere(&caller, "events");
	job = event_object(whole, "job");
	if (job == NULL && event_object(whole, "dataset") == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("the event lacks \"job\""));

	event = openlineage_read(whole, namespaces_load(&caller));
	if (job != NULL)
	{
		EdgeProducer producer = producer_of(whole, job);
		EventRecording recording = {.caller = &caller, .run = run_of(whole)};

		if (setting_audit_log_parameters)
			recording.sql = event_string(event_object(event_object(job, "facets"), "sql"), "query");
		gather_run(&recording.run, &event);
		if (!recording.run.failed)
			counts = record_run(&recording, &event, &producer);
		build_string(&out, "pipeline",
					 pipeline_record(&caller, whole, &producer, without_keys(recording.run.inputs),
									 without_keys(recording.run.outputs)));
		audit_note_write();
		build_string(&out, "job", producer.recorded_by);
	}
	else if (event.declares_lineage)
	{
		EdgeProducer producer = producer_without_job(whole, &event);
		EventRecording recording = {.caller = &caller, .run.declares_lineage = true};

		counts = record_run(&recording, &event, &producer);
		audit_note_write();
	}
	edges_build_counts(&out, counts);
	build_unmatched(&out, &event);
	PopActiveSnapshot();
	PG_RETURN_JSONB_P(build_finish(&out));
}
