/*
 * facts.c
 *		What a source says of one thing, in the source's own names.
 */
#include "postgres.h"

#include "base/limits.h"
#include "import/facts.h"
#include "text/utf8.h"

void
fact_put(StringInfo record, Fact fact)
{
	if (!is_filled(fact.kind == ASPECT_DESCRIPTION ? fact.value : fact.key))
		return;
	record_put_byte(record, fact.kind);
	record_put_string(record, fact.column);
	record_put_string(record, fact.key);
	record_put_string(record, fact.value);
}

bool
fact_next(Record *record, Fact *fact)
{
	if (record->at == record->end)
		return false;
	fact->kind = record_byte(record);
	fact->column = record_string(record);
	fact->key = record_string(record);
	fact->value = record_string(record);
	return true;
}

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

	for (const char *dot; path.length < most_parts - 1 && (dot = strchr(name, '.')) != NULL;
		 name = dot + 1)
		path.parts[path.length++] = pnstrdup(name, dot - name);
	path.parts[path.length++] = name;
	return path;
}
