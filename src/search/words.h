/*
 * words.h
 *		Splitting text into the words that are indexed and searched for.
 */
#ifndef CATALOG_WORDS_H
#define CATALOG_WORDS_H

#include "search/text_span.h"

/* A word is cut a little short of this. */
#define MAX_WORD_BYTES 96

static inline bool
word_is_number(TextSpan word)
{
	return word.text[0] >= '0' && word.text[0] <= '9';
}

typedef enum WordRole
{
	WORD_PLAIN,
	WORD_JOINED, /* all of "GitHub", which follows its parts */
	WORD_SINGLE	 /* one character of a script without spaces, beside the pairs that hold it */
} WordRole;

typedef struct SearchWord
{
	TextSpan folded;  /* without case and accents; valid only during the call */
	TextSpan written; /* where it stands in the text */
	WordRole role;
} SearchWord;

typedef void (*WordCallback)(void *argument, const SearchWord *word);

/* The text is well-formed UTF-8. */
extern void words_split(TextSpan text, WordCallback callback, void *argument);

/* The English stem of a folded word, or the word itself.  It is valid until the next call. */
extern TextSpan word_stem(TextSpan word);

/* Whether a folded word is one like "the" or "where". */
extern bool word_is_stop(TextSpan word);

#endif
