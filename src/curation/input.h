/*
 * input.h
 *		Checking the JSON values that curators give.
 *
 * Each function raises an error for a bad value, in which "what" names the value.
 */
#ifndef CATALOG_INPUT_H
#define CATALOG_INPUT_H

#include "nodes/pg_list.h"
#include "utils/jsonb.h"

/* Whether the value is neither a JSON null nor an empty string. */
extern bool input_is_given(const JsonbValue *value);

/* Return a string, number or boolean as text, or NULL if the value is not given. */
extern char *input_optional(const JsonbValue *value, const char *what);

/* Like input_optional, for long text such as a note, of at most MAX_PROSE_BYTES. */
extern char *input_prose(const JsonbValue *value, const char *what);

/* Like input_optional, but the value is required. */
extern char *input_text(const JsonbValue *value, const char *what);

/* Return one line of at most "limit" bytes, without the white space around it.  Required. */
extern char *input_line(const JsonbValue *value, const char *what, size_t limit);

/* Return an http or https address.  Required. */
extern char *input_link(const JsonbValue *value, const char *what);

/*
 * Return an array's elements, as JsonbValues.  A JSON null gives an empty list, and any other
 * value gives a list with that value as its only element.
 */
extern List *input_list(const JsonbValue *value);

/* Return the choice that the value names in any letter case.  The choices end with NULL. */
extern const char *input_choice(const JsonbValue *value, const char *const *choices,
								const char *what);

/* Like object_read, but a scalar is accepted too, as the value of the first key. */
extern void input_item(const JsonbValue *value, const char *const *keys, JsonbValue *values,
					   const char *what);

/* Return a boolean, which is false for a null. */
extern bool input_flag(const JsonbValue *value, const char *what);

/* Return a whole number that is not negative.  Required. */
extern int64 input_number(const JsonbValue *value, const char *what);

#endif
