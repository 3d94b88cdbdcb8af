/*
 * input.h
 *		Checking the values that curators give.  "what" names the value in an error.
 */
#ifndef CATALOG_INPUT_H
#define CATALOG_INPUT_H

#include "nodes/pg_list.h"
#include "utils/jsonb.h"

/* Neither a JSON null nor an empty string. */
extern bool input_is_given(const JsonbValue *value);

/* A string as it is, or a number or boolean as text.  NULL unless it is given. */
extern char *input_optional(const JsonbValue *value, const char *what);

/* The same, for text that is no part of an aspect: it is held to an aspect's limit. */
extern char *input_prose(const JsonbValue *value, const char *what);

/* As input_optional, but required. */
extern char *input_text(const JsonbValue *value, const char *what);

/* One line of at most so many bytes, without the white space around it. */
extern char *input_line(const JsonbValue *value, const char *what, size_t limit);

/* An http or https address. */
extern char *input_link(const JsonbValue *value, const char *what);

/* The JsonbValues of an array.  A null gives none, and any other value gives itself. */
extern List *input_list(const JsonbValue *value);

/* One of the choices, which end with NULL, in any letter case. */
extern const char *input_choice(const JsonbValue *value, const char *const *choices,
								const char *what);

/* As object_read, for an item that may also be just the value of its first key. */
extern void input_item(const JsonbValue *value, const char *const *keys, JsonbValue *values,
					   const char *what);

extern bool input_flag(const JsonbValue *value, const char *what);

/* A whole number that is not negative. */
extern int64 input_number(const JsonbValue *value, const char *what);

#endif
