/*
 * characters.h
 *		What a character can start or continue, for the lexer and for the splitter of scripts.
 */
#ifndef CATALOG_SQLPARSE_CHARACTERS_H
#define CATALOG_SQLPARSE_CHARACTERS_H

#include "dialects/dialect.h"

static inline bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* Whether c is one of the characters, which may be NULL. */
static inline bool
is_among(char c, const char *characters)
{
	Assert(c != '\0');
	return characters != NULL && strchr(characters, c) != NULL;
}

/* Returns the character that ends a quoted name which starts with c, or NUL if c starts none. */
static inline char
closing_name_quote(const Dialect *dialect, char c)
{
	for (const char *pair = dialect->name_quotes; *pair != '\0'; pair += 2)
	{
		if (pair[0] == c)
			return pair[1];
	}
	return '\0';
}

/* Whether an unquoted name may start with c.  "| 0x20" turns an ASCII letter to lower case. */
static inline bool
starts_word(const Dialect *dialect, char c)
{
	return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' ||
		   (IS_HIGHBIT_SET(c) && dialect->has_non_ascii_names);
}

/* Returns what follows the unquoted name or keyword at c. */
static inline const char *
word_end(const Dialect *dialect, const char *c)
{
	while (starts_word(dialect, *c) || is_digit(*c) || (*c == '$' && dialect->has_dollars_in_names))
		c++;
	return c;
}

/* Whether the word at c is the letter before a string, as in X'00'. */
static inline bool
is_string_prefix(const Dialect *dialect, const char *c)
{
	return c[1] == '\'' && is_among((char) (*c | 0x20), dialect->string_prefixes);
}

static inline bool
starts_comment(const char *c)
{
	return (c[0] == '-' && c[1] == '-') || (c[0] == '/' && c[1] == '*');
}

#endif
