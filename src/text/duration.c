/*
 * duration.c
 *		Parsing and printing durations such as 6h, 90m or 1h30m.
 *
 * This is the one grammar for timeouts, the scan interval and freshness SLAs.  A duration is
 * one or more numbers with units, or one of the words "hourly", "daily" and "weekly".  Letter
 * case does not matter.  The file links without a server, so that it can be fuzzed.
 */
#include "postgres.h"

#include "base/limits.h"
#include "text/duration.h"
#include "text/utf8.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

typedef struct DurationUnit
{
	int64 milliseconds;
	const char *adverb;	  /* the word that means one such unit by itself, or NULL */
	const char *names[5]; /* the first is the one that we print */
} DurationUnit;

/* From the largest to the smallest. */
static const DurationUnit units[] = {
	{WEEK_MS, "weekly", {"w", "week", "weeks"}},
	{DAY_MS, "daily", {"d", "day", "days"}},
	{HOUR_MS, "hourly", {"h", "hr", "hrs", "hour", "hours"}},
	{MINUTE_MS, NULL, {"m", "min", "mins", "minute", "minutes"}},
	{SECOND_MS, NULL, {"s", "sec", "secs", "second", "seconds"}},
	{1, NULL, {"ms"}},
};

static const char *
skip_space(const char *at)
{
	while (is_ascii_space(*at))
		at++;
	return at;
}

/* True if the run of letters that starts at "at" is this word, which may be NULL. */
static bool
is_word(const char *at, const char *word)
{
	return word != NULL && strspn(at, LETTERS) == strlen(word) &&
		   pg_strncasecmp(at, word, strlen(word)) == 0;
}

/* The milliseconds of the unit whose name starts at "at", or 0 if there is none. */
static int64
unit_at(const char *at)
{
	for (size_t i = 0; i < lengthof(units); i++)
	{
		for (size_t j = 0; j < lengthof(units[i].names); j++)
		{
			if (is_word(at, units[i].names[j]))
				return units[i].milliseconds;
		}
	}
	return 0;
}

/* The length of the number that starts at "at", or 0 if there is none. */
static size_t
number_length(const char *at)
{
	size_t whole = strspn(at, DIGITS);

	return whole > 0 && at[whole] == '.' ? whole + 1 + strspn(at + whole + 1, DIGITS) : whole;
}

bool
duration_split(const char *input, DurationTermCallback on_term, void *argument)
{
	const char *at = skip_space(input);

	for (size_t i = 0; i < lengthof(units); i++)
	{
		if (is_word(at, units[i].adverb))
		{
			on_term((DurationTerm){"1", 1, units[i].milliseconds}, argument);
			return *skip_space(at + strlen(units[i].adverb)) == '\0';
		}
	}
	do
	{
		DurationTerm term = {.number = at, .number_length = number_length(at)};

		at = skip_space(at + term.number_length);
		term.unit_ms = unit_at(at);
		if (term.number_length == 0 || term.unit_ms == 0)
			return false;
		on_term(term, argument);
		at = skip_space(at + strspn(at, LETTERS));
	} while (*at != '\0');
	return true;
}

/* Add a term to a total in milliseconds.  A double cannot wrap around, as an integer could. */
static void
add_term(DurationTerm term, void *total)
{
	char *number = pnstrdup(term.number, term.number_length);

	*(double *) total += strtod(number, NULL) * (double) term.unit_ms;
	pfree(number);
}

int64
duration_parse(const char *input, const char *what, int64 least, int64 most)
{
	double total = 0.5; /* rounds to the nearest millisecond */

	Assert(0 <= least && least <= most);
	if (strlen(input) > MAX_OPTION_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("\"%s\" is longer than %d bytes", what, MAX_OPTION_BYTES));
	if (!duration_split(input, add_term, &total))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid duration for \"%s\": \"%s\"", what,
					   utf8_excerpt(input, strlen(input), 40)),
				errhint("Write a number and a unit (ms, s, m, h, d or w), such as 1h30m or 90d."));
	if (total < (double) least || total >= (double) (most + 1))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" must be at least %s and at most %s", what, duration_text(least),
					   duration_text(most)));
	return (int64) total;
}

char *
duration_text(int64 milliseconds)
{
	int64 largest = milliseconds == 0 ? SECOND_MS : DAY_MS;
	const DurationUnit *unit = units;

	while (unit->milliseconds > largest || milliseconds % unit->milliseconds != 0)
		unit++;
	return psprintf(INT64_FORMAT "%s", milliseconds / unit->milliseconds, unit->names[0]);
}
