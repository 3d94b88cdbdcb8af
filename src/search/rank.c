/*
 * rank.c
 *		Scoring matches, and keeping the best.
 *
 * The text factor is BM25 of the name and BM25 of all else, as a share of the most
 * that the query could score.  It lies between 0 and 1 whatever the other hits are.
 */
#include "postgres.h"

#include <math.h>

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/numeric.h"

#include "search/prior.h"
#include "search/search.h"

#define K1 1.2F
#define B 0.75F

#define NAME_SHARE 0.7F
#define BODY_SHARE 0.3F
#define NAME_FREQUENCY 3.0F /* what a word of the name counts as */

/* Less than a whole word scores anywhere, in all but the longest entries. */
#define INSIDE_NAME_SCORE 0.03F
#define INSIDE_COLUMN_SCORE 0.015F

#define BLOCK 512

typedef struct Ranking
{
	int clause_count;
	float shares[MAX_QUERY_WORDS];			/* of each clause, by its idf */
	float name_scores[MOST_NAME_WORDS + 1]; /* by the number of words in the name */
	float body_slope;
	float ceilings[PG_UINT8_MAX + 1]; /* the most that each code can score */
	int today;

	Hit *heap; /* the worst comes first */
	int64 count;
	int64 room;
} Ranking;

static int
today(void)
{
	return (int) (GetCurrentStatementStartTimestamp() / USECS_PER_DAY);
}

static float
per_average(int64 words, int64 entries)
{
	return words > 0 ? (float) ((double) entries / (double) words) : 0;
}

static inline float
code_score(uint8 code, float name_score, float damping)
{
	float frequency = (float) (code & CODE_WEIGHT) / 2;

	if (code == CODE_INSIDE_NAME || code == CODE_INSIDE_COLUMN)
		return code == CODE_INSIDE_NAME ? INSIDE_NAME_SCORE : INSIDE_COLUMN_SCORE;
	return ((code & CODE_IN_NAME) != 0 ? name_score : 0) +
		   BODY_SHARE * frequency / (frequency + damping);
}

static void
prepare(Ranking *ranking, const Search *search)
{
	const Census *census = &search->census;
	float name_slope = K1 * B * per_average(census->name_words, census->entries);
	float sum = 0;

	ranking->clause_count = search->query->count;
	for (int i = 0; i < ranking->clause_count; i++)
	{
		double frequency = (double) search->frequencies[i];

		if (frequency > 0)
			ranking->shares[i] =
				(float) log1p(((double) census->entries - frequency + 0.5) / (frequency + 0.5));
		sum += ranking->shares[i];
	}
	for (int i = 0; i < ranking->clause_count && sum > 0; i++)
		ranking->shares[i] /= sum;
	for (int words = 0; words <= MOST_NAME_WORDS; words++)
		ranking->name_scores[words] = NAME_SHARE * NAME_FREQUENCY /
									  (NAME_FREQUENCY + K1 * (1 - B) + name_slope * (float) words);
	ranking->body_slope = K1 * B * per_average(census->body_words, census->entries);
	ranking->today = today();
	for (int code = 0; code <= PG_UINT8_MAX; code++)
		ranking->ceilings[code] = code_score(code, ranking->name_scores[1], K1 * (1 - B));
}

static inline bool
is_better(const Hit *a, const Hit *b)
{
	if (a->exactness != b->exactness)
		return a->exactness > b->exactness;
	return a->score != b->score ? a->score > b->score : a->key < b->key;
}

/* Put a hit in the place of the worst. */
static void
sift_down(Hit *heap, int64 count, Hit hit)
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

