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

#include "search/search.h"

#define K1 1.2F
#define B 0.75F

#define NAME_SHARE 0.7F
#define BODY_SHARE 0.3F
#define NAME_FREQUENCY 3.0F /* what a word of the name counts as */

/* Less than a whole word scores anywhere, in all but the longest entries. */
#define INSIDE_NAME_SCORE 0.03F
#define INSIDE_COLUMN_SCORE 0.015F

#define TEXT_WEIGHT 0.40F
#define POPULARITY_WEIGHT 0.25F
#define QUALITY_WEIGHT 0.15F
#define FRESHNESS_WEIGHT 0.10F
#define COMPLETENESS_WEIGHT 0.10F

/* Freshness is a half at this age. */
#define HALF_FRESH_DAYS 90.0F

typedef struct Ranking
{
	int clause_count;
	float shares[MAX_QUERY_WORDS];		 /* of each clause, by its idf */
	float name_scores[PG_UINT8_MAX + 1]; /* by the number of words in the name */
	float body_slope;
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

/* By whole days, so that the order of hits holds from one page to the next. */
static inline float
freshness(const Traits *traits, int day)
{
	if (traits->changed_day == 0)
		return (float) NEUTRAL;
	return HALF_FRESH_DAYS / (HALF_FRESH_DAYS + (float) Max(day - traits->changed_day, 0));
}

static inline float
prior(const Traits *traits, int day)
{
	return POPULARITY_WEIGHT / FACTOR_STEPS * (float) traits->popularity +
		   QUALITY_WEIGHT / FACTOR_STEPS * (float) traits->quality +
		   COMPLETENESS_WEIGHT / FACTOR_STEPS * (float) traits->completeness +
		   FRESHNESS_WEIGHT * freshness(traits, day);
}

static float
per_average(int64 words, int64 entries)
{
	return words > 0 ? (float) ((double) entries / (double) words) : 0;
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
	for (int words = 0; words <= PG_UINT8_MAX; words++)
		ranking->name_scores[words] = NAME_SHARE * NAME_FREQUENCY /
									  (NAME_FREQUENCY + K1 * (1 - B) + name_slope * (float) words);
	ranking->body_slope = K1 * B * per_average(census->body_words, census->entries);
	ranking->today = today();
}

/* What each code means, so that scoring takes no branch. */
typedef struct Meaning
{
	float in_name;
	float frequency;
	float inside;
} Meaning;

static const Meaning *
meanings(void)
{
	static Meaning known[PG_UINT8_MAX + 1];

	for (int code = known[PG_UINT8_MAX].in_name == 0 ? 0 : PG_UINT8_MAX + 1; code <= PG_UINT8_MAX;
		 code++)
	{
		if (code == CODE_INSIDE_NAME || code == CODE_INSIDE_COLUMN)
			known[code].inside = code == CODE_INSIDE_NAME ? INSIDE_NAME_SCORE : INSIDE_COLUMN_SCORE;
		else
			known[code] =
				(Meaning){(code & CODE_IN_NAME) != 0 ? 1 : 0, (float) (code & CODE_WEIGHT) / 2, 0};
	}
	return known;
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

static void
rank_part(Ranking *ranking, const Part *part)
{
	const Traits *all_traits = segment_traits(part->segment, part->entries, part->count);
	const Meaning *meaning_of = meanings();
	float lowest = bar(ranking);

	for (uint32 i = 0; i < part->count; i++)
	{
		const Traits *traits = &all_traits[part->entries[i]];
		Exactness exactness = part->exactness != NULL ? part->exactness[i] : EXACT_NOT;
		float name_score = ranking->name_scores[traits->name_words];
		float damping = K1 * (1 - B) + ranking->body_slope * (float) traits->body_words;
		float text = ranking->clause_count == 0 ? (float) NEUTRAL : 0;
		float score;

		for (int j = 0; j < ranking->clause_count; j++)
		{
			const Meaning *meaning = &meaning_of[part->codes[j * part->count + i]];

			text += ranking->shares[j] *
					(meaning->in_name * name_score + meaning->inside +
					 BODY_SHARE * meaning->frequency / (meaning->frequency + damping));
		}
		if (exactness != EXACT_NOT)
			text = 1;
		score = TEXT_WEIGHT * text + prior(traits, ranking->today);
		if (score < lowest && exactness == EXACT_NOT)
			continue;
		offer(ranking, (Hit){*SEGMENT_ITEM(part->segment, SECTION_KEYS, int64, part->entries[i]),
							 score, text, exactness, traits});
		lowest = bar(ranking);
	}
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
		if (search->parts[i].count > 0)
			rank_part(&ranking, &search->parts[i]);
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
	build_share(out, "quality", (float) hit->traits->quality / FACTOR_STEPS);
	build_share(out, "freshness", freshness(hit->traits, today()));
	build_share(out, "popularity", (float) hit->traits->popularity / FACTOR_STEPS);
	build_share(out, "completeness", (float) hit->traits->completeness / FACTOR_STEPS);
	build_end(out);
}
