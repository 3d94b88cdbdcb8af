/*
 * target.c
 *		A request's path and query, taken apart and decoded.
 *
 * libmicrohttpd would decode a path before we could split it, and the name of a
 * table may hold a slash.  Nothing here needs a running server.
 */
#include "postgres.h"

#include <ctype.h>

#include "server/target.h"
#include "text/utf8.h"

#define BAD_ENCODING "the address is not percent-encoded UTF-8, or holds a NUL"

/* In place. */
static bool
decode(char *text, bool plus_is_space)
{
	char *out = text;

	for (const char *in = text; *in != '\0'; in++)
	{
		if (*in != '%')
			*out++ = (char) (*in == '+' && plus_is_space ? ' ' : *in);
		else if (isxdigit((unsigned char) in[1]) && isxdigit((unsigned char) in[2]))
		{
			*out++ = (char) strtol((const char[]){in[1], in[2], '\0'}, NULL, 16);
			in += 2;
		}
		else
			return false;
	}
	*out = '\0';
	return utf8_valid_prefix(text, out - text) == (size_t) (out - text);
}

static const char *
parse_path(char *path, Target *target)
{
	for (char *segment; (segment = strsep(&path, "/")) != NULL;)
	{
		if (*segment == '\0')
			continue;
		if (target->segment_count == MAX_SEGMENTS)
			return "the path has too many parts";
		if (!decode(segment, false))
			return BAD_ENCODING;
		target->segments[target->segment_count++] = segment;
	}
	return NULL;
}

static const char *
parse_query(char *query, Target *target)
{
	for (char *value; (value = strsep(&query, "&")) != NULL;)
	{
		char *name = strsep(&value, "=");

		if (*name == '\0' && value == NULL)
			continue;
		if (target->parameter_count == MAX_PARAMETERS)
			return "the query has too many parameters";
		if (!decode(name, true) || (value != NULL && !decode(value, true)))
			return BAD_ENCODING;
		target->parameters[target->parameter_count++] = (Parameter){name, value ? value : ""};
	}
	return NULL;
}

const char *
target_parse(const char *text, Target *target)
{
	char *query = pstrdup(text);
	char *path = strsep(&query, "?");
	const char *flaw;

	target->segment_count = 0;
	target->parameter_count = 0;
	if (*path != '/')
		return "the path must begin with a slash";
	flaw = parse_path(path, target);
	return flaw != NULL ? flaw : parse_query(query, target);
}
