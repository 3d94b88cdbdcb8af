/*
 * facets.c
 *		Counting the facet values of a search's matches.
 *
 * A facet is a property such as schema or tag. An entry's facet values are stored as two sets (see
 * SearchEntry), and many entries share each set. So the matches are counted by set first, and each
 * set's count is then added to its values.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/limits.h"
#include "search/search.h"

typedef struct FacetCount
{
	TextSpan value; /* with its FACET_BYTE */
	int64 count;
} FacetCount;

/* Map a segment's own value numbers to numbers that are the same in all segments. */
static void
assign_value_numbers(IndexSnapshot *index, IndexSegment *segment)
{
	uint32 *numbers;

	if (segment->value_numbers != NULL)
		return;
	numbers = MemoryContextAlloc(segment->context, segment->header->values * sizeof(uint32));
	for (uint32 i = 0; i < segment->header->values; i++)
		numbers[i] = interner_add(&index->values, segment_list_item(segment, SECTION_VALUES, i));
	segment->value_numbers = numbers;
}

/* Add to the count of each value in a set. */
static inline void
count_set(IndexSegment *segment, uint32 set, uint32 occurrences, int64 *counts)
{
	uint32 count;
	const uint32 *members = segment_set(segment, set, &count);

	for (uint32 i = 0; i < count; i++)
	{
		Assert(members[i] < segment->header->values);
		counts[segment->value_numbers[members[i]]] += occurrences;
	}
}

/*
 * Each set has this many counters, used in turn.  Consecutive entries mostly have the same sets,
 * and the CPU cannot overlap increments of a single counter.
 */
#define COUNTERS 4

/* Add one segment's matches to the counts. */
static void
count_segment(const SegmentMatches *matches, int64 *counts)
{
	IndexSegment *segment = matches->segment;
	const FacetSetIds *set_ids = segment_set_ids(segment, matches->entries, matches->count);
	const uint16 *entries = matches->entries;
	uint32 count = matches->count;
	uint32(*by_set)[COUNTERS];

	/* With few matches, counting them one by one is cheaper than a pass over all sets. */
	if (count < segment->header->sets / COUNTERS)
	{
		for (uint32 i = 0; i < count; i++)
		{
			count_set(segment, set_ids[entries[i]].location, 1, counts);
			count_set(segment, set_ids[entries[i]].curated, 1, counts);
		}
		return;
	}
	by_set = palloc0(segment->header->sets * sizeof(*by_set));
	for (uint32 i = 0; i < count; i++)
	{
		FacetSetIds own = set_ids[entries[i]];

		Assert(own.location < segment->header->sets && own.curated < segment->header->sets);
		by_set[own.location][i % COUNTERS]++;
		by_set[own.curated][i % COUNTERS]++;
	}
	for (uint32 set = 0; set < segment->header->sets; set++)
	{
		uint32 occurrences = 0;

		for (int counter = 0; counter < COUNTERS; counter++)
			occurrences += by_set[set][counter];
		if (occurrences > 0)
			count_set(segment, set, occurrences, counts);
	}
	pfree(by_set);
}

/* Order by facet, then by descending count, then by the value's bytes. */
static inline int
compare_counts(const FacetCount *a, const FacetCount *b)
{
	int order;

	if (a->value.text[0] != b->value.text[0])
		return a->value.text[0] - b->value.text[0];
	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	order = memcmp(a->value.text, b->value.text, Min(a->value.length, b->value.length));
	return order != 0 ? order : a->value.length - b->value.length;
}

#define ST_SORT sort_counts
#define ST_ELEMENT_TYPE FacetCount
#define ST_COMPARE(a, b) compare_counts(a, b)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* Return the shown facets' values that occur among the matches, sorted, with their counts. */
static FacetCount *
count_values(const SearchState *search, uint32 *count)
{
	const Interner *values = &search->index->values;
	int64 *counts;
	FacetCount *found;

	for (int i = 0; i < search->segment_count; i++)
	{
		if (search->segments[i].count > 0)
			assign_value_numbers(search->index, search->segments[i].segment);
	}
	counts = palloc0(values->count * sizeof(int64));
	for (int i = 0; i < search->segment_count; i++)
	{
		if (search->segments[i].count > 0)
			count_segment(&search->segments[i], counts);
	}

	found = palloc(values->count * sizeof(FacetCount));
	for (uint32 i = 0; i < values->count; i++)
	{
		if (counts[i] > 0 && FACET_OF(interner_get(values, i).text) < SHOWN_FACETS)
			found[(*count)++] = (FacetCount){interner_get(values, i), counts[i]};
	}
	sort_counts(found, *count);
	return found;
}

void
facets_build(const SearchState *search, JsonbBuilder *out)
{
	uint32 count = 0;
	const FacetCount *found = search->total > 0 ? count_values(search, &count) : NULL;
	uint32 next = 0;

	build_object(out, "facets");
	for (SearchFacet facet = 0; facet < SHOWN_FACETS; facet++)
	{
		build_array(out, filter_keys[facet]);
		for (uint32 first = next; next < count && FACET_OF(found[next].value.text) == facet; next++)
		{
			if (next - first >= MAX_FACET_VALUES)
				continue;
			build_object(out, NULL);
			build_int(out, "count", found[next].count);
			build_span(out, "value",
					   (TextSpan){found[next].value.text + 1, found[next].value.length - 1});
			build_end(out);
		}
		build_end(out);
	}
	build_end(out);
}
