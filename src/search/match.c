/*
 * match.c
 *		Finding the entries that match a query.
 *
 * A clause is one word of the query (query.h). A code is a byte that says where and how often a
 * word occurs in an entry, and a word's postings are its stored codes (format.h).
 *
 * Each segment is matched in three steps. First, each clause's postings are expanded to an array
 * with one code for every entry, which the dense postings of a common word already are. Then those
 * arrays are combined with the caller's visibility, eight entries at a time in a uint64, into one
 * mark for each entry. Last, the marked entries are listed and filtered.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "search/search.h"

/* A uint64 that has this value in each of its bytes. */
#define EACH_BYTE(byte) (UINT64CONST(0x0101010101010101) * (byte))

/* Entries without a code or a mark are skipped this many groups of eight at a time. */
#define RUN_GROUPS 16

/*
 * Work space for the segment that is being matched.  It can be static because searches do not
 * nest, and it takes memory only where it is touched.
 */
static uint64 clause_buffers[MAX_QUERY_WORDS][SEGMENT_ENTRIES / 8]; /* each clause's codes */
static uint64 marks[SEGMENT_ENTRIES / 8]; /* a byte for each entry: see MATCH_BIT */
static uint16 found[SEGMENT_ENTRIES + 8]; /* the numbers of the marked entries */

/* The terms of one segment that match one clause, as MATCH_WHOLE and as MATCH_INSIDE. */
typedef struct MatchingTerms
{
	List *whole;
	List *inside;
} MatchingTerms;

/* Add a term to the list for the way in which it matches the clause, if it does. */
static void
check_term(IndexSegment *segment, const QueryClause *clause, const IndexTerm *term,
		   MatchingTerms *matching, bool only_inside)
{
	TextSpan word = term_word(segment, term);
	WordMatch match =
		clause_match(clause, word, (TextSpan){word.text + word.length, term->stem_length});

	if (match == MATCH_WHOLE && !only_inside)
		matching->whole = lappend(matching->whole, unconstify(IndexTerm *, term));
	else if (match == MATCH_INSIDE && term->is_in_names)
		matching->inside = lappend(matching->inside, unconstify(IndexTerm *, term));
}

/* Check the terms that have these numbers, and free the list. */
static void
check_terms(IndexSegment *segment, const QueryClause *clause, List *numbers,
			MatchingTerms *matching, bool only_inside)
{
	for (int i = 0; i < list_length(numbers); i++)
		check_term(segment, clause,
				   SEGMENT_ITEM(segment, SECTION_TERMS, IndexTerm, list_nth_int(numbers, i)),
				   matching, only_inside);
	list_free(numbers);
}

/*
 * Return the numbers of the terms that have both the first and the last gram of an infix.  Many
 * terms have one of them, and checking each would load a different page of the dictionary.
 */
static List *
terms_with_grams(IndexSegment *segment, TextSpan infix)
{
	List *firsts = segment_hash_find(segment, HASHED_GRAM, (TextSpan){infix.text, GRAM_BYTES});
	List *lasts;
	List *both = NIL;

	if (firsts == NIL || infix.length == GRAM_BYTES)
		return firsts;
	lasts = segment_hash_find(segment, HASHED_GRAM,
							  (TextSpan){infix.text + infix.length - GRAM_BYTES, GRAM_BYTES});
	for (int i = 0, j = 0; i < list_length(firsts) && j < list_length(lasts);)
	{
		int first = list_nth_int(firsts, i);
		int last = list_nth_int(lasts, j);

		if (first == last)
			both = lappend_int(both, first);
		i += first <= last;
		j += last <= first;
	}
	list_free(firsts);
	list_free(lasts);
	return both;
}

/* Scan the whole term dictionary for a prefix clause, and add what matches. */
static void
scan_terms(IndexSegment *segment, const QueryClause *clause, MatchingTerms *matching)
{
	const IndexTerm *terms = segment_section(segment, SECTION_TERMS);

	/*
	 * Only terms that have all of these letters are checked. That skips words which match by their
	 * stem alone, such as "sky" for "skies". The hash table has already given those, so
	 * matching->whole is merged with the result below, and not replaced.
	 */
	uint32 letters = letters_of(clause->infix.length > 0 ? clause->infix : clause->word);
	MatchingTerms scanned = {0};

	for (uint32 i = 0; i < segment->header->terms; i++)
	{
		if ((terms[i].letters & letters) == letters)
			check_term(segment, clause, &terms[i], &scanned, false);
	}
	matching->whole =
		list_concat(scanned.whole, list_difference_ptr(matching->whole, scanned.whole));
	matching->inside = scanned.inside;
}

