/*
 * survey.c
 *		One visit to a table at its source, for a profile or for checks.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "base/scratch.h"
#include "connections/store.h"
#include "db/subtransaction.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "net/waiting.h"
#include "profile/engine.h"
#include "scan/packed.h"
#include "text/duration.h"
#include "text/utf8.h"

static const char *
obstacle(const Survey *survey, bool is_removed, bool is_scanned)
{
	if (survey->connection->source->open_table == NULL)
		return psprintf("the catalog cannot query a connection of kind \"%s\"",
						survey->connection->source->kind);
	if (is_removed || survey->connection->dropped)
		return "it was removed";

	/* Or a registration would open what a scan leaves out, such as the system's own tables. */
	if (!is_scanned || survey->path.length != connection_dialect(survey->connection)->name_parts)
		return "it was registered, and no scan has seen it";
	return NULL;
}

Survey *
survey_load(const char *dataset_ref)
{
	SqlRows rows = sql_exec(
		"SELECT d.id, d.connection_id, d.version, d.removed_at IS NOT NULL, d.scanned, "
		"  h.fingerprint, p.fingerprint, "
		"  d.column_names, d.column_types, d.column_nullable, d.column_comments "
		"FROM catalog_store.dataset d "
		"LEFT JOIN catalog_store.dataset_health h ON h.dataset_id = d.id "
		"LEFT JOIN catalog_store.profile p ON (p.dataset_id, p.version) = (d.id, d.version) "
		"WHERE catalog_store.same_ref(d.ref, $1)",
		arg_text(dataset_ref));
	Survey *survey = palloc(sizeof(Survey));
	SqlRow row;

	if (rows.count == 0)
		return NULL;
	row = sql_row(rows, 0);
	*survey = (Survey){.id = row_int8(row, 0),
					   .ref = dataset_ref,
					   .path = ref_parse(dataset_ref).path,
					   .version = row_int4(row, 2),
					   .connection = connection_load(row_int4(row, 1)),
					   .last_fingerprint = row_text(row, 5),
					   .profiled_fingerprint = row_text(row, 6)};
	if (survey->connection == NULL)
		return NULL;
	survey->columns = columns_unpack(row, 7, &survey->column_count);
	survey->engine = survey->connection->source->profile_engine;
	survey->obstacle = obstacle(survey, row_bool(row, 3), row_bool(row, 4));
	return survey;
}

Survey *
survey_require(const Caller *caller, Ref ref, const char *action)
{
	Viewer viewer = viewer_begin(caller);
	Survey *survey;

	if (ref.entity != REF_DATASET)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot %s \"%s\": it is not a dataset", action, ref_print(&ref)));
	survey = survey_load(target_find(&viewer, ref, PRESENT_ONLY).ref);
	if (survey == NULL)
		target_raise_missing(&ref);
	if (!caller_may_on(caller, "profile", survey->ref))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to %s \"%s\"", action, survey->ref),
				errdetail("It takes the capability \"profile\", and on a governed connection a "
						  "grant of the level \"read\" too."));
	if (survey->obstacle != NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot %s \"%s\": %s", action, survey->ref, survey->obstacle));
	return survey;
}

void
survey_connect(Survey *survey, int64 timeout_ms)
{
	MemoryContext caller = CurrentMemoryContext;

	survey->session = scratch_begin();
	survey->reader = survey->connection->source->open_table(survey->connection, survey->path);
	MemoryContextSwitchTo(caller);
	survey->timeout_ms = timeout_ms > 0 ? timeout_ms : connection_read_timeout(survey->connection);
	survey->deadline = deadline_after(survey->timeout_ms);
}

void
survey_look(Survey *survey)
{
	survey->looked_at = GetCurrentTimestamp();
	survey->look = survey->engine->look(survey);
}

void
survey_disconnect(Survey *survey)
{
	if (survey->session != NULL)
		MemoryContextDelete(survey->session);
	survey->session = NULL;
	survey->reader = NULL;
}

const char *
survey_run(Survey *survey, TableQuery query)
{
	const char *problem = "";

	query.timeout_ms = TimestampDifferenceMilliseconds(GetCurrentTimestamp(), survey->deadline);
	if (query.timeout_ms > 0)
		problem = survey->reader->run(survey->reader, &query);
	if (problem != NULL && deadline_passed(survey->deadline))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("reading \"%s\" timed out after %s", survey->ref,
					   duration_text(survey->timeout_ms)),
				errhint("The limit is the connection's read_timeout, or a profile's option "
						"\"timeout\"."));
	return problem == NULL ? NULL : connection_scrub(survey->connection, problem);
}

static void
keep_text(const char *value, void *answer)
{
	resetStringInfo(answer);
	appendStringInfoString(answer, utf8_clean(value));
}

Jsonb *
survey_try(Survey *survey, const char *sql, const char **problem)
{
	StringInfo answer = makeStringInfo();

	*problem = survey_run(survey, (TableQuery){sql, 0, keep_text, answer});
	return *problem == NULL ? jsonb_of_text(answer->len > 0 ? answer->data : "{}") : NULL;
}

Jsonb *
survey_ask(Survey *survey, const char *sql)
{
	const char *problem;
	Jsonb *answer = survey_try(survey, sql, &problem);

	if (answer == NULL)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("could not read \"%s\": %s", survey->ref, problem));
	return answer;
}

double
survey_number(Jsonb *object, const char *key)
{
	const JsonbValue *value = object_get(&object->root, key);

	if (value == NULL || value->type != jbvNumeric)
		return 0;
	return DatumGetFloat8(
		DirectFunctionCall1(numeric_float8_no_overflow, NumericGetDatum(value->val.numeric)));
}

char *
survey_column_sql(const SourceColumn *column)
{
	StringInfoData out;

	initStringInfo(&out);
	appendStringInfoString(&out, "t.");
	append_quoted(&out, column->name, '"');
	return out.data;
}

const char *
survey_error_text(const Survey *survey, const ErrorData *error)
{
	return connection_scrub(survey->connection, error_as_line(error));
}

bool
survey_claim(const Survey *survey, Edit *edit)
{
	if (sql_read("SELECT FROM catalog_store.dataset WHERE id = $1", arg_int8(survey->id)).count ==
		0)
		return false;
	edit_subject(edit, survey->ref);
	return true;
}

void
survey_keep_look(const Survey *survey)
{
	sql_exec("SELECT catalog_store.keep_look($1, $2, $3)", arg_int8(survey->id),
			 arg_time(survey->looked_at), arg_jsonb(survey->look));
}
