/*
 * yaml_text.c
 *		Carries through libyaml, which reads YAML 1.1, what only YAML 1.2 allows.
 *
 * libyaml rejects DEL, the C1 controls and \u escapes of surrogates, takes
 * U+0085, U+2028 and U+2029 for line breaks, and allows few tabs at the start
 * of a line.  Each such character travels as a stand-in: U+FDD0, which Unicode
 * sets aside for a program's internal use, and its code in four hex digits.
 *
 * An anchor's name may have only letters, digits, "-" and "_", so any other
 * byte of one travels as a mask: an unlikely word, and four hex digits again.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "sources/openapi/yaml_text.h"
#include "text/utf8.h"

#define MARK "\xEF\xB7\x90"
#define MARK_CODE 0xFDD0
#define MARK_BYTES 3
#define STAND_IN_BYTES (MARK_BYTES + 4)

#define MASK "_zQ7j"
#define MASK_BYTES 5

/* A stand-in or a mask is up to nine times as long as its character. */
#define MAX_STAND_INS 1000000

/* libyaml compares each %TAG directive with all before it, and cannot be interrupted. */
#define MAX_TAG_DIRECTIVES 100

/* A text with replacements, copied only once there is one. */
typedef struct Rewrite
{
	DocumentText source;
	const char *copied_to;
	StringInfoData out;
	int stand_ins;
} Rewrite;

static void
replace(Rewrite *rewrite, const char *at, size_t length, const char *replacement)
{
	CHECK_FOR_INTERRUPTS();
	if (rewrite->copied_to == NULL)
	{
		initStringInfo(&rewrite->out);
		rewrite->copied_to = rewrite->source.data;
	}
	appendBinaryStringInfo(&rewrite->out, rewrite->copied_to, (int) (at - rewrite->copied_to));
	appendStringInfoString(&rewrite->out, replacement);
	rewrite->copied_to = at + length;
}

static DocumentText
finish(Rewrite *rewrite)
{
	if (rewrite->copied_to == NULL)
		return rewrite->source;
	replace(rewrite, rewrite->source.data + rewrite->source.length, 0, "");
	return (DocumentText){rewrite->out.data, rewrite->out.len};
}

static void
check_count(const Rewrite *rewrite, const char *at, int count, int limit, const char *things)
{
	if (count <= limit)
		return;
	ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("the document has more than %d %s at line %d", limit, things,
				   document_line_at(rewrite->source.data, at - rewrite->source.data)));
}

static void
put_stand_in(Rewrite *rewrite, const char *at)
{
	const unsigned char *character = (const unsigned char *) at;
	char stand_in[STAND_IN_BYTES + 1];

	check_count(rewrite, at, ++rewrite->stand_ins, MAX_STAND_INS,
				"control characters and surrogate escapes");
	snprintf(stand_in, sizeof(stand_in), MARK "%04X", utf8_to_unicode(character) & 0xFFFF);
	replace(rewrite, at, pg_utf_mblen(character), stand_in);
}

/* The value of four hex digits, or 0. */
static pg_wchar
hex_code(const char *text)
{
	char digits[5] = {0};

	for (int i = 0; i < 4; i++)
	{
		if (!isxdigit((unsigned char) text[i]))
			return 0;
		digits[i] = text[i];
	}
	return (pg_wchar) strtoul(digits, NULL, 16);
}

static bool
is_surrogate(pg_wchar code)
{
	return is_utf16_surrogate_first(code) || is_utf16_surrogate_second(code);
}

static bool
needs_stand_in(pg_wchar code)
{
	return (code >= 0x7F && code <= 0x9F) || code == 0x2028 || code == 0x2029 ||
		   code == MARK_CODE || code == 0xFFFE || code == 0xFFFF;
}

DocumentText
spec_yaml_disguise(DocumentText text)
{
	Rewrite rewrite = {.source = text};
	int directives = 0;

	for (const char *c = text.data; *c != '\0'; c++)
	{
		unsigned char byte = *c;

		if (byte == 0x7F || byte >= 0xC0)
		{
			if (needs_stand_in(utf8_to_unicode((const unsigned char *) c)))
				put_stand_in(&rewrite, c);
		}
		else if (byte == '\\')
		{
			/* Whether this is an escape shows only when the scalar's style is known. */
			if (c[1] == '\\')
				c++;
			else if (c[1] == 'u' && (is_surrogate(hex_code(c + 2)) || hex_code(c + 2) == MARK_CODE))
				put_stand_in(&rewrite, c);
		}
		else if (byte == '%' && (c == text.data || c[-1] == '\n' || c[-1] == '\r') &&
				 starts_with(c, "%TAG"))
			check_count(&rewrite, c, ++directives, MAX_TAG_DIRECTIVES, "%TAG directives");
	}
	return finish(&rewrite);
}

/* True if the line's last word, before any comment, is | or > with an optional + or -. */
static bool
ends_in_block_header(const char *line, const char *end)
{
	bool header = false;

	for (const char *word = line; word < end && *word != '#'; word += strspn(word, " \t"))
	{
		size_t length = strcspn(word, " \t\r\n");

		header = (*word == '|' || *word == '>') &&
				 (length == 1 || (length == 2 && (word[1] == '+' || word[1] == '-')));
		word += length;
	}
	return header;
}

