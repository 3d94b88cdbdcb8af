/*
 * results.c
 *		Converting the rows that a source returns for a profile.
 *
 * A TableReader gives each value as text.  dialects/profile_sql.h says which columns are numbers,
 * and here they become jsonb for the functions in sql/install/profile/.  A null gives no key.
 */
#include "postgres.h"

#include "dialects/profile_sql.h"
#include "json/jsonb_build.h"
#include "profile/results.h"
#include "text/utf8.h"

double
result_number(const char *value)
{
	if (value == NULL)
		return 0;
	return DatumGetFloat8(DirectFunctionCall1(float8in, CStringGetDatum(utf8_clean(value))));
}

static void
add_text(JsonbBuilder *out, const char *key, const char *value)
{
	if (value != NULL)
		build_string(out, key, utf8_clean(value));
}

/* A number keeps all its digits.  NaN and the infinities stay text, since JSON lacks them. */
static void
add_number(JsonbBuilder *out, const char *key, const char *value)
{
	JsonbValue number = {.type = jbvNumeric};

	if (value == NULL || !isdigit((unsigned char) value[*value == '-']))
	{
		add_text(out, key, value);
		return;
	}
	number.val.numeric =
		DatumGetNumeric(DirectFunctionCall3(numeric_in, CStringGetDatum(utf8_clean(value)),
											ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
	build_value(out, key, &number);
}

Jsonb *
result_status(const char *const *row)
{
	JsonbBuilder out = build_document();

	add_text(&out, "fingerprint", row[STATUS_FINGERPRINT]);
	add_text(&out, "modified_at", row[STATUS_MODIFIED_AT]);
	add_number(&out, "size_bytes", row[STATUS_SIZE_BYTES]);
	add_number(&out, "writes", row[STATUS_WRITES]);
	return build_finish(&out);
}

/* Add "top": [[value, rows, pattern], ...], where the pattern may be missing. */
static void
add_top_values(JsonbBuilder *out, const char *const *row)
{
	build_array(out, "top");
	for (int i = 0; i < TOP_VALUES; i++)
	{
		if (row[FIGURE_TOP_VALUES + i] == NULL || row[FIGURE_TOP_COUNTS + i] == NULL)
			break;
		build_array(out, NULL);
		add_text(out, NULL, row[FIGURE_TOP_VALUES + i]);
		add_number(out, NULL, row[FIGURE_TOP_COUNTS + i]);
		add_text(out, NULL, row[FIGURE_TOP_PATTERNS + i]);
		build_end(out);
	}
	build_end(out);
}

Jsonb *
result_figures(const char *const *row)
{
	JsonbBuilder out = build_document();

	add_number(&out, "rows", row[FIGURE_ROWS]);
	add_number(&out, "nulls", row[FIGURE_NULLS]);
	add_number(&out, "distinct", row[FIGURE_DISTINCT]);
	add_number(&out, "singles", row[FIGURE_SINGLES]);
	add_number(&out, "finite", row[FIGURE_FINITE]);
	add_text(&out, "min", row[FIGURE_MIN]);
	add_text(&out, "max", row[FIGURE_MAX]);
	add_text(&out, "low_middle", row[FIGURE_LOW_MIDDLE]);
	add_text(&out, "high_middle", row[FIGURE_HIGH_MIDDLE]);
	add_number(&out, "origin", row[FIGURE_ORIGIN]);
	add_number(&out, "scale", row[FIGURE_SCALE]);
	add_number(&out, "sum", row[FIGURE_SUM]);
	add_number(&out, "squares", row[FIGURE_SQUARES]);
	add_number(&out, "min_length", row[FIGURE_MIN_LENGTH]);
	add_number(&out, "max_length", row[FIGURE_MAX_LENGTH]);
	add_top_values(&out, row);

	build_object(&out, "buckets");
	for (int i = 0; i < HISTOGRAM_BUCKETS; i++)
		add_number(&out, psprintf("%d", i + 1), row[FIGURE_BUCKETS + i]);
	build_end(&out);

	build_object(&out, "patterns");
	for (int i = 0; i < PATTERN_COUNT; i++)
		add_number(&out, pattern_names[i], row[FIGURE_PATTERNS + i]);
	build_end(&out);
	return build_finish(&out);
}
