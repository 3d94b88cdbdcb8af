/*
 * query.h
 *		The words of a query, and which indexed words answer them.
 */
#ifndef CATALOG_QUERY_H
#define CATALOG_QUERY_H

#include "search/words.h"

/* Words after these are left out. */
#define MAX_QUERY_WORDS 64

typedef struct Clause
{
	Span word;
	Span stem;
	Span joined_stem; /* of the camelCase word that it is a part of, which will do in its place */
	Span inner;		  /* what is looked for inside the words of names, if anything */
	Span typed;		  /* if the word is a correction: what of */
	bool as_prefix;
	bool is_literal; /* no other word with its stem will do */
} Clause;

typedef struct SearchQuery
{
	const char *text; /* without the space around it */
	bool wants_all;	  /* it is empty, or a star */
	bool any_word;
	int count;
	Clause clauses[MAX_QUERY_WORDS];
} SearchQuery;

typedef enum Fit
{
	FIT_NONE,
	FIT_INSIDE, /* which counts only in the name of an entry or a column */
	FIT_WHOLE
} Fit;

extern SearchQuery *query_parse(const char *text);
extern Clause clause_of(Span word);

/* Sets of letters (see letters_of), at most two for a clause.  A word that fits has all of one. */
extern int query_letters(const SearchQuery *query, uint32 *letters);

/* The stem is looked up if it is needed and has no text. */
extern Fit clause_fit(const Clause *clause, Span word, Span stem);

#endif
