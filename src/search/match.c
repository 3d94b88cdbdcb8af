/*
 * match.c
 *		Finding the entries that match a query.
 *
 * In each segment a clause becomes an array with a code for every entry, which a
 * common word is already.  The arrays are then met eight entries at a time.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "search/search.h"

#define EACH_BYTE(byte) (UINT64CONST(0x0101010101010101) * (byte))

/* Only what is touched of these takes memory, and no search runs inside another. */
static uint64 clause_room[MAX_QUERY_WORDS][SEGMENT_ENTRIES / 8];
static uint64 marks[SEGMENT_ENTRIES / 8];
static uint16 found[SEGMENT_ENTRIES + 8];

/* The terms that answer one clause in one segment. */
typedef struct Answers
{
	List *whole;
	List *inside;
} Answers;

static void
consider(Segment *segment, const Clause *clause, const Term *term, Answers *answers,
		 bool only_inside)
{
	Span word = term_word(segment, term);
	Fit fit = clause_fit(clause, word, (Span){word.text + word.length, term->stem_length});

	if (fit == FIT_WHOLE && !only_inside)
		answers->whole = lappend(answers->whole, unconstify(Term *, term));
	else if (fit == FIT_INSIDE && term->is_in_names)
		answers->inside = lappend(answers->inside, unconstify(Term *, term));
}

static void
follow(Segment *segment, const Clause *clause, Lead lead, Span text, Answers *answers)
{
	List *numbers = segment_follow(segment, lead, text);

	for (int i = 0; i < list_length(numbers); i++)
		consider(segment, clause,
				 SEGMENT_ITEM(segment, SECTION_TERMS, Term, list_nth_int(numbers, i)), answers,
				 lead == LEAD_GRAM);
	list_free(numbers);
}

static void
scan_terms(Segment *segment, const Clause *clause, Answers *answers)
{
	const Term *terms = segment_section(segment, SECTION_TERMS);

	/* Stems may have letters that their words lack, and are found by their leads. */
	uint32 letters = letters_of(clause->inner.length > 0 ? clause->inner : clause->word);
	Answers scanned = {0};

	for (uint32 i = 0; i < segment->header->terms; i++)
	{
		if ((terms[i].letters & letters) == letters)
			consider(segment, clause, &terms[i], &scanned, false);
	}
	answers->whole = list_concat(scanned.whole, list_difference_ptr(answers->whole, scanned.whole));
	answers->inside = scanned.inside;
}

static Answers
find_answers(Segment *segment, const Clause *clause)
{
	Answers answers = {0};

	follow(segment, clause, LEAD_STEM, clause->stem, &answers);
	if (clause->joined_stem.length > 0 && !span_equals(clause->joined_stem, clause->stem))
		follow(segment, clause, LEAD_STEM, clause->joined_stem, &answers);
	if (clause->as_prefix)
		scan_terms(segment, clause, &answers);
	else if (clause->inner.length > 0)
		follow(segment, clause, LEAD_GRAM, (Span){clause->inner.text, GRAM_BYTES}, &answers);
	return answers;
}

static const uint8 *
postings_of(Segment *segment, const Term *term)
{
	return segment_bytes(segment, SECTION_POSTINGS, term->postings,
						 term->is_dense ? PADDED(segment->header->entries) : 3 * term->count);
}

/* A whole word beats one inside a name, which beats one inside a column's. */
static inline uint8
code_with_inside(uint8 code, uint8 posting)
{
	if ((code & CODE_WEIGHT) != 0 || code == CODE_IN_NAME)
		return code;
	return code | ((posting & CODE_IN_NAME) != 0 ? CODE_INSIDE_NAME : posting & CODE_INSIDE_COLUMN);
}

static pg_attribute_always_inline void
add_postings(Segment *segment, const Term *term, uint8 *codes, uint8 (*combine)(uint8, uint8))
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
		codes[entries[i]] = combine(codes[entries[i]], postings[2 * count + i]);
}

