/*
 * cut.c
 *		What YAML and SDL share in telling that a file was cut short.
 *
 * The first part of such a file can be a well-formed document.  But an author
 * who deletes the end of a file deletes whole lines, whereas a transfer stops
 * at any byte.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "sources/document/document.h"

/* So many of a text's last lines are looked for, since earlier ones may have been edited. */
#define MATCHED_LINES 4

/* The way out is in the message, because a scan's log keeps no hint. */
void
document_refuse_cut(int line, const char *sign)
{
	ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
			errmsg("the document seems cut short at line %d: %s; if it is whole, scan it once "
				   "with the option \"%s\"",
				   line, sign, ASSUME_WHOLE));
}

bool
document_may_be_cut(const DocumentPrecedent *precedent, DocumentText text)
{
	return !precedent->assume_whole &&
		   (precedent->stored.data == NULL || strcmp(precedent->stored.data, text.data) != 0);
}

/* The last lines, from the line feed before them; or all of a text that has none. */
static const char *
last_lines(DocumentText text)
{
	const char *start = text.data;
	int lines = 0;

	for (size_t i = text.length; i-- > 0 && lines < MATCHED_LINES;)
	{
		if (text.data[i] == '\n')
		{
			start = text.data + i;
			lines++;
		}
	}
	return start;
}

/* With no line break after it, the rest of a line may have been deleted on purpose. */
static bool
continues_line(const char *rest)
{
	size_t length = strcspn(rest, "\r\n");

	return strspn(rest, " \t") < length && rest[length] != '\0';
}

void
document_check_last_line(DocumentText stored, DocumentText text)
{
	const char *ending = last_lines(text);
	size_t length = strlen(ending);
	const char *match;

	if (stored.data == NULL || strchr("\r\n", text.data[text.length - 1]) != NULL)
		return;
	match = strstr(stored.data, ending);
	if (match == NULL || (*ending != '\n' && match != stored.data))
		return;

	for (; match != NULL; match = *ending == '\n' ? strstr(match + length, ending) : NULL)
	{
		CHECK_FOR_INTERRUPTS();
		if (!continues_line(match + length))
			return;
	}
	document_refuse_cut(document_line_at(text.data, text.length),
						"the stored version has more of that line");
}
