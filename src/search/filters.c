/*
 * filters.c
 *		Reading a search's filters, and evaluating them on each segment's facet values.
 *
 * Each entry has two sets of facet values, which it shares with many others (see SearchEntry). So
 * the filters are evaluated once for each set. An entry passes if its two sets together meet every
 * filter, which match.c checks.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "json/arguments.h"
#include "search/search.h"
#include "sources/dataset_class.h"
#include "text/utf8.h"

/* A bit of filters_met_by_set that belongs to no filter, so an entry that has it is left out. */
#define NEVER_PASSES (1 << SHOWN_FACETS)

const char *const filter_keys[] = {"entity", "connection",	   "schema", "type",	"tags", "owner",
								   "domain", "classification", "class",	 "removed", NULL};

StaticAssertDecl(lengthof(filter_keys) == SHOWN_FACETS + 2, "each shown facet needs a key");
StaticAssertDecl(NEVER_PASSES <= PG_UINT16_MAX, "each shown facet needs a bit of a uint16");

/*
 * Return a value as it is compared.  Connections and schemas keep their letter case, because two
 * of them may differ in nothing else.
 */
static const char *
compared_form(SearchFacet facet, const char *value)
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

/* Add one facet's filter, which is a string or an array of strings. */
static void
read_filter(SearchState *search, SearchFacet facet, JsonbValue *filter)
{
	const char *what = psprintf("filter \"%s\"", filter_keys[facet]);
	JsonbContainer *array = filter->type == jbvBinary ? value_as_array(filter, what) : NULL;
	uint32 count = array != NULL ? JsonContainerSize(array) : 1;
	bool allows_all = false;

	for (uint32 i = 0; i < count; i++)
	{
		const char *value = compared_form(
			facet, value_as_string(array != NULL ? getIthJsonbValueFromContainer(array, i) : filter,
								   what));

		CHECK_FOR_INTERRUPTS();
		if (facet == FACET_ENTITY)
			check_entity(value);
		if (facet == FACET_CLASS && strcmp(value, "*") == 0)
			allows_all = true;
		else if (facet == FACET_CLASS)
			class_named(value);
		if (search->filters == NULL)
			search->filters = map_create();

		/* The map is used as a set, so any value other than NULL will do. */
		map_put(search->filters, psprintf("%c%s", FACET_BYTE(facet), value), search);
	}
	if (count > 0 && !allows_all)
		search->filtered_facets |= 1 << facet;
	if (count > 0 && facet == FACET_CLASS)
		search->only_data = false;
}

/* Return the entry states that the filter "removed" selects. */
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
filters_read(SearchState *search, Jsonb *filters)
{
	JsonbValue values[lengthof(filter_keys)];

	object_read(&filters->root, filter_keys, values, "filters");
	search->only_data = true;
	for (int facet = 0; facet < SHOWN_FACETS; facet++)
	{
		if (values[facet].type != jbvNull)
			read_filter(search, facet, &values[facet]);
	}
	search->states = states_wanted(&values[SHOWN_FACETS]);
}

/* Return the bit of the filter that a stored facet value meets, or 0. */
static uint16
filter_met_by(const SearchState *search, TextSpan stored)
{
	SearchFacet facet = FACET_OF(stored.text);

	if (facet == FACET_SCHEMA_PATH || facet == FACET_DOMAIN_ALIAS)
		facet = facet == FACET_SCHEMA_PATH ? FACET_SCHEMA : FACET_DOMAIN;
	if (facet >= SHOWN_FACETS || (search->filtered_facets & (1 << facet)) == 0)
		return 0;
	return map_get(search->filters, psprintf("%c%s", FACET_BYTE(facet),
											 compared_form(facet, span_copy(stored).text + 1))) !=
				   NULL
			   ? 1 << facet
			   : 0;
}

/* Whether a stored facet value is a class other than "data". */
static bool
is_other_class(TextSpan stored)
{
	return FACET_OF(stored.text) == FACET_CLASS &&
		   !span_equals((TextSpan){stored.text + 1, stored.length - 1},
						span_of(class_name(CLASS_DATA)));
}

/* Return the filters_met_by_set of a segment, or NULL if all its entries pass. */
static uint16 *
evaluate_sets(const SearchState *search, IndexSegment *segment)
{
	const SegmentHeader *header = segment->header;
	uint16 *met = palloc(header->values * sizeof(uint16));
	bool is_needed = search->filtered_facets != 0;
	uint16 *filters_met_by_set;

	for (uint32 value = 0; value < header->values; value++)
	{
		TextSpan stored = segment_list_item(segment, SECTION_VALUES, value);

		met[value] = search->only_data && is_other_class(stored) ? NEVER_PASSES
																 : filter_met_by(search, stored);
		is_needed |= met[value] != 0;
	}
	if (!is_needed)
		return NULL;

	filters_met_by_set = palloc0(header->sets * sizeof(uint16));
	for (uint32 set = 0; set < header->sets; set++)
	{
		uint32 count;
		const uint32 *members = segment_set(segment, set, &count);

		for (uint32 j = 0; j < count; j++)
			filters_met_by_set[set] |= met[members[j]];
	}
	return filters_met_by_set;
}

/* Most searches give no filter, so the segment keeps the result of evaluate_sets for those. */
static const uint16 *
default_set_filters(const SearchState *search, IndexSegment *segment)
{
	Assert(search->filtered_facets == 0 && search->only_data);
	if (!segment->has_default_filters)
	{
		const uint16 *evaluated = evaluate_sets(search, segment);
		Size size = segment->header->sets * sizeof(uint16);

		if (evaluated != NULL)
			segment->default_filters =
				memcpy(MemoryContextAlloc(segment->context, size), evaluated, size);
		segment->has_default_filters = true;
	}
	return segment->default_filters;
}

void
filters_prepare(SearchState *search)
{
	for (int i = 0; i < search->segment_count; i++)
	{
		SegmentMatches *matches = &search->segments[i];

		CHECK_FOR_INTERRUPTS();
		if (search->filtered_facets != 0)
			matches->filters_met_by_set = evaluate_sets(search, matches->segment);
		else if (search->only_data)
			matches->filters_met_by_set = default_set_filters(search, matches->segment);
	}
}
