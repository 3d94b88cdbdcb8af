/*
 * execute.c
 *		Users' SQL on a Trino connection.
 *
 * A statement that only reads is cancelled once it has given enough rows.  Any
 * other runs to its end, and the rows past the cap are dropped.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/numeric.h"

#include "base/compat.h"
#include "base/limits.h"
#include "json/jsonb_build.h"
#include "net/waiting.h"
#include "sources/trino/client.h"
#include "sources/trino/execute.h"
#include "text/utf8.h"

typedef struct Answer
{
	const Execution *execution;
	MemoryContext context;
	Executed executed;
	Builder rows;
	size_t bytes;
} Answer;

/* By its text, so that no digit is lost. */
static void
build_number(Builder *out, const char *key, JsonValue *value)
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

static void
build_json(Builder *out, const char *key, JsonValue *value)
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

/* The page's memory does not last. */
static Jsonb *
kept(const Answer *answer, Builder *built)
{
	Jsonb *document = build_finish(built);

	return memcpy(MemoryContextAlloc(answer->context, VARSIZE(document)), document,
				  VARSIZE(document));
}

static void
on_row(JsonValue *row, void *argument)
{
	Answer *answer = argument;
	Executed *executed = &answer->executed;
	Builder values = {0};
	MemoryContext page;
	Jsonb *copy;

	executed->truncated = executed->truncated || executed->row_count == answer->execution->max_rows;
	if (executed->truncated)
		return;

	build_array(&values, NULL);
	for (size_t i = 0; i < jsonc_length(row); i++)
		build_json(&values, NULL, jsonc_element(row, i));
	copy = kept(answer, &values);
	pfree(values.members);
	answer->bytes += VARSIZE(copy);
	executed->truncated = answer->bytes > MAX_RESULT_BYTES;
	if (executed->truncated)
		return;

	page = MemoryContextSwitchTo(answer->context);
	build_jsonb(&answer->rows, NULL, copy);
	MemoryContextSwitchTo(page);
	executed->row_count++;
}

static Jsonb *
columns_of(const Answer *answer, JsonValue *columns)
{
	Builder out = {0};

	build_array(&out, NULL);
	for (size_t i = 0; i < jsonc_length(columns); i++)
	{
		build_object(&out, NULL);
		build_string(&out, "name", jsonc_text(jsonc_member(jsonc_element(columns, i), "name")));
		build_string(&out, "type", jsonc_text(jsonc_member(jsonc_element(columns, i), "type")));
		build_end(&out);
	}
	return kept(answer, &out);
}

static bool
on_page(JsonValue *page, void *argument)
{
	Answer *answer = argument;
	Executed *executed = &answer->executed;

	if (executed->query_id == NULL)
		executed->query_id =
			MemoryContextStrdup(answer->context, jsonc_text(jsonc_member(page, "id")));
	if (JB_ROOT_COUNT(executed->columns) == 0 && jsonc_member(page, "columns") != NULL)
		executed->columns = columns_of(answer, jsonc_member(page, "columns"));
	executed->update_count =
		jsonc_integer(jsonc_member(page, "updateCount"), executed->update_count);
	return !(executed->truncated && answer->execution->only_reads);
}

/* Trino refuses the semicolon that people end a statement with. */
static const char *
without_semicolon(const char *sql)
{
	size_t length = strlen(sql);

	while (length > 0 && (is_ascii_space(sql[length - 1]) || sql[length - 1] == ';'))
		length--;
	return pnstrdup(sql, length);
}

Executed
trino_execute(const Connection *connection, const Execution *execution)
{
	TrinoClient *client = trino_open(connection);
	SqlDefaults defaults = execution->defaults;
	Answer answer = {.execution = execution, .context = CurrentMemoryContext};
	TrinoResult result;

	if (defaults.catalog != NULL)
		trino_add_header(client, psprintf("X-Trino-Catalog: %s", defaults.catalog));
	if (defaults.catalog != NULL && defaults.schema != NULL)
		trino_add_header(client, psprintf("X-Trino-Schema: %s", defaults.schema));
	if (!has_control_character(execution->role))
		trino_add_header(client, psprintf("X-Trino-Client-Info: role %s", execution->role));
	trino_watch(client, on_page);

	answer.executed = (Executed){.columns = jsonb_of_text("[]"), .update_count = -1};
	build_array(&answer.rows, NULL);
	result = trino_run(client, &(TrinoQuery){.sql = without_semicolon(execution->sql),
											 .deadline = deadline_after(execution->timeout_ms),
											 .on_row = on_row,
											 .argument = &answer,
											 .spools_rows = true});
	answer.executed.problem = result.problem;
	answer.executed.sqlstate = result.sqlstate;
	answer.executed.rows = build_finish(&answer.rows);
	return answer.executed;
}
