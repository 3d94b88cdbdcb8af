/*
 * query.c
 *		The words of a query, and which indexed words answer them.
 *
 * There is no syntax: what is no letter or digit only parts words.
 */
#include "postgres.h"

#include "base/limits.h"
#include "search/format.h"
#include "search/query.h"
#include "text/utf8.h"

#define SHORTEST_PREFIX 2

typedef struct Parser
{
	SearchQuery *query;
	const char *places[MAX_QUERY_WORDS]; /* where each clause was written */
} Parser;

/* A plural is looked for as its singular.  A shorter stem would be found inside too much. */
static Span
inner_of(Span word, Span stem)
{
	if (word.length < GRAM_BYTES || word_is_number(word))
		return (Span){0};
	if (word.text[word.length - 1] == 's' && stem.length >= Max(GRAM_BYTES, word.length - 2) &&
		span_starts_with(word, stem))
		return stem;
	return word;
}

Clause
clause_of(Span word)
{
	Clause clause = {.word = span_copy(word), .stem = span_copy(word_stem(word))};

	clause.inner = inner_of(clause.word, clause.stem);
	return clause;
}

static void
add_word(void *argument, const Word *word)
{
	Parser *parser = argument;
	SearchQuery *query = parser->query;

	if (word->role == WORD_JOINED)
	{
		for (int i = query->count - 1; i >= 0 && parser->places[i] >= word->written.text; i--)
			query->clauses[i].joined_stem = span_copy(word_stem(word->folded));
	}
	if (word->role != WORD_PLAIN || query->count == MAX_QUERY_WORDS)
		return;
	for (int i = 0; i < query->count; i++)
	{
		if (span_equals(query->clauses[i].word, word->folded))
			return;
	}
	parser->places[query->count] = word->written.text;
	query->clauses[query->count++] = clause_of(word->folded);
}

SearchQuery *
query_parse(const char *text)
{
	Parser parser = {.query = palloc0(sizeof(SearchQuery))};
	size_t length;

	while (is_ascii_space(*text))
		text++;
	length = utf8_clip(text, strlen(text), MAX_QUERY_BYTES);
	while (length > 0 && is_ascii_space(text[length - 1]))
		length--;
	parser.query->text = pnstrdup(text, length);
	parser.query->wants_all = length == 0 || (length == 1 && *text == '*');
	words_split((Span){text, (int) length}, add_word, &parser);
	return parser.query;
}

static bool
holds(Span word, Span inner)
{
	if (inner.length == 0 || word.length < inner.length + INSIDE_MARGIN)
		return false;
	for (int at = 0; at + inner.length <= word.length; at++)
	{
		if (word.text[at] == inner.text[0] && memcmp(word.text + at, inner.text, inner.length) == 0)
			return true;
	}
	return false;
}

/* What every word with this stem begins with: "skies" has the stem "sky", and "dying" "die". */
static Span
root_of(Span stem)
{
	return (Span){stem.text, Max(stem.length - 2, 1)};
}

static bool
has_stem(Span word, Span stem, Span wanted)
{
	if (wanted.length == 0 || word.text[0] != wanted.text[0])
		return false;
	if (stem.text != NULL)
		return span_equals(stem, wanted);
	return span_starts_with(word, root_of(wanted)) && span_equals(word_stem(word), wanted);
}

int
query_letters(const SearchQuery *query, uint32 *letters)
{
	int count = 0;

	for (int i = 0; i < query->count; i++)
	{
		letters[count++] = letters_of(root_of(query->clauses[i].stem));
		if (query->clauses[i].joined_stem.length > 0)
			letters[count++] = letters_of(root_of(query->clauses[i].joined_stem));
	}
	return count;
}

Fit
clause_fit(const Clause *clause, Span word, Span stem)
{
	if (clause->is_literal)
		return span_equals(word, clause->word) ? FIT_WHOLE : FIT_NONE;
	if (has_stem(word, stem, clause->stem) || has_stem(word, stem, clause->joined_stem))
		return FIT_WHOLE;
	if (clause->as_prefix && word.text[0] == clause->word.text[0] &&
		clause->word.length >= SHORTEST_PREFIX && span_starts_with(word, clause->word))
		return FIT_WHOLE;
	if (holds(word, clause->inner))
		return FIT_INSIDE;

	/* A word that is too short to look for everywhere is tried once prefixes are. */
	if (clause->as_prefix && clause->word.length == GRAM_BYTES - 1 &&
		!word_is_number(clause->word) && holds(word, clause->word))
		return FIT_INSIDE;
	return FIT_NONE;
}
