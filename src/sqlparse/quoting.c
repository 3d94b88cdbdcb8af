/*
 * quoting.c
 *		Finds the end of a quoted string, a quoted name or a comment, and decodes the first two.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "sqlparse/characters.h"
#include "sqlparse/quoting.h"
#include "sqlparse/syntax_error.h"
#include "text/utf8.h"

const char *
sql_quoted_end(const char *at, char closer, bool has_backslashes)
{
	for (const char *c = at + 1; *c != '\0'; c++)
	{
		if (*c == closer && c[1] != closer)
			return c + 1;
		if (*c == closer || (has_backslashes && *c == '\\' && c[1] != '\0'))
			c++;
	}
	return NULL;
}

/*
 * Given the end of a string, returns the quote of one that continues it, or NULL.  That takes a
 * line break between them, and no block comment.
 */
static const char *
continuation(const char *c)
{
	bool has_break = false;

	while (is_ascii_space(*c) || (c[0] == '-' && c[1] == '-'))
	{
		has_break |= *c == '\n' || *c == '\r';
		c += *c == '-' ? strcspn(c, "\r\n") : 1;
	}
	return has_break && *c == '\'' ? c : NULL;
}

const char *
sql_string_end(const Dialect *dialect, const char *at, bool has_backslashes)
{
	const char *end;

	do
		end = sql_quoted_end(at, '\'', has_backslashes);
	while (end != NULL && dialect->has_continued_strings && (at = continuation(end)) != NULL);
	return end;
}

/* Returns the length of the $tag$ at "at", or 0 if there is none. */
static size_t
dollar_tag_length(const char *at)
{
	const char *c = at + 1;

	while (isalnum((unsigned char) *c) || *c == '_' || IS_HIGHBIT_SET(*c))
		c++;
	return *c == '$' ? c + 1 - at : 0;
}

bool
sql_starts_dollar_string(const Dialect *dialect, const char *at)
{
	return *at == '$' && !is_digit(at[1]) &&
		   (at[1] == '$' ? dialect->has_dollar_quotes : dialect->has_tagged_dollar_quotes) &&
		   dollar_tag_length(at) > 0;
}

const char *
sql_dollar_string_end(const char *at)
{
	size_t length = dollar_tag_length(at);

	/* This takes linear time: a tag contains no dollar sign, so each comparison stops at one. */
	for (const char *c = at + length - 1; (c = strchr(c + 1, '$')) != NULL;)
	{
		if (strncmp(c, at, length) == 0)
			return c + length;
	}
	return NULL;
}

const char *
sql_comment_end(const Dialect *dialect, const char *at)
{
	int depth = 1;

	if (*at == '-')
		return at + strcspn(at, "\r\n");
	for (const char *c = at + 2; *c != '\0'; c++)
	{
		if (c[0] == '*' && c[1] == '/')
		{
			if (--depth == 0)
				return c + 2;
			c++;
		}
		else if (c[0] == '/' && c[1] == '*' && dialect->has_nested_comments)
		{
			depth++;
			c++;
		}
	}
	return NULL;
}

/* Reads the hexadecimal XXXX or +XXXXXX of a Unicode escape, and advances *at past it. */
static pg_wchar
read_code_point(const char *sql, const char **at)
{
	const char *c = *at + (**at == '+');
	pg_wchar code = 0;

	for (int digits = **at == '+' ? 6 : 4; digits > 0; digits--, c++)
	{
		if (!isxdigit((unsigned char) *c))
			sql_syntax_error(sql, *at, "invalid Unicode escape");
		code = code * 16 + (*c <= '9' ? *c - '0' : (*c | 0x20) - 'a' + 10);
	}
	*at = c;
	return code;
}

/*
 * Appends the character of the Unicode escape at "at", and returns what follows the
 * escape.  Two escapes that form a surrogate pair give one character.
 */
