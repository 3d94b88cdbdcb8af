/*
 * duration.h
 *		Durations such as 6h, 90m or 1h30m, in milliseconds.
 */
#ifndef CATALOG_DURATION_H
#define CATALOG_DURATION_H

#define SECOND_MS INT64CONST(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)

/* Refuses, in the name of "what", a duration that is malformed or out of the range. */
extern int64 duration_parse(const char *input, const char *what, int64 least, int64 most);

/* In the largest unit that divides it. */
extern char *duration_text(int64 milliseconds);

#endif