static void
offer(Ranking *ranking, Hit hit)
{
	Hit *heap = ranking->heap;
	int64 at = ranking->count;

	if (ranking->count == ranking->room)
	{
		if (is_better(&hit, &heap[0]))
			sift_down(heap, ranking->count, hit);
		return;
	}
	for (ranking->count++; at > 0 && is_better(&heap[(at - 1) / 2], &hit); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = hit;
}

/* The score that a hit which is not exact must reach to be of interest. */
static float
bar(const Ranking *ranking)
{
	if (ranking->count < ranking->room)
		return -1;
	return ranking->heap[0].exactness == EXACT_NOT ? ranking->heap[0].score : 2;
}

static float
text_factor(const Ranking *ranking, const Part *part, uint32 match, const Traits *traits)
{
	float name_score = ranking->name_scores[traits->name_words];
	float damping = K1 * (1 - B) + ranking->body_slope * (float) traits->body_words;
	float text = ranking->clause_count == 0 ? (float) NEUTRAL : 0;

	for (int i = 0; i < ranking->clause_count; i++)
		text += ranking->shares[i] *
				code_score(part->codes[i * part->count + match], name_score, damping);
	return text;
}

static void
rank_match(Ranking *ranking, const Part *part, uint32 match, Traits traits)
{
	uint16 entry = part->entries[match];
	Hit hit = {.exactness = part->exactness != NULL ? part->exactness[match] : EXACT_NOT,
			   .traits = traits};

	hit.text = hit.exactness != EXACT_NOT ? 1 : text_factor(ranking, part, match, &traits);
	hit.score = TEXT_WEIGHT * hit.text + prior(&traits, ranking->today);
	if (hit.score < bar(ranking) && hit.exactness == EXACT_NOT)
		return;
	hit.key = *SEGMENT_ITEM(part->segment, SECTION_KEYS, int64, entry);
	offer(ranking, hit);
}

/* Most matches of a common word are ruled out by their codes and a byte of prior. */
static uint32
find_contenders(const Ranking *ranking, const Part *part, uint32 first, uint32 *contenders)
{
	uint32 size = Min(BLOCK, part->count - first);
	const uint8 *priors = segment_section(part->segment, SECTION_CEILINGS);
	float needed = bar(ranking);
	float without_words = ranking->clause_count == 0 ? TEXT_WEIGHT * (float) NEUTRAL : 0;
	float ceilings[BLOCK];
	uint32 count = 0;

	for (uint32 i = 0; i < size; i++)
		ceilings[i] =
			without_words + (float) priors[part->entries[first + i]] * (1.0F / CEILING_STEPS);
	for (int clause = 0; clause < ranking->clause_count; clause++)
	{
		const uint8 *codes = &part->codes[clause * part->count + first];
		float share = TEXT_WEIGHT * ranking->shares[clause];

		for (uint32 i = 0; i < size; i++)
			ceilings[i] += share * ranking->ceilings[codes[i]];
	}
	for (uint32 i = 0; i < size; i++)
	{
		contenders[count] = first + i;
		count += (ceilings[i] >= needed) |
				 (part->exactness != NULL && part->exactness[first + i] != EXACT_NOT);
	}
	return count;
}

/* The traits are gathered first, so that the waits for memory overlap. */
static void
rank_block(Ranking *ranking, const Part *part, uint32 first)
{
	uint32 contenders[BLOCK] = {0};
	Traits traits[BLOCK];
	uint32 count = find_contenders(ranking, part, first, contenders);

	for (uint32 i = 0; i < count; i++)
		traits[i] =
			*SEGMENT_ITEM(part->segment, SECTION_TRAITS, Traits, part->entries[contenders[i]]);
	for (uint32 i = 0; i < count; i++)
		rank_match(ranking, part, contenders[i], traits[i]);
}

Hit *
rank_matches(const Search *search, int64 wanted)
{
	Ranking ranking = {.heap = palloc_extended(wanted * sizeof(Hit), MCXT_ALLOC_HUGE),
					   .room = wanted};

	prepare(&ranking, search);
	for (int i = 0; i < search->part_count && wanted > 0; i++)
	{
		CHECK_FOR_INTERRUPTS();
		for (uint32 first = 0; first < search->parts[i].count; first += BLOCK)
			rank_block(&ranking, &search->parts[i], first);
	}
	for (int64 last = ranking.count - 1; last > 0; last--)
	{
		Hit worst = ranking.heap[0];

		CHECK_FOR_INTERRUPTS();
		sift_down(ranking.heap, last, ranking.heap[last]);
		ranking.heap[last] = worst;
	}
	return ranking.heap;
}

void
build_share(Builder *out, const char *key, float share)
{
	build_value(
		out, key,
		&(JsonbValue){.type = jbvNumeric,
					  .val.numeric = int64_div_fast_to_numeric((int64) rintf(share * 10000), 4)});
}

void
rank_build_factors(const Hit *hit, Builder *out)
{
	build_object(out, "factors");
	build_share(out, "text", hit->text);
	build_share(out, "quality", (float) hit->traits.quality / FACTOR_STEPS);
	build_share(out, "freshness", freshness(&hit->traits, today()));
	build_share(out, "popularity", (float) hit->traits.popularity / FACTOR_STEPS);
	build_share(out, "completeness", (float) hit->traits.completeness / FACTOR_STEPS);
	build_end(out);
}
