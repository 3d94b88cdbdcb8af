/*
 * words.h
 *		Splitting text into the words that are indexed and searched for, and stemming them.
 */
#ifndef CATALOG_WORDS_H
#define CATALOG_WORDS_H

#include "search/text_span.h"

/* An upper bound of a word's length.  Longer words are truncated. */
#define MAX_WORD_BYTES 96

static inline bool
word_is_number(TextSpan word)
{
	return word.text[0] >= '0' && word.text[0] <= '9';
}

typedef enum WordRole
{
	WORD_PLAIN,	 /* counts towards a text's length, and becomes a clause of a query */
	WORD_JOINED, /* a whole camelCase word such as "GitHub", reported after its parts */
	WORD_SINGLE	 /* one character of, say, Chinese text, whose pairs are WORD_PLAIN */
} WordRole;

typedef struct SearchWord
{
	TextSpan folded;  /* without case and accents; valid only during the callback */
	TextSpan written; /* its range in the original text */
	WordRole role;
} SearchWord;

typedef void (*WordCallback)(void *argument, const SearchWord *word);

/* Call the callback for each word of a text, which must be valid UTF-8. */
extern void words_split(TextSpan text, WordCallback callback, void *argument);

/* Return a folded word's English stem, or the word itself.  It is valid until the next call. */
extern TextSpan word_stem(TextSpan word);

/* Return whether a folded word is an English stop word, such as "the" or "where". */
extern bool word_is_stop(TextSpan word);

#endif
