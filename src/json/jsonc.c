/*
 * jsonc.c
 *		Parses untrusted JSON with json-c, and writes strings into JSON text.
 *
 * json-c allocates with malloc, so each tree is freed by a memory context callback and an error
 * cannot leak it. This file is also linked into the test programs in test/standalone, so it must
 * not need a running server.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/json.h"

#include "base/limits.h"
#include "json/jsonc.h"
#include "text/utf8.h"

/* How much is parsed between two checks for a cancel. */
#define CHUNK_BYTES (256 * 1024)

/* The bytes that json-c 0.16 allocates for each kind of value, with malloc's overhead. */
#define OBJECT_COST 800
#define ARRAY_COST 360
#define VALUE_COST 80

/* The json-c allocations that release_tree frees when the memory context is reset. */
typedef struct OwnedTree
{
	MemoryContextCallback callback;
	struct json_tokener *tokener;
	JsonValue *root;
} OwnedTree;

static void
release_tree(void *argument)
{
	OwnedTree *tree = argument;

	if (tree->tokener != NULL)
		json_tokener_free(tree->tokener);
	json_object_put(tree->root);
}

/* Fill *problem for an error at this offset.  Always returns false. */
static bool
refuse(JsonProblem *problem, const char *text, size_t offset, const char *cause, bool past_limit)
{
	*problem = (JsonProblem){.cause = cause, .line = 1, .past_limit = past_limit};
	for (size_t i = 0; i < offset; i++)
	{
		if (text[i] == '\r' || (text[i] == '\n' && (i == 0 || text[i - 1] != '\r')))
			problem->line++;
	}
	return false;
}

/* Like refuse(), but name common editing mistakes, for which json-c's messages are vague. */
static bool
refuse_syntax(JsonProblem *problem, const char *text, size_t offset, const char *cause)
{
	size_t before = offset;

	while (before > 0 && is_ascii_space(text[before - 1]))
		before--;
	if ((text[offset] == '}' || text[offset] == ']') && before > 0 && text[before - 1] == ',')
		return refuse(problem, text, before - 1, "a comma has no value after it", false);

	if (text[offset] == '/')
		cause = "comments are not allowed";
	else if (text[offset] == '\'')
		cause = "strings need double quotes";
	else if (text[offset] == '\0')
		cause = "unexpected NUL byte";
	return refuse(problem, text, offset, cause, false);
}

/*
 * The three bytes "{}," cost json-c almost a kilobyte, so a text within the size limit
 * could still exhaust the server's memory.  This estimates the cost from the punctuation.
 */
bool
json_within_limits(const char *text, size_t length, size_t *checked_length, JsonProblem *problem)
{
	size_t cost = length;
	int depth = 0;

	for (size_t i = 0; i < length; i++)
	{
		switch (text[i])
		{
			case '"':
				for (i++; i < length && text[i] != '"'; i++)
					i += text[i] == '\\';
				continue;
			case '{':
			case '[':
				cost += text[i] == '{' ? OBJECT_COST : ARRAY_COST;
				if (++depth > MAX_NESTING)
					return refuse(problem, text, i,
								  psprintf("nesting is deeper than %d levels", MAX_NESTING), true);
				break;
			case '}':
			case ']':
				depth--;
				break;
			case ',':
			case ':':
				cost += VALUE_COST;
				break;
			case '\'':
			case '\0':
				/*
				 * A single quote or a NUL is not valid JSON here. But json-c would read the quote
				 * as the start of a string and the NUL as the end of the text, so the estimate
				 * would be wrong from here on. Tell the caller to parse no further.
				 */
				*checked_length = i;
				return true;
			default:
				continue;
		}
		if (cost > MAX_PARSED_BYTES)
			return refuse(problem, text, i, "there are too many values to hold in memory", true);
	}
	*checked_length = length;
	return true;
}

/*
 * Return where the chunk that begins at "start" ends.  Chunks end after a comma, because
 * json-c mishandles an escape that is split between two of them.
 */
static size_t
chunk_end(const char *text, size_t start, size_t length)
{
	const char *comma;

	if (length - start <= CHUNK_BYTES)
		return length;
	comma = memchr(text + start + CHUNK_BYTES, ',', length - start - CHUNK_BYTES);
	return comma == NULL ? length : (size_t) (comma - text) + 1;
}

