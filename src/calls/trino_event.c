/*
 * trino_event.c
 *		catalog_record_trino_event(): recording a query that Trino's event listener reports.
 *
 * Our parser finds more lineage in a statement than the event lists, provided that the
 * statement's tables are cataloged. Where the parser cannot resolve every name in the
 * statement, we use the event's own lists of tables and columns.
 */
#include "postgres.h"

#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "base/limits.h"
#include "base/sorted_set.h"
#include "calls/call.h"
#include "calls/event.h"
#include "connections/access.h"
#include "json/jsonb_build.h"
#include "text/utf8.h"

/* REFRESH MATERIALIZED VIEW is reported as a write to the view's name with this suffix. */
#define STORAGE_SUFFIX "$materialized_view_storage"

/* An event, and the objects in it that we read. */
typedef struct TrinoEvent
{
	const Connection *connection;
	JsonbContainer *whole;
	JsonbContainer *metadata;
	JsonbContainer *context;
	JsonbContainer *output; /* ioMetadata.output: the table that was written, or NULL */
} TrinoEvent;

/*
 * Return the reference of the table that an object of the event names, or NULL if no
 * dataset can have that name.
 */
static const char *
table_ref_of(const TrinoEvent *event, JsonbContainer *object, const char *catalog_key)
{
	NamePath path = path_lower(NAME_PATH(event_required_string(object, catalog_key, "a table"),
										 event_required_string(object, "schema", "a table"),
										 event_required_string(object, "table", "a table")));
	char *suffix = strstr(path.parts[2], STORAGE_SUFFIX);

	if (suffix != NULL)
		*suffix = '\0';
	return table_ref(event->connection, path);
}

static const char *
column_name(JsonbContainer *object, const char *key)
{
	return utf8_lower(event_required_string(object, key, "a column"));
}

/*
 * Return the event's objects for the tables that the query names, leaving out those
 * that it reads only through a view.
 */
static List *
direct_tables(const TrinoEvent *event)
{
	List *all = event_objects(event->metadata, "tables");
	List *named = NIL;

	for (int i = 0; i < list_length(all); i++)
	{
		if (!event_flag_is(list_nth(all, i), "directlyReferenced", false) &&
			table_ref_of(event, list_nth(all, i), "catalog") != NULL)
			named = lappend(named, list_nth(all, i));
	}
	return named;
}

static List *
reads_of(const TrinoEvent *event)
{
	List *tables = direct_tables(event);
	List *refs = NIL;

	for (int i = 0; i < list_length(tables); i++)
		refs =
			lappend(refs, unconstify(char *, table_ref_of(event, list_nth(tables, i), "catalog")));
	return sorted_set(refs);
}

/*
 * Add an edge to each output column from the columns that its value comes from. Returns those
 * source columns as a sorted set of keys, each made of the table's reference and the column's
 * name.
 */
static List *
add_value_edges(const TrinoEvent *event, EdgeWriter *writer, const char *target)
{
	List *outputs = event_objects(event->output, "columns");
	List *used = NIL;

	for (int i = 0; i < list_length(outputs); i++)
	{
		List *sources = event_objects(list_nth(outputs, i), "sourceColumns");

		for (int j = 0; j < list_length(sources); j++)
		{
			const char *table = table_ref_of(event, list_nth(sources, j), "catalog");
			const char *column = column_name(list_nth(sources, j), "columnName");

			if (table == NULL)
				continue;
			edges_add_use(writer, table, column, target,
						  column_name(list_nth(outputs, i), "columnName"), EDGE_VALUE);
			used = lappend(used, psprintf("%s%s", table, column));
		}
	}
	return sorted_set(used);
}

/*
 * Add the edges that the event lists. The event says which columns were used but not how, so a
 * column that feeds no output column counts as used indirectly, as in a filter.
 */
static void
add_listed_edges(const TrinoEvent *event, EdgeWriter *writer, const char *target)
{
	List *values = add_value_edges(event, writer, target);
	List *tables = direct_tables(event);

	for (int i = 0; i < list_length(tables); i++)
	{
		const char *table = table_ref_of(event, list_nth(tables, i), "catalog");
		List *columns = event_objects(list_nth(tables, i), "columns");

		/* Without a list of columns, the edge is unresolved: any column may have been used. */
		edges_add(writer, table, target, object_get(list_nth(tables, i), "columns") != NULL);
		for (int j = 0; j < list_length(columns); j++)
		{
			const char *column = column_name(list_nth(columns, j), "column");

			if (!sorted_set_has(values, psprintf("%s%s", table, column)))
				edges_add_use(writer, table, column, target, NULL, EDGE_INDIRECT);
		}
	}
}

/*
 * Analyze the event's SQL. Bare names resolve by the defaults of the query's own
 * session, never by the connection's.
 */