/* A code for each entry, in the room or in the segment; or NULL if none has one. */
static const uint8 *
codes_of(Segment *segment, const Clause *clause, uint64 *room)
{
	Answers answers = find_answers(segment, clause);
	size_t size = PADDED(segment->header->entries);
	uint8 *codes = (uint8 *) room;
	const Term *dense = NULL;

	CHECK_FOR_INTERRUPTS();
	if (answers.whole == NIL && answers.inside == NIL)
		return NULL;
	for (int i = 0; i < list_length(answers.whole) && dense == NULL; i++)
		dense = ((Term *) list_nth(answers.whole, i))->is_dense ? list_nth(answers.whole, i) : NULL;
	if (dense != NULL && list_length(answers.whole) == 1 && answers.inside == NIL)
		return postings_of(segment, dense);

	if (dense != NULL)
		memcpy(codes, postings_of(segment, dense), size);
	else
		memset(codes, 0, size);
	for (int i = 0; i < list_length(answers.whole); i++)
	{
		if (list_nth(answers.whole, i) != dense)
			add_postings(segment, list_nth(answers.whole, i), codes, code_sum);
	}
	for (int i = 0; i < list_length(answers.inside); i++)
		add_postings(segment, list_nth(answers.inside, i), codes, code_with_inside);
	return codes;
}

static inline uint64
eight_at(const uint8 *bytes, size_t group)
{
	uint64 eight;

	memcpy(&eight, bytes + 8 * group, sizeof(eight));
	return eight;
}

/* MARK in each byte that is not zero. */
static inline uint64
nonzero(uint64 eight)
{
	return (((eight & EACH_BYTE(0x7F)) + EACH_BYTE(0x7F)) | eight) & EACH_BYTE(MARK);
}

/* MARK for each entry that the caller sees and that is searched. */
static inline uint64
searched(const uint8 *states, uint64 wanted, size_t group)
{
	uint64 eight = eight_at(states, group) & wanted;

	return (eight | eight << 1) & EACH_BYTE(MARK);
}

typedef enum Meeting
{
	MEET_FIRST,
	MEET_BOTH,
	MEET_EITHER
} Meeting;

/* Meet a clause with the marks so far.  Returns how many entries the clause itself matches. */
static pg_attribute_always_inline int64
meet(const Search *search, const Part *part, const uint8 *codes, Meeting meeting)
{
	size_t groups = PADDED(part->segment->header->entries) / 8;
	const uint8 *states = part->sight->states;
	uint64 wanted = EACH_BYTE(search->states);
	int64 count = 0;

	for (size_t i = 0; i < groups; i++)
	{
		uint64 own = nonzero(eight_at(codes, i)) & searched(states, wanted, i);

		count += (int64) (((own >> 7) * EACH_BYTE(1)) >> 56);
		marks[i] = meeting == MEET_FIRST  ? own
				   : meeting == MEET_BOTH ? marks[i] & own
										  : marks[i] | own;
	}
	return count;
}

/* Which of eight entries are marked. */
typedef struct Pattern
{
	uint16 offsets[8];
	uint32 count;
} Pattern;

/* The product gathers one bit of each byte into the highest. */
static inline uint8
pattern_number(uint64 eight)
{
	return (uint8) ((((eight >> 7) & EACH_BYTE(1)) * UINT64CONST(0x0102040810204080)) >> 56);
}

static const Pattern *
patterns(void)
{
	static Pattern known[PG_UINT8_MAX + 1];

	for (int bits = 0; known[PG_UINT8_MAX].count == 0; bits++)
	{
		Pattern pattern = {0};
		uint8 bytes[8] = {0};

		for (int i = 0; i < 8; i++)
		{
			if ((bits & (1 << i)) == 0)
				continue;
			bytes[i] = MARK;
			pattern.offsets[pattern.count++] = i;
		}
		known[pattern_number(eight_at(bytes, 0))] = pattern;
	}
	return known;
}

