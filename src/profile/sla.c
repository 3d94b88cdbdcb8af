/*
 * sla.c
 *		The SQL function catalog_store.duration_seconds(), which parses a duration such as
 *		1h30m.
 *
 * A data product's freshness SLA limits the age of its data, as in "< 1h".  The SQL that
 * evaluates SLAs calls this, so that it accepts the same durations as the C code.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/numeric.h"

#include "text/duration.h"

static void
add_seconds(DurationTerm term, void *argument)
{
	Datum *total = argument;
	Datum number =
		DirectFunctionCall3(numeric_in, CStringGetDatum(pnstrdup(term.number, term.number_length)),
							ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
	/* Divide by 10^3, from milliseconds to seconds. */
	Datum unit_seconds = NumericGetDatum(int64_div_fast_to_numeric(term.unit_ms, 3));

	*total = DirectFunctionCall2(numeric_add, *total,
								 DirectFunctionCall2(numeric_mul, number, unit_seconds));
}

/*
 * Return the seconds of a duration, or NULL if it is malformed.  The sum is exact, because an
 * SLA such as "< 1h" is missed when the actual age equals it.
 */
PG_FUNCTION_INFO_V1(catalog_store_duration_seconds);
Datum
catalog_store_duration_seconds(PG_FUNCTION_ARGS)
{
	Datum total = NumericGetDatum(int64_to_numeric(0));

	if (!duration_split(text_to_cstring(PG_GETARG_TEXT_PP(0)), add_seconds, &total))
		PG_RETURN_NULL();
	PG_RETURN_DATUM(total);
}
