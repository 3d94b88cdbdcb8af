/*
 * words.h
 *		Splitting text into the words that are indexed and searched for.
 */
#ifndef CATALOG_WORDS_H
#define CATALOG_WORDS_H

/* A word is cut a little short of this. */
#define MAX_WORD_BYTES 96

/* Text that is not terminated. */
typedef struct Span
{
	const char *text;
	int length;
} Span;

static inline Span
span_of(const char *string)
{
	return (Span){string, string == NULL ? 0 : (int) strlen(string)};
}

static inline bool
span_equals(Span a, Span b)
{
	return a.length == b.length && (a.length == 0 || memcmp(a.text, b.text, a.length) == 0);
}

static inline bool
span_starts_with(Span span, Span prefix)
{
	return span.length >= prefix.length && memcmp(span.text, prefix.text, prefix.length) == 0;
}

static inline Span
span_copy(Span span)
{
	return (Span){pnstrdup(span.text, span.length), span.length};
}

static inline bool
word_is_number(Span word)
{
	return word.text[0] >= '0' && word.text[0] <= '9';
}

typedef enum WordRole
{
	WORD_PLAIN,
	WORD_JOINED, /* all of "GitHub", which follows its parts */
	WORD_SINGLE	 /* one character of a script without spaces, beside the pairs that hold it */
} WordRole;

typedef struct Word
{
	Span folded;  /* without case and accents; valid only during the call */
	Span written; /* where it stands in the text */
	WordRole role;
} Word;

typedef void (*WordReader)(void *argument, const Word *word);

/* The text is well-formed UTF-8. */
extern void words_split(Span text, WordReader read, void *argument);

/* The English stem of a folded word, or the word itself.  It is valid until the next call. */
extern Span word_stem(Span word);

/* Whether a folded word is one like "the" or "where". */
extern bool word_is_stop(Span word);

#endif