static uint32
list_marked(const Part *part)
{
	size_t groups = PADDED(part->segment->header->entries) / 8;
	const Pattern *pattern_of = patterns();
	uint32 count = 0;

	for (size_t i = 0; i < groups; i++)
	{
		const Pattern *pattern = &pattern_of[pattern_number(marks[i])];
		uint64 entries[2];

		/* All eight are written, four to a word, and those past the count are overwritten next. */
		memcpy(entries, pattern->offsets, sizeof(entries));
		entries[0] += 8 * i * UINT64CONST(0x0001000100010001);
		entries[1] += 8 * i * UINT64CONST(0x0001000100010001);
		memcpy(&found[count], entries, sizeof(entries));
		count += pattern->count;
	}
	return count;
}

static uint32
apply_filters(const Search *search, const Part *part, uint32 count)
{
	const Groups *groups = segment_groups(part->segment, found, count);
	uint32 kept = 0;

	for (uint32 i = 0; i < count; i++)
	{
		const Groups *own = &groups[found[i]];

		found[kept] = found[i];
		kept +=
			(part->set_filters[own->place] | part->set_filters[own->labels]) == search->filtered;
	}
	return kept;
}

static void
gather(const Part *part, const uint8 *for_all, uint8 *for_matches)
{
	uint32 count = part->count;

	if (for_all == NULL)
		memset(for_matches, 0, count);
	for (uint32 i = 0; i < count && for_all != NULL; i++)
		for_matches[i] = for_all[found[i]];
}

/* Returns false if nothing is marked for certain, and then the marks are not set. */
static bool
mark_matches(Search *search, const Part *part, const uint8 **codes)
{
	const SearchQuery *query = search->query;
	bool is_first = true;
	bool lacks_one = false;

	if (query->wants_all)
		return meet(search, part, part->sight->states, MEET_FIRST) > 0;
	for (int i = 0; i < query->count; i++)
	{
		codes[i] = codes_of(part->segment, &query->clauses[i], clause_room[i]);
		lacks_one |= codes[i] == NULL;
		if (codes[i] == NULL)
			continue;
		if (is_first)
			search->frequencies[i] += meet(search, part, codes[i], MEET_FIRST);
		else if (query->any_word)
			search->frequencies[i] += meet(search, part, codes[i], MEET_EITHER);
		else
			search->frequencies[i] += meet(search, part, codes[i], MEET_BOTH);
		is_first = false;
	}
	return !is_first && (query->any_word || !lacks_one);
}

static void
match_part(Search *search, Part *part)
{
	const uint8 *codes[MAX_QUERY_WORDS] = {0};
	bool has_marks = mark_matches(search, part, codes);
	bool has_exact;

	if (!has_marks)
		memset(marks, 0, PADDED(part->segment->header->entries));
	has_exact = exact_mark(search, part, (uint8 *) marks);
	part->count = has_marks || has_exact ? list_marked(part) : 0;
	if (search->filtered != 0)
		part->count = apply_filters(search, part, part->count);
	if (part->count == 0)
		return;

	part->entries =
		memcpy(palloc(part->count * sizeof(uint16)), found, part->count * sizeof(uint16));
	part->codes = palloc(part->count * search->query->count);
	for (int i = 0; i < search->query->count; i++)
		gather(part, codes[i], part->codes + i * part->count);
	part->exactness = has_exact ? palloc(part->count) : NULL;
	for (uint32 i = 0; i < part->count && has_exact; i++)
		part->exactness[i] = ((const uint8 *) marks)[found[i]] & ~MARK;
}

void
match_query(Search *search)
{
	search->total = 0;
	memset(search->frequencies, 0, sizeof(search->frequencies));
	for (int i = 0; i < search->part_count; i++)
	{
		match_part(search, &search->parts[i]);
		search->total += search->parts[i].count;
	}
}

int64
match_count(const Search *search, const Clause *clause)
{
	int64 count = 0;

	for (int i = 0; i < search->part_count; i++)
	{
		const uint8 *codes = codes_of(search->parts[i].segment, clause, clause_room[0]);

		if (codes != NULL)
			count += meet(search, &search->parts[i], codes, MEET_FIRST);
	}
	return count;
}
