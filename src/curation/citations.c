/*
 * citations.c
 *		Finding references and DataHub URNs in Markdown.
 *
 * The Markdown is not parsed.  A citation is recognized anywhere by its prefix, and ends
 * at its closing bracket or quote, or else at white space or punctuation.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "base/limits.h"
#include "curation/citations.h"
#include "text/utf8.h"

/*
 * A citation is cut at this length.  It is longer than any valid reference, so the
 * reference parser will reject what was cut.
 */
#define MAX_CITATION_BYTES (8 * MAX_REF_BYTES + 1)

static bool
is_word_character(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

/* Markdown editors escape "_" and "*" in names, where they could be taken for emphasis. */
static bool
is_escape(const char *at)
{
	return at[0] == '\\' && (at[1] == '_' || at[1] == '*');
}

/* Markdown editors also escape parentheses in the address of a link. */
static bool
is_escaped_bracket(const char *at)
{
	return at[0] == '\\' && (at[1] == '(' || at[1] == ')');
}

/*
 * Whether a non-ASCII space or punctuation mark begins here: a no-break space, a
 * guillemet, or one from Unicode's general, CJK or full-width punctuation.
 */
static bool
is_wide_punctuation(const char *at)
{
	const unsigned char *c = (const unsigned char *) at;

	return (c[0] == 0xC2 && (c[1] == 0xA0 || c[1] == 0xAB || c[1] == 0xBB)) ||
		   (c[0] == 0xE2 && c[1] == 0x80) || (c[0] == 0xE3 && c[1] == 0x80) ||
		   (c[0] == 0xEF && c[1] == 0xBC &&
			((c[2] >= 0x81 && c[2] <= 0x8F) || (c[2] >= 0x9A && c[2] <= 0x9F)));
}

/* Return the position after "mcp:<entity>:" or "urn:li:<type>:", or NULL if neither is here. */
static const char *
skip_prefix(const char *at)
{
	const char *word;

	if (!starts_with(at, "mcp:") && !starts_with(at, "urn:li:"))
		return NULL;
	word = at = at + (*at == 'm' ? 4 : 7);
	while (at - word < 40 && (is_word_character(*at) || *at == '_' || is_escape(at)))
		at++;
	return at > word && *at == ':' ? at + 1 : NULL;
}

/*
 * Return the position after the parenthesis or quote that closes the one at "at".  If
 * there is none, return the end of the line.
 */
static const char *
end_of_enclosed(const char *at)
{
	const char *start = at;
	bool is_quoted = false;
	int depth = 0;

	for (; *at != '\0' && at - start < MAX_CITATION_BYTES && (is_quoted || *at != '\n'); at++)
	{
		if (*at == '"')
			is_quoted = !is_quoted;
		else if (!is_quoted)
			depth += (*at == '(') - (*at == ')');
		if (depth == 0 && !is_quoted && (*at != '"' || at[1] != '"'))
			return at + 1;
	}
	return at;
}

/*
 * Return the end of a name that is not quoted.  "opener" is the character before the
 * citation: after a backtick or an angle bracket, the name may contain spaces.
 */
static const char *
end_of_name(const char *name, char opener)
{
	const char *at = name;

	if (opener == '`' || opener == '<')
	{
		while (*at != '\0' && at - name < MAX_CITATION_BYTES && strchr("`<>\n,()\"", *at) == NULL)
			at++;
		if (*at == (opener == '`' ? '`' : '>'))
			return at;
	}

	for (at = name; at - name < MAX_CITATION_BYTES; at += is_escape(at) ? 2 : 1)
	{
		if (!is_escape(at) && (*at == '\0' || is_ascii_space(*at) || is_wide_punctuation(at) ||
							   strchr("`'\"()[]{}<>,;*|\\", *at) != NULL))
			break;
	}

	/* Leave out the punctuation that ends a sentence, and a closing mark of emphasis. */
	while (at > name && (strchr(".:!?~", at[-1]) != NULL || (opener == '_' && at[-1] == '_')))
		at--;
	return at;
}

static char *
unescaped(const char *start, const char *end, bool brackets_too)
{
	char *text = palloc(end - start + 1);
	char *out = text;

	for (const char *at = start; at < end; at++)
	{
		if (!is_escape(at) && !(brackets_too && is_escaped_bracket(at)))
			*out++ = *at;
	}
	*out = '\0';
	return text;
}

bool
citation_next(const char *markdown, Citation *citation)
{
	for (const char *at = markdown + citation->end; *at != '\0'; at++)
	{
		char opener = (char) (at > markdown ? at[-1] : ' ');
		const char *name = is_word_character(opener) ? NULL : skip_prefix(at);
		const char *end;
		bool is_escaped;

		if (name == NULL)
			continue;
		is_escaped = name[0] == '\\' && name[1] == '(';
		name += is_escaped;
		end = *name == '(' || (*name == '"' && opener != '"') ? end_of_enclosed(name)
															  : end_of_name(name, opener);
		if (end == name)
			continue;

		/* The length limit may have fallen inside a UTF-8 character. */
		while ((*end & 0xC0) == 0x80)
			end++;
		*citation = (Citation){at - markdown, end - markdown, unescaped(at, end, is_escaped)};
		return true;
	}
	return false;
}
