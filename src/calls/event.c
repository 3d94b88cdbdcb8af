/*
 * event.c
 *		Reading the JSON events that other programs send, such as Trino's and OpenLineage's.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "calls/event.h"
#include "db/subtransaction.h"

typedef struct TimeReading
{
	const char *text;
	TimestampTz time;
} TimeReading;

static void
read_time(void *argument)
{
	TimeReading *reading = argument;

	reading->time =
		DatumGetTimestampTz(DirectFunctionCall3(timestamptz_in, CStringGetDatum(reading->text),
												ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
}

TimestampTz
parse_past_time(const char *text, const char *what)
{
	TimeReading reading = {text, 0};

	/* Demand a year first, since timestamptz_in() also takes words such as "yesterday". */
	if (strspn(text, "0123456789") != 4 ||
		run_in_subtransaction(read_time, &reading, SUBTRANSACTION_COMMIT) != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" must be a time in ISO 8601, such as 2025-03-04T10:15:07Z", what));
	return Min(reading.time, GetCurrentTimestamp());
}

static JsonbValue *
member(JsonbContainer *object, const char *key)
{
	return object != NULL ? object_get(object, key) : NULL;
}

JsonbContainer *
event_object(JsonbContainer *object, const char *key)
{
	const JsonbValue *value = member(object, key);

	return value != NULL ? value_as_object(value, key) : NULL;
}

const char *
event_string(JsonbContainer *object, const char *key)
{
	const JsonbValue *value = member(object, key);

	return value != NULL ? value_as_string(value, key) : NULL;
}

const char *
event_required_string(JsonbContainer *object, const char *key, const char *what)
{
	const char *text = event_string(object, key);

	if (text == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s lacks \"%s\"", what, key));
	return text;
}

List *
event_objects(JsonbContainer *object, const char *key)
{
	const JsonbValue *value = member(object, key);
	JsonbContainer *array = value != NULL ? value_as_array(value, key) : NULL;
	const char *what = array != NULL ? psprintf("%s[]", key) : NULL;
	List *objects = NIL;

	for (uint32 i = 0; array != NULL && i < JsonContainerSize(array); i++)
		objects = lappend(objects, value_as_object(getIthJsonbValueFromContainer(array, i), what));
	return objects;
}

bool
event_flag_is(JsonbContainer *object, const char *key, bool value)
{
	const JsonbValue *found = member(object, key);

	return found != NULL && value_as_bool(found, key) == value;
}
