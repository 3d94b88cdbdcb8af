/*
 * input.c
 *		Checking the JSON values that curators give.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "base/limits.h"
#include "curation/input.h"
#include "json/arguments.h"
#include "text/utf8.h"

bool
input_is_given(const JsonbValue *value)
{
	return value->type != jbvNull && (value->type != jbvString || value->val.string.len > 0);
}

char *
input_optional(const JsonbValue *value, const char *what)
{
	if (!input_is_given(value))
		return NULL;
	if (value->type == jbvNumeric)
		return DatumGetCString(
			DirectFunctionCall1(numeric_out, NumericGetDatum(value->val.numeric)));
	if (value->type == jbvBool)
		return pstrdup(value->val.boolean ? "true" : "false");
	return value_as_string(value, what);
}

static void
check_length(size_t length, size_t limit, const char *what)
{
	if (length > limit)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("\"%s\" is too long", what),
				errdetail("It has %zu bytes, and the limit is %zu.", length, limit));
}

char *
input_prose(const JsonbValue *value, const char *what)
{
	char *text = input_optional(value, what);

	check_length(text == NULL ? 0 : strlen(text), MAX_PROSE_BYTES, what);
	return text;
}

static char *
required(char *text, const char *what)
{
	if (text == NULL || *text == '\0')
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" is missing or empty", what));
	return text;
}

char *
input_text(const JsonbValue *value, const char *what)
{
	return required(input_optional(value, what), what);
}

char *
input_line(const JsonbValue *value, const char *what, size_t limit)
{
	char *line = input_text(value, what);
	size_t length;

	while (is_ascii_space(*line))
		line++;
	for (length = strlen(line); length > 0 && is_ascii_space(line[length - 1]); length--)
		line[length - 1] = '\0';

	check_length(length, limit, what);
	if (has_control_character(line))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" must be one line, without control characters", what));
	return required(line, what);
}

/*
 * The server never requests the link; only a reader's browser does.  So we check little
 * but the scheme, to keep out addresses such as "javascript:".
 */
char *
input_link(const JsonbValue *value, const char *what)
{
	char *link = input_line(value, what, MAX_LINK_BYTES);
	const char *host = pg_strncasecmp(link, "http://", 7) == 0	  ? link + 7
					   : pg_strncasecmp(link, "https://", 8) == 0 ? link + 8
																  : "";
	size_t length = strcspn(host, "/?#");

	if (length == 0 || strcspn(host, " \\<>\"") < length)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" must be an http or https address", what),
				errhint("Write it whole, as in https://wiki.example.com/orders."));
	return link;
}

List *
input_list(const JsonbValue *value)
{
	List *elements = NIL;

	if (value->type == jbvNull)
		return NIL;
	if (value->type != jbvBinary || !JsonContainerIsArray(value->val.binary.data))
		return list_make1(unconstify(JsonbValue *, value));
	for (uint32 i = 0; i < JsonContainerSize(value->val.binary.data); i++)
		elements = lappend(elements, getIthJsonbValueFromContainer(value->val.binary.data, i));
	return elements;
}

const char *
input_choice(const JsonbValue *value, const char *const *choices, const char *what)
{
	char *name = input_line(value, what, MAX_NAME_BYTES);
	bool is_upper = pg_ascii_toupper(choices[0][0]) == (unsigned char) choices[0][0];

	/* The choices are either all in upper case or all in lower case. */
	for (char *c = name; *c != '\0'; c++)
		*c = (char) (is_upper ? pg_ascii_toupper(*c) : pg_ascii_tolower(*c));
	return choices[choose(name, choices, what)];
}

void
input_item(const JsonbValue *value, const char *const *keys, JsonbValue *values, const char *what)
{
	if (value->type == jbvBinary)
	{
		object_read(value_as_object(value, what), keys, values, psprintf("key of \"%s\"", what));
		return;
	}
	values[0] = *value;
	for (int i = 1; keys[i] != NULL; i++)
		values[i].type = jbvNull;
}

bool
input_flag(const JsonbValue *value, const char *what)
{
	return value->type != jbvNull && value_as_bool(value, what);
}

int64
input_number(const JsonbValue *value, const char *what)
{
	const char *digits = input_text(value, what);
	size_t length = strlen(digits);

	if (length > 18 || strspn(digits, "0123456789") < length)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" must be a whole number, 0 or more", what));
	return strtoll(digits, NULL, 10);
}
