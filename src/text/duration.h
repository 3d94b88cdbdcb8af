/*
 * duration.h
 *		Parsing and printing durations such as 6h, 90m or 1h30m.
 */
#ifndef CATALOG_DURATION_H
#define CATALOG_DURATION_H

#define SECOND_MS INT64CONST(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)
#define WEEK_MS (7 * DAY_MS)

/* One number with its unit, such as the "30m" of "1h30m". */
typedef struct DurationTerm
{
	const char *number; /* digits, perhaps with a decimal point; not terminated */
	size_t number_length;
	int64 unit_ms;
} DurationTerm;

typedef void (*DurationTermCallback)(DurationTerm term, void *argument);

/* Call on_term for each term of a duration.  Returns false if the text is malformed. */
extern bool duration_split(const char *input, DurationTermCallback on_term, void *argument);

/*
 * Parse a duration into milliseconds.  Raises an error, which names the option "what", if it
 * is malformed or outside the range from "least" to "most".
 */
extern int64 duration_parse(const char *input, const char *what, int64 least, int64 most);

/* Print a duration in the largest unit, up to days, that divides it. */
extern char *duration_text(int64 milliseconds);

#endif
