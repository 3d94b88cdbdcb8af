/*
 * jsonb_build.c
 *		Building a jsonb document.
 */
#include "postgres.h"

#include "utils/numeric.h"
#include "utils/timestamp.h"

#include "support/jsonb_build.h"

static JsonbValue
string_value(const char *string)
{
	return (JsonbValue){
		.type = jbvString,
		.val.string = {.len = (int) strlen(string), .val = unconstify(char *, string)}};
}

static void
push_key(Builder *builder, const char *key)
{
	if (key != NULL)
	{
		JsonbValue value = string_value(key);

		pushJsonbValue(&builder->state, WJB_KEY, &value);
	}
}

Builder
build_document(void)
{
	Builder builder = {0};

	build_object(&builder, NULL);
	return builder;
}

Jsonb *
build_finish(Builder *builder)
{
	while (builder->state != NULL)
		build_end(builder);
	return JsonbValueToJsonb(builder->last);
}

void
build_object(Builder *builder, const char *key)
{
	push_key(builder, key);
	pushJsonbValue(&builder->state, WJB_BEGIN_OBJECT, NULL);
}

void
build_array(Builder *builder, const char *key)
{
	push_key(builder, key);
	pushJsonbValue(&builder->state, WJB_BEGIN_ARRAY, NULL);
}

void
build_end(Builder *builder)
{
	bool is_array = builder->state->contVal.type == jbvArray;

	builder->last =
		pushJsonbValue(&builder->state, is_array ? WJB_END_ARRAY : WJB_END_OBJECT, NULL);
}

void
build_value(Builder *builder, const char *key, JsonbValue *value)
{
	push_key(builder, key);
	pushJsonbValue(&builder->state, key != NULL ? WJB_VALUE : WJB_ELEM, value);
}

void
build_null(Builder *builder, const char *key)
{
	build_value(builder, key, &(JsonbValue){.type = jbvNull});
}

void
build_bool(Builder *builder, const char *key, bool value)
{
	build_value(builder, key, &(JsonbValue){.type = jbvBool, .val.boolean = value});
}

void
build_int(Builder *builder, const char *key, int64 value)
{
	build_value(builder, key,
				&(JsonbValue){.type = jbvNumeric, .val.numeric = int64_to_numeric(value)});
}

void
build_string(Builder *builder, const char *key, const char *value)
{
	JsonbValue string = value != NULL ? string_value(value) : (JsonbValue){.type = jbvNull};

	build_value(builder, key, &string);
}

void
build_strings(Builder *builder, const char *key, const char *const *strings, int count)
{
	build_array(builder, key);
	for (int i = 0; i < count; i++)
		build_string(builder, NULL, strings[i]);
	build_end(builder);
}

void
build_time(Builder *builder, const char *key, TimestampTz value)
{
	struct pg_tm utc;
	fsec_t microseconds;

	if (timestamp2tm(value, NULL, &utc, &microseconds, NULL, NULL) != 0)
		elog(ERROR, "timestamp out of range");
	build_string(builder, key,
				 psprintf("%04d-%02d-%02dT%02d:%02d:%02d.%06dZ", utc.tm_year, utc.tm_mon,
						  utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec, microseconds));
}

void
build_jsonb(Builder *builder, const char *key, Jsonb *value)
{
	JsonbValue wrapped = {.type = jbvNull};

	if (value != NULL)
		JsonbToJsonbValue(value, &wrapped);
	build_value(builder, key, &wrapped);
}

void
build_column(Builder *builder, const char *key, SqlRow row, int column)
{
	Oid type = TupleDescAttr(row.description, column)->atttypid;

	if (row_is_null(row, column))
		build_null(builder, key);
	else if (type == BOOLOID)
		build_bool(builder, key, row_bool(row, column));
	else if (type == INT4OID)
		build_int(builder, key, row_int4(row, column));
	else if (type == INT8OID)
		build_int(builder, key, row_int8(row, column));
	else if (type == TIMESTAMPTZOID)
		build_time(builder, key, row_int8(row, column));
	else if (type == JSONBOID)
		build_jsonb(builder, key, row_jsonb(row, column));
	else
		build_string(builder, key, row_text(row, column));
}

void
build_members(Builder *builder, Jsonb *object)
{
	JsonbIterator *members;
	JsonbIteratorToken token;
	JsonbValue value;

	if (object == NULL)
		return;
	members = JsonbIteratorInit(&object->root);
	while ((token = JsonbIteratorNext(&members, &value, true)) != WJB_DONE)
	{
		if (token == WJB_KEY || token == WJB_VALUE)
			pushJsonbValue(&builder->state, token, &value);
	}
}

Jsonb *
jsonb_of_text(const char *json)
{
	return json == NULL ? NULL
						: DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(json)));
}
