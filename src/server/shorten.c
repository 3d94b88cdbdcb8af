/*
 * shorten.c
 *		Shortening an MCP tool's result so that a language model can read it.
 *
 * Members that are null or empty are dropped (see is_dropped). The result is written repeatedly,
 * each time with lower limits on the length of lists and strings, until it fits the budget. The key
 * "omitted" lists what was truncated, and the offset at which to continue.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "json/jsonc.h"
#include "server/coerce.h"
#include "server/shorten.h"

#define BUDGET_BYTES 24000
#define MAX_LISTED_OMISSIONS 10
#define ELLIPSIS "\xE2\x80\xA6"

/* Objects and rows keep at least this many fields, since a truncated record is of little use. */
#define FEWEST_FIELDS 50

/* A key or a number that prints longer than this is truncated like a string. */
#define LONGEST_WHOLE_TOKEN 2000

#define CALL_AGAIN                                                                                 \
	"To read on, call again with the same arguments, and with the part and part_offset of an "     \
	"entry in omitted."

/* The most that one attempt writes of each list and of each string. */
typedef struct LengthLimits
{
	int items;
	int characters;
} LengthLimits;

/* The state of one attempt. */
typedef struct Shortener
{
	LengthLimits limits;
	StringInfoData out;		/* writing stops once this is longer than the budget */
	StringInfoData pointer; /* the JSON Pointer of the value that is being written */
	StringInfoData omitted; /* the entries of "omitted" */
	int omitted_count;		/* includes those that are not listed */
} Shortener;

/* Where a value stands, which decides what may be dropped from it. */
typedef enum ValuePosition
{
	AT_TOP,
	IN_OBJECT,
	IN_LIST,
	IN_ROW /* in a list within a list: a query's row, whose nulls are data */
} ValuePosition;

static void write_value(Shortener *shortener, JsonbValue *value, int offset,
						ValuePosition position);

ResultPart
shorten_take_arguments(Jsonb **arguments, const char *own_advice)
{
	ResultPart wanted = {.part = "", .for_the_rest = own_advice != NULL ? own_advice : CALL_AGAIN};
	JsonbValue *part = object_get(&(*arguments)->root, "part");
	JsonbValue *offset = object_get(&(*arguments)->root, "part_offset");

	if (own_advice != NULL)
		return wanted;
	if (part != NULL)
		wanted.part = value_as_string(part, "part");
	if (offset != NULL)
		wanted.offset = DatumGetInt32(coerce_argument(offset, INT4OID, "part_offset"));
	wanted.offset = Max(wanted.offset, 0);
	*arguments = jsonb_with(jsonb_with(*arguments, "part", NULL), "part_offset", NULL);
	return wanted;
}

/* List the current value in "omitted", unless "next" is already past its end. */
static void
note_truncation(Shortener *shortener, int64 next, int total)
{
	if (next >= total || shortener->omitted_count++ >= MAX_LISTED_OMISSIONS ||
		shortener->omitted.len > BUDGET_BYTES / 4)
		return;
	appendStringInfoString(&shortener->omitted,
						   shortener->omitted.len > 0 ? ",{\"part\":" : "{\"part\":");
	jsontext_string(&shortener->omitted, shortener->pointer.data);
	appendStringInfo(&shortener->omitted, ",\"part_offset\":%d,\"total\":%d}", (int) next, total);
}

/* Write a string from a character offset on, ending with an ellipsis if it is truncated. */
static void
write_text(Shortener *shortener, const JsonbValue *value, int offset)
{
	const char *text = value->val.string.val;
	int bytes = value->val.string.len;
	int start = pg_mbcharcliplen(text, bytes, offset);
	int length = pg_mbcharcliplen(text + start, bytes - start, shortener->limits.characters);
	bool is_truncated = start + length < bytes;

	jsontext_string(&shortener->out,
					psprintf("%s%s", pnstrdup(text + start, length), is_truncated ? ELLIPSIS : ""));
	if (is_truncated)
		note_truncation(shortener, (int64) offset + shortener->limits.characters,
						pg_mbstrlen_with_len(text, bytes));
}

/* Write a number, a boolean or a null.  A number such as 1e131000 is written as a string. */
static void
write_literal(Shortener *shortener, JsonbValue *value, int offset)
{
	char *text = JsonbToCString(NULL, &JsonbValueToJsonb(value)->root, 0);
	JsonbValue digits = {.type = jbvString, .val.string = {.len = (int) strlen(text), .val = text}};

	if (digits.val.string.len > LONGEST_WHOLE_TOKEN)
		write_text(shortener, &digits, offset);
	else
		appendStringInfoString(&shortener->out, text);
}

/* Append a key to a JSON Pointer, escaped as RFC 6901 requires. */
static void
append_pointer_step(StringInfo pointer, const char *key)
{
	appendStringInfoChar(pointer, '/');
	for (; *key != '\0'; key++)
	{
		if (*key == '~' || *key == '/')
			appendStringInfoString(pointer, *key == '~' ? "~0" : "~1");
		else
			appendStringInfoChar(pointer, *key);
	}
}

/* Is this member left out? An empty list at the top stays, because it means "none found". */
static bool
is_dropped(const JsonbValue *value, ValuePosition position)
{
	return position != IN_ROW &&
		   (value->type == jbvNull || (position != AT_TOP && value->type == jbvBinary &&
									   JsonContainerSize(value->val.binary.data) == 0));
}

