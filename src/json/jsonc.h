/*
 * jsonc.h
 *		JSON from outside, read with json-c, and JSON text written by hand.
 *
 * Include json-c through this header only: its json_object typedef collides
 * with a function of the server, so here the type is called jsonc_object.
 */
#ifndef CATALOG_JSONC_H
#define CATALOG_JSONC_H

#include "lib/stringinfo.h"

#define json_object jsonc_object
#include <json-c/json.h>
#undef json_object

typedef struct jsonc_object JsonValue;

typedef struct JsonProblem
{
	const char *cause; /* a lower-case phrase */
	int line;
	bool past_limit; /* too deep or too large, rather than malformed */
} JsonProblem;

/*
 * Parse a whole text.  Returns false and fills *problem if it is not JSON.  The
 * tree (NULL for a JSON null) lives as long as the current memory context.
 */
extern bool jsonc_parse(const char *text, size_t length, JsonValue **root, JsonProblem *problem);

/* Whether a text is neither too deep nor has too many values.  jsonc_parse checks this itself. */
extern bool json_within_limits(const char *text, size_t length, size_t *priced,
							   JsonProblem *problem);

/* These take any value or NULL, and give NULL, 0 or the fallback when it has another shape. */
extern JsonValue *jsonc_member(JsonValue *object, const char *key);
extern JsonValue *jsonc_element(JsonValue *array, size_t index);
extern size_t jsonc_length(JsonValue *array);
extern int64 jsonc_integer(JsonValue *value, int64 fallback);
extern bool jsonc_is_true(JsonValue *value);

/* A string's text, fit to store (see utf8_clean_copy).  It lives as long as the tree. */
extern const char *jsonc_text(JsonValue *value);

/* Append a string as a JSON literal, or null for NULL. */
extern void jsontext_string(StringInfo out, const char *string);

/*
 * The same, but every control character is written as \u00XX, never as \n or \t.  Use it for
 * text that a scan hashes or stores as text: with another spelling than the stored one, an
 * unchanged dataset would be rewritten and an unchanged document would get a new version.
 */
extern void jsontext_stored_string(StringInfo out, const char *string);

#endif
