/*
 * query.c
 *		Parsing a search query into clauses, and deciding which words match a clause.
 *
 * A query has no syntax.  It is split into words just as indexed text is, and each distinct word
 * becomes a clause.
 */
#include "postgres.h"

#include "base/limits.h"
#include "search/format.h"
#include "search/query.h"
#include "text/utf8.h"

#define SHORTEST_PREFIX 2

typedef struct QueryParser
{
	SearchQuery *query;
	const char *positions[MAX_QUERY_WORDS]; /* where each clause's word starts in the query */
} QueryParser;

/*
 * Return what to look for inside other words: nothing for a number or a short word, the singular
 * for a plural, and else the word.  Other stems are not used, as they match too much.
 */
static TextSpan
infix_of(TextSpan word, TextSpan stem)
{
	if (word.length < GRAM_BYTES || word_is_number(word))
		return (TextSpan){0};
	if (word.text[word.length - 1] == 's' && stem.length >= Max(GRAM_BYTES, word.length - 2) &&
		span_starts_with(word, stem))
		return stem;
	return word;
}

QueryClause
clause_of(TextSpan word)
{
	QueryClause clause = {.word = span_copy(word), .stem = span_copy(word_stem(word))};

	clause.infix = infix_of(clause.word, clause.stem);
	return clause;
}

/* Add a clause for a new word.  A whole camelCase word is noted in the clauses of its parts. */
static void
add_word(void *argument, const SearchWord *word)
{
	QueryParser *parser = argument;
	SearchQuery *query = parser->query;

	if (word->role == WORD_JOINED)
	{
		for (int i = query->count - 1; i >= 0 && parser->positions[i] >= word->written.text; i--)
			query->clauses[i].joined_stem = span_copy(word_stem(word->folded));
	}
	if (word->role != WORD_PLAIN || query->count == MAX_QUERY_WORDS)
		return;
	for (int i = 0; i < query->count; i++)
	{
		if (span_equals(query->clauses[i].word, word->folded))
			return;
	}
	parser->positions[query->count] = word->written.text;
	query->clauses[query->count++] = clause_of(word->folded);
}

SearchQuery *
query_parse(const char *text)
{
	QueryParser parser = {.query = palloc0(sizeof(SearchQuery))};
	size_t length;

	while (is_ascii_space(*text))
		text++;
	length = utf8_clip(text, strlen(text), MAX_QUERY_BYTES);
	while (length > 0 && is_ascii_space(text[length - 1]))
		length--;
	parser.query->text = pnstrdup(text, length);
	parser.query->wants_all = length == 0 || (length == 1 && *text == '*');
	words_split((TextSpan){text, (int) length}, add_word, &parser);
	return parser.query;
}

/* Return whether a word contains the infix, and is at least INSIDE_MARGIN bytes longer. */
static bool
contains(TextSpan word, TextSpan infix)
{
	if (infix.length == 0 || word.length < infix.length + INSIDE_MARGIN)
		return false;
	for (int at = 0; at + infix.length <= word.length; at++)
	{
		if (word.text[at] == infix.text[0] && memcmp(word.text + at, infix.text, infix.length) == 0)
			return true;
	}
	return false;
}

/*
 * Return the prefix that all words with this stem share.  Stemming can change the last two
 * letters: "skies" has the stem "sky", and "dying" has "die".
 */
static TextSpan
stem_prefix(TextSpan stem)
{
	return (TextSpan){stem.text, Max(stem.length - 2, 1)};
}

/* Return whether a word has the wanted stem.  Cheap tests come first, as stemming is slow. */
static bool
has_stem(TextSpan word, TextSpan stem, TextSpan wanted)
{
	if (wanted.length == 0 || word.text[0] != wanted.text[0])
		return false;
	if (stem.text != NULL)
		return span_equals(stem, wanted);
	return span_starts_with(word, stem_prefix(wanted)) && span_equals(word_stem(word), wanted);
}

int
query_prefixes(const SearchQuery *query, TextSpan *prefixes)
{
	int count = 0;

	for (int i = 0; i < query->count; i++)
	{
		prefixes[count++] = stem_prefix(query->clauses[i].stem);
		if (query->clauses[i].joined_stem.length > 0)
			prefixes[count++] = stem_prefix(query->clauses[i].joined_stem);
	}
	return count;
}

WordMatch
clause_match(const QueryClause *clause, TextSpan word, TextSpan stem)
{
	Assert(word.length > 0 && clause->word.length > 0);
	if (clause->is_literal)
		return span_equals(word, clause->word) ? MATCH_WHOLE : MATCH_NONE;
	if (has_stem(word, stem, clause->stem) || has_stem(word, stem, clause->joined_stem))
		return MATCH_WHOLE;
	if (clause->as_prefix && word.text[0] == clause->word.text[0] &&
		clause->word.length >= SHORTEST_PREFIX && span_starts_with(word, clause->word))
		return MATCH_WHOLE;
	if (contains(word, clause->infix))
		return MATCH_INSIDE;

	/*
	 * The hash table cannot find a word of GRAM_BYTES - 1 bytes inside other words. The prefix
	 * fallback scans all terms anyway, so there such a word matches inside others too.
	 */
	if (clause->as_prefix && clause->word.length == GRAM_BYTES - 1 &&
		!word_is_number(clause->word) && contains(word, clause->word))
		return MATCH_INSIDE;
	return MATCH_NONE;
}
