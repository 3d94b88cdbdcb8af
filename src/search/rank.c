/*
 * rank.c
 *		Scoring the matches, and selecting the best.
 *
 * A score is the weighted text factor plus the static score (see static_score.h). The text factor
 * is the BM25 of the name plus the BM25 of all other text, as a fraction of the most that the query
 * could score. It therefore lies between 0 and 1, whatever the other hits are.
 *
 * The best hits so far are in a heap.  A match is scored in full only if a cheap upper bound of
 * its score reaches the worst of them.
 */
#include "postgres.h"

#include <math.h>

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/numeric.h"

#include "search/search.h"
#include "search/static_score.h"

/* BM25's parameters: the saturation of term frequency, and the effect of a text's length. */
#define K1 1.2F
#define B 0.75F

/* How the text factor is divided between the name and all other text. */
#define NAME_SHARE 0.7F
#define BODY_SHARE 0.3F
#define NAME_FREQUENCY 3.0F /* the term frequency of any word in the name */

/* Scores for a match inside a word.  A whole word scores more, except in very long entries. */
#define INSIDE_NAME_SCORE 0.03F
#define INSIDE_COLUMN_SCORE 0.015F

/* Matches are ranked this many at a time. */
#define BLOCK_MATCHES 512

typedef struct Ranking
{
	int clause_count;
	float weights[MAX_QUERY_WORDS];		   /* each clause's share of the summed IDF */
	float name_scores[MAX_NAME_WORDS + 1]; /* of a word in a name that has so many words */
	float body_slope;				/* what each word of the body adds to BM25's denominator */
	float bounds[PG_UINT8_MAX + 1]; /* the most that each posting code can score */
	int today;

	SearchHit *heap; /* the best hits so far, with the worst of them at the root */
	int64 count;
	int64 capacity;
} Ranking;

static int
today(void)
{
	return (int) (GetCurrentStatementStartTimestamp() / USECS_PER_DAY);
}

/* Return one over the average number of words in an entry. */
static float
inverse_average(int64 words, int64 entries)
{
	return words > 0 ? (float) ((double) entries / (double) words) : 0;
}

/* Score one clause from its posting code.  "damping" is BM25's length term for the body. */
static inline float
code_score(uint8 code, float name_score, float damping)
{
	float frequency = (float) (code & CODE_WEIGHT) / 2;

	if (code == CODE_INSIDE_NAME || code == CODE_INSIDE_COLUMN)
		return code == CODE_INSIDE_NAME ? INSIDE_NAME_SCORE : INSIDE_COLUMN_SCORE;
	return ((code & CODE_IN_NAME) != 0 ? name_score : 0) +
		   BODY_SHARE * frequency / (frequency + damping);
}

/*
 * Compute the parts of the score that are the same for all matches. They depend only on the query
 * and on the statistics of the visible entries.
 */
static void
prepare_ranking(Ranking *ranking, const SearchState *search)
{
	const CorpusStats *stats = &search->stats;
	float name_slope = K1 * B * inverse_average(stats->name_words, stats->entries);
	float sum = 0;

	ranking->clause_count = search->query->count;
	for (int i = 0; i < ranking->clause_count; i++)
	{
		double frequency = (double) search->frequencies[i];

		if (frequency > 0)
			ranking->weights[i] =
				(float) log1p(((double) stats->entries - frequency + 0.5) / (frequency + 0.5));
		sum += ranking->weights[i];
	}
	for (int i = 0; i < ranking->clause_count && sum > 0; i++)
		ranking->weights[i] /= sum;
	for (int words = 0; words <= MAX_NAME_WORDS; words++)
		ranking->name_scores[words] = NAME_SHARE * NAME_FREQUENCY /
									  (NAME_FREQUENCY + K1 * (1 - B) + name_slope * (float) words);
	ranking->body_slope = K1 * B * inverse_average(stats->body_words, stats->entries);
	ranking->today = today();
	for (int code = 0; code <= PG_UINT8_MAX; code++)
		ranking->bounds[code] = code_score(code, ranking->name_scores[1], K1 * (1 - B));
}

/* Order hits by exactness, then by score.  The key breaks ties, so that paging is stable. */
static inline bool
is_better(const SearchHit *a, const SearchHit *b)
{
	if (a->exactness != b->exactness)
		return a->exactness > b->exactness;
	return a->score != b->score ? a->score > b->score : a->key < b->key;
}

