/*
 * duration.c
 *		Durations such as 6h, 90m or 1h30m, in milliseconds.
 *
 * Nothing here needs a running server.
 */
#include "postgres.h"

#include "text/duration.h"
#include "text/utf8.h"

typedef struct Unit
{
	const char *names[4];
	int64 milliseconds;
} Unit;

static const Unit units[] = {
	{{"d", "day", "days"}, DAY_MS},
	{{"h", "hr", "hour", "hours"}, HOUR_MS},
	{{"m", "min", "minute", "minutes"}, MINUTE_MS},
	{{"s", "sec", "second", "seconds"}, SECOND_MS},
	{{"ms"}, 1},
};

static const char *
skip_space(const char *at)
{
	while (is_ascii_space(*at))
		at++;
	return at;
}

/* Each reader advances *at, and gives a negative number when nothing fits. */
static double
read_number(const char **at)
{
	double number = 0;
	double scale = 1;

	if (**at < '0' || **at > '9')
		return -1;
	for (; **at >= '0' && **at <= '9'; (*at)++)
		number = number * 10 + (**at - '0');
	if (**at == '.')
	{
		for ((*at)++; **at >= '0' && **at <= '9'; (*at)++)
		{
			scale /= 10;
			number += (**at - '0') * scale;
		}
	}
	return number;
}

static int64
read_unit(const char **at)
{
	const char *word = *at;
	size_t length = strspn(word, "abcdefghijklmnopqrstuvwxyz");

	*at += length;
	for (size_t i = 0; i < lengthof(units); i++)
	{
		for (size_t j = 0; j < lengthof(units[i].names) && units[i].names[j] != NULL; j++)
		{
			if (strncmp(word, units[i].names[j], length) == 0 && units[i].names[j][length] == '\0')
				return units[i].milliseconds;
		}
	}
	return -1;
}

int64
duration_parse(const char *input, const char *what, int64 least, int64 most)
{
	const char *at = skip_space(input);
	double total = 0.5; /* rounds to the nearest millisecond */

	do
	{
		double number = read_number(&at);
		int64 unit;

		at = skip_space(at);
		unit = read_unit(&at);
		if (number < 0 || unit < 0)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("invalid duration for \"%s\": \"%s\"", what,
						   utf8_excerpt(input, strlen(input), 40)),
					errhint("Write a number and a unit (ms, s, m, h or d), such as 90m or 1h30m."));
		total += number * (double) unit;
		at = skip_space(at);
	} while (*at != '\0');

	if (total < (double) least || total >= (double) (most + 1))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" must be at least %s and at most %s", what, duration_text(least),
					   duration_text(most)));
	return (int64) total;
}

char *
duration_text(int64 milliseconds)
{
	const Unit *unit = milliseconds == 0 ? &units[lengthof(units) - 2] : units;

	while (milliseconds % unit->milliseconds != 0)
		unit++;
	return psprintf(INT64_FORMAT "%s", milliseconds / unit->milliseconds, unit->names[0]);
}
