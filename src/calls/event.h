/*
 * event.h
 *		Reading the JSON events that other programs send, such as Trino's and OpenLineage's.
 */
#ifndef CATALOG_EVENT_H
#define CATALOG_EVENT_H

#include "datatype/timestamp.h"

#include "json/arguments.h"

/*
 * Parse a time in ISO 8601. A time in the future gives the present time. "what" names
 * the value in the error.
 */
extern TimestampTz parse_past_time(const char *text, const char *what);

/*
 * These return one member of a JSON object. Unknown keys are ignored, since other programs
 * define these events. The object may be NULL. An absent member gives NULL or an empty list,
 * except in event_required_string, whose error calls the object "what". A member of the wrong
 * type is an error.
 */
extern JsonbContainer *event_object(JsonbContainer *object, const char *key);
extern const char *event_string(JsonbContainer *object, const char *key);
extern const char *event_required_string(JsonbContainer *object, const char *key, const char *what);
extern List *event_objects(JsonbContainer *object, const char *key);

/* Return whether the member is present and has this value. */
extern bool event_flag_is(JsonbContainer *object, const char *key, bool value);

#endif
