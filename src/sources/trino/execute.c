/*
 * execute.c
 *		Running a user's statement on Trino, and collecting its rows as jsonb.
 *
 * A statement that only reads is cancelled once it has returned enough rows. Any other
 * statement runs to its end, and the rows beyond the limit are discarded.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/numeric.h"

#include "base/compat.h"
#include "base/jsonb_size.h"
#include "base/limits.h"
#include "json/jsonb_build.h"
#include "net/waiting.h"
#include "sources/trino/client.h"
#include "sources/trino/execute.h"
#include "text/utf8.h"

typedef struct ResultCollector
{
	const ExecuteRequest *execution;
	ExecuteProgress *progress;
	MemoryContext context; /* outlives the pages */
	ExecuteResult executed;
	JsonbBuilder rows;
	size_t bytes; /* the size of the rows so far */
} ResultCollector;

/* Add a number by its text, so that no digit is lost. A non-finite one becomes a string. */
static void
build_number(JsonbBuilder *out, const char *key, JsonValue *value)
{
	const char *text = json_object_get_string(value);
	JsonbValue number = {.type = jbvNumeric};

	if (!isfinite(json_object_get_double(value)))
	{
		build_string(out, key, text);
		return;
	}
	number.val.numeric = DatumGetNumeric(DirectFunctionCall3(
		numeric_in, CStringGetDatum(text), ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
	build_value(out, key, &number);
}

/* Convert a json-c value to jsonb. */
static void
build_json(JsonbBuilder *out, const char *key, JsonValue *value)
{
	check_stack_depth();
	switch (json_object_get_type(value))
	{
		case json_type_null:
			build_null(out, key);
			break;
		case json_type_boolean:
			build_bool(out, key, jsonc_is_true(value));
			break;
		case json_type_int:
			build_int(out, key, json_object_get_int64(value));
			break;
		case json_type_double:
			build_number(out, key, value);
			break;
		case json_type_string:
			build_string(out, key, jsonc_text(value));
			break;
		case json_type_array:
			build_array(out, key);
			for (size_t i = 0; i < jsonc_length(value); i++)
				build_json(out, NULL, jsonc_element(value, i));
			build_end(out);
			break;
		case json_type_object:
			build_object(out, key);
			for (struct lh_entry *entry = lh_table_head(json_object_get_object(value));
				 entry != NULL; entry = lh_entry_next(entry))
				build_json(out, utf8_clean(lh_entry_k(entry)), lh_entry_v(entry));
			build_end(out);
			break;
	}
}

/* Finish a document and copy it out of the page's memory context, which is about to be reset. */
static Jsonb *
finish_and_copy(const ResultCollector *collector, JsonbBuilder *built)
{
	Jsonb *document = build_finish(built);

	return memcpy(MemoryContextAlloc(collector->context, VARSIZE(document)), document,
				  VARSIZE(document));
}

static void
on_row(const TrinoRow *row, void *argument)
{
	ResultCollector *collector = argument;
	ExecuteResult *executed = &collector->executed;
	JsonbBuilder values = {0};
	MemoryContext page;
	Jsonb *copy;

	executed->truncated =
		executed->truncated || executed->row_count == collector->execution->max_rows;
	if (executed->truncated)
		return;

	build_array(&values, NULL);
	for (size_t i = 0; i < row->count; i++)
		build_json(&values, NULL, jsonc_element(row->tree, i));
	copy = finish_and_copy(collector, &values);
	pfree(values.members);
	collector->bytes += VARHDRSZ + jsonb_size(copy).bytes;
	executed->truncated = collector->bytes > MAX_RESULT_BYTES;
	if (executed->truncated)
		return;

	page = MemoryContextSwitchTo(collector->context);
	build_jsonb(&collector->rows, NULL, copy);
	MemoryContextSwitchTo(page);
	executed->row_count++;
}

static Jsonb *
columns_of(const ResultCollector *collector, JsonValue *columns)
{
	JsonbBuilder out = {0};

	build_array(&out, NULL);
	for (size_t i = 0; i < jsonc_length(columns); i++)
	{
		build_object(&out, NULL);
		build_string(&out, "name", jsonc_text(jsonc_member(jsonc_element(columns, i), "name")));
		build_string(&out, "type", jsonc_text(jsonc_member(jsonc_element(columns, i), "type")));
		build_end(&out);
	}
	return finish_and_copy(collector, &out);
}

/* Note the query id, the columns and the update count. Returns false to stop reading. */
static bool
on_page(JsonValue *page, void *argument)
{
	ResultCollector *collector = argument;
	ExecuteResult *executed = &collector->executed;

	if (collector->progress->query_id == NULL)
		collector->progress->query_id =
			MemoryContextStrdup(collector->context, jsonc_text(jsonc_member(page, "id")));
	if (JB_ROOT_COUNT(executed->columns) == 0 && jsonc_member(page, "columns") != NULL)
		executed->columns = columns_of(collector, jsonc_member(page, "columns"));
	executed->update_count =
		jsonc_integer(jsonc_member(page, "updateCount"), executed->update_count);
	return !(executed->truncated && collector->execution->only_reads);
}

/* Trino rejects a trailing semicolon, which users often type. */
static const char *
without_semicolon(const char *sql)
{
	size_t length = strlen(sql);

	while (length > 0 && (is_ascii_space(sql[length - 1]) || sql[length - 1] == ';'))
		length--;
	return pnstrdup(sql, length);
}

/*
 * Without an answer, we know that a statement did not run only if Trino never accepted it: it could
 * not be reached, or refused the first request. A timeout or a broken reply leaves even that open.
 */
static bool
may_have_run(TrinoResult result, const ExecuteProgress *progress)
{
	return result.outcome == TRINO_UNANSWERED &&
		   (progress->query_id != NULL || result.sqlstate == ERRCODE_CONNECTION_FAILURE);
}

ExecuteResult
trino_execute(const Connection *connection, const ExecuteRequest *execution,
			  ExecuteProgress *progress)
{
	TrinoClient *client = trino_open(connection);
	SqlDefaults defaults = execution->defaults;
	ResultCollector collector = {
		.execution = execution, .progress = progress, .context = CurrentMemoryContext};
	TrinoResult result;

	if (defaults.catalog != NULL)
		trino_add_header(client, psprintf("X-Trino-Catalog: %s", defaults.catalog));
	if (defaults.catalog != NULL && defaults.schema != NULL)
		trino_add_header(client, psprintf("X-Trino-Schema: %s", defaults.schema));
	if (!has_control_character(execution->role))
		trino_add_header(client, psprintf("X-Trino-Client-Info: role %s", execution->role));
	trino_watch(client, on_page);

	collector.executed = (ExecuteResult){.columns = jsonb_of_text("[]"), .update_count = -1};
	build_array(&collector.rows, NULL);
	progress->was_sent = true;
	result = trino_run(client, &(TrinoQuery){.sql = without_semicolon(execution->sql),
											 .deadline = deadline_after(execution->timeout_ms),
											 .on_row = on_row,
											 .argument = &collector,
											 .spools_rows = true,
											 .needs_trees = true});
	collector.executed.problem = result.problem;
	collector.executed.sqlstate = result.sqlstate;

	/* A query has no effect but its answer, so without that it has simply failed. */
	collector.executed.is_unknown = !execution->only_reads && may_have_run(result, progress);
	collector.executed.rows = build_finish(&collector.rows);
	return collector.executed;
}