static MatchingTerms
find_terms(IndexSegment *segment, const QueryClause *clause)
{
	MatchingTerms matching = {0};

	check_terms(segment, clause, segment_hash_find(segment, HASHED_STEM, clause->stem), &matching,
				false);
	if (clause->joined_stem.length > 0 && !span_equals(clause->joined_stem, clause->stem))
		check_terms(segment, clause, segment_hash_find(segment, HASHED_STEM, clause->joined_stem),
					&matching, false);
	if (clause->as_prefix)
		scan_terms(segment, clause, &matching);
	else if (clause->infix.length > 0)
		check_terms(segment, clause, terms_with_grams(segment, clause->infix), &matching, true);
	return matching;
}

/*
 * Load and return a term's postings. IndexTerm describes their two layouts. A sparse posting takes
 * three bytes: an entry's number and its code.
 */
static const uint8 *
postings_of(IndexSegment *segment, const IndexTerm *term)
{
	Assert(term->count > 0 && term->count <= segment->header->entries);
	Assert(term->postings % sizeof(uint16) == 0);
	return segment_bytes(segment, SECTION_POSTINGS, term->postings,
						 term->is_dense ? PADDED(segment->header->entries) : 3 * term->count);
}

/*
 * Update an entry's code for a match inside a longer word, whose own code is "posting". A match of
 * the whole word is kept as it is. Otherwise, a match inside the entry's name outranks one inside a
 * column's name.
 */
static inline uint8
code_with_inside(uint8 code, uint8 posting)
{
	if ((code & CODE_WEIGHT) != 0 || code == CODE_IN_NAME)
		return code;
	return code | ((posting & CODE_IN_NAME) != 0 ? CODE_INSIDE_NAME : posting & CODE_INSIDE_COLUMN);
}

/* Combine a term's postings into the entries' codes.  It is inlined for each "combine". */
static pg_attribute_always_inline void
add_postings(IndexSegment *segment, const IndexTerm *term, uint8 *codes,
			 uint8 (*combine)(uint8, uint8))
{
	const uint8 *postings = postings_of(segment, term);
	const uint16 *entries = (const uint16 *) postings;
	uint32 count = term->is_dense ? segment->header->entries : term->count;

	if (term->is_dense)
	{
		for (uint32 i = 0; i < count; i++)
			codes[i] = combine(codes[i], postings[i]);
		return;
	}
	for (uint32 i = 0; i < count; i++)
	{
		Assert(entries[i] < segment->header->entries);
		codes[entries[i]] = combine(codes[entries[i]], postings[2 * count + i]);
	}
}

/*
 * Return a clause's code for each entry, or NULL if no term matches.  The array is "buffer", or
 * the segment's own postings if a single dense term matches.
 */
static const uint8 *
codes_of(IndexSegment *segment, const QueryClause *clause, uint64 *buffer)
{
	MatchingTerms matching = find_terms(segment, clause);
	size_t size = PADDED(segment->header->entries);
	uint8 *codes = (uint8 *) buffer;
	const IndexTerm *dense = NULL;

	CHECK_FOR_INTERRUPTS();
	if (matching.whole == NIL && matching.inside == NIL)
		return NULL;
	for (int i = 0; i < list_length(matching.whole) && dense == NULL; i++)
		dense = ((IndexTerm *) list_nth(matching.whole, i))->is_dense ? list_nth(matching.whole, i)
																	  : NULL;
	if (dense != NULL && list_length(matching.whole) == 1 && matching.inside == NIL)
		return postings_of(segment, dense);

	if (dense != NULL)
		memcpy(codes, postings_of(segment, dense), size);
	else
		memset(codes, 0, size);
	for (int i = 0; i < list_length(matching.whole); i++)
	{
		if (list_nth(matching.whole, i) != dense)
			add_postings(segment, list_nth(matching.whole, i), codes, code_sum);
	}
	for (int i = 0; i < list_length(matching.inside); i++)
		add_postings(segment, list_nth(matching.inside, i), codes, code_with_inside);
	return codes;
}

/* Read the bytes of one group of eight entries. */
static inline uint64
eight_at(const uint8 *bytes, size_t group)
{
	uint64 eight;

	memcpy(&eight, bytes + 8 * group, sizeof(eight));
	return eight;
}

/*
 * Return MATCH_BIT in each byte that is not zero. Adding 0x7F to a byte's low seven bits carries
 * into its top bit if any of them is set.
 */
