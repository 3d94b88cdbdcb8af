/*
 * arguments.h
 *		Reading and checking the arguments of public functions, JSON ones above all.
 *
 * Bad input raises SQLSTATE 22023, with a message that names the argument or key as given
 * in "what" or "name".  A value of the wrong type is never quoted, because it could be a
 * secret.  An argument over its limit (argument_limits.h) raises 54000.
 */
#ifndef CATALOG_ARGUMENTS_H
#define CATALOG_ARGUMENTS_H

#include "fmgr.h"
#include "nodes/pg_list.h"
#include "utils/jsonb.h"

/* One key of a JSON object, with its value. */
typedef struct JsonbMember
{
	const char *key;
	JsonbValue value;
} JsonbMember;

/* Get a text argument.  For a null, the first raises an error and the second returns NULL. */
extern char *required_text_argument(FunctionCallInfo fcinfo, int number, const char *name);
extern char *optional_text_argument(FunctionCallInfo fcinfo, int number);

/* Get a jsonb argument of any shape, or NULL for a null. */
extern Jsonb *optional_jsonb_argument(FunctionCallInfo fcinfo, int number);

/* Get a jsonb argument that must be an object.  A null gives an empty object. */
extern Jsonb *object_argument(FunctionCallInfo fcinfo, int number, const char *name);

/* These raise an error if the value has another type. */
extern JsonbContainer *value_as_object(const JsonbValue *value, const char *what);
extern JsonbContainer *value_as_array(const JsonbValue *value, const char *what);
extern char *value_as_string(const JsonbValue *value, const char *what);
extern bool value_as_bool(const JsonbValue *value, const char *what);

/* Return an object's members, as a list of pointers. */
extern List *object_members(JsonbContainer *object);

/*
 * Read the value of each of the given keys, which end with NULL, into values[].  An absent
 * key gives a JSON null.  Any other key in the object is an error.
 */
extern void object_read(JsonbContainer *object, const char *const *keys, JsonbValue *values,
						const char *what);

/*
 * Convert a value from object_read() to a string, or to a whole number from 0 to "most". A JSON
 * null gives NULL for the string, and "fallback" for the number.
 */
extern const char *option_string(const JsonbValue *value, const char *what);
extern int64 option_count(const JsonbValue *value, const char *what, int64 fallback, int64 most);

/* Whether the object has the key, even if its value is a JSON null. */
extern bool object_has(JsonbContainer *object, const char *key);

/* These return NULL if the key is absent or its value is a JSON null. */
extern JsonbValue *object_get(JsonbContainer *object, const char *key);
extern char *object_get_string(JsonbContainer *object, const char *key);

/*
 * Return the index of a name among the choices, which end with NULL.  An unknown name
 * raises an error that suggests the nearest choice.
 */
extern int choose(const char *name, const char *const *choices, const char *what);

/* Return the choice with the least edit distance from the name, or NULL if there is none. */
extern const char *nearest_choice(const char *name, const char *const *choices);

#endif
