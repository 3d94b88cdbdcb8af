/*
 * utf8.h
 *		Helpers for UTF-8 text: validating, repairing, shortening and case folding.
 */
#ifndef CATALOG_UTF8_H
#define CATALOG_UTF8_H

/* Like isspace(), but independent of the locale. */
static inline bool
is_ascii_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Whether the text has an ASCII control character, such as a tab or a line break. */
static inline bool
has_control_character(const char *text)
{
	while ((unsigned char) *text >= 0x20 && *text != 0x7F)
		text++;
	return *text != '\0';
}

/* Whether two strings are equal.  Either may be NULL, and NULL equals only NULL. */
static inline bool
same_text(const char *a, const char *b)
{
	return a == b || (a != NULL && b != NULL && strcmp(a, b) == 0);
}

static inline bool
starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Skip a leading UTF-8 byte order mark, if there is one. */
static inline const char *
after_byte_order_mark(const char *text)
{
	return starts_with(text, "\xEF\xBB\xBF") ? text + 3 : text;
}

/* Return the length of the longest prefix that is well-formed UTF-8 and has no NUL. */
extern size_t utf8_valid_prefix(const char *bytes, size_t length);

/*
 * Return a NUL-terminated copy that PostgreSQL can store as text: each NUL and each
 * ill-formed byte becomes U+FFFD.
 */
extern char *utf8_clean_copy(const char *bytes, size_t length);

/* The same for a C string.  Returns the string itself if it is NULL or already valid. */
extern const char *utf8_clean(const char *string);

/*
 * Write a code point as UTF-8, and return the position after it.  NUL and surrogates,
 * which text cannot hold, are written as U+FFFD.
 */
extern char *utf8_put(char *to, uint32 code);

/* Return the greatest length, up to "limit" bytes, that does not split a character. */
extern size_t utf8_clip(const char *bytes, size_t length, size_t limit);

/*
 * Return a valid one-line copy of the first "limit" bytes, for quoting in a message.  Runs
 * of white space and control characters become one space, and "..." is added if text was
 * left out.
 */
extern char *utf8_excerpt(const char *bytes, size_t length, size_t limit);

/*
 * Return a copy in lower case by Unicode's rules, whatever the locale of the database or
 * the machine.  Results are stored in references, slugs and keys, so the mapping must not
 * change.
 */
extern char *utf8_lower(const char *string);

#endif
