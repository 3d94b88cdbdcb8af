/*
 * jsonb_build.h
 *		Building a jsonb document.
 *
 * Each call takes the key under which the value goes, or NULL inside an array
 * and for the outermost container.  Of two values under one key the later wins.
 * Strings are not copied: they must last until build_finish.
 */
#ifndef CATALOG_JSONB_BUILD_H
#define CATALOG_JSONB_BUILD_H

#include "datatype/timestamp.h"
#include "utils/jsonb.h"

#include "db/sql.h"
#include "json/jsonb_layout.h"

typedef struct Builder
{
	LaidMember *members; /* each open container, followed by the members that it has so far */
	int count;
	int room;
	int first;	 /* the first member of the innermost open container; 0 if none is open */
	Jsonb *last; /* the container that ended last */
} Builder;

/* A builder with its outermost object open. */
extern Builder build_document(void);
extern Jsonb *build_finish(Builder *builder);

extern void build_object(Builder *builder, const char *key);
extern void build_array(Builder *builder, const char *key);
extern void build_end(Builder *builder);

extern void build_null(Builder *builder, const char *key);
extern void build_bool(Builder *builder, const char *key, bool value);
extern void build_int(Builder *builder, const char *key, int64 value);
extern void build_time(Builder *builder, const char *key, TimestampTz value);
extern void build_value(Builder *builder, const char *key, JsonbValue *value);
extern void build_strings(Builder *builder, const char *key, const char *const *strings, int count);

/* These give a JSON null for NULL. */
extern void build_string(Builder *builder, const char *key, const char *value);
extern void build_jsonb(Builder *builder, const char *key, Jsonb *value);

/* A column of any type that our tables use, or a JSON null. */
extern void build_column(Builder *builder, const char *key, SqlRow row, int column);

/* Add each member of an object (or of none, for NULL) to the open object. */
extern void build_members(Builder *builder, Jsonb *object);

/* Parse JSON text that we wrote ourselves.  NULL gives NULL. */
extern Jsonb *jsonb_of_text(const char *json);

#endif
