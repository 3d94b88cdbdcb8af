/*
 * utf8.h
 *		Making outside text fit to store.
 */
#ifndef CATALOG_UTF8_H
#define CATALOG_UTF8_H

#include <locale.h>

/* Unlike isspace, this does not depend on the locale. */
static inline bool
is_ascii_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool
has_control_character(const char *text)
{
	while ((unsigned char) *text >= 0x20 && *text != 0x7F)
		text++;
	return *text != '\0';
}

/* Either may be NULL, which equals only NULL. */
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

static inline const char *
after_byte_order_mark(const char *text)
{
	return starts_with(text, "\xEF\xBB\xBF") ? text + 3 : text;
}

/* How many of the first bytes are well-formed UTF-8 without NUL. */
extern size_t utf8_valid_prefix(const char *bytes, size_t length);

/* A terminated copy with U+FFFD in place of each NUL and each ill-formed byte. */
extern char *utf8_clean_copy(const char *bytes, size_t length);

/* The same for a C string, without a copy when it is clean already.  NULL gives NULL. */
extern const char *utf8_clean(const char *string);

/* Write a code point, or U+FFFD for NUL or a surrogate.  Returns the end of what it wrote. */
extern char *utf8_put(char *to, uint32 code);

/* The greatest length up to "limit" that ends between two characters. */
extern size_t utf8_clip(const char *bytes, size_t length, size_t limit);

/* A clean copy of at most "limit" bytes on one line, for quoting in a message. */
extern char *utf8_excerpt(const char *bytes, size_t length, size_t limit);

/* The C library's Unicode tables.  Where it has none, only ASCII has letters and case. */
extern locale_t utf8_locale(void);

/* Lower case by Unicode's rules, whatever the database's locale. */
extern char *utf8_lower(const char *string);

#endif
