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
