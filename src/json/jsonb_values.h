/*
 * jsonb_values.h
 *		Making and taking apart small jsonb values.
 *
 * Each result is a complete jsonb datum, which shares no memory with the arguments.  A
 * NULL pointer stands for an absent value, both as an argument and as a result.
 */
#ifndef CATALOG_JSONB_VALUES_H
#define CATALOG_JSONB_VALUES_H

#include "nodes/pg_list.h"
#include "utils/jsonb.h"

/* Make an object from alternating keys and strings.  A NULL string gives a JSON null. */
#define OBJECT_OF(...)                                                                             \
	jsonb_of_pairs((const char *const[]){__VA_ARGS__},                                             \
				   sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *) / 2)
extern Jsonb *jsonb_of_pairs(const char *const *pairs, int count);

extern Jsonb *jsonb_of_string(const char *string);
extern Jsonb *jsonb_of_value(JsonbValue *value);   /* NULL for a JSON null */
extern Jsonb *jsonb_of_list(const List *elements); /* an array; NULL for an empty list */
extern Jsonb *jsonb_copy(const Jsonb *value);

/* These raise SQLSTATE 22023 for a value of another type.  list_of_jsonb skips JSON nulls. */
extern char *string_of_jsonb(Jsonb *string);
extern List *list_of_jsonb(Jsonb *array);
extern Jsonb *member_of(Jsonb *object, const char *key);
extern char *member_string(Jsonb *object, const char *key);

/* Return a copy of the object with this member set, or removed if the value is NULL. */
extern Jsonb *jsonb_with(Jsonb *object, const char *key, Jsonb *value);

/* Whether two values are equal as jsonb, or both NULL. */
extern bool jsonb_same(Jsonb *a, Jsonb *b);

#endif
