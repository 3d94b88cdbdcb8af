/*
 * facets.c
 *		Counting the values of facets among the matches.
 *
 * An entry has two sets of values, which it shares with many others.  So matches
 * are counted by set, and each set that occurs is then added to its values.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/limits.h"
#include "search/search.h"

typedef struct Count
{
	Span value;
	int64 count;
} Count;

/* Give each of its values the number that it has in all segments. */
static void
number_values(View *view, Segment *segment)
{
	uint32 *numbers;

	if (segment->value_numbers != NULL)
		return;
	numbers = MemoryContextAlloc(segment->context, segment->header->values * sizeof(uint32));
	for (uint32 i = 0; i < segment->header->values; i++)
		numbers[i] = numbering_add(&view->values, segment_listed(segment, SECTION_VALUES, i));
	segment->value_numbers = numbers;
}

static inline void
count_set(Segment *segment, uint32 set, uint32 matches, int64 *counts)
{
	uint32 count;
	const uint32 *members = segment_set(segment, set, &count);

	for (uint32 i = 0; i < count; i++)
		counts[segment->value_numbers[members[i]]] += matches;
}

/* Neighbours mostly have the same sets, and would wait for each other at one counter. */
#define LANES 4

static void
count_part(const Part *part, int64 *counts)
{
	Segment *segment = part->segment;
	const Groups *groups = segment_groups(segment, part->entries, part->count);
	const uint16 *entries = part->entries;
	uint32 count = part->count;
	uint32(*by_set)[LANES];

	if (count < segment->header->sets / LANES)
	{
		for (uint32 i = 0; i < count; i++)
		{
			count_set(segment, groups[entries[i]].place, 1, counts);
			count_set(segment, groups[entries[i]].labels, 1, counts);
		}
		return;
	}
	by_set = palloc0(segment->header->sets * sizeof(*by_set));
	for (uint32 i = 0; i < count; i++)
	{
		Groups own = groups[entries[i]];

		by_set[own.place][i % LANES]++;
		by_set[own.labels][i % LANES]++;
	}
	for (uint32 set = 0; set < segment->header->sets; set++)
	{
		uint32 matches = 0;

		for (int lane = 0; lane < LANES; lane++)
			matches += by_set[set][lane];
		if (matches > 0)
			count_set(segment, set, matches, counts);
	}
	pfree(by_set);
}

/* By facet, then the most frequent first, then in byte order. */
static inline int
compare_counts(const Count *a, const Count *b)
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
#define ST_ELEMENT_TYPE Count
#define ST_COMPARE(a, b) compare_counts(a, b)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static Count *
count_values(const Search *search, uint32 *count)
{
	const Numbering *values = &search->view->values;
	int64 *counts;
	Count *found;

	for (int i = 0; i < search->part_count; i++)
	{
		if (search->parts[i].count > 0)
			number_values(search->view, search->parts[i].segment);
	}
	counts = palloc0(values->count * sizeof(int64));
	for (int i = 0; i < search->part_count; i++)
	{
		if (search->parts[i].count > 0)
			count_part(&search->parts[i], counts);
	}

	found = palloc(values->count * sizeof(Count));
	for (uint32 i = 0; i < values->count; i++)
	{
		if (counts[i] > 0 && FACET_OF(numbered(values, i).text) < SHOWN_FACETS)
			found[(*count)++] = (Count){numbered(values, i), counts[i]};
	}
	sort_counts(found, *count);
	return found;
}

void
facets_build(const Search *search, Builder *out)
{
	uint32 count = 0;
	const Count *found = search->total > 0 ? count_values(search, &count) : NULL;
	uint32 next = 0;

	build_object(out, "facets");
	for (Facet facet = 0; facet < SHOWN_FACETS; facet++)
	{
		build_array(out, filter_keys[facet]);
		for (uint32 first = next; next < count && FACET_OF(found[next].value.text) == facet; next++)
		{
			if (next - first >= MAX_FACET_VALUES)
				continue;
			build_object(out, NULL);
			build_int(out, "count", found[next].count);
			build_span(out, "value",
					   (Span){found[next].value.text + 1, found[next].value.length - 1});
			build_end(out);
		}
		build_end(out);
	}
	build_end(out);
}
