/*
 * text_span.h
 */
#ifndef CATALOG_TEXT_SPAN_H
#define CATALOG_TEXT_SPAN_H

/* Text that is not terminated. */
typedef struct TextSpan
{
	const char *text;
	int length;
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

static inline TextSpan
span_copy(TextSpan span)
{
	return (TextSpan){pnstrdup(span.text, span.length), span.length};
}

#endif