/* Replace the heap's root by this hit, and restore the heap's order. */
static void
sift_down(SearchHit *heap, int64 count, SearchHit hit)
{
	int64 at = 0;

	for (int64 child = 1; child < count; at = child, child = 2 * at + 1)
	{
		child += child + 1 < count && is_better(&heap[child], &heap[child + 1]);
		if (!is_better(&hit, &heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = hit;
}

/* Add a hit to the heap.  Once that is full, the hit replaces the worst if it is better. */
static void
heap_add_if_better(Ranking *ranking, SearchHit hit)
{
	SearchHit *heap = ranking->heap;
	int64 at = ranking->count;

	if (ranking->count == ranking->capacity)
	{
		if (is_better(&hit, &heap[0]))
			sift_down(heap, ranking->count, hit);
		return;
	}
	for (ranking->count++; at > 0 && is_better(&heap[(at - 1) / 2], &hit); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = hit;
}

/*
 * Return the score that an inexact hit needs to enter the heap.  Scores lie between 0 and 1, so
 * -1 admits every hit and 2 admits none.
 */
static float
score_threshold(const Ranking *ranking)
{
	if (ranking->count < ranking->capacity)
		return -1;
	return ranking->heap[0].exactness == EXACT_NOT ? ranking->heap[0].score : 2;
}

static float
text_factor(const Ranking *ranking, const SegmentMatches *matches, uint32 match,
			const EntryFeatures *features)
{
	float name_score = ranking->name_scores[features->name_words];
	float damping = K1 * (1 - B) + ranking->body_slope * (float) features->body_words;
	float text = ranking->clause_count == 0 ? (float) NEUTRAL_FACTOR : 0;

	for (int i = 0; i < ranking->clause_count; i++)
		text += ranking->weights[i] *
				code_score(matches->codes[i * matches->count + match], name_score, damping);
	return text;
}

/* Score one match in full, and offer it to the heap. */
static void
rank_match(Ranking *ranking, const SegmentMatches *matches, uint32 match, EntryFeatures features)
{
	uint16 entry = matches->entries[match];
	SearchHit hit = {.exactness =
						 matches->exactness != NULL ? matches->exactness[match] : EXACT_NOT,
					 .features = features,
					 .segment = matches->segment,
					 .entry = entry};

	hit.text_score =
		hit.exactness != EXACT_NOT ? 1 : text_factor(ranking, matches, match, &features);
	hit.score = TEXT_WEIGHT * hit.text_score + static_score(&features, ranking->today);
	if (hit.score < score_threshold(ranking) && hit.exactness == EXACT_NOT)
		return;
	hit.key = *SEGMENT_ITEM(matches->segment, SECTION_KEYS, int64, entry);
	heap_add_if_better(ranking, hit);
}

/*
 * List the matches of one block that are exact, or whose upper bound reaches the threshold.  For
 * a common word, this rules out most matches without reading their features.
 */
static uint32
find_candidates(const Ranking *ranking, const SegmentMatches *matches, uint32 first,
				uint32 *candidates)
{
	uint32 size = Min(BLOCK_MATCHES, matches->count - first);
	const uint8 *static_bounds = segment_section(matches->segment, SECTION_SCORE_BOUNDS);
	float needed = score_threshold(ranking);
	float without_words = ranking->clause_count == 0 ? TEXT_WEIGHT * (float) NEUTRAL_FACTOR : 0;
	float bounds[BLOCK_MATCHES];
	uint32 count = 0;

	Assert(first < matches->count);
	for (uint32 i = 0; i < size; i++)
		bounds[i] = without_words +
					(float) static_bounds[matches->entries[first + i]] * (1.0F / SCORE_BOUND_STEPS);
	for (int clause = 0; clause < ranking->clause_count; clause++)
	{
		const uint8 *codes = &matches->codes[clause * matches->count + first];
		float weight = TEXT_WEIGHT * ranking->weights[clause];

		for (uint32 i = 0; i < size; i++)
			bounds[i] += weight * ranking->bounds[codes[i]];
	}
	for (uint32 i = 0; i < size; i++)
	{
		candidates[count] = first + i;
		count += (bounds[i] >= needed) |
				 (matches->exactness != NULL && matches->exactness[first + i] != EXACT_NOT);
	}
	return count;
}

/* Rank one block.  Features are fetched in a loop of their own, so that cache misses overlap. */
static void
rank_block(Ranking *ranking, const SegmentMatches *matches, uint32 first)
{
	uint32 candidates[BLOCK_MATCHES] = {0};
	EntryFeatures features[BLOCK_MATCHES];
	uint32 count = find_candidates(ranking, matches, first, candidates);

	for (uint32 i = 0; i < count; i++)
		features[i] = *SEGMENT_ITEM(matches->segment, SECTION_FEATURES, EntryFeatures,
									matches->entries[candidates[i]]);
	for (uint32 i = 0; i < count; i++)
		rank_match(ranking, matches, candidates[i], features[i]);
}

SearchHit *
rank_matches(const SearchState *search, int64 wanted)
{
	Ranking ranking = {.heap = palloc_extended(wanted * sizeof(SearchHit), MCXT_ALLOC_HUGE),
					   .capacity = wanted};

	Assert(wanted <= search->total);
	prepare_ranking(&ranking, search);
	for (int i = 0; i < search->segment_count && wanted > 0; i++)
	{
		CHECK_FOR_INTERRUPTS();
		for (uint32 first = 0; first < search->segments[i].count; first += BLOCK_MATCHES)
			rank_block(&ranking, &search->segments[i], first);
	}

	/* Sort the heap in place, with the best hit first. */
	for (int64 last = ranking.count - 1; last > 0; last--)
	{
		SearchHit worst = ranking.heap[0];

		CHECK_FOR_INTERRUPTS();
		sift_down(ranking.heap, last, ranking.heap[last]);
		ranking.heap[last] = worst;
	}
	Assert(ranking.count == wanted);
	return ranking.heap;
}

void
build_fraction(JsonbBuilder *out, const char *key, float fraction)
{
	build_value(out, key,
				&(JsonbValue){.type = jbvNumeric,
							  .val.numeric =
								  int64_div_fast_to_numeric((int64) rintf(fraction * 10000), 4)});
}

void
rank_build_factors(const SearchHit *hit, JsonbBuilder *out)
{
	build_object(out, "factors");
	build_fraction(out, "text", hit->text_score);
	build_fraction(out, "quality", (float) hit->features.quality / FACTOR_STEPS);
	build_fraction(out, "freshness", freshness(&hit->features, today()));
	build_fraction(out, "popularity", (float) hit->features.popularity / FACTOR_STEPS);
	build_fraction(out, "completeness", (float) hit->features.completeness / FACTOR_STEPS);
	build_end(out);
}
