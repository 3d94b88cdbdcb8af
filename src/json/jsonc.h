/*
 * jsonc.h
 *		Parses untrusted JSON with json-c, and writes strings into JSON text.
 *
 * Include json-c only through this header.  Its json_object typedef collides with a
 * function of the server, so the type is renamed here.
 */
#ifndef CATALOG_JSONC_H
#define CATALOG_JSONC_H

#include "lib/stringinfo.h"

#define json_object jsonc_object
#include <json-c/json.h>
#undef json_object

typedef struct jsonc_object JsonValue;

/* Why a text could not be parsed. */
typedef struct JsonProblem
{
	const char *cause; /* a lower-case phrase */
	int line;
	bool past_limit; /* the text is too deep or too large, rather than malformed */
} JsonProblem;

/*
 * Parse a complete JSON text into *root, which is NULL for a JSON null.  Returns false and
 * fills *problem if that fails.  The tree is freed with the current memory context.
 */
extern bool jsonc_parse(const char *text, size_t length, JsonValue **root, JsonProblem *problem);

/*
 * Check, without parsing, that a text is not nested too deeply and would not take too much
 * memory.  jsonc_parse calls this itself.  On success, *checked_length is how many bytes
 * were checked: all of them, unless a single quote or a NUL outside a string came first.
 */
extern bool json_within_limits(const char *text, size_t length, size_t *checked_length,
							   JsonProblem *problem);

/* These accept any value or NULL, and return NULL, 0, false or the fallback for a wrong type. */
extern JsonValue *jsonc_member(JsonValue *object, const char *key);
extern JsonValue *jsonc_element(JsonValue *array, size_t index);
extern size_t jsonc_length(JsonValue *array);
extern int64 jsonc_integer(JsonValue *value, int64 fallback);
extern bool jsonc_is_true(JsonValue *value);

/*
 * Return a string's text as valid UTF-8 (see utf8_clean_copy), or NULL for any other
 * value.  The result points into the tree, or is a copy in the current memory context.
 */
extern const char *jsonc_text(JsonValue *value);

/* Append a string as a JSON literal, or append null if it is NULL. */
extern void jsontext_string(StringInfo out, const char *string);

/*
 * Like jsontext_string(), but every control character is written as \u00XX, never as \n or \t.
 * Use it for JSON that a scan hashes or stores as text. Scans compare those bytes with the stored
 * ones, so a different escape would rewrite an unchanged dataset, or give an unchanged document a
 * new version.
 */
extern void jsontext_stored_string(StringInfo out, const char *string);

#endif