static ConnectionStatement
statement_of(const TrinoEvent *event, const Caller *caller)
{
	const char *prepared = event_string(event->metadata, "preparedQuery");
	const char *sql =
		prepared != NULL ? prepared : event_required_string(event->metadata, "query", "metadata");
	const char *catalog = event_string(event->context, "catalog");
	const char *schema = event_string(event->context, "schema");
	ConnectionStatement statement = {.connection = event->connection, .caller = caller, .sql = sql};

	statement.defaults = (SqlDefaults){catalog != NULL ? utf8_lower(catalog) : NULL,
									   schema != NULL ? utf8_lower(schema) : NULL};
	statement_analyze(&statement);
	statement.sql = pnstrdup(sql, utf8_clip(sql, strlen(sql), MAX_STATEMENT_BYTES));
	return statement;
}

static CallRecord
call_of(const TrinoEvent *event, const ConnectionStatement *statement)
{
	JsonbContainer *failure = event_object(event->whole, "failureInfo");
	const char *created = event_string(event->whole, "createTime");
	const char *ended = event_string(event->whole, "endTime");
	bool has_finished = same_text(event_string(event->metadata, "queryState"), "FINISHED");
	CallRecord call = {.statement = statement,
					   .via = "trino_event",
					   .at = created != NULL ? parse_past_time(created, "createTime") : 0,
					   .status = has_finished ? CALL_SUCCEEDED : CALL_FAILED,
					   .error = event_string(failure, "failureMessage"),
					   .query_id = event_required_string(event->metadata, "queryId", "metadata"),
					   .source_user = event_string(event->context, "user"),
					   .duration_ms = -1,
					   .row_count = -1};

	if (call.error == NULL)
		call.error = event_string(event_object(failure, "errorCode"), "name");
	if (created != NULL && ended != NULL)
		call.duration_ms = (parse_past_time(ended, "endTime") - call.at) / 1000;
	return call;
}

static void
record_event(const TrinoEvent *event, const Caller *caller, JsonbBuilder *out)
{
	ConnectionStatement statement = statement_of(event, caller);
	const char *target = event->output != NULL ? table_ref_of(event, event->output, "catalogName")
											   : statement.writes;
	bool lists_tables = object_get(event->metadata, "tables") != NULL;
	bool trusts_parser =
		!lists_tables || (statement_is_resolved(&statement) &&
						  same_text(target, statement.writes) && !statement.analysis.if_not_exists);
	CallRecord call = call_of(event, &statement);
	EdgeCounts counts = {0};
	EdgeWriter *writer;

	/* Replace what the parser found with what the event says, where the event knows better. */
	if (!trusts_parser)
		statement.reads = reads_of(event);
	if (lists_tables && !statement.analysis.calls_table_function)
		statement.has_unknown_sources = false;
	statement.writes = target;
	writer = call_write(&call);
	if (writer != NULL)
	{
		if (trusts_parser)
			statement_add_edges(&statement, writer, target);
		else
			add_listed_edges(event, writer, target);
		counts = edges_end(writer);
	}
	build_string(out, "call", call.ref);
	build_bool(out, "recorded", !call.is_repeat);
	edges_build_counts(out, counts);
}

/*
 * Ignore a query that has not ended. Also ignore the queries that this extension sent, which
 * carry "X-Trino-Source: catalog": those of a scan are not calls, and catalog_execute()
 * records its statements itself.
 */
static bool
is_ignored(const TrinoEvent *event)
{
	const char *state = event_required_string(event->metadata, "queryState", "metadata");

	return same_text(event_string(event->context, "source"), "catalog") ||
		   !(same_text(state, "FINISHED") || same_text(state, "FAILED"));
}

PG_FUNCTION_INFO_V1(catalog_record_trino_event);
Datum
catalog_record_trino_event(PG_FUNCTION_ARGS)
{
	const char *name = required_text_argument(fcinfo, 0, "connection");
	TrinoEvent event = {.whole = &object_argument(fcinfo, 1, "event")->root};
	JsonbBuilder out = build_document();
	Caller caller;

	caller = recording_begin();
	event.connection = connection_require_ingest(&caller, name, "events");
	if (event.connection->source != &trino_source)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("connection \"%s\" is not of kind trino", name));
	event.metadata = event_object(event.whole, "metadata");
	event.context = event_object(event.whole, "context");
	event.output = event_object(event_object(event.whole, "ioMetadata"), "output");
	if (event.metadata == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the event lacks \"metadata\""),
				errhint("Give a completed-query event as Trino's HTTP event listener sends it."));

	if (is_ignored(&event))
	{
		build_null(&out, "call");
		build_bool(&out, "recorded", false);
		edges_build_counts(&out, (EdgeCounts){0});
	}
	else
		record_event(&event, &caller, &out);
	PopActiveSnapshot();
	PG_RETURN_JSONB_P(build_finish(&out));
}
