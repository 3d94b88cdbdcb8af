/*
 * script_run.c
 *		catalog_record_script_run(): recording the lineage of a script's run.
 *
 * A script is a program outside the catalog, which reports the queries that it ran and the
 * files that it exported. Every table that the script read gets an edge to every file that it
 * exported, and each query that writes a table gives its own edges. For a run that did not
 * succeed, the input is validated but nothing is recorded. The queries on one connection share
 * their temporary tables.
 */
#include "postgres.h"

#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "audit/audit.h"
#include "base/scratch.h"
#include "calls/call.h"
#include "calls/event.h"
#include "calls/recorded_renames.h"
#include "connections/access.h"
#include "json/arguments.h"
#include "lineage/script_edges.h"
#include "text/utf8.h"

enum
{
	RUN_SCRIPT,
	RUN_STATUS,
	RUN_QUERIES,
	RUN_EXPORTS,
	RUN_KEY_COUNT
};
static const char *const run_keys[] = {"script", "status", "queries", "exports", NULL};

enum
{
	QUERY_CONNECTION,
	QUERY_SQL,
	QUERY_CATALOG,
	QUERY_SCHEMA,
	QUERY_KEY_COUNT
};
static const char *const query_keys[] = {"connection", "sql", "catalog", "schema", NULL};

static const char *const statuses[] = {"succeeded", "failed",  "cancelled", "timed_out",
									   "running",	"skipped", NULL};

/* Return the script's reference, given either that or its id. */
static const char *
script_ref(const char *given)
{
	Ref script = {.entity = REF_SCRIPT, .name = given};

	if (starts_with(given, "mcp:"))
		script = ref_parse(given);
	if (script.entity != REF_SCRIPT || *given == '\0')
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"script\" must be an id or mcp:script:<id>"));
	return ref_print_checked(&script);
}

/* Return the references of the exported files. */
static List *
read_exports(const JsonbValue *value)
{
	JsonbContainer *array = value->type != jbvNull ? value_as_array(value, "exports") : NULL;
	List *files = NIL;

	for (uint32 i = 0; array != NULL && i < JsonContainerSize(array); i++)
	{
		Ref file = ref_parse(value_as_string(getIthJsonbValueFromContainer(array, i), "exports[]"));

		if (file.entity != REF_RESOURCE && file.entity != REF_ASSET)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("an export must be a file: mcp:resource:<id> or mcp:asset:<id>"));
		files = lappend(files, ref_print_checked(&file));
	}
	return files;
}

/* The temporary tables of a run, for each connection's name. */
typedef struct RunSessions
{
	MemoryContext context;
	StringMap *temporaries;
} RunSessions;

static TemporaryTables *
temporaries_of(const RunSessions *sessions, const Connection *connection)
{
	MemoryContext caller = MemoryContextSwitchTo(sessions->context);
	TemporaryTables *temporaries = map_get(sessions->temporaries, connection->name);

	if (temporaries == NULL)
	{
		temporaries = temporaries_begin(connection);
		map_put(sessions->temporaries, pstrdup(connection->name), temporaries);
	}
	MemoryContextSwitchTo(caller);
	return temporaries;
}

static const ScriptPart *
read_query(const Caller *caller, const RunSessions *sessions, JsonbContainer *object)
{
	JsonbValue values[QUERY_KEY_COUNT];
	const char *connection;
	ConnectionStatement statement;

	object_read(object, query_keys, values, "key of a query");
	connection = value_as_string(&values[QUERY_CONNECTION], "queries[].connection");
	statement = statement_create(connection_require_ingest(caller, connection, "script runs"),
								 caller, value_as_string(&values[QUERY_SQL], "queries[].sql"),
								 (SqlDefaults){option_string(&values[QUERY_CATALOG], "catalog"),
											   option_string(&values[QUERY_SCHEMA], "schema")});
	statement.follows_routines = true;
	statement.temporaries = temporaries_of(sessions, statement.connection);
	return script_analyze(&statement);
}

static EdgeWriter *
begin_edges(const Caller *caller, const char *script)
{
	EdgeWriter *writer = edges_begin("script");

	edges_restrict(writer, caller, "ingest");
	edges_set_producer(writer, &(EdgeProducer){.recorded_by = script, .identity = script});
	audit_note_write();
	return writer;
}

static void
add_edges(const ScriptPart *query, ScriptRecording *recording, const List *files)
{
	MemoryContext scratch = scratch_begin();

	for (int i = 0; i < list_length(files); i++, scratch_reset(scratch))
		script_add_edges(query, recording->writer, list_nth(files, i));
	script_record(recording, query);
	recorded_renames_of_script(query, GetCurrentTimestamp(), "ingest");

	/* A query that only reads may still feed the exports. */
	if (query->statement.has_unknown_sources || (query->statement.problem != NULL && files != NIL))
		call_write_unread(query->statement);
	scratch_end(scratch);
}

/*
 * Analyze the queries and add their edges, one query at a time, since an analysis can
 * be far larger than its text. The writer is NULL if nothing is to be recorded.
 * Returns for each query why it could not be parsed, or NULL.
 */
static const char **
read_queries(const Caller *caller, const List *queries, EdgeWriter *writer, const List *files)
{
	const char **problems = palloc0(list_length(queries) * sizeof(char *));
	RunSessions sessions = {CurrentMemoryContext, map_create()};
	ScriptRecording recording = script_recording_begin(writer);
	MemoryContext scratch = scratch_begin();

	for (int i = 0; i < list_length(queries); i++, scratch_reset(scratch))
	{
		const ScriptPart *query = read_query(caller, &sessions, list_nth(queries, i));

		if (query->statement.problem != NULL)
			problems[i] = MemoryContextStrdup(sessions.context, query->statement.problem);
		if (writer != NULL)
			add_edges(query, &recording, files);
	}
	scratch_end(scratch);
	return problems;
}

static void
build_unparsed(JsonbBuilder *out, const char **problems, int count)
{
	build_array(out, "unparsed");
	for (int i = 0; i < count; i++)
	{
		if (problems[i] == NULL)
			continue;
		build_object(out, NULL);
		build_int(out, "query", i + 1);
		build_string(out, "error", problems[i]);
		build_end(out);
	}
	build_end(out);
}

PG_FUNCTION_INFO_V1(catalog_record_script_run);
Datum
catalog_record_script_run(PG_FUNCTION_ARGS)
{
	JsonbContainer *run = &object_argument(fcinfo, 0, "run")->root;
	JsonbValue values[RUN_KEY_COUNT];
	JsonbBuilder out = build_document();
	List *queries;
	const char **problems;
	EdgeWriter *writer;
	const char *script;
	List *files;
	Caller caller;
	bool succeeded;

	caller = recording_begin();
	require_ingest_anywhere(&caller, "script runs");
	object_read(run, run_keys, values, "key of a script run");
	script = script_ref(value_as_string(&values[RUN_SCRIPT], "script"));
	succeeded = choose(value_as_string(&values[RUN_STATUS], "status"), statuses, "status") == 0;
	files = read_exports(&values[RUN_EXPORTS]);
	queries = event_objects(run, "queries");
	writer = succeeded ? begin_edges(&caller, script) : NULL;
	problems = read_queries(&caller, queries, writer, files);

	build_string(&out, "script", script);
	edges_build_counts(&out, writer != NULL ? edges_end(writer) : (EdgeCounts){0});
	build_unparsed(&out, problems, list_length(queries));
	PopActiveSnapshot();
	PG_RETURN_JSONB_P(build_finish(&out));
}