static inline uint64
nonzero(uint64 eight)
{
	return (((eight & EACH_BYTE(0x7F)) + EACH_BYTE(0x7F)) | eight) & EACH_BYTE(MATCH_BIT);
}

/* Return MATCH_BIT for each of eight entries that is visible and has a wanted state. */
static inline uint64
searched(const uint8 *states, uint64 wanted, size_t group)
{
	uint64 eight = eight_at(states, group) & wanted;

	StaticAssertStmt(STATE_PRESENT == MATCH_BIT && STATE_REMOVED << 1 == MATCH_BIT,
					 "either state must shift to MATCH_BIT");
	return (eight | eight << 1) & EACH_BYTE(MATCH_BIT);
}

/*
 * Return whether a whole run of RUN_GROUPS groups starts here and has only zeros.  A rare word is
 * absent from most runs, and a common word from almost none, so the CPU predicts the result.
 */
static inline bool
starts_empty_run(const uint8 *bytes, size_t group, size_t groups)
{
	static const uint64 zeros[RUN_GROUPS];

	return group + RUN_GROUPS <= groups && memcmp(bytes + 8 * group, zeros, sizeof(zeros)) == 0;
}

typedef enum Combination
{
	COMBINE_FIRST,
	COMBINE_AND,
	COMBINE_OR
} Combination;

/* Combine a clause with the marks.  Returns how many visible entries the clause matches. */
static pg_attribute_always_inline int64
combine_clause(const SearchState *search, const SegmentMatches *matches, const uint8 *codes,
			   Combination combination)
{
	size_t groups = PADDED(matches->segment->header->entries) / 8;
	const uint8 *states = matches->visible->states;
	uint64 wanted = EACH_BYTE(search->states);
	int64 count = 0;

	for (size_t run = 0; run < groups; run += RUN_GROUPS)
	{
		if (starts_empty_run(codes, run, groups))
		{
			if (combination != COMBINE_OR)
				memset(&marks[run], 0, RUN_GROUPS * sizeof(uint64));
			continue;
		}
		for (size_t i = run; i < Min(run + RUN_GROUPS, groups); i++)
		{
			uint64 own = nonzero(eight_at(codes, i)) & searched(states, wanted, i);

			/* The multiplication sums the eight bytes into the top one. */
			count += (int64) (((own >> 7) * EACH_BYTE(1)) >> 56);
			marks[i] = combination == COMBINE_FIRST ? own
					   : combination == COMBINE_AND ? marks[i] & own
													: marks[i] | own;
		}
	}
	return count;
}

/* The offsets of the marked entries within a group of eight. */
typedef struct MarkPattern
{
	uint16 offsets[8];
	uint32 count;
} MarkPattern;

/* Pack eight marks into one byte: the multiplication gathers their bits in the top byte. */
static inline uint8
pattern_number(uint64 eight)
{
	return (uint8) ((((eight >> 7) & EACH_BYTE(1)) * UINT64CONST(0x0102040810204080)) >> 56);
}

/* Return the MarkPattern for each pattern_number.  The table is filled at the first call. */
static const MarkPattern *
patterns(void)
{
	static MarkPattern known[PG_UINT8_MAX + 1];

	for (int bits = 0; known[PG_UINT8_MAX].count == 0; bits++)
	{
		MarkPattern pattern = {0};
		uint8 bytes[8] = {0};

		for (int i = 0; i < 8; i++)
		{
			if ((bits & (1 << i)) == 0)
				continue;
			bytes[i] = MATCH_BIT;
			pattern.offsets[pattern.count++] = i;
		}
		known[pattern_number(eight_at(bytes, 0))] = pattern;
	}
	return known;
}

/* Write the numbers of the marked entries to "found", and return how many there are. */
static uint32
list_marked(const SegmentMatches *matches)
{
	size_t groups = PADDED(matches->segment->header->entries) / 8;
	const MarkPattern *pattern_of = patterns();
	uint32 count = 0;

	for (size_t run = 0; run < groups; run += RUN_GROUPS)
	{
		if (starts_empty_run((const uint8 *) marks, run, groups))
			continue;
		for (size_t i = run; i < Min(run + RUN_GROUPS, groups); i++)
		{
			const MarkPattern *pattern = &pattern_of[pattern_number(marks[i])];
			uint64 entries[2];

			/*
			 * To avoid branches, always write eight numbers, adding the group's first entry to four
			 * offsets at a time.  The next group overwrites those beyond the count.
			 */
			memcpy(entries, pattern->offsets, sizeof(entries));
			entries[0] += 8 * i * UINT64CONST(0x0001000100010001);
			entries[1] += 8 * i * UINT64CONST(0x0001000100010001);
			Assert(count + 8 <= lengthof(found));
			memcpy(&found[count], entries, sizeof(entries));
			count += pattern->count;
		}
	}
	return count;
}

