/*
 * abridge.c
 *		A tool's result, made small enough for a model to read.
 *
 * Nulls and empty members are dropped.  If it is still too long, every list and
 * text is cut ever shorter until it fits, and "omitted" says where each went on.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "json/jsonc.h"
#include "server/abridge.h"
#include "server/coerce.h"

#define BUDGET_BYTES 24000
#define MAX_LISTED_CUTS 10

/* An object, and a list in a list, are records: a cut one makes little sense. */
#define FEWEST_FIELDS 50

#define CALL_AGAIN                                                                                 \
	"To read on, call again with the same arguments, and with the part and part_offset of an "     \
	"entry in omitted."

typedef struct Allowance
{
	int items;
	int characters;
} Allowance;

typedef struct Abridger
{
	Allowance allowance;
	int budget; /* writing stops once it is spent */
	StringInfoData out;
	StringInfoData pointer; /* to the value that is being written */
	StringInfoData cuts;
	int cut_count;
} Abridger;

typedef enum Place
{
	AT_TOP,
	IN_OBJECT,
	IN_LIST,
	IN_ROW /* a query's data, of which no null is dropped */
} Place;

static void write_value(Abridger *abridger, JsonbValue *value, int offset, Place place);

Portion
abridge_take_portion(Jsonb **arguments, const char *own_advice)
{
	Portion portion = {.part = "", .for_the_rest = own_advice != NULL ? own_advice : CALL_AGAIN};
	JsonbValue *part = object_get(&(*arguments)->root, "part");
	JsonbValue *offset = object_get(&(*arguments)->root, "part_offset");

	if (own_advice != NULL)
		return portion;
	if (part != NULL)
		portion.part = value_as_string(part, "part");
	if (offset != NULL)
		portion.offset = DatumGetInt32(coerce_argument(offset, INT4OID, "part_offset"));
	portion.offset = Max(portion.offset, 0);
	*arguments = jsonb_with(jsonb_with(*arguments, "part", NULL), "part_offset", NULL);
	return portion;
}

static void
note_cut(Abridger *abridger, int64 next, int total)
{
	if (next >= total || abridger->cut_count++ >= MAX_LISTED_CUTS)
		return;
	appendStringInfoString(&abridger->cuts, abridger->cuts.len > 0 ? ",{\"part\":" : "{\"part\":");
	jsontext_string(&abridger->cuts, abridger->pointer.data);
	appendStringInfo(&abridger->cuts, ",\"part_offset\":%d,\"total\":%d}", (int) next, total);
}

static void
write_text(Abridger *abridger, const JsonbValue *value, int offset)
{
	const char *text = value->val.string.val;
	int bytes = value->val.string.len;
	int start = pg_mbcharcliplen(text, bytes, offset);
	int length = pg_mbcharcliplen(text + start, bytes - start, abridger->allowance.characters);
	bool is_cut = start + length < bytes;

	jsontext_string(&abridger->out,
					psprintf("%s%s", pnstrdup(text + start, length), is_cut ? "\xE2\x80\xA6" : ""));
	if (is_cut)
		note_cut(abridger, (int64) offset + abridger->allowance.characters,
				 pg_mbstrlen_with_len(text, bytes));
}

static void
point_to_key(StringInfo pointer, const char *key)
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

/* At the top an empty list is an answer, and stays. */
static bool
says_nothing(const JsonbValue *value, Place place)
{
	return place != IN_ROW &&
		   (value->type == jbvNull || (place != AT_TOP && value->type == jbvBinary &&
									   JsonContainerSize(value->val.binary.data) == 0));
}

/* A member, or with no key the item at this index. */
static void
write_child(Abridger *abridger, const char *key, int index, JsonbValue *value, Place place)
{
	StringInfo out = &abridger->out;
	int length = abridger->pointer.len;

	if (out->data[out->len - 1] != '{' && out->data[out->len - 1] != '[')
		appendStringInfoChar(out, ',');
	if (key != NULL)
	{
		jsontext_string(out, key);
		appendStringInfoChar(out, ':');
	}
	point_to_key(&abridger->pointer, key != NULL ? key : psprintf("%d", index));
	write_value(abridger, value, 0, place);
	abridger->pointer.len = length;
	abridger->pointer.data[length] = '\0';
}

static void
write_container(Abridger *abridger, JsonbContainer *container, int offset, Place place)
{
	bool is_list = JsonContainerIsArray(container);
	bool is_row = place == IN_ROW || (is_list && place == IN_LIST);
	List *members = is_list ? NIL : object_members(container);
	int total = (int) JsonContainerSize(container);
	int64 end =
		(int64) offset + Max(abridger->allowance.items, is_list && !is_row ? 1 : FEWEST_FIELDS);

	note_cut(abridger, end, total);
	appendStringInfoChar(&abridger->out, is_list ? '[' : '{');
	for (int i = offset; i < Min(end, total) && abridger->out.len <= abridger->budget; i++)
	{
		Member *member = is_list ? NULL : list_nth(members, i);

		if (is_list)
			write_child(abridger, NULL, i, getIthJsonbValueFromContainer(container, i),
						is_row ? IN_ROW : IN_LIST);
		else if (!says_nothing(&member->value, place))
			write_child(abridger, member->key, i, &member->value, is_row ? IN_ROW : IN_OBJECT);
	}
	appendStringInfoChar(&abridger->out, is_list ? ']' : '}');
}

static void
write_value(Abridger *abridger, JsonbValue *value, int offset, Place place)
{
	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (value->type == jbvString)
		write_text(abridger, value, offset);
	else if (value->type == jbvBinary)
		write_container(abridger, value->val.binary.data, offset, place);
	else
		JsonbToCString(&abridger->out, &JsonbValueToJsonb(value)->root, 0);
}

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
abridge(Jsonb *result, const Portion *portion)
{
	static const Allowance allowances[] = {{1000, 20000}, {500, 10000}, {200, 5000},
										   {100, 2000},	  {50, 1000},	{25, 500},
										   {10, 200},	  {3, 100},		{1, 40}};
	JsonbValue *value = find_part(result, portion->part);
	bool is_whole = *portion->part == '\0';
	Abridger abridger;

	for (size_t i = 0; i < lengthof(allowances); i++)
	{
		abridger = (Abridger){.allowance = allowances[i],
							  .budget = i + 1 < lengthof(allowances) ? BUDGET_BYTES : PG_INT32_MAX};
		initStringInfo(&abridger.out);
		initStringInfo(&abridger.cuts);
		initStringInfo(&abridger.pointer);
		appendStringInfoString(&abridger.pointer, portion->part);
		appendStringInfoString(&abridger.out, is_whole ? "" : "{\"value\":");
		write_value(&abridger, value, is_whole ? 0 : portion->offset, AT_TOP);
		if (abridger.out.len <= BUDGET_BYTES)
			break;
	}

	/* Open the object again. */
	if (is_whole)
		abridger.out.len--;
	if (abridger.cut_count > 0)
	{
		appendStringInfo(&abridger.out, ",\"omitted\":[%s],\"for_the_rest\":", abridger.cuts.data);
		jsontext_string(&abridger.out, portion->for_the_rest);
	}
	appendStringInfoChar(&abridger.out, '}');
	return abridger.out.data;
}
