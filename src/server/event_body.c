/*
 * event_body.c
 *		Making the JSON of a lineage event small enough, and fit for jsonb.
 *
 * Trino's events can be tens of megabytes long, nearly all of it plans and statistics.  Those are
 * left out while the body arrives, so they take no memory.  No JSON library that we link can skip a
 * member of a text that comes in pieces.
 *
 * This file links without a server, for the fuzzer.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "server/event_body.h"

/* The members that are left out, of the event itself or of an object directly in it. */
static const char *const unread_keys[] = {"\"failuresJson\"", "\"inputs\"", "\"jsonPlan\"",
										  "\"payload\"",	  "\"plan\"",	"\"statistics\"",
										  "\"warnings\""};
#define DEEPEST_UNREAD_KEY 2

#define ESCAPE_BYTES 6

/* Is the last string of the output one of unread_keys? */
static bool
follows_unread_key(const EventTrimmer *trimmer, const StringInfoData *out)
{
	for (size_t i = 0; i < lengthof(unread_keys); i++)
	{
		size_t length = strlen(unread_keys[i]);

		if ((size_t) (out->len - trimmer->string_start) >= length &&
			memcmp(out->data + trimmer->string_start, unread_keys[i], length) == 0)
			return true;
	}
	return false;
}

/* Take note of a byte that is outside any string. */
static void
read_structure(EventTrimmer *trimmer, const StringInfoData *out, char byte)
{
	bool closes = byte == '}' || byte == ']';

	if ((closes || byte == ',') && trimmer->depth == trimmer->skipped_depth)
		trimmer->skipped_depth = 0;
	if (byte == '{' || byte == '[')
		trimmer->depth++;
	else if (closes)
		trimmer->depth--;
	else if (byte == '"')
	{
		trimmer->is_in_string = true;
		trimmer->string_start = out->len;
	}
}

void
event_trim(EventTrimmer *trimmer, StringInfo out, const char *piece, size_t size)
{
	for (size_t i = 0; i < size; i++)
	{
		char byte = piece[i];

		if (trimmer->is_in_string)
		{
			trimmer->is_in_string = trimmer->is_escaped || byte != '"';
			trimmer->is_escaped = !trimmer->is_escaped && byte == '\\';
		}
		else if (byte == ':' && trimmer->skipped_depth == 0 && trimmer->depth > 0 &&
				 trimmer->depth <= DEEPEST_UNREAD_KEY && follows_unread_key(trimmer, out))
		{
			appendStringInfoString(out, ":null");
			trimmer->skipped_depth = trimmer->depth;
		}
		else
			read_structure(trimmer, out, byte);
		if (trimmer->skipped_depth == 0)
			appendStringInfoCharMacro(out, byte);
	}
}

/* Return the code of the \uXXXX escape at this position, or -1 if there is none. */
static int
escaped_code(const char *text)
{
	char digits[5] = {0};

	if (text[0] != '\\' || text[1] != 'u')
		return -1;
	for (int i = 0; i < 4; i++)
	{
		if (!isxdigit((unsigned char) text[2 + i]))
			return -1;
		digits[i] = text[2 + i];
	}
	return (int) strtol(digits, NULL, 16);
}

const char *
event_replace_bad_escapes(const char *text)
{
	char *copy = NULL;

	for (const char *at = strchr(text, '\\'); at != NULL && at[1] != '\0';
		 at = strchr(at + 2, '\\'))
	{
		pg_wchar code = escaped_code(at);

		if (is_utf16_surrogate_first(code) &&
			is_utf16_surrogate_second(escaped_code(at + ESCAPE_BYTES)))
			at += ESCAPE_BYTES;
		else if (code == 0 || is_utf16_surrogate_first(code) || is_utf16_surrogate_second(code))
		{
			if (copy == NULL)
				copy = pstrdup(text);
			/* NOLINTNEXTLINE(bugprone-not-null-terminated-result): the rest of the text follows */
			memcpy(copy + (at - text), "\\ufffd", ESCAPE_BYTES);
		}
	}
	return copy != NULL ? copy : text;
}
