/*
 * fallback.c
 *		Loosening a query that finds nothing: prefixes, close spellings, then any word.
 *
 * A correction is chosen by the entries that the caller sees, so it tells of no other.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/varlena.h"

#include "search/search.h"

/* In characters: a shorter word is close to too many. */
#define SHORTEST_CORRECTED 4
#define SHORTEST_TWICE_CORRECTED 6
#define SHORTEST_HALF 2

/* Each takes a pass over all words of the index. */
#define MOST_CORRECTED_WORDS 8

static bool
differs_by_swap(Span a, Span b)
{
	int at = 0;

	if (a.length != b.length)
		return false;
	while (at < a.length && a.text[at] == b.text[at])
		at++;
	return at + 1 < a.length && a.text[at] == b.text[at + 1] && a.text[at + 1] == b.text[at] &&
		   memcmp(a.text + at + 2, b.text + at + 2, a.length - at - 2) == 0;
}

/* Two edits are allowed only after the first letter. */
static bool
is_within(Span typed, Span word, int edits)
{
	if (edits > 1 && typed.text[0] != word.text[0])
		return false;
	return differs_by_swap(typed, word) ||
		   varstr_levenshtein_less_equal(typed.text, typed.length, word.text, word.length, 1, 1, 1,
										 edits, true) <= edits;
}

static void
add_close_words(Segment *segment, Span typed, int edits, Numbering *close)
{
	const Term *terms = segment_section(segment, SECTION_TERMS);
	uint32 letters = letters_of(typed);
	int slack = edits * pg_utf_mblen((const unsigned char *) typed.text);

	CHECK_FOR_INTERRUPTS();
	for (uint32 i = 0; i < segment->header->terms; i++)
	{
		if (abs(terms[i].length - typed.length) <= slack &&
			pg_popcount32(terms[i].letters & ~letters) <= slack &&
			pg_popcount32(letters & ~terms[i].letters) <= slack &&
			is_within(typed, term_word(segment, &terms[i]), edits))
			numbering_add(close, term_word(segment, &terms[i]));
	}
}

/* How many entries have this very word: hidden ones may be all that put it among the terms. */
static int64
uses_of(const Search *search, Span word)
{
	Clause clause = clause_of(word);

	clause.inner = (Span){0};
	clause.is_literal = true;
	return match_count(search, &clause);
}

/* The most used of the words that are so close, and of equals the first in byte order. */
static Span
closest_word(const Search *search, Span typed, int edits)
{
	Span best = {0};
	int64 most = 0;
	Numbering close;

	numbering_begin(&close);
	for (int i = 0; i < search->part_count; i++)
		add_close_words(search->parts[i].segment, typed, edits, &close);
	for (uint32 i = 0; i < close.count; i++)
	{
		Span word = span_copy(numbered(&close, i));
		int64 uses = uses_of(search, word);

		if (uses > most || (uses == most && best.text != NULL && strcmp(word.text, best.text) < 0))
		{
			best = word;
			most = uses;
		}
	}
	return best;
}

static void
replace(Clause *clause, Span word, Span typed)
{
	*clause = clause_of(word);
	clause->typed = typed;
}

/* "billingaddress" is two words. */
static bool
split_in_two(const Search *search, int number)
{
	SearchQuery *query = search->query;
	Span typed = query->clauses[number].word;

	for (int cut = typed.length - SHORTEST_HALF;
		 cut >= SHORTEST_HALF && query->count < MAX_QUERY_WORDS; cut--)
	{
		Span first = {typed.text, cut};
		Span second = {typed.text + cut, typed.length - cut};

		if (IS_HIGHBIT_SET(typed.text[cut]) || uses_of(search, first) == 0 ||
			uses_of(search, second) == 0)
			continue;
		replace(&query->clauses[number], first, typed);
		replace(&query->clauses[query->count++], second, typed);
		return true;
	}
	return false;
}

static bool
correct(const Search *search, int number)
{
	Clause *clause = &search->query->clauses[number];
	Span typed = clause->word;
	int characters = pg_mbstrlen_with_len(typed.text, typed.length);
	Span word;

	if (characters < SHORTEST_CORRECTED || word_is_number(typed))
		return false;
	word = closest_word(search, typed, 1);
	if (word.text == NULL && split_in_two(search, number))
		return true;
	if (word.text == NULL && characters >= SHORTEST_TWICE_CORRECTED)
		word = closest_word(search, typed, 2);
	if (word.text != NULL)
		replace(clause, word, typed);
	return word.text != NULL;
}

/* Only the words that nothing has, even as a prefix. */
static bool
correct_unknown_words(const Search *search)
{
	int tries = 0;
	bool has_any = false;

	for (int i = search->query->count - 1; i >= 0 && tries < MOST_CORRECTED_WORDS; i--)
	{
		if (search->frequencies[i] > 0)
			continue;
		has_any |= correct(search, i);
		tries++;
	}
	return has_any;
}

/* Or a question would find all that has "the".  A query of nothing else stays as it is. */
static void
drop_stop_words(SearchQuery *query)
{
	int kept = 0;

	for (int i = 0; i < query->count; i++)
	{
		Clause clause = query->clauses[i];

		if (!word_is_stop(clause.typed.text != NULL ? clause.typed : clause.word))
			query->clauses[kept++] = clause;
	}
	if (kept > 0)
		query->count = kept;
}

const char *
match_or_fall_back(Search *search)
{
	SearchQuery *query = search->query;
	bool is_known[MAX_QUERY_WORDS];
	int typed_count = query->count;

	match_query(search);
	if (search->total > 0 || query->count == 0)
		return NULL;

	search->exact_paths = NIL;
	for (int i = 0; i < typed_count; i++)
	{
		is_known[i] = search->frequencies[i] > 0;
		query->clauses[i].as_prefix = true;
	}
	match_query(search);
	if (search->total > 0)
		return "prefix";

	for (int i = 0; i < typed_count; i++)
		query->clauses[i].as_prefix = !is_known[i] && search->frequencies[i] > 0;
	if (correct_unknown_words(search))
		match_query(search);
	if (search->total > 0)
		return "spelling";

	if (query->count == 1)
		return NULL;
	query->any_word = true;
	drop_stop_words(query);
	match_query(search);
	return search->total > 0 ? "any_word" : NULL;
}
