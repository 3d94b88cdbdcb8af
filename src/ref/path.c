/*
 * path.c
 *		Printing, copying and comparing dotted names. syntax.c parses them.
 */
#include "postgres.h"

#include "ref/path.h"
#include "text/utf8.h"

static bool
needs_quotes(const char *part, size_t length)
{
	return length == 0 || strpbrk(part, ".,()\"") != NULL || is_ascii_space(part[0]) ||
		   is_ascii_space(part[length - 1]);
}

size_t
path_part_length(const char *part)
{
	size_t length = strlen(part);

	if (!needs_quotes(part, length))
		return length;
	for (const char *c = part; *c != '\0'; c++)
		length += *c == '"';
	return length + 2;
}

void
append_quoted(StringInfo out, const char *text, char quote)
{
	appendStringInfoChar(out, quote);
	for (; *text != '\0'; text++)
	{
		if (*text == quote)
			appendStringInfoChar(out, quote);
		appendStringInfoChar(out, *text);
	}
	appendStringInfoChar(out, quote);
}

void
path_append_part(StringInfo out, const char *part)
{
	size_t length = strlen(part);

	if (needs_quotes(part, length))
		append_quoted(out, part, '"');
	else
		appendBinaryStringInfo(out, part, (int) length);
}

void
path_append(StringInfo out, NamePath path)
{
	for (int i = 0; i < path.length; i++)
	{
		if (i > 0)
			appendStringInfoChar(out, '.');
		path_append_part(out, path.parts[i]);
	}
}

char *
path_text(NamePath path)
{
	StringInfoData text;

	initStringInfo(&text);
	path_append(&text, path);
	return text.data;
}

/* Return a new path that has the function's result for each part. */
static NamePath
map_parts(NamePath path, char *(*map)(const char *) )
{
	NamePath mapped = {path.length, palloc(path.length * sizeof(char *))};

	for (int i = 0; i < path.length; i++)
		mapped.parts[i] = map(path.parts[i]);
	return mapped;
}

static char *
clean_copy(const char *part)
{
	return utf8_clean_copy(part, strlen(part));
}

NamePath
path_copy(NamePath path)
{
	return map_parts(path, clean_copy);
}

NamePath
path_lower(NamePath path)
{
	return map_parts(path, utf8_lower);
}

bool
path_is_complete(NamePath path)
{
	for (int i = 0; i < path.length; i++)
	{
		if (path.parts[i] == NULL || *path.parts[i] == '\0')
			return false;
	}
	return path.length > 0;
}

bool
path_has_prefix(NamePath path, NamePath prefix)
{
	if (prefix.length > path.length)
		return false;
	for (int i = 0; i < prefix.length; i++)
	{
		if (strcmp(path.parts[i], prefix.parts[i]) != 0)
			return false;
	}
	return true;
}

int
path_compare(NamePath a, NamePath b)
{
	for (int i = 0; i < Min(a.length, b.length); i++)
	{
		int order = strcmp(a.parts[i], b.parts[i]);

		if (order != 0)
			return order;
	}
	return a.length - b.length;
}
