/*
 * string_values.c
 *		Decodes GraphQL string tokens: escapes, and the indentation of block strings.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "sources/graphql/string_values.h"
#include "text/utf8.h"

#define LAST_CODE_POINT 0x10FFFF

/* Read between "least" and "most" hex digits as a code point.  Returns -1 if that fails. */
static int32
read_hex(const char **at, int least, int most)
{
	int32 code = 0;
	int count = 0;

	for (; count < most; count++, (*at)++)
	{
		int letter = **at | 0x20;

		if (**at >= '0' && **at <= '9')
			code = code * 16 + (**at - '0');
		else if (letter >= 'a' && letter <= 'f')
			code = code * 16 + (letter - 'a' + 10);
		else
			break;
		if (code > LAST_CODE_POINT)
			return -1;
	}
	return count >= least ? code : -1;
}

/* Read what follows \u: {1F600}, 00E9, or a surrogate pair such as D83D\uDE00. */
static int32
read_unicode_escape(const char **at)
{
	int32 code;

	if (**at == '{')
	{
		(*at)++;
		code = read_hex(at, 1, 8);
		if (**at != '}')
			return -1;
		(*at)++;
	}
	else
	{
		code = read_hex(at, 4, 4);
		if (is_utf16_surrogate_first(code) && starts_with(*at, "\\u"))
		{
			int32 second;

			*at += 2;
			second = read_hex(at, 4, 4);
			if (is_utf16_surrogate_second(second))
				return (int32) surrogate_pair_to_codepoint(code, second);
		}
	}
	return is_utf16_surrogate_first(code) || is_utf16_surrogate_second(code) ? -1 : code;
}

int32
gql_read_escape(const char **at)
{
	static const char letters[] = "\"\\/bfnrt";
	static const char meanings[] = "\"\\/\b\f\n\r\t";
	char letter = (*at)[1];
	const char *found;

	if (letter == '\0')
		return -1;
	*at += 2;
	if (letter == 'u')
		return read_unicode_escape(at);
	found = strchr(letters, letter);
	return found != NULL ? meanings[found - letters] : -1;
}

static void
unescape(const char *at, const char *end, char *out)
{
	while (at < end)
	{
		if (*at == '\\')
			out = utf8_put(out, gql_read_escape(&at));
		else
			*out++ = *at++;
	}
}

/* One line of a block string. */
typedef struct BlockLine
{
	const char *text; /* after the indentation; equal to "end" in a blank line */
	const char *end;
	const char *next; /* the start of the next line; past the string's end after the last */
} BlockLine;

static BlockLine
line_at(const char *start, const char *end)
{
	BlockLine line = {.text = start};

	while (line.text < end && (*line.text == ' ' || *line.text == '\t'))
		line.text++;
	line.end = line.text;
	while (line.end < end && *line.end != '\n' && *line.end != '\r')
		line.end++;
	line.next = line.end + (line.end[0] == '\r' && line.end[1] == '\n' ? 2 : 1);
	return line;
}

/*
 * Write a block string's value: drop the blank lines at both ends and the indentation that
 * the lines after the first share, and turn \""" into """.
 */
static void
dedent(const char *start, const char *end, char *out)
{
	const char *first = NULL;
	const char *last = NULL;
	ptrdiff_t indent = end - start;
	BlockLine line;

	for (const char *at = start; at < end; at = line.next)
	{
		line = line_at(at, end);
		if (line.text == line.end)
			continue;
		if (at != start)
			indent = Min(indent, line.text - at);
		if (first == NULL)
			first = at;
		last = at;
	}

	for (const char *at = first; at != NULL && at <= last; at = line.next)
	{
		line = line_at(at, end);
		if (at != first)
			*out++ = '\n';
		if (at != start)
			at += Min(indent, line.end - at);
		for (; at < line.end; at++)
		{
			if (*at != '\\' || strncmp(at + 1, "\"\"\"", 3) != 0)
				*out++ = *at;
		}
	}
}

void
gql_string_value(const char *start, const char *end, char *value)
{
	Assert(end - start >= 2 && *start == '"' && end[-1] == '"');
	if (starts_with(start, "\"\"\""))
		dedent(start + 3, end - 3, value);
	else
		unescape(start + 1, end - 1, value);
}
