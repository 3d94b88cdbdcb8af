/*
 * arguments.h
 *		Reading the arguments of public functions, JSON ones above all.
 *
 * Every refusal is SQLSTATE 22023 and names the key.  None quotes a value,
 * which could be a secret.
 */
#ifndef CATALOG_ARGUMENTS_H
#define CATALOG_ARGUMENTS_H

#include "fmgr.h"
#include "nodes/pg_list.h"
#include "utils/jsonb.h"

typedef struct Member
{
	const char *key;
	JsonbValue value;
} Member;

/* A text argument; the first refuses a null, the second gives NULL. */
extern char *required_text_argument(FunctionCallInfo fcinfo, int number, const char *name);
extern char *optional_text_argument(FunctionCallInfo fcinfo, int number);

/* A jsonb argument that must be an object.  A null gives an empty one. */
extern Jsonb *object_argument(FunctionCallInfo fcinfo, int number, const char *name);

/* These refuse a value of another type; "what" names it in the error. */
extern JsonbContainer *value_as_object(const JsonbValue *value, const char *what);
extern JsonbContainer *value_as_array(const JsonbValue *value, const char *what);
extern char *value_as_string(const JsonbValue *value, const char *what);
extern bool value_as_bool(const JsonbValue *value, const char *what);

/* A list of Member. */
extern List *object_members(JsonbContainer *object);

/*
 * Take an object apart by its known keys, which end with NULL; any other key is
 * an error.  An absent key gives a JSON null.
 */
extern void object_read(JsonbContainer *object, const char *const *keys, JsonbValue *values,
						const char *what);

/* For values from object_read.  A JSON null gives NULL, or the fallback. */
extern const char *option_string(const JsonbValue *value, const char *what);
extern int64 option_count(const JsonbValue *value, const char *what, int64 fallback, int64 most);

/* Even if its value is a JSON null. */
extern bool object_has(JsonbContainer *object, const char *key);

/* NULL when the key is absent or its value is a JSON null. */
extern JsonbValue *object_get(JsonbContainer *object, const char *key);
extern char *object_get_string(JsonbContainer *object, const char *key);

/* The index of a name among the choices, which end with NULL; else an error with the nearest. */
extern int choose(const char *name, const char *const *choices, const char *what);

/* The choice that is fewest edits away, or NULL if there is no choice. */
extern const char *nearest_choice(const char *name, const char *const *choices);

#endif
