/*
 * query.h
 *		Parsing a search query into clauses, and deciding which words match a clause.
 */
#ifndef CATALOG_QUERY_H
#define CATALOG_QUERY_H

#include "search/words.h"

/* A query's words beyond this many are ignored. */
#define MAX_QUERY_WORDS 64

/* One word of the query, and the ways in which it may match. */
typedef struct QueryClause
{
	TextSpan word; /* without case and accents */
	TextSpan stem;
	TextSpan joined_stem; /* of the camelCase word that it is part of, which matches too */
	TextSpan infix;		  /* what to look for inside the words of names; may be empty */
	TextSpan typed;		  /* the misspelled word, if "word" is its correction */
	bool as_prefix;		  /* words that begin with it match too */
	bool is_literal;	  /* only this very word matches */
} QueryClause;

typedef struct SearchQuery
{
	const char *text; /* without surrounding white space */
	bool wants_all;	  /* the query is empty or "*" */
	bool any_word;	  /* one matching clause is enough */
	int count;
	QueryClause clauses[MAX_QUERY_WORDS];
} SearchQuery;

typedef enum WordMatch
{
	MATCH_NONE,
	MATCH_INSIDE, /* counts only in the name of an entry or of a column */
	MATCH_WHOLE
} WordMatch;

extern SearchQuery *query_parse(const char *text);

/* Make the clause for a word that is already without case and accents. */
extern QueryClause clause_of(TextSpan word);

/*
 * Fill "prefixes" with at most two for each clause, and return how many.  The highlighter uses them
 * to skip text: a word can match the query only if it contains one of them.
 */
extern int query_prefixes(const SearchQuery *query, TextSpan *prefixes);

/* Return how a word matches a clause.  If stem.text is NULL, the stem is computed if needed. */
extern WordMatch clause_match(const QueryClause *clause, TextSpan word, TextSpan stem);

#endif
