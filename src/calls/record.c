/*
 * record.c
 *		catalog_record_call(): recording SQL that was run elsewhere.
 */
#include "postgres.h"

#include "utils/snapmgr.h"

#include "calls/call.h"
#include "calls/event.h"
#include "connections/access.h"
#include "lineage/script_edges.h"
#include "lineage/unmatched.h"

/* The largest count that a JSON client can be sure to read exactly. */
#define LARGEST_COUNT (INT64CONST(1) << 53)

enum
{
	KEY_CATALOG,
	KEY_SCHEMA,
	KEY_STATUS,
	KEY_ERROR,
	KEY_QUERY_ID,
	KEY_USER,
	KEY_CALLED_AT,
	KEY_DURATION_MS,
	KEY_ROW_COUNT,
	KEY_SESSION,
	KEY_COUNT
};
static const char *const keys[] = {"catalog",	"schema",  "status",	"error",
								   "query_id",	"user",	   "called_at", "duration_ms",
								   "row_count", "session", NULL};

static CallRecord
call_from_options(const JsonbValue *options)
{
	const char *status = option_string(&options[KEY_STATUS], "status");
	const char *called_at = option_string(&options[KEY_CALLED_AT], "called_at");
	const char *error = option_string(&options[KEY_ERROR], "error");

	if (status == NULL)
		status = call_status_names[error == NULL ? CALL_SUCCEEDED : CALL_FAILED];
	return (CallRecord){
		.via = "record",
		.at = called_at != NULL ? parse_past_time(called_at, "called_at") : 0,
		.status = (CallStatus) choose(status, call_status_names, "status"),
		.error = error,
		.query_id = option_string(&options[KEY_QUERY_ID], "query_id"),
		.source_user = option_string(&options[KEY_USER], "user"),
		.duration_ms = option_count(&options[KEY_DURATION_MS], "duration_ms", -1, LARGEST_COUNT),
		.row_count = option_count(&options[KEY_ROW_COUNT], "row_count", -1, LARGEST_COUNT)};
}

PG_FUNCTION_INFO_V1(catalog_record_call);
Datum
catalog_record_call(PG_FUNCTION_ARGS)
{
	const char *name = required_text_argument(fcinfo, 0, "connection");
	const char *sql = required_text_argument(fcinfo, 1, "sql");
	JsonbValue options[KEY_COUNT];
	ConnectionStatement statement;
	EdgeWriter *writer;
	Caller caller;
	CallRecord call;

	caller = recording_begin();
	object_read(&object_argument(fcinfo, 2, "options")->root, keys, options, "option");
	statement = statement_create(connection_require_ingest(&caller, name, "calls"), &caller, sql,
								 (SqlDefaults){option_string(&options[KEY_CATALOG], "catalog"),
											   option_string(&options[KEY_SCHEMA], "schema")});
	call = call_from_options(options);
	statement.follows_routines = true;
	statement.temporaries = temporaries_begin(statement.connection);
	temporaries_resume(
		statement.temporaries,
		checked_label(option_string(&options[KEY_SESSION], "session"), "the session's name"),
		call.source_user);

	call.script = script_analyze(&statement);
	call.statement = &call.script->statement;
	writer = call_write(&call);
	if (writer != NULL)
	{
		ScriptRecording recording = script_recording_begin(writer);

		script_record(&recording, call.script);
		unmatched_notify(call_end_edges(writer).unmatched);
	}
	PopActiveSnapshot();
	PG_RETURN_TEXT_P(cstring_to_text(call.ref));
}
