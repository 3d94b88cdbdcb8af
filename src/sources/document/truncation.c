/*
 * truncation.c
 *		Checks for a truncated file that apply to both YAML and GraphQL SDL.
 *
 * The first part of a YAML or SDL file can be a well-formed document. A scan that accepted it
 * would remove from the catalog the datasets that the lost part defines. The check here relies on
 * the fact that an author deletes whole lines, whereas an interrupted transfer stops at any byte.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "sources/document/document.h"

/*
 * How many of the text's last lines are looked for in the stored version. Only a few are, since
 * the author may have edited earlier ones.
 */
#define MATCHED_LINES 4

/* The remedy is in the message rather than a hint, because a scan stores only the message. */
void
document_refuse_truncated(int line, const char *evidence)
{
	ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
			errmsg("the document seems cut short at line %d: %s; if it is whole, scan it once "
				   "with the option \"%s\"",
				   line, evidence, ASSUME_WHOLE));
}

bool
document_may_be_truncated(const DocumentBaseline *baseline, DocumentText text)
{
	return !baseline->assume_whole &&
		   (baseline->stored.data == NULL || strcmp(baseline->stored.data, text.data) != 0);
}

/*
 * Return the text's last MATCHED_LINES lines, starting at the line feed before them. In a shorter
 * text, start at the first line feed. A text with no line feed is returned whole.
 */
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

/*
 * Whether the stored version has more than blanks from "rest" to the end of that line. If that is
 * its last line and has no line break, the answer is no, since the author may have shortened the
 * line on purpose.
 */
static bool
continues_line(const char *rest)
{
	size_t length = strcspn(rest, "\r\n");

	return strspn(rest, " \t") < length && rest[length] != '\0';
}

/*
 * The text counts as truncated if it has no final line break, its last lines occur in the
 * stored version, and the stored line goes on after every such occurrence.
 */
void
document_check_last_line(DocumentText stored, DocumentText text)
{
	const char *ending = last_lines(text);
	size_t length = strlen(ending);
	const char *match;

	Assert(text.length > 0);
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
	document_refuse_truncated(document_line_at(text.data, text.length),
							  "the stored version has more of that line");
}
