/*
 * yaml_errors.c
 *		Error messages for invalid YAML that point its author to the mistake.
 */
#include "postgres.h"

#include "sources/openapi/yaml_errors.h"
#include "sources/openapi/yaml_compat.h"
#include "text/utf8.h"

#define NO_BREAK_SPACE "\xC2\xA0"
#define FULL_WIDTH_SPACE "\xE3\x80\x80"

/* If the text begins with a Unicode space that YAML takes for text, name it.  Otherwise NULL. */
static const char *
unicode_space_name(const char *text)
{
	if (starts_with(text, NO_BREAK_SPACE))
		return "a no-break space";
	if (starts_with(text, FULL_WIDTH_SPACE))
		return "a full-width space";
	return NULL;
}

/*
 * YAML takes a no-break or full-width space as part of the key, not as indentation.  The key
 * would get the wrong name and the wrong parent, and API operations would be lost without an
 * error.
 */
void
spec_yaml_check_key(const yaml_event_t *event)
{
	const char *blank = event->type == YAML_SCALAR_EVENT && event->data.scalar.plain_implicit
							? unicode_space_name((const char *) event->data.scalar.value)
							: NULL;

	if (blank != NULL)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("invalid YAML at line %d: the line is indented with %s",
					   (int) event->start_mark.line + 1, blank));
}

/* Return a remark about the line to add to libyaml's message, which seldom shows the cause. */
static const char *
describe_line(DocumentText text, bool masked, int line)
{
	const char *start = text.data;
	const char *no_break = strstr(text.data, ":" NO_BREAK_SPACE);
	int no_break_line = no_break != NULL ? document_line_at(text.data, no_break - text.data) : -1;
	size_t length;

	/*
	 * A no-break space after a colon turns the key into plain text.  The parser may notice
	 * that only on the next line.
	 */
	if (no_break_line == line || no_break_line == line - 1)
		return psprintf(" (line %d has a no-break space after a colon)", no_break_line);

	for (; line > 1 && *start != '\0'; start++)
		line -= document_ends_line(start);
	start += strspn(start, " ");
	start = spec_yaml_as_written(start, strcspn(start, "\r\n"), masked);
	length = strlen(start);

	if (*start == '\t')
		return " (the line is indented with a tab)";
	if (unicode_space_name(start) != NULL)
		return psprintf(" (the line is indented with %s)", unicode_space_name(start));
	return length > 0 ? psprintf(" (the line is \"%s\")", utf8_excerpt(start, length, 60)) : "";
}

void
spec_yaml_refuse(const yaml_parser_t *parser, DocumentText text, bool masked)
{
	int line = (int) parser->problem_mark.line + 1;
	int context_line = (int) parser->context_mark.line + 1;
	const char *context = "";

	if (parser->error == YAML_MEMORY_ERROR)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
	if (parser->error == YAML_READER_ERROR)
		line = document_line_at(text.data, Min(parser->problem_offset, text.length));
	else if (parser->context != NULL && strstr(parser->context, "simple key") != NULL)
		line = context_line; /* a missing colon is noticed only at the next token */
	else if (parser->context != NULL && context_line != line)
		context = psprintf(" %s that begins at line %d", parser->context, context_line);
	else if (parser->context != NULL)
		context = psprintf(" %s", parser->context);

	ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
			errmsg("invalid YAML at line %d: %s%s%s", line,
				   parser->problem != NULL ? parser->problem : "syntax error", context,
				   describe_line(text, masked, line)));
}
