/*
 * text_span.h
 *		TextSpan, a piece of text that need not end with NUL and is not owned.
 */
#ifndef CATALOG_TEXT_SPAN_H
#define CATALOG_TEXT_SPAN_H

typedef struct TextSpan
{
	const char *text; /* NULL for no text */
	int length;		  /* in bytes */
} TextSpan;

static inline TextSpan
span_of(const char *string)
{
	return (TextSpan){string, string == NULL ? 0 : (int) strlen(string)};
}

static inline bool
span_equals(TextSpan a, TextSpan b)
{
	return a.length == b.length && (a.length == 0 || memcmp(a.text, b.text, a.length) == 0);
}

static inline bool
span_starts_with(TextSpan span, TextSpan prefix)
{
	return span.length >= prefix.length && memcmp(span.text, prefix.text, prefix.length) == 0;
}

/* Return a copy that ends with NUL, in the current memory context. */
static inline TextSpan
span_copy(TextSpan span)
{
	return (TextSpan){pnstrdup(span.text, span.length), span.length};
}

#endif
