/*
 * jsonb_build.h
 *		Building a jsonb document, value by value.
 *
 * Each call takes the key under which the value goes, or NULL inside an array and for the
 * outermost container.  If a key is used twice in one object, the later value wins.
 *
 * Keys and values are not copied until their container ends, so they must stay valid until
 * then.  All calls on one builder should run in one memory context, or in contexts that
 * outlive it.
 */
#ifndef CATALOG_JSONB_BUILD_H
#define CATALOG_JSONB_BUILD_H

#include "datatype/timestamp.h"
#include "utils/jsonb.h"

#include "db/sql.h"
#include "json/jsonb_layout.h"

/* A document under construction.  To build an array, zero it and call build_array. */
typedef struct JsonbBuilder
{
	LayoutMember *members; /* a stack: each open container, then its members so far */
	int count;
	int capacity;
	int first;	 /* index of the innermost open container's first member; 0 if none is open */
	Jsonb *last; /* the container that ended last */
} JsonbBuilder;

/* Return a builder whose outermost object is open. */
extern JsonbBuilder build_document(void);

/* End all the open containers, and return the document. */
extern Jsonb *build_finish(JsonbBuilder *builder);

/* Open a container, to which the following values are added until build_end. */
extern void build_object(JsonbBuilder *builder, const char *key);
extern void build_array(JsonbBuilder *builder, const char *key);
extern void build_end(JsonbBuilder *builder);

extern void build_null(JsonbBuilder *builder, const char *key);
extern void build_bool(JsonbBuilder *builder, const char *key, bool value);
extern void build_int(JsonbBuilder *builder, const char *key, int64 value);
extern void build_time(JsonbBuilder *builder, const char *key, TimestampTz value);
extern void build_value(JsonbBuilder *builder, const char *key, JsonbValue *value);
extern void build_strings(JsonbBuilder *builder, const char *key, const char *const *strings,
						  int count);
extern void build_string_list(JsonbBuilder *builder, const char *key, const List *strings);

/* These add a JSON null if the value is NULL. */
extern void build_string(JsonbBuilder *builder, const char *key, const char *value);
extern void build_jsonb(JsonbBuilder *builder, const char *key, Jsonb *value);

/* Add a column of a row, of any type that our tables use.  An SQL null gives a JSON null. */
extern void build_column(JsonbBuilder *builder, const char *key, SqlRow row, int column);

/* Copy all the members of an object into the open object.  NULL adds nothing. */
extern void build_members(JsonbBuilder *builder, Jsonb *object);

/* Parse JSON text that we wrote ourselves.  NULL gives NULL. */
extern Jsonb *jsonb_of_text(const char *json);

#endif
