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
#include "text/utf8.h"

const char *const filter_keys[] = {"entity", "connection", "schema",		 "type",	"tags",
								   "owner",	 "domain",	   "classification", "removed", NULL};

StaticAssertDecl(lengthof(filter_keys) == SHOWN_FACETS + 2, "each shown facet needs a key");
StaticAssertDecl(SHOWN_FACETS <= 8, "each shown facet needs a bit of a uint8");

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

		/* The map is used as a set, so any value other than NULL will do. */
		map_put(search->filters, psprintf("%c%s", FACET_BYTE(facet), value), search);
		search->filtered |= 1 << facet;
	}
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
	for (int facet = 0; facet < SHOWN_FACETS; facet++)
	{
		if (values[facet].type != jbvNull)
			read_filter(search, facet, &values[facet]);
	}
	search->states = states_wanted(&values[SHOWN_FACETS]);
}

/* Return the bit of the filter that a stored facet value meets, or 0. */
static uint8
filter_met_by(const SearchState *search, TextSpan stored)
{
	SearchFacet facet = FACET_OF(stored.text);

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

void
filters_prepare(SearchState *search)
{
	for (int i = 0; i < search->segment_count && search->filtered != 0; i++)
	{
		SegmentMatches *matches = &search->segments[i];
		const SegmentHeader *header = matches->segment->header;
		uint8 *met = palloc(header->values);

		CHECK_FOR_INTERRUPTS();
		for (uint32 value = 0; value < header->values; value++)
			met[value] =
				filter_met_by(search, segment_list_item(matches->segment, SECTION_VALUES, value));
		matches->set_filters = palloc0(header->sets);
		for (uint32 set = 0; set < header->sets; set++)
		{
			uint32 count;
			const uint32 *members = segment_set(matches->segment, set, &count);

			for (uint32 j = 0; j < count; j++)
				matches->set_filters[set] |= met[members[j]];
		}
	}
}
