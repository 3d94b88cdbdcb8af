/*
 * target.c
 *		Splitting and decoding a request's path and query.
 *
 * libmicrohttpd would decode the path before we could split it, and a table's name may
 * contain an encoded slash. So we take the raw text, split it, and decode each piece.
 *
 * This file links without a server, for the fuzzer.
 */
#include "postgres.h"

#include <ctype.h>
#include <microhttpd.h>

#include "server/target.h"
#include "text/utf8.h"

#define BAD_ENCODING "the address is not percent-encoded UTF-8, or holds a NUL"

/*
 * Return whether two hex digits follow every "%". libmicrohttpd would leave a malformed escape as
 * it is, but we refuse the request.
 */
static bool
has_valid_escapes(const char *text)
{
	for (text = strchr(text, '%'); text != NULL; text = strchr(text + 1, '%'))
	{
		if (!isxdigit((unsigned char) text[1]) || !isxdigit((unsigned char) text[2]))
			return false;
	}
	return true;
}

/* Percent-decode in place.  Return false unless the result is UTF-8 without a NUL. */
static bool
decode(char *text)
{
	size_t length;

	if (!has_valid_escapes(text))
		return false;
	length = MHD_http_unescape(text);
	return utf8_valid_prefix(text, length) == length;
}

static const char *
parse_path(char *path, RequestTarget *target)
{
	for (char *segment; (segment = strsep(&path, "/")) != NULL;)
	{
		if (*segment == '\0')
			continue;
		if (target->segment_count == MAX_SEGMENTS)
			return "the path has too many parts";
		if (!decode(segment))
			return BAD_ENCODING;
		target->segments[target->segment_count++] = segment;
	}
	return NULL;
}

static const char *
parse_query(char *query, RequestTarget *target)
{
	/* In a query, but not in a path, a plus sign stands for a space. */
	for (char *plus = query; plus != NULL && (plus = strchr(plus, '+')) != NULL;)
		*plus = ' ';

	for (char *value; (value = strsep(&query, "&")) != NULL;)
	{
		char *name = strsep(&value, "=");

		if (*name == '\0' && value == NULL)
			continue;
		if (target->parameter_count == MAX_PARAMETERS)
			return "the query has too many parameters";
		if (!decode(name) || (value != NULL && !decode(value)))
			return BAD_ENCODING;
		target->parameters[target->parameter_count++] =
			(RequestParameter){name, value ? value : ""};
	}
	return NULL;
}

const char *
target_parse(const char *text, RequestTarget *target)
{
	char *query = pstrdup(text);
	char *path = strsep(&query, "?");
	const char *problem;

	target->segment_count = 0;
	target->parameter_count = 0;
	if (*path != '/')
		return "the path must begin with a slash";
	problem = parse_path(path, target);
	return problem != NULL ? problem : parse_query(query, target);
}