bool
jsonc_parse(const char *text, size_t length, JsonValue **root, JsonProblem *problem)
{
	enum json_tokener_error status = json_tokener_continue;
	OwnedTree *tree;
	size_t checked_length = 0;
	size_t done = 0;

	if (!json_within_limits(text, length, &checked_length, problem))
		return false;

	tree = palloc0(sizeof(OwnedTree));
	tree->callback.func = release_tree;
	tree->callback.arg = tree;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &tree->callback);
	tree->tokener = json_tokener_new_ex(MAX_NESTING + 1);
	if (tree->tokener == NULL)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
	json_tokener_set_flags(tree->tokener, JSON_TOKENER_STRICT);

	while (status == json_tokener_continue && done < checked_length)
	{
		CHECK_FOR_INTERRUPTS();
		tree->root = json_tokener_parse_ex(tree->tokener, text + done,
										   (int) (chunk_end(text, done, checked_length) - done));
		status = json_tokener_get_error(tree->tokener);
		done += json_tokener_get_parse_end(tree->tokener);
	}
	Assert(done <= length);
	if (status != json_tokener_success && done < length)
		return refuse_syntax(problem, text, done, json_tokener_error_desc(status));
	if (status == json_tokener_continue)
	{
		/* json-c finishes a top-level number or keyword only when it sees another character. */
		tree->root = json_tokener_parse_ex(tree->tokener, " ", 1);
		if (json_tokener_get_error(tree->tokener) != json_tokener_success)
			return refuse(problem, text, length, "the text ends too early", false);
	}
	else if (status != json_tokener_success)
		return refuse(problem, text, length, json_tokener_error_desc(status), false);

	for (; done < length; done++)
	{
		if (text[done] == '\0' || strchr(" \t\r\n", text[done]) == NULL)
			return refuse_syntax(problem, text, done, "unexpected text after the value");
	}

	json_tokener_free(tree->tokener);
	tree->tokener = NULL;
	*root = tree->root;
	return true;
}

JsonValue *
jsonc_member(JsonValue *object, const char *key)
{
	JsonValue *member = NULL;

	json_object_object_get_ex(object, key, &member);
	return member;
}

size_t
jsonc_length(JsonValue *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

JsonValue *
jsonc_element(JsonValue *array, size_t index)
{
	return index < jsonc_length(array) ? json_object_array_get_idx(array, index) : NULL;
}

int64
jsonc_integer(JsonValue *value, int64 fallback)
{
	return json_object_is_type(value, json_type_int) ? json_object_get_int64(value) : fallback;
}

bool
jsonc_is_true(JsonValue *value)
{
	return json_object_is_type(value, json_type_boolean) && json_object_get_boolean(value);
}

const char *
jsonc_text(JsonValue *value)
{
	const char *bytes;
	size_t length;

	if (!json_object_is_type(value, json_type_string))
		return NULL;
	bytes = json_object_get_string(value);
	length = json_object_get_string_len(value);
	return utf8_valid_prefix(bytes, length) == length ? bytes : utf8_clean_copy(bytes, length);
}

void
jsontext_string(StringInfo out, const char *string)
{
	if (string == NULL)
		appendStringInfoString(out, "null");
	else
		escape_json(out, string);
}

void
jsontext_stored_string(StringInfo out, const char *string)
{
	/* The control characters for which escape_json writes a short escape such as \n. */
	static const char respelled[] = "\b\f\n\r\t";

	/* The letter of each short escape, in the same order. */
	static const char letters[] = "bfnrt";
	StringInfoData escaped;

	if (string == NULL || strpbrk(string, respelled) == NULL)
	{
		jsontext_string(out, string);
		return;
	}

	initStringInfo(&escaped);
	escape_json(&escaped, string);
	for (const char *c = escaped.data; *c != '\0'; c++)
	{
		const char *letter = NULL;

		if (*c == '\\')
		{
			appendStringInfoChar(out, *c++);
			letter = strchr(letters, *c);
		}
		if (letter != NULL)
			appendStringInfo(out, "u%04x", respelled[letter - letters]);
		else
			appendStringInfoCharMacro(out, *c);
	}
	pfree(escaped.data);
}
