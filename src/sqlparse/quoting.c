/*
 * quoting.c
 *		Finds the end of a quoted string or name, and decodes it.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "sqlparse/quoting.h"
#include "sqlparse/syntax_error.h"

const char *
sql_skip_quoted(const char *sql, const char *at, char closer, bool has_backslashes)
{
	for (const char *c = at + 1; *c != '\0'; c++)
	{
		if (*c == closer && c[1] != closer)
			return c + 1;
		if (*c == closer || (has_backslashes && *c == '\\' && c[1] != '\0'))
			c++;
	}
	sql_syntax_error(sql, at, "the quote is never closed");
}

const char *
sql_skip_dollar_string(const char *sql, const char *at)
{
	const char *c = at + 1;
	size_t length;

	while (isalnum((unsigned char) *c) || *c == '_' || IS_HIGHBIT_SET(*c))
		c++;
	if (*c != '$')
		return NULL;
	length = c + 1 - at;

	/* This takes linear time: a tag contains no dollar sign, so each comparison stops at one. */
	while ((c = strchr(c + 1, '$')) != NULL)
	{
		if (strncmp(c, at, length) == 0)
			return c + length;
	}
	sql_syntax_error(sql, at, "the dollar quote is never closed");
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
	const char *end = sql_skip_quoted(sql, quote, closer, false) - 1;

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
