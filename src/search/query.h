/*
 * query.h
 *		The words of a query, and which indexed words answer them.
 */
#ifndef CATALOG_QUERY_H
#define CATALOG_QUERY_H

#include "search/words.h"

/* Words after these are left out. */
#define MAX_QUERY_WORDS 64

typedef struct QueryClause
{
	TextSpan word;
	TextSpan stem;
	TextSpan
		joined_stem; /* of the camelCase word that it is a part of, which will do in its place */
	TextSpan infix;	 /* what is looked for inside the words of names, if anything */
	TextSpan typed;	 /* if the word is a correction: what of */
	bool as_prefix;
	bool is_literal; /* no other word with its stem will do */
} QueryClause;

typedef struct SearchQuery
{
	const char *text; /* without the space around it */
	bool wants_all;	  /* it is empty, or a star */
	bool any_word;
	int count;
	QueryClause clauses[MAX_QUERY_WORDS];
} SearchQuery;

typedef enum WordMatch
{
	MATCH_NONE,
	MATCH_INSIDE, /* which counts only in the name of an entry or a column */
	MATCH_WHOLE
} WordMatch;

extern SearchQuery *query_parse(const char *text);
extern QueryClause clause_of(TextSpan word);

/* Sets of letters (see letters_of), at most two for a clause.  A word that fits has all of one. */
extern int query_letters(const SearchQuery *query, uint32 *letters);

/* The stem is looked up if it is needed and has no text. */
extern WordMatch clause_match(const QueryClause *clause, TextSpan word, TextSpan stem);

#endif