/* Remove from "found" the entries that fail a filter, and return how many are left. */
static uint32
apply_filters(const SearchState *search, const SegmentMatches *matches, uint32 count)
{
	const FacetSetIds *set_ids = segment_set_ids(matches->segment, found, count);
	uint32 kept = 0;

	for (uint32 i = 0; i < count; i++)
	{
		const FacetSetIds *own = &set_ids[found[i]];

		found[kept] = found[i];
		kept += (matches->filters_met_by_set[own->location] |
				 matches->filters_met_by_set[own->curated]) == search->filtered_facets;
	}
	return kept;
}

/* Copy the codes of the entries in "found".  "for_all" is NULL if no term matched the clause. */
static void
gather(const SegmentMatches *matches, const uint8 *for_all, uint8 *for_matches)
{
	uint32 count = matches->count;

	if (for_all == NULL)
		memset(for_matches, 0, count);
	for (uint32 i = 0; i < count && for_all != NULL; i++)
		for_matches[i] = for_all[found[i]];
}

/*
 * Mark the entries that match the query's words, and set codes[i] for each clause.  Returns
 * false if no entry can match, and then the marks are undefined.
 */
static bool
mark_matches(SearchState *search, const SegmentMatches *matches, const uint8 **codes)
{
	const SearchQuery *query = search->query;
	bool is_first = true;
	bool lacks_one = false;

	/* A visible entry's state is not zero, so the states serve as codes that match all. */
	if (query->wants_all)
		return combine_clause(search, matches, matches->visible->states, COMBINE_FIRST) > 0;
	for (int i = 0; i < query->count; i++)
	{
		codes[i] = codes_of(matches->segment, &query->clauses[i], clause_buffers[i]);
		lacks_one |= codes[i] == NULL;
		if (codes[i] == NULL)
			continue;
		if (is_first)
			search->frequencies[i] += combine_clause(search, matches, codes[i], COMBINE_FIRST);
		else if (query->any_word)
			search->frequencies[i] += combine_clause(search, matches, codes[i], COMBINE_OR);
		else
			search->frequencies[i] += combine_clause(search, matches, codes[i], COMBINE_AND);
		is_first = false;
	}
	return !is_first && (query->any_word || !lacks_one);
}

/* Find one segment's matches, and copy what ranking needs out of the static work space. */
static void
match_segment(SearchState *search, SegmentMatches *matches)
{
	const uint8 *codes[MAX_QUERY_WORDS] = {0};
	bool has_marks = mark_matches(search, matches, codes);
	bool has_exact;

	Assert(matches->segment->header->entries <= SEGMENT_ENTRIES);
	if (!has_marks)
		memset(marks, 0, PADDED(matches->segment->header->entries));
	has_exact = exact_mark(search, matches, (uint8 *) marks);
	matches->count = has_marks || has_exact ? list_marked(matches) : 0;
	if (matches->filters_met_by_set != NULL)
		matches->count = apply_filters(search, matches, matches->count);
	if (matches->count == 0)
		return;

	matches->entries =
		memcpy(palloc(matches->count * sizeof(uint16)), found, matches->count * sizeof(uint16));
	matches->codes = palloc(matches->count * search->query->count);
	for (int i = 0; i < search->query->count; i++)
		gather(matches, codes[i], matches->codes + i * matches->count);
	matches->exactness = has_exact ? palloc(matches->count) : NULL;
	for (uint32 i = 0; i < matches->count && has_exact; i++)
		matches->exactness[i] = ((const uint8 *) marks)[found[i]] & ~MATCH_BIT;
}

void
match_query(SearchState *search)
{
	search->total = 0;
	memset(search->frequencies, 0, sizeof(search->frequencies));
	for (int i = 0; i < search->segment_count; i++)
	{
		match_segment(search, &search->segments[i]);
		search->total += search->segments[i].count;
	}
}

int64
match_count(const SearchState *search, const QueryClause *clause)
{
	int64 count = 0;

	for (int i = 0; i < search->segment_count; i++)
	{
		const uint8 *codes = codes_of(search->segments[i].segment, clause, clause_buffers[0]);

		if (codes != NULL)
			count += combine_clause(search, &search->segments[i], codes, COMBINE_FIRST);
	}
	return count;
}
