/*
 * search.h
 *		One search, and its steps.  Only search/ includes this.
 */
#ifndef CATALOG_SEARCH_H
#define CATALOG_SEARCH_H

#include "base/string_map.h"
#include "json/jsonb_build.h"
#include "search/entry.h"
#include "search/query.h"
#include "search/sight.h"
#include "search/view.h"

/* Hits with a higher one come first, whatever their scores. */
typedef enum Exactness
{
	EXACT_NOT,
	EXACT_DEFINITION,
	EXACT_IN_ANY_CASE,
	EXACT_AS_WRITTEN
} Exactness;

/* In the byte of an entry that matches, beside its Exactness. */
#define MARK 0x80

/* What the search knows of one segment. */
typedef struct Part
{
	Segment *segment;
	const Sight *sight;
	uint8 *set_filters; /* for each set, a bit for each facet whose filter it meets */

	/* The matches. */
	uint32 count;
	uint16 *entries;
	uint8 *codes;	  /* those of the first clause for all of them, then of the next */
	uint8 *exactness; /* NULL if none is exact */
} Part;

typedef struct Hit
{
	int64 key;
	float score;
	float text;
	Exactness exactness;
	Traits traits;
} Hit;

typedef struct Search
{
	SearchQuery *query;
	uint8 states;		/* which of them are searched */
	StringMap *filters; /* facets' values: a hit has one of each facet that is among them */
	uint8 filtered;		/* a bit for each facet that has a filter */
	List *exact_paths;

	View *view;
	Part *parts;
	int part_count;
	Census census; /* of the entries that are searched and that the caller sees */

	int64 total;
	int64 frequencies[MAX_QUERY_WORDS]; /* how many of those each clause matches */
} Search;

/* filters.c.  The keys are the shown facets in order, and then "removed". */
extern const char *const filter_keys[];
extern void filters_read(Search *search, Jsonb *filters);
extern void filters_prepare(Search *search);

/* facets.c */
extern void facets_build(const Search *search, Builder *out);

/* exact.c.  The second marks the entries that the query names, and says if there is any. */
extern List *exact_paths_of(const char *text);
extern bool exact_mark(const Search *search, const Part *part, uint8 *marks);

/* match.c.  The first fills the parts' matches, "total" and "frequencies". */
extern void match_query(Search *search);
extern int64 match_count(const Search *search, const Clause *clause);

/* fallback.c.  Match as strictly as finds anything.  Returns the name of the fallback, or NULL. */
extern const char *match_or_fall_back(Search *search);

/* rank.c.  The best hits in order: as many as are wanted, which is no more than there are. */
extern Hit *rank_matches(const Search *search, int64 wanted);
extern void rank_build_factors(const Hit *hit, Builder *out);
extern void build_share(Builder *out, const char *key, float share); /* to four places */

/* highlight.c */
extern void highlights_build(const SearchQuery *query, const Entry *entry, Builder *out);

static inline void
build_span(Builder *out, const char *key, Span span)
{
	build_value(out, key,
				span.text == NULL
					? &(JsonbValue){.type = jbvNull}
					: &(JsonbValue){.type = jbvString,
									.val.string = {.len = span.length,
												   .val = unconstify(char *, span.text)}});
}

#endif
