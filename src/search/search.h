/*
 * search.h
 *		One search, and its steps.  Only search/ includes this.
 */
#ifndef CATALOG_SEARCH_H
#define CATALOG_SEARCH_H

#include "base/string_map.h"
#include "json/jsonb_build.h"
#include "search/entry.h"
#include "search/index_cache.h"
#include "search/query.h"
#include "search/visible_entries.h"

/* Hits with a higher one come first, whatever their scores. */
typedef enum HitExactness
{
	EXACT_NOT,
	EXACT_DEFINITION,
	EXACT_IN_ANY_CASE,
	EXACT_AS_WRITTEN
} HitExactness;

/* In the byte of an entry that matches, beside its Exactness. */
#define MATCH_BIT 0x80

/* What the search knows of one segment. */
typedef struct SegmentMatches
{
	IndexSegment *segment;
	const VisibleEntries *visible;
	uint8 *set_filters; /* for each set, a bit for each facet whose filter it meets */

	/* The matches. */
	uint32 count;
	uint16 *entries;
	uint8 *codes;	  /* those of the first clause for all of them, then of the next */
	uint8 *exactness; /* NULL if none is exact */
} SegmentMatches;

typedef struct SearchHit
{
	int64 key;
	float score;
	float text;
	HitExactness exactness;
	EntryFeatures features;
} SearchHit;

typedef struct SearchState
{
	SearchQuery *query;
	uint8 states;		/* which of them are searched */
	StringMap *filters; /* facets' values: a hit has one of each facet that is among them */
	uint8 filtered;		/* a bit for each facet that has a filter */
	List *exact_paths;

	IndexSnapshot *index;
	SegmentMatches *segments;
	int segment_count;
	CorpusStats stats; /* of the entries that are searched and that the caller sees */

	int64 total;
	int64 frequencies[MAX_QUERY_WORDS]; /* how many of those each clause matches */
} SearchState;

/* filters.c.  The keys are the shown facets in order, and then "removed". */
extern const char *const filter_keys[];
extern void filters_read(SearchState *search, Jsonb *filters);
extern void filters_prepare(SearchState *search);

/* facets.c */
extern void facets_build(const SearchState *search, Builder *out);

/* exact.c.  The second marks the entries that the query names, and says if there is any. */
extern List *exact_paths_of(const char *text);
extern bool exact_mark(const SearchState *search, const SegmentMatches *matches, uint8 *marks);

/* match.c.  The first fills the parts' matches, "total" and "frequencies". */
extern void match_query(SearchState *search);
extern int64 match_count(const SearchState *search, const QueryClause *clause);

/* fallback.c.  Match as strictly as finds anything.  Returns the name of the fallback, or NULL. */
extern const char *match_or_fall_back(SearchState *search);

/* rank.c.  The best hits in order: as many as are wanted, which is no more than there are. */
extern SearchHit *rank_matches(const SearchState *search, int64 wanted);
extern void rank_build_factors(const SearchHit *hit, Builder *out);
extern void build_fraction(Builder *out, const char *key, float fraction); /* to four places */

/* highlight.c */
extern void highlights_build(const SearchQuery *query, const SearchEntry *entry, Builder *out);

static inline void
build_span(Builder *out, const char *key, TextSpan span)
{
	build_value(out, key,
				span.text == NULL
					? &(JsonbValue){.type = jbvNull}
					: &(JsonbValue){.type = jbvString,
									.val.string = {.len = span.length,
												   .val = unconstify(char *, span.text)}});
}

#endif
