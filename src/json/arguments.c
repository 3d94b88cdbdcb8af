/*
 * arguments.c
 *		Reading and checking the arguments of public functions, JSON ones above all.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/varlena.h"

#include "base/limits.h"
#include "db/arrays.h"
#include "json/argument_limits.h"
#include "json/arguments.h"
#include "json/jsonb_build.h"
#include "text/utf8.h"

char *
optional_text_argument(FunctionCallInfo fcinfo, int number)
{
	if (PG_ARGISNULL(number))
		return NULL;
	argument_require_limit(fcinfo, number, TEXTOID, PG_GETARG_DATUM(number));
	return text_to_cstring(PG_GETARG_TEXT_PP(number));
}

char *
required_text_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
	if (PG_ARGISNULL(number))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s cannot be null", name));
	return optional_text_argument(fcinfo, number);
}

/* Raise the error for a value of the wrong JSON type, unless is_right. */
static void
require_type(bool is_right, const char *what, const char *type)
{
	if (!is_right)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" must be %s", what, type));
}

Jsonb *
optional_jsonb_argument(FunctionCallInfo fcinfo, int number)
{
	Jsonb *value;

	if (PG_ARGISNULL(number))
		return NULL;
	value = PG_GETARG_JSONB_P(number);
	argument_require_limit(fcinfo, number, JSONBOID, JsonbPGetDatum(value));
	return value;
}

Jsonb *
object_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
	Jsonb *object =
		PG_ARGISNULL(number) ? jsonb_of_text("{}") : optional_jsonb_argument(fcinfo, number);

	require_type(JB_ROOT_IS_OBJECT(object), name, "a JSON object");
	return object;
}

JsonbContainer *
value_as_object(const JsonbValue *value, const char *what)
{
	require_type(value->type == jbvBinary && JsonContainerIsObject(value->val.binary.data), what,
				 "a JSON object");
	return value->val.binary.data;
}

JsonbContainer *
value_as_array(const JsonbValue *value, const char *what)
{
	require_type(value->type == jbvBinary && JsonContainerIsArray(value->val.binary.data) &&
					 !JsonContainerIsScalar(value->val.binary.data),
				 what, "a JSON array");
	return value->val.binary.data;
}

char *
value_as_string(const JsonbValue *value, const char *what)
{
	require_type(value->type == jbvString, what, "a string");
	return pnstrdup(value->val.string.val, value->val.string.len);
}

bool
value_as_bool(const JsonbValue *value, const char *what)
{
	require_type(value->type == jbvBool, what, "true or false");
	return value->val.boolean;
}

List *
object_members(JsonbContainer *object)
{
	JsonbIterator *iterator = JsonbIteratorInit(object);
	JsonbIteratorToken token;
	JsonbValue key;
	List *members = NIL;

	while ((token = JsonbIteratorNext(&iterator, &key, true)) != WJB_DONE)
	{
		if (token == WJB_KEY)
		{
			JsonbMember *member = palloc(sizeof(JsonbMember));

			member->key = pnstrdup(key.val.string.val, key.val.string.len);
			JsonbIteratorNext(&iterator, &member->value, true);
			members = lappend(members, member);
		}
	}
	return members;
}

void
object_read(JsonbContainer *object, const char *const *keys, JsonbValue *values, const char *what)
{
	uint32 found = 0;
	List *members;

	for (int i = 0; keys[i] != NULL; i++)
	{
		values[i].type = jbvNull;
		if (found < JsonContainerSize(object) &&
			getKeyJsonValueFromContainer(object, keys[i], (int) strlen(keys[i]), &values[i]))
			found++;
	}
	if (found == JsonContainerSize(object))
		return;

	/* Some key is unknown, and choose() raises the error for it. */
	members = object_members(object);
	for (int i = 0; i < list_length(members); i++)
		choose(((JsonbMember *) list_nth(members, i))->key, keys, what);
}

const char *
option_string(const JsonbValue *value, const char *what)
{
	return value->type == jbvNull ? NULL : value_as_string(value, what);
}

int64
option_count(const JsonbValue *value, const char *what, int64 fallback, int64 most)
{
	double count = -1;

	if (value->type == jbvNull)
		return fallback;
	if (value->type == jbvNumeric)
		count = DatumGetFloat8(
			DirectFunctionCall1(numeric_float8_no_overflow, NumericGetDatum(value->val.numeric)));
	if (count < 0 || count > (double) most || count != (double) (int64) count)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" must be a whole number from 0 to " INT64_FORMAT, what, most));
	return (int64) count;
}

JsonbValue *
object_get(JsonbContainer *object, const char *key)
{
	JsonbValue *value = getKeyJsonValueFromContainer(object, key, (int) strlen(key), NULL);

	return value == NULL || value->type == jbvNull ? NULL : value;
}

char *
object_get_string(JsonbContainer *object, const char *key)
{
	JsonbValue *value = object_get(object, key);

	return value == NULL ? NULL : value_as_string(value, key);
}

bool
object_has(JsonbContainer *object, const char *key)
{
	return getKeyJsonValueFromContainer(object, key, (int) strlen(key), NULL) != NULL;
}

const char *
nearest_choice(const char *name, const char *const *choices)
{
	int length = (int) utf8_clip(name, strlen(name), MAX_NAME_BYTES);
	const char *nearest = NULL;
	int fewest = PG_INT32_MAX;

	/*
	 * An insertion costs 1 and a deletion or substitution 3, so that an abbreviation such as
	 * "interval" is nearest to "scan_interval".
	 */
	for (; *choices != NULL; choices++)
	{
		int edits =
			varstr_levenshtein(name, length, *choices, (int) strlen(*choices), 1, 3, 3, true);

		if (edits < fewest)
		{
			fewest = edits;
			nearest = *choices;
		}
	}
	return nearest;
}

int
choose(const char *name, const char *const *choices, const char *what)
{
	StringInfoData valid;
	const char *shown;

	for (int i = 0; choices[i] != NULL; i++)
	{
		if (strcmp(name, choices[i]) == 0)
			return i;
	}

	shown = utf8_excerpt(name, strlen(name), MAX_NAME_BYTES);
	if (choices[0] == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("unknown %s \"%s\"", what, shown), errdetail("There is none to give here."));

	initStringInfo(&valid);
	for (int i = 0; choices[i] != NULL; i++)
		appendStringInfo(&valid, "%s%s", i > 0 ? ", " : "", choices[i]);
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("unknown %s \"%s\": did you mean \"%s\"?", what, shown,
				   nearest_choice(name, choices)),
			errhint("The choices are: %s.", valid.data));
}

/* Lets SQL functions check a name with choose().  Returns the name if it is valid. */
PG_FUNCTION_INFO_V1(catalog_store_choose);
Datum
catalog_store_choose(PG_FUNCTION_ARGS)
{
	const char *what = optional_text_argument(fcinfo, 2);
	int count;
	const char **choices = text_array_elements(PG_GETARG_DATUM(1), &count);

	named_value_require_limit(what, TEXTOID, PG_GETARG_DATUM(0));
	choices = repalloc(choices, (count + 1) * sizeof(char *));
	choices[count] = NULL;
	choose(text_to_cstring(PG_GETARG_TEXT_PP(0)), choices, what);
	return PG_GETARG_DATUM(0);
}
