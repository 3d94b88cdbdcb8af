/*
 * search.h
 *		The state of one search, and the functions of its steps.  Only search/ includes this.
 *
 * README.md describes the steps and their terms, and search.c runs them.
 */
#ifndef CATALOG_SEARCH_H
#define CATALOG_SEARCH_H

#include "base/string_map.h"
#include "json/jsonb_build.h"
#include "search/entry.h"
#include "search/index_cache.h"
#include "search/query.h"
#include "search/visible_entries.h"

/* Whether the query is an entry's name.  A higher value ranks first, whatever the score. */
typedef enum HitExactness
{
	EXACT_NOT,
	EXACT_DEFINITION,  /* the name of a definition or page, in any letter case */
	EXACT_IN_ANY_CASE, /* a dataset's name or path, in another letter case */
	EXACT_AS_WRITTEN   /* a dataset's name or path, in the same letter case */
} HitExactness;

/*
 * While a segment is matched, each entry has a byte called its mark. It holds this bit if the entry
 * matches, and the entry's HitExactness in the low bits.
 */
#define MATCH_BIT 0x80

/* One segment's part in a search. */
typedef struct SegmentMatches
{
	IndexSegment *segment;
	const VisibleEntries *visible;

	/*
	 * Entries share sets of facet values (see FacetSetIds).  For each such set, this has a bit for
	 * each filter that the set meets.  It is NULL if all pass.
	 */
	const uint16 *filters_met_by_set;

	/* The matching entries.  The arrays are set only if there are any. */
	uint32 count;
	uint16 *entries;  /* their numbers, ascending */
	uint8 *codes;	  /* their posting codes, at [clause * count + match] */
	uint8 *exactness; /* their HitExactness; NULL if none is exact */
} SegmentMatches;

typedef struct SearchHit
{
	int64 key;
	float score;
	float text_score; /* the factor of the score that says how well the text matches */
	EntryFeatures features;
	IndexSegment *segment;
	uint16 entry; /* its number in the segment */
	HitExactness exactness;
} SearchHit;

typedef struct SearchState
{
	SearchQuery *query;
	uint8 states;			/* which entries to search: STATE_PRESENT, STATE_REMOVED or both */
	StringMap *filters;		/* its keys are the facet values that the filters list */
	uint16 filtered_facets; /* a bit for each facet that has a filter */
	bool only_data;	   /* there is no filter "class", so datasets of other classes are left out */
	List *exact_paths; /* from exact_paths_of */

	IndexSnapshot *index;
	SegmentMatches *segments; /* those that have any visible entry to search */
	int segment_count;
	CorpusStats stats; /* of the visible entries that are searched */

	int64 total;						/* how many entries match the query and the filters */
	int64 frequencies[MAX_QUERY_WORDS]; /* how many match each clause, before the filters */
} SearchState;

/* filters.c: the facets that a search reports, in order, then "removed" and NULL. */
extern const char *const filter_keys[];

/* Check the argument "filters", and store it in the search. */
extern void filters_read(SearchState *search, Jsonb *filters);

/* Fill in each segment's filters_met_by_set. */
extern void filters_prepare(SearchState *search);

/* facets.c: add the member "facets" to the answer. */
extern void facets_build(const SearchState *search, JsonbBuilder *out);

/* exact.c: return the ways in which a query can be read as a name or a path. */
extern List *exact_paths_of(const char *text);

/* Mark the entries that one of those paths names.  Returns whether there are any. */
extern bool exact_mark(const SearchState *search, const SegmentMatches *matches, uint8 *marks);

/* match.c: fill in each segment's matches, "total" and "frequencies". */
extern void match_query(SearchState *search);

/* Return how many visible entries match one clause, before the filters. */
extern int64 match_count(const SearchState *search, const QueryClause *clause);

/* fallback.c: loosen the query until it matches.  Returns the fallback's name, or NULL. */
extern const char *match_or_fall_back(SearchState *search);

/* rank.c: return the best "wanted" hits in order.  There must be that many matches. */
extern SearchHit *rank_matches(const SearchState *search, int64 wanted);

/* Add the member "factors" to a hit. */
extern void rank_build_factors(const SearchHit *hit, JsonbBuilder *out);

/* Add a number between 0 and 1, rounded to four decimal places. */
extern void build_fraction(JsonbBuilder *out, const char *key, float fraction);

/* highlight.c: add the member "highlights" to a hit. */
extern void highlights_build(const SearchQuery *query, const SearchEntry *entry, JsonbBuilder *out);

/* Add a span as a JSON string, or null if it has no text.  The text is not copied. */
static inline void
build_span(JsonbBuilder *out, const char *key, TextSpan span)
{
	build_value(out, key,
				span.text == NULL
					? &(JsonbValue){.type = jbvNull}
					: &(JsonbValue){.type = jbvString,
									.val.string = {.len = span.length,
												   .val = unconstify(char *, span.text)}});
}

#endif
