/*
 * jsonb_build.c
 *		Building a jsonb document, value by value.
 *
 * The builder keeps the members of all open containers on one stack.  When a container
 * ends, jsonb_layout.c lays its members out, and the result replaces them on the stack as
 * a single value.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/numeric.h"
#include "utils/timestamp.h"

#include "json/jsonb_build.h"

#define TIME_BYTES sizeof("-2147483648-12-31T23:59:59.999999Z")

static JsonbChild
child_of_string(const char *string)
{
	if (string == NULL)
		return (JsonbChild){.type = JENTRY_ISNULL};
	return (JsonbChild){JENTRY_ISSTRING, string, strlen(string)};
}

static void
push_member(JsonbBuilder *builder, JsonbChild key, JsonbChild value)
{
	if (builder->count == builder->capacity)
	{
		builder->capacity = Max(64, 2 * builder->capacity);
		builder->members =
			builder->members == NULL
				? palloc(builder->capacity * sizeof(LayoutMember))
				: repalloc(builder->members, builder->capacity * sizeof(LayoutMember));
	}
	builder->members[builder->count++] = (LayoutMember){key, value, NULL};
}

/* Add a finished value to the innermost open container. */
static void
add_member(JsonbBuilder *builder, JsonbChild key, JsonbChild value)
{
	Assert(builder->first > 0);
	push_member(builder, key, value);
}

/*
 * Push a placeholder for a container.  Until the container ends, the placeholder's "type"
 * holds its kind, and its "length" holds builder->first of the enclosing container.
 */
static void
open_container(JsonbBuilder *builder, const char *key, uint32 kind)
{
	Assert(builder->first > 0 || builder->count == 0);
	push_member(builder, child_of_string(key),
				(JsonbChild){.type = kind, .length = builder->first});
	builder->first = builder->count;
}

JsonbBuilder
build_document(void)
{
	JsonbBuilder builder = {0};

	build_object(&builder, NULL);
	return builder;
}

Jsonb *
build_finish(JsonbBuilder *builder)
{
	while (builder->first > 0)
		build_end(builder);
	Assert(builder->count == 1 && builder->last != NULL);
	return builder->last;
}

void
build_object(JsonbBuilder *builder, const char *key)
{
	open_container(builder, key, JB_FOBJECT);
}

void
build_array(JsonbBuilder *builder, const char *key)
{
	open_container(builder, key, JB_FARRAY);
}

void
build_end(JsonbBuilder *builder)
{
	int count = builder->count - builder->first;
	const LayoutMember *members;
	LayoutMember *ended;

	/* This fails if build_end() is called more often than containers were opened. */
	Assert(builder->first > 0 && count >= 0);
	members = &builder->members[builder->first];
	ended = &builder->members[builder->first - 1];
	Assert(ended->value.type == JB_FARRAY || ended->value.type == JB_FOBJECT);
	Assert(ended->value.length < (size_t) builder->first);

	builder->last = ended->value.type == JB_FARRAY ? layout_array(members, count)
												   : layout_object(members, count);

	/* Free the nested containers, or each level of a deep document would keep a copy. */
	for (int i = 0; i < count; i++)
	{
		if (members[i].owned != NULL)
			pfree(members[i].owned);
	}
	builder->count = builder->first;
	builder->first = (int) ended->value.length;
	ended->value = child_of_jsonb(builder->last);
	ended->owned = builder->last;
}

void
build_value(JsonbBuilder *builder, const char *key, JsonbValue *value)
{
	add_member(builder, child_of_string(key), child_of_value(value));
}

void
build_null(JsonbBuilder *builder, const char *key)
{
	build_value(builder, key, &(JsonbValue){.type = jbvNull});
}

void
build_bool(JsonbBuilder *builder, const char *key, bool value)
{
	build_value(builder, key, &(JsonbValue){.type = jbvBool, .val.boolean = value});
}

void
build_int(JsonbBuilder *builder, const char *key, int64 value)
{
	build_value(builder, key,
				&(JsonbValue){.type = jbvNumeric, .val.numeric = int64_to_numeric(value)});
}

void
build_string(JsonbBuilder *builder, const char *key, const char *value)
{
	add_member(builder, child_of_string(key), child_of_string(value));
}

void
build_strings(JsonbBuilder *builder, const char *key, const char *const *strings, int count)
{
	build_array(builder, key);
	for (int i = 0; i < count; i++)
		build_string(builder, NULL, strings[i]);
	build_end(builder);
}

void
build_string_list(JsonbBuilder *builder, const char *key, const List *strings)
{
	build_array(builder, key);
	for (int i = 0; i < list_length(strings); i++)
		build_string(builder, NULL, list_nth(strings, i));
	build_end(builder);
}

/* Write a zero-padded number and a separator, and return the position after them. */
static char *
put_digits(char *to, int number, int width, char after)
{
	to = pg_ultostr_zeropad(to, (uint32) number, width);
	*to = after;
	return to + 1;
}

/*
 * Add a time in ISO 8601 form, in UTC. The digits are written by hand for speed: with printf,
 * formatting times takes a tenth of catalog_fetch() for a dataset with much curation.
 */
void
build_time(JsonbBuilder *builder, const char *key, TimestampTz value)
{
	char *text = palloc(TIME_BYTES);
	char *end = text;
	struct pg_tm utc;
	fsec_t microseconds;

	if (timestamp2tm(value, NULL, &utc, &microseconds, NULL, NULL) != 0)
		elog(ERROR, "timestamp out of range");
	if (utc.tm_year < 0)
		*end++ = '-';
	end = put_digits(end, abs(utc.tm_year), 4, '-');
	end = put_digits(end, utc.tm_mon, 2, '-');
	end = put_digits(end, utc.tm_mday, 2, 'T');
	end = put_digits(end, utc.tm_hour, 2, ':');
	end = put_digits(end, utc.tm_min, 2, ':');
	end = put_digits(end, utc.tm_sec, 2, '.');
	end = put_digits(end, microseconds, 6, 'Z');
	Assert((size_t) (end - text) <= TIME_BYTES);
	add_member(builder, child_of_string(key), (JsonbChild){JENTRY_ISSTRING, text, end - text});
}

void
build_jsonb(JsonbBuilder *builder, const char *key, Jsonb *value)
{
	if (value == NULL)
		build_null(builder, key);
	else
		add_member(builder, child_of_string(key), child_of_jsonb(value));
}

void
build_column(JsonbBuilder *builder, const char *key, SqlRow row, int column)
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
build_members(JsonbBuilder *builder, Jsonb *object)
{
	JsonbIterator *members;
	JsonbIteratorToken token;
	JsonbValue key;
	JsonbValue value;

	if (object == NULL)
		return;
	Assert(builder->first > 0 && builder->members[builder->first - 1].value.type == JB_FOBJECT);
	members = JsonbIteratorInit(&object->root);
	while ((token = JsonbIteratorNext(&members, &key, true)) != WJB_DONE)
	{
		if (token != WJB_KEY)
			continue;
		JsonbIteratorNext(&members, &value, true);
		add_member(builder, child_of_value(&key), child_of_value(&value));
	}
}

Jsonb *
jsonb_of_text(const char *json)
{
	return json == NULL ? NULL
						: DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(json)));
}