/* Write an object's member, or for a NULL key the list item at this index. */
static void
write_child(Shortener *shortener, const char *key, int index, JsonbValue *value,
			ValuePosition position)
{
	StringInfo out = &shortener->out;
	int length = shortener->pointer.len;

	if (out->data[out->len - 1] != '{' && out->data[out->len - 1] != '[')
		appendStringInfoChar(out, ',');
	if (key != NULL && strlen(key) > LONGEST_WHOLE_TOKEN)
		key = psprintf("%.*s" ELLIPSIS, pg_mbcliplen(key, (int) strlen(key), LONGEST_WHOLE_TOKEN),
					   key);
	if (key != NULL)
	{
		jsontext_string(out, key);
		appendStringInfoChar(out, ':');
	}
	append_pointer_step(&shortener->pointer, key != NULL ? key : psprintf("%d", index));
	write_value(shortener, value, 0, position);
	shortener->pointer.len = length;
	shortener->pointer.data[length] = '\0';
}

static void
write_container(Shortener *shortener, JsonbContainer *container, int offset, ValuePosition position)
{
	bool is_list = JsonContainerIsArray(container);
	bool is_row = position == IN_ROW || (is_list && position == IN_LIST);
	List *members = is_list ? NIL : object_members(container);
	int total = (int) JsonContainerSize(container);
	int64 end =
		(int64) offset + Max(shortener->limits.items, is_list && !is_row ? 1 : FEWEST_FIELDS);

	note_truncation(shortener, end, total);
	appendStringInfoChar(&shortener->out, is_list ? '[' : '{');
	for (int i = offset; i < Min(end, total); i++)
	{
		JsonbMember *member = is_list ? NULL : list_nth(members, i);

		if (shortener->out.len > BUDGET_BYTES)
		{
			note_truncation(shortener, i, total);
			break;
		}
		if (is_list)
			write_child(shortener, NULL, i, getIthJsonbValueFromContainer(container, i),
						is_row ? IN_ROW : IN_LIST);
		else if (!is_dropped(&member->value, position))
			write_child(shortener, member->key, i, &member->value, is_row ? IN_ROW : IN_OBJECT);
	}
	appendStringInfoChar(&shortener->out, is_list ? ']' : '}');
}

static void
write_value(Shortener *shortener, JsonbValue *value, int offset, ValuePosition position)
{
	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (value->type == jbvString)
		write_text(shortener, value, offset);
	else if (value->type == jbvBinary)
		write_container(shortener, value->val.binary.data, offset, position);
	else
		write_literal(shortener, value, offset);
}

/* Follow one step of a JSON Pointer, or return NULL. The step is unescaped in place. */
static JsonbValue *
step_into(JsonbValue *value, char *step)
{
	char *out = step;
	char *end;
	unsigned long index = strtoul(step, &end, 10);

	if (value->type != jbvBinary)
		return NULL;
	if (JsonContainerIsArray(value->val.binary.data))
		return end == step || *end != '\0' || index > PG_INT32_MAX
				   ? NULL
				   : getIthJsonbValueFromContainer(value->val.binary.data, (uint32) index);

	for (const char *in = step; *in != '\0'; in++)
	{
		if (in[0] == '~' && (in[1] == '0' || in[1] == '1'))
			*out++ = *++in == '0' ? '~' : '/';
		else
			*out++ = *in;
	}
	return getKeyJsonValueFromContainer(value->val.binary.data, step, (int) (out - step), NULL);
}

/* Return the value that a JSON Pointer names, or raise an error. */
static JsonbValue *
find_part(Jsonb *result, const char *part)
{
	JsonbValue *value = palloc(sizeof(JsonbValue));
	char *steps = *part != '\0' ? pstrdup(part + (*part == '/')) : NULL;

	JsonbToJsonbValue(result, value);
	while (value != NULL && steps != NULL)
		value = step_into(value, strsep(&steps, "/"));
	if (value == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the result has no such part"),
				errhint("A part is a JSON Pointer into the whole result, such as /columns."));
	return value;
}

const char *
shorten_result(Jsonb *result, const ResultPart *wanted)
{
	static const LengthLimits attempts[] = {{1000, 20000}, {500, 10000}, {200, 5000},
											{100, 2000},   {50, 1000},	 {25, 500},
											{10, 200},	   {3, 100},	 {1, 40}};
	JsonbValue *value = find_part(result, wanted->part);
	bool is_whole = *wanted->part == '\0';
	Shortener shortener;

	/* If even the last attempt is too long, it is used as far as it got. */
	for (size_t i = 0; i < lengthof(attempts); i++)
	{
		shortener = (Shortener){.limits = attempts[i]};
		initStringInfo(&shortener.out);
		initStringInfo(&shortener.omitted);
		initStringInfo(&shortener.pointer);
		appendStringInfoString(&shortener.pointer, wanted->part);
		appendStringInfoString(&shortener.out, is_whole ? "" : "{\"value\":");
		write_value(&shortener, value, is_whole ? 0 : wanted->offset, AT_TOP);
		if (shortener.out.len <= BUDGET_BYTES)
			break;
	}

	/* A whole result is an object. Remove its closing brace, so that more keys can follow. */
	Assert(!is_whole || shortener.out.data[shortener.out.len - 1] == '}');
	if (is_whole)
		shortener.out.len--;
	if (shortener.omitted_count > 0)
	{
		appendStringInfo(&shortener.out,
						 ",\"omitted\":[%s],\"for_the_rest\":", shortener.omitted.data);
		jsontext_string(&shortener.out, wanted->for_the_rest);
	}
	appendStringInfoChar(&shortener.out, '}');
	return shortener.out.data;
}
