/*
 * names.c
 *		Cleans up the names and titles that come from other systems.
 */
#include "postgres.h"

#include "base/limits.h"
#include "import/names.h"
#include "text/utf8.h"

char *
one_line(const char *text)
{
	char *line = pstrdup(text != NULL ? text : "");
	char *end = line;

	for (char *c = line; *c != '\0'; c++)
	{
		if ((unsigned char) *c <= ' ' || *c == 0x7F)
			*c = ' ';
		else
			end = c + 1;
	}
	*end = '\0';
	return end == line ? NULL : line + strspn(line, " ");
}

char *
title_of(const char *text)
{
	char *line = one_line(text);

	if (line != NULL)
		line[utf8_clip(line, strlen(line), MAX_LABEL_BYTES)] = '\0';
	return one_line(line);
}

/*
 * If the text starts with a name in the quotes of any dialect, and a dot or the end follows, stores
 * the name in *name and returns the position after it.  Otherwise returns NULL.
 */
static const char *
read_quoted(const char *text, const char **name)
{
	char closing = *text == '[' ? ']' : *text;
	StringInfoData read;

	if (*text != '"' && *text != '`' && *text != '[')
		return NULL;
	initStringInfo(&read);
	for (text++; *text != '\0'; text++)
	{
		if (*text == closing && *++text != closing)
		{
			*name = read.data;
			return *text == '.' || *text == '\0' ? text : NULL;
		}
		appendStringInfoChar(&read, *text);
	}
	return NULL;
}

const char *
without_quotes(const char *text)
{
	const char *name;
	const char *end = read_quoted(text, &name);

	return end != NULL && *end == '\0' ? name : text;
}

NamePath
split_quoted_name(const char *name, int most_parts)
{
	NamePath path = {0, palloc(most_parts * sizeof(char *))};

	Assert(most_parts > 0);
	while (path.length < most_parts - 1)
	{
		const char *part;
		const char *end = read_quoted(name, &part);

		if (end == NULL)
		{
			end = name + strcspn(name, ".");
			part = pnstrdup(name, end - name);
		}
		if (*end == '\0')
			break;
		path.parts[path.length++] = part;
		name = end + 1;
	}
	path.parts[path.length++] = without_quotes(name);
	return path;
}

NamePath
split_name(const char *name, int most_parts)
{
	NamePath path = {0, palloc(most_parts * sizeof(char *))};

	Assert(most_parts > 0);
	for (const char *dot; path.length < most_parts - 1 && (dot = strchr(name, '.')) != NULL;
		 name = dot + 1)
		path.parts[path.length++] = pnstrdup(name, dot - name);
	path.parts[path.length++] = name;
	return path;
}
