/*
 * event.h
 *		Reading the members and times of other programs' events.
 */
#ifndef CATALOG_EVENT_H
#define CATALOG_EVENT_H

#include "datatype/timestamp.h"

#include "json/arguments.h"

/* A time in ISO 8601, with the present in place of the future.  "what" names it in the error. */
extern TimestampTz past_time_of(const char *text, const char *what);

/*
 * For events, whose other keys are ignored.  The object may be NULL.  An absent
 * member gives NULL or an empty list; one of another type is an error.
 */
extern JsonbContainer *event_object(JsonbContainer *object, const char *key);
extern const char *event_string(JsonbContainer *object, const char *key);
extern const char *event_required_string(JsonbContainer *object, const char *key, const char *what);
extern List *event_objects(JsonbContainer *object, const char *key);
extern bool event_flag_is(JsonbContainer *object, const char *key, bool value);

#endif
