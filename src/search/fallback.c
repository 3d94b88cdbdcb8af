/*
 * fallback.c
 *		Loosening a query that finds nothing: to prefixes, then close spellings, then any word.
 *
 * A correction is chosen by how many visible entries have it, so it never reveals a word that
 * only hidden entries have.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/varlena.h"

#include "search/search.h"

/*
 * A word needs this many characters to be corrected by one edit, and by two. Too many other words
 * are that close to a shorter one.
 */
#define SHORTEST_CORRECTED 4
#define SHORTEST_TWICE_CORRECTED 6

/* The fewest bytes in each half of a word that is split in two. */
#define SHORTEST_HALF 2

/* The most words to correct in one query, since each takes a scan of all terms. */
#define MAX_CORRECTED_WORDS 8

/* Return whether two words differ only by a swap of two adjacent bytes. */
static bool
differs_by_swap(TextSpan a, TextSpan b)
{
	int at = 0;

	if (a.length != b.length)
		return false;
	while (at < a.length && a.text[at] == b.text[at])
		at++;
	return at + 1 < a.length && a.text[at] == b.text[at + 1] && a.text[at + 1] == b.text[at] &&
		   memcmp(a.text + at + 2, b.text + at + 2, a.length - at - 2) == 0;
}

/* Return whether a word is within so many edits.  For two, the first letter must match. */
static bool
is_within_edits(TextSpan typed, TextSpan word, int edits)
{
	if (edits > 1 && typed.text[0] != word.text[0])
		return false;
	return differs_by_swap(typed, word) ||
		   varstr_levenshtein_less_equal(typed.text, typed.length, word.text, word.length, 1, 1, 1,
										 edits, true) <= edits;
}

/*
 * Add to "close" a segment's words that are within so many edits of the typed one. The lengths and
 * the letter signatures (see letters_of) are compared first, since that is cheap.
 */
static void
add_close_words(IndexSegment *segment, TextSpan typed, int edits, Interner *close)
{
	const IndexTerm *terms = segment_section(segment, SECTION_TERMS);
	uint32 letters = letters_of(typed);
	int slack = edits * pg_utf_mblen((const unsigned char *) typed.text);

	CHECK_FOR_INTERRUPTS();
	for (uint32 i = 0; i < segment->header->terms; i++)
	{
		if (abs(terms[i].length - typed.length) <= slack &&
			pg_popcount32(terms[i].letters & ~letters) <= slack &&
			pg_popcount32(letters & ~terms[i].letters) <= slack &&
			is_within_edits(typed, term_word(segment, &terms[i]), edits))
			interner_add(close, term_word(segment, &terms[i]));
	}
}

/*
 * Count the visible entries that have this very word.  The term dictionary cannot tell, since it
 * has the words of hidden and deleted entries too.
 */
static int64
count_entries_with(const SearchState *search, TextSpan word)
{
	QueryClause clause = clause_of(word);

	clause.infix = (TextSpan){0};
	clause.is_literal = true;
	return match_count(search, &clause);
}

/*
 * Return the word within so many edits that the most visible entries have, or an empty span.  Of
 * equally common words, the first in byte order wins.
 */
static TextSpan
closest_word(const SearchState *search, TextSpan typed, int edits)
{
	TextSpan best = {0};
	int64 most = 0;
	Interner close;

	interner_init(&close);
	for (int i = 0; i < search->segment_count; i++)
		add_close_words(search->segments[i].segment, typed, edits, &close);
	for (uint32 i = 0; i < close.count; i++)
	{
		TextSpan word = span_copy(interner_get(&close, i));
		int64 count = count_entries_with(search, word);

		if (count > most ||
			(count == most && best.text != NULL && strcmp(word.text, best.text) < 0))
		{
			best = word;
			most = count;
		}
	}
	return best;
}

static void
replace_clause(QueryClause *clause, TextSpan word, TextSpan typed)
{
	*clause = clause_of(word);
	clause->typed = typed;
}

/* Try to replace a clause by two known words, as "billingaddress" by "billing" and "address". */
static bool
split_in_two(const SearchState *search, int number)
{
	SearchQuery *query = search->query;
	TextSpan typed = query->clauses[number].word;

	for (int cut = typed.length - SHORTEST_HALF;
		 cut >= SHORTEST_HALF && query->count < MAX_QUERY_WORDS; cut--)
	{
		TextSpan first = {typed.text, cut};
		TextSpan second = {typed.text + cut, typed.length - cut};

		if (IS_HIGHBIT_SET(typed.text[cut]) || count_entries_with(search, first) == 0 ||
			count_entries_with(search, second) == 0)
			continue;
		replace_clause(&query->clauses[number], first, typed);
		replace_clause(&query->clauses[query->count++], second, typed);
		return true;
	}
	return false;
}

/* Try one edit, then a split, then two edits.  Returns whether the clause was replaced. */
static bool
correct_clause(const SearchState *search, int number)
{
	QueryClause *clause = &search->query->clauses[number];
	TextSpan typed = clause->word;
	int characters = pg_mbstrlen_with_len(typed.text, typed.length);
	TextSpan word;

	if (characters < SHORTEST_CORRECTED || word_is_number(typed))
		return false;
	word = closest_word(search, typed, 1);
	if (word.text == NULL && split_in_two(search, number))
		return true;
	if (word.text == NULL && characters >= SHORTEST_TWICE_CORRECTED)
		word = closest_word(search, typed, 2);
	if (word.text != NULL)
		replace_clause(clause, word, typed);
	return word.text != NULL;
}

/* Correct the words that match nothing, even as a prefix.  Returns whether any was corrected. */
static bool
correct_unknown_words(const SearchState *search)
{
	int tries = 0;
	bool has_any = false;

	for (int i = search->query->count - 1; i >= 0 && tries < MAX_CORRECTED_WORDS; i--)
	{
		if (search->frequencies[i] > 0)
			continue;
		has_any |= correct_clause(search, i);
		tries++;
	}
	return has_any;
}

/*
 * Remove stop words, unless the query has no others.  Otherwise a question would match every
 * entry that has "the".
 */
static void
drop_stop_words(SearchQuery *query)
{
	int kept = 0;

	for (int i = 0; i < query->count; i++)
	{
		QueryClause clause = query->clauses[i];

		if (!word_is_stop(clause.typed.text != NULL ? clause.typed : clause.word))
			query->clauses[kept++] = clause;
	}
	if (kept > 0)
		query->count = kept;
}

const char *
match_or_fall_back(SearchState *search)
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

	/* From here on, only the words that matched in no other way remain prefixes. */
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
