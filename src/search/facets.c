/*
 * facets.c
 *		Filtering by facets, and counting their values among the matches.
 *
 * An entry has two sets of values, which it shares with many others.  So matches
 * are counted by set, and each set that occurs is then added to its values.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "search/search.h"
#include "support/arguments.h"
#include "support/limits.h"
#include "support/string_map.h"
#include "support/utf8.h"

/* The facets in their order, and then the one filter that is no facet. */
static const char *const filter_keys[] = {"entity",	 "connection", "schema", "type",
										  "tags",	 "owner",	   "domain", "classification",
										  "removed", NULL};

typedef struct Count
{
	Span value;
	int64 count;
} Count;

/* Two connections or schemas may differ in letter case alone. */
static const char *
compared_form(Facet facet, const char *value)
{
	return facet == FACET_CONNECTION || facet == FACET_SCHEMA ? value : utf8_lower(value);
}

static void
check_entity(const char *name)
{
	static const char *const entities[] = {"dataset",		 "tag",	   "glossary_term",
										   "glossary_node",	 "domain", "data_product",
										   "knowledge_page", NULL};

	choose(name, entities, "entity");
}

static void
read_filter(Search *search, Facet facet, JsonbValue *filter)
{
	const char *what = psprintf("filter \"%s\"", filter_keys[facet]);
	JsonbContainer *array = filter->type == jbvBinary ? value_as_array(filter, what) : NULL;
	uint32 count = array != NULL ? JsonContainerSize(array) : 1;

	for (uint32 i = 0; i < count; i++)
	{
		const char *value = compared_form(
			facet, value_as_string(array != NULL ? getIthJsonbValueFromContainer(array, i) : filter,
								   what));

		CHECK_FOR_INTERRUPTS();
		if (facet == FACET_ENTITY)
			check_entity(value);
		if (search->filters == NULL)
			search->filters = map_create();
		map_put(search->filters, psprintf("%c%s", FACET_BYTE(facet), value), search);
		search->filtered |= 1 << facet;
	}
}

static uint8
states_wanted(const JsonbValue *removed)
{
	if (removed->type == jbvString)
	{
		choose(value_as_string(removed, "filter \"removed\""), (const char *const[]){"only", NULL},
			   "value of filter \"removed\"");
		return STATE_REMOVED;
	}
	if (removed->type != jbvNull && value_as_bool(removed, "filter \"removed\""))
		return STATE_PRESENT | STATE_REMOVED;
	return STATE_PRESENT;
}

void
filters_read(Search *search, Jsonb *filters)
{
	JsonbValue values[lengthof(filter_keys)];

	object_read(&filters->root, filter_keys, values, "filters");
	for (int facet = 0; facet < SHOWN_FACETS; facet++)
	{
		if (values[facet].type != jbvNull)
			read_filter(search, facet, &values[facet]);
	}
	search->states = states_wanted(&values[SHOWN_FACETS]);
}

/* The bit of the filter that a stored value meets, or 0. */
static uint8
filter_met_by(const Search *search, Span stored)
{
	Facet facet = FACET_OF(stored.text);

	if (facet == FACET_SCHEMA_PATH || facet == FACET_DOMAIN_ALIAS)
		facet = facet == FACET_SCHEMA_PATH ? FACET_SCHEMA : FACET_DOMAIN;
	if (facet >= SHOWN_FACETS || (search->filtered & (1 << facet)) == 0)
		return 0;
	return map_get(search->filters, psprintf("%c%s", FACET_BYTE(facet),
											 compared_form(facet, span_copy(stored).text + 1))) !=
				   NULL
			   ? 1 << facet
			   : 0;
}

static const uint32 *
set_members(Segment *segment, uint32 set, uint32 *count)
{
	Span members = segment_listed(segment, SECTION_SETS, set);

	*count = members.length / sizeof(uint32);
	return (const uint32 *) members.text;
}

void
filters_prepare(Search *search)
{
	for (int i = 0; i < search->part_count && search->filtered != 0; i++)
	{
		Part *part = &search->parts[i];
		const Header *header = part->segment->header;
		uint8 *met = palloc(header->values);

		CHECK_FOR_INTERRUPTS();
		for (uint32 value = 0; value < header->values; value++)
			met[value] =
				filter_met_by(search, segment_listed(part->segment, SECTION_VALUES, value));
		part->set_filters = palloc0(header->sets);
		for (uint32 set = 0; set < header->sets; set++)
		{
			uint32 count;
			const uint32 *members = set_members(part->segment, set, &count);

			for (uint32 j = 0; j < count; j++)
				part->set_filters[set] |= met[members[j]];
		}
	}
}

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
	const uint32 *members = set_members(segment, set, &count);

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
