/*
 * jsonb_values.h
 *		Small jsonb values, each whole in itself.  NULL stands for an absent one.
 */
#ifndef CATALOG_JSONB_VALUES_H
#define CATALOG_JSONB_VALUES_H

#include "nodes/pg_list.h"
#include "utils/jsonb.h"

/* An object of keys and strings, in turns.  A NULL string is a JSON null. */
#define OBJECT_OF(...)                                                                             \
	jsonb_of_pairs((const char *const[]){__VA_ARGS__},                                             \
				   sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *) / 2)
extern Jsonb *jsonb_of_pairs(const char *const *pairs, int count);

extern Jsonb *jsonb_of_string(const char *string);
extern Jsonb *jsonb_of_value(JsonbValue *value); /* NULL for a JSON null */
extern Jsonb *jsonb_of_list(const List *elements);
extern Jsonb *jsonb_copy(const Jsonb *value);

/* These refuse a value of another type. */
extern char *string_of_jsonb(Jsonb *string);
extern List *list_of_jsonb(Jsonb *array);
extern Jsonb *member_of(Jsonb *object, const char *key);
extern char *member_string(Jsonb *object, const char *key);

/* A copy with this member, or without it for a NULL value. */
extern Jsonb *jsonb_with(Jsonb *object, const char *key, Jsonb *value);

extern bool jsonb_same(Jsonb *a, Jsonb *b);

#endif
