/*
 * yaml_compat.c
 *		Rewrites YAML 1.2 text so that libyaml, which implements YAML 1.1, can parse it.
 *
 * libyaml rejects DEL, the C1 controls and \u escapes of surrogates, treats U+0085, U+2028
 * and U+2029 as line breaks, and rejects most tabs at the start of a line.  Before
 * parsing, each such character is replaced by a placeholder: U+FDD0, which Unicode
 * reserves for a program's internal use, and then the character's code in four hex digits.
 * The characters are restored in each scalar afterwards.
 *
 * libyaml allows only letters, digits, "-" and "_" in an anchor's name. Any other byte there is
 * masked in a similar way: it becomes "_zQ7j" (MASK, chosen because no document is likely to
 * contain it) and four hex digits.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "sources/openapi/yaml_compat.h"
#include "text/utf8.h"

/* U+FDD0 in UTF-8, which begins each placeholder. */
#define MARK "\xEF\xB7\x90"
#define MARK_CODE 0xFDD0
#define MARK_BYTES 3
#define PLACEHOLDER_BYTES (MARK_BYTES + 4)

#define MASK "_zQ7j"
#define MASK_BYTES 5

/* This limits the text's growth: a placeholder or a mask takes up to nine bytes for one. */
#define MAX_PLACEHOLDERS 1000000

/* libyaml compares each %TAG directive with all before it, and cannot be interrupted. */
#define MAX_TAG_DIRECTIVES 100

/* A text that is being rewritten.  It is copied only if something is replaced. */
typedef struct Rewrite
{
	DocumentText source;
	const char *copied_to; /* the source is copied up to here; NULL before any replacement */
	StringInfoData out;
	int placeholders; /* how many placeholders or masks were inserted */
} Rewrite;

/* Replace "length" bytes of the source at "at".  Calls must go from left to right. */
static void
replace(Rewrite *rewrite, const char *at, size_t length, const char *replacement)
{
	CHECK_FOR_INTERRUPTS();
	if (rewrite->copied_to == NULL)
	{
		initStringInfo(&rewrite->out);
		rewrite->copied_to = rewrite->source.data;
	}
	Assert(at >= rewrite->copied_to);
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
put_placeholder(Rewrite *rewrite, const char *at)
{
	const unsigned char *character = (const unsigned char *) at;
	char placeholder[PLACEHOLDER_BYTES + 1];

	check_count(rewrite, at, ++rewrite->placeholders, MAX_PLACEHOLDERS,
				"control characters and surrogate escapes");
	snprintf(placeholder, sizeof(placeholder), MARK "%04X", utf8_to_unicode(character) & 0xFFFF);
	replace(rewrite, at, pg_utf_mblen(character), placeholder);
}

/* Return the value of four hex digits, or 0 if the text does not begin with four. */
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
needs_placeholder(pg_wchar code)
{
	return (code >= 0x7F && code <= 0x9F) || code == 0x2028 || code == 0x2029 ||
		   code == MARK_CODE || code == 0xFFFE || code == 0xFFFF;
}

DocumentText
spec_yaml_insert_placeholders(DocumentText text)
{
	Rewrite rewrite = {.source = text};
	int directives = 0;

	for (const char *c = text.data; *c != '\0'; c++)
	{
		unsigned char byte = *c;

		if (byte == 0x7F || byte >= 0xC0)
		{
			if (needs_placeholder(utf8_to_unicode((const unsigned char *) c)))
				put_placeholder(&rewrite, c);
		}
		else if (byte == '\\')
		{
			/*
			 * Hide a \u escape of a surrogate or of U+FDD0 by replacing only its backslash. The
			 * text is an escape only inside a double-quoted scalar, and that is not known until
			 * after parsing, so spec_yaml_restore() decodes it.
			 */
			if (c[1] == '\\')
				c++;
			else if (c[1] == 'u' && (is_surrogate(hex_code(c + 2)) || hex_code(c + 2) == MARK_CODE))
				put_placeholder(&rewrite, c);
		}
		else if (byte == '%' && (c == text.data || c[-1] == '\n' || c[-1] == '\r') &&
				 starts_with(c, "%TAG"))
			check_count(&rewrite, c, ++directives, MAX_TAG_DIRECTIVES, "%TAG directives");
	}
	return finish(&rewrite);
}

/* Whether the line's last word, before any comment, opens a block scalar, as ">-" does. */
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

/* Turn into spaces the tabs after the "-", "?" and ":" that begin a line's entries. */
static void
repair_tabs_after_indicators(Rewrite *rewrite, const char *at)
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
spec_yaml_repair_tabs(DocumentText text)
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
				put_placeholder(&rewrite, line + indent);
			else if (*content == '#')
				replace(&rewrite, line + indent, content - (line + indent), "");
		}
		else
			repair_tabs_after_indicators(&rewrite, content);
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

/*
 * Text inside a scalar can look like an anchor too.  So quotes, backslashes and other
 * bytes that would matter to the parser there end the name, and are never masked.
 */
DocumentText
spec_yaml_mask_anchors(DocumentText text)
{
	Rewrite rewrite = {.source = text};
	bool in_name = false;

	if (strstr(text.data, MASK) != NULL)
		return text;
	for (const char *c = text.data; *c != '\0' && rewrite.placeholders < MAX_PLACEHOLDERS; c++)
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
			rewrite.placeholders++;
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

/* If the text is a backslash's placeholder followed by uXXXX, return that code.  Otherwise 0. */
static pg_wchar
escaped_code(const char *text)
{
	static const char escape[] = MARK "005Cu";

	return starts_with(text, escape) ? hex_code(text + strlen(escape)) : 0;
}

/*
 * Return the character that a placeholder stands for, and set *length to the bytes that it
 * takes up.  In a double-quoted scalar, that includes the rest of a \u escape or of a
 * surrogate pair.
 */
static pg_wchar
original_character(const char *placeholder, bool double_quoted, size_t *length)
{
	const size_t escape_bytes = PLACEHOLDER_BYTES + strlen("uD800");
	pg_wchar code = double_quoted ? escaped_code(placeholder) : 0;

	if (code == 0)
	{
		code = hex_code(placeholder + MARK_BYTES);
		*length = code != 0 ? PLACEHOLDER_BYTES : MARK_BYTES;
		return code != 0 ? code : MARK_CODE;
	}

	*length = escape_bytes;
	if (is_utf16_surrogate_first(code) &&
		is_utf16_surrogate_second(escaped_code(placeholder + escape_bytes)))
	{
		*length += escape_bytes;
		return surrogate_pair_to_codepoint(code, escaped_code(placeholder + escape_bytes));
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

	/* No character is longer than its placeholder, so the copy can be rewritten in place. */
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
		Assert(out <= c);
	}
	*out = '\0';
	return restored;
}