/* Pass over the "-", "?" and ":" that open entries, making spaces of the tabs after them. */
static void
mend_tabs_after_indicators(Rewrite *rewrite, const char *at)
{
	while (*at != '\0' && strchr("-?:", *at) != NULL && (at[1] == ' ' || at[1] == '\t'))
	{
		for (at++; *at == ' ' || *at == '\t'; at++)
		{
			if (*at == '\t')
				replace(rewrite, at, 1, " ");
		}
	}
}

DocumentText
spec_yaml_mend_tabs(DocumentText text)
{
	Rewrite rewrite = {.source = text};
	bool after_header = false;
	size_t header_indent = 0;

	for (const char *line = text.data; *line != '\0'; line += strspn(line, "\r\n"))
	{
		size_t indent = strspn(line, " ");
		const char *content = line + strspn(line, " \t");
		const char *end = content + strcspn(content, "\r\n");

		CHECK_FOR_INTERRUPTS();
		if (line[indent] == '\t')
		{
			if (content == end)
				replace(&rewrite, line, content - line, "");
			else if (after_header && indent > header_indent)
				put_stand_in(&rewrite, line + indent);
			else if (*content == '#')
				replace(&rewrite, line + indent, content - (line + indent), "");
		}
		else
			mend_tabs_after_indicators(&rewrite, content);
		if (content != end)
		{
			after_header = ends_in_block_header(content, end);
			header_indent = strspn(line, " -");
			if (line[header_indent] == '|' || line[header_indent] == '>')
				header_indent = indent;
		}
		line = end;
	}
	return finish(&rewrite);
}

/* What only looks like a name may be in a scalar, so no byte that has a meaning there is masked. */
DocumentText
spec_yaml_mask_anchors(DocumentText text)
{
	Rewrite rewrite = {.source = text};
	bool in_name = false;

	if (strstr(text.data, MASK) != NULL)
		return text;
	for (const char *c = text.data; *c != '\0' && rewrite.stand_ins < MAX_STAND_INS; c++)
	{
		char mask[MASK_BYTES + 5];

		if (!in_name)
			in_name = (*c == '&' || *c == '*') &&
					  (c == text.data || strchr(" \t\r\n[{,:", c[-1]) != NULL);
		else if (strchr(" \t\r\n[]{},:'\"\\", *c) != NULL)
			in_name = false;
		else if (IS_HIGHBIT_SET(*c) || (ispunct((unsigned char) *c) && *c != '-' && *c != '_'))
		{
			snprintf(mask, sizeof(mask), MASK "%04X", (unsigned char) *c);
			replace(&rewrite, c, 1, mask);
			rewrite.stand_ins++;
		}
	}
	return finish(&rewrite);
}

size_t
spec_yaml_unmask(char *text, size_t length)
{
	size_t kept = 0;

	for (size_t i = 0; i < length; i++)
	{
		pg_wchar byte =
			strncmp(text + i, MASK, MASK_BYTES) == 0 ? hex_code(text + i + MASK_BYTES) : 0;

		text[kept++] = (char) (byte != 0 ? byte : (unsigned char) text[i]);
		i += byte != 0 ? MASK_BYTES + 3 : 0;
	}
	text[kept] = '\0';
	return kept;
}

const char *
spec_yaml_as_written(const char *text, size_t length, bool masked)
{
	char *copy = pnstrdup(text, length);

	if (masked)
		spec_yaml_unmask(copy, length);
	return copy;
}

/* The code of the \u escape whose backslash this stand-in is, or 0. */
static pg_wchar
escaped_code(const char *text)
{
	static const char escape[] = MARK "005Cu";

	return starts_with(text, escape) ? hex_code(text + strlen(escape)) : 0;
}

/* The character that a stand-in is for.  *length is how many bytes it accounts for. */
static pg_wchar
original_character(const char *stand_in, bool double_quoted, size_t *length)
{
	const size_t escape_bytes = STAND_IN_BYTES + strlen("uD800");
	pg_wchar code = double_quoted ? escaped_code(stand_in) : 0;

	if (code == 0)
	{
		code = hex_code(stand_in + MARK_BYTES);
		*length = code != 0 ? STAND_IN_BYTES : MARK_BYTES;
		return code != 0 ? code : MARK_CODE;
	}

	*length = escape_bytes;
	if (is_utf16_surrogate_first(code) &&
		is_utf16_surrogate_second(escaped_code(stand_in + escape_bytes)))
	{
		*length += escape_bytes;
		return surrogate_pair_to_codepoint(code, escaped_code(stand_in + escape_bytes));
	}
	return code;
}

char *
spec_yaml_restore(const char *scalar, size_t length, bool double_quoted)
{
	char *restored;
	char *out;

	if (utf8_valid_prefix(scalar, length) == length && strstr(scalar, MARK) == NULL)
		return NULL;

	/* No character is longer than its stand-in, so the copy can be rewritten in place. */
	restored = out = utf8_clean_copy(scalar, length);
	for (const char *c = restored; *c != '\0';)
	{
		size_t used;

		if (*c != MARK[0] || strncmp(c, MARK, MARK_BYTES) != 0)
		{
			*out++ = *c++;
			continue;
		}
		out = utf8_put(out, original_character(c, double_quoted, &used));
		c += used;
	}
	*out = '\0';
	return restored;
}