static const char *
append_escaped(StringInfo out, const char *sql, const char *at, char escape)
{
	const char *c = at + 1;
	pg_wchar code = read_code_point(sql, &c);
	unsigned char bytes[4];

	if (is_utf16_surrogate_first(code) && *c == escape)
	{
		pg_wchar second;

		c++;
		second = read_code_point(sql, &c);
		if (is_utf16_surrogate_second(second))
			code = surrogate_pair_to_codepoint(code, second);
	}
	if (!is_valid_unicode_codepoint(code) || is_utf16_surrogate_first(code) ||
		is_utf16_surrogate_second(code))
		sql_syntax_error(sql, at, "invalid Unicode escape");
	unicode_to_utf8(code, bytes);
	appendBinaryStringInfo(out, (char *) bytes, pg_utf_mblen(bytes));
	return c;
}

char *
sql_unquote(const char *sql, const char *quote, char closer, char escape)
{
	const char *end = sql_quoted_end(quote, closer, false) - 1;

	/* Decoding never makes the text longer, so this buffer is large enough. */
	StringInfoData out = {.data = palloc0(end - quote + 1), .maxlen = (int) (end - quote + 1)};

	for (const char *c = quote + 1; c < end;)
	{
		if (*c == escape && c[1] != escape)
			c = append_escaped(&out, sql, c, escape);
		else
		{
			out.data[out.len++] = *c;
			c += *c == closer || *c == escape ? 2 : 1;
		}
	}
	Assert(out.len < out.maxlen);
	return out.data;
}

/* Reads at most "limit" digits in base 8 or 16, and advances *at past them. */
static pg_wchar
read_digits(const char **at, int base, int limit)
{
	pg_wchar value = 0;

	for (; limit > 0 && (base == 8 ? **at >= '0' && **at <= '7' : isxdigit((unsigned char) **at));
		 limit--, ++*at)
		value = value * base + (**at <= '9' ? **at - '0' : (**at | 0x20) - 'a' + 10);
	return value;
}

/* Appends what an escape of an E'...' string means.  "c" is just after its backslash. */
static const char *
append_backslashed(StringInfo out, const char *c)
{
	static const char letters[] = "bfnrt";
	char letter = *c++;
	const char *known = strchr(letters, letter);
	char bytes[4];
	pg_wchar code = (unsigned char) (known != NULL ? "\b\f\n\r\t"[known - letters] : letter);

	if (letter == 'u' || letter == 'U')
	{
		code = read_digits(&c, 16, letter == 'u' ? 4 : 8);
		code = is_valid_unicode_codepoint(code) ? code : 0;
		appendBinaryStringInfo(out, bytes, (int) (utf8_put(bytes, code) - bytes));
		return c;
	}
	if (letter == 'x' && isxdigit((unsigned char) *c))
		code = read_digits(&c, 16, 2);
	else if (letter >= '0' && letter <= '7')
	{
		c--;
		code = read_digits(&c, 8, 3) & 0xFF;
	}
	appendStringInfoChar(out, (char) code);
	return c;
}

char *
sql_string_value(const char *sql, const char *start, const char *end, char escape)
{
	bool has_backslashes = (*start | 0x20) == 'e';
	StringInfoData out;
	char *value;

	if (*start == '$')
		return pnstrdup(start + dollar_tag_length(start),
						end - start - 2 * dollar_tag_length(start));
	initStringInfo(&out);
	for (const char *quote = strchr(start, '\''); quote != NULL && quote < end;)
	{
		const char *closer = sql_quoted_end(quote, '\'', has_backslashes) - 1;

		if (!has_backslashes)
			appendStringInfoString(&out, sql_unquote(sql, quote, '\'', escape));
		for (const char *c = quote + 1; has_backslashes && c < closer;)
		{
			if (*c == '\\')
				c = append_backslashed(&out, c + 1);
			else
			{
				appendStringInfoChar(&out, *c);
				c += *c == '\'' ? 2 : 1;
			}
		}
		quote = continuation(closer + 1);
	}
	value = utf8_clean_copy(out.data, out.len);
	pfree(out.data);
	return value;
}
