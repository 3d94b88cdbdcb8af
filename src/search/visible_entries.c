/*
 * visible_entries.c
 *		Which entries of a segment are visible to the caller.
 *
 * A search counts only visible entries, so a hidden one affects no hit, total, facet, score or
 * correction.
 *
 * The datasets of one type in one space, such as a schema, share a set of location facets (see
 * SearchEntry). Access is checked once for each such set. Single datasets are checked only in a
 * space that is partly visible.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "search/entry.h"
#include "search/visible_entries.h"

/* How many callers' results each segment caches.  A pooled session serves many roles in turn. */
#define CACHED_CALLERS 8

/* How many of the entries that share a set of location facets are visible. */
typedef enum SetVisibility
{
	ALL_VISIBLE,
	SOME_VISIBLE,
	NONE_VISIBLE
} SetVisibility;

/* Return a copy of a set's value for one facet, or NULL if it has none. */
static const char *
value_in_set(IndexSegment *segment, uint32 set, SearchFacet facet)
{
	uint32 count;
	const uint32 *members = segment_set(segment, set, &count);

	for (uint32 i = 0; i < count; i++)
	{
		TextSpan value = segment_list_item(segment, SECTION_VALUES, members[i]);

		if (FACET_OF(value.text) == facet)
			return span_copy(value).text + 1;
	}
	return NULL;
}

/*
 * Return whether the caller sees all, some or none of the entries that have this set as their
 * location facets. A set without a connection belongs to definitions or pages. This is also called
 * for the sets of curated facets, which have no connection either, but those results are not used.
 */
static SetVisibility
location_visibility(IndexSegment *segment, uint32 set, const Caller *caller)
{
	const char *connection = value_in_set(segment, set, FACET_CONNECTION);
	const char *space;

	if (connection == NULL)
		return caller_may_anywhere(caller, NULL) ? ALL_VISIBLE : NONE_VISIBLE;
	if (caller_can_see_whole_connection(caller, connection))
		return ALL_VISIBLE;
	space = value_in_set(segment, set, FACET_SPACE_REF);
	if (space == NULL)
		return SOME_VISIBLE;
	if (caller_access_level(caller, space) >= LEVEL_DISCOVER)
		return ALL_VISIBLE;
	return caller_can_see_ref(caller, space) ? SOME_VISIBLE : NONE_VISIBLE;
}

/* Clear an entry's state, and subtract the entry from the statistics. */
static void
hide_entry(uint8 *states, CorpusStats *stats_by_state, uint32 entry, const EntryFeatures *features)
{
	CorpusStats *stats = &stats_by_state[states[entry] == STATE_REMOVED];

	Assert(states[entry] == STATE_PRESENT || states[entry] == STATE_REMOVED);
	Assert(stats->entries > 0);
	stats->entries--;
	stats->name_words -= features->name_words;
	stats->body_words -= features->body_words;
	states[entry] = 0;
}

/* Compute visible->granted and its statistics from the caller's rights. */
static void
find_granted(IndexSegment *segment, const Caller *caller, VisibleEntries *visible)
{
	const SegmentHeader *header = segment->header;
	MemoryContext scratch = scratch_begin();
	uint8 *visibilities = palloc(header->sets);
	bool all_visible = true;
	StringInfoData ref;

	memcpy(visible->granted, segment_section(segment, SECTION_STATES), PADDED(header->entries));
	memcpy(visible->granted_stats, header->stats, sizeof(header->stats));
	for (uint32 i = 0; i < header->sets; i++)
	{
		CHECK_FOR_INTERRUPTS();
		visibilities[i] = location_visibility(segment, i, caller);
		all_visible &= visibilities[i] == ALL_VISIBLE;
	}

	initStringInfo(&ref);
	for (uint32 i = 0; i < header->entries && !all_visible; i++)
	{
		SetVisibility visibility =
			visibilities[SEGMENT_ITEM(segment, SECTION_SET_IDS, FacetSetIds, i)->location];
		bool is_visible = visibility == ALL_VISIBLE;

		if (visibility == SOME_VISIBLE)
		{
			TextSpan name = segment_list_item(segment, SECTION_NAMES, i);

			resetStringInfo(&ref);
			appendBinaryStringInfo(&ref, name.text, name.length);
			is_visible = caller_can_see_ref(caller, ref.data);
		}
		if (!is_visible)
			hide_entry(visible->granted, visible->granted_stats, i,
					   SEGMENT_ITEM(segment, SECTION_FEATURES, EntryFeatures, i));
	}
	scratch_end(scratch);
}

/* Compute visible->states and its statistics, by taking the deleted entries out of "granted". */
static void
hide_deleted(IndexSegment *segment, VisibleEntries *visible)
{
	uint32 entries = segment->header->entries;

	memcpy(visible->states, visible->granted, PADDED(entries));
	memcpy(visible->stats, visible->granted_stats, sizeof(visible->stats));
	for (uint32 first = 0; first < entries && segment->deleted_count > 0; first += 8)
	{
		for (uint32 i = first; segment->deleted[first / 8] != 0 && i < first + 8; i++)
		{
			if (segment_is_deleted(segment, i) && visible->states[i] != 0)
				hide_entry(visible->states, visible->stats, i,
						   SEGMENT_ITEM(segment, SECTION_FEATURES, EntryFeatures, i));
		}
	}
}

/*
 * Move the cached result for these rights to the front of the segment's list, and return it.  If
 * there is none, use a new one, or else the least recently used; the caller must fill it.
 */
static VisibleEntries *
cache_slot_for(IndexSegment *segment, uint64 rights)
{
	MemoryContext caller = MemoryContextSwitchTo(segment->context);
	int count = list_length(segment->visibility_cache);
	VisibleEntries *visible;
	int at = 0;

	while (at < count && at < CACHED_CALLERS - 1 &&
		   ((VisibleEntries *) list_nth(segment->visibility_cache, at))->rights != rights)
		at++;
	if (at < count)
	{
		visible = list_nth(segment->visibility_cache, at);
		for (; at > 0; at--)
			lfirst(list_nth_cell(segment->visibility_cache, at)) =
				list_nth(segment->visibility_cache, at - 1);
		linitial(segment->visibility_cache) = visible;
	}
	else
	{
		visible = palloc0(sizeof(VisibleEntries));
		visible->states = palloc(PADDED(segment->header->entries));
		visible->granted = palloc(PADDED(segment->header->entries));
		segment->visibility_cache = lcons(visible, segment->visibility_cache);
	}
	MemoryContextSwitchTo(caller);
	return visible;
}

const VisibleEntries *
visible_entries(IndexSegment *segment, const Caller *caller)
{
	uint64 rights = caller_rights_version(caller);
	VisibleEntries *visible = cache_slot_for(segment, rights);

	Assert(rights != 0 && segment->revision != 0);
	/* Each version is cleared while its arrays are being filled, in case an error interrupts. */
	if (visible->rights != rights)
	{
		visible->rights = visible->revision = 0;
		find_granted(segment, caller, visible);
		visible->rights = rights;
	}
	if (visible->revision != segment->revision)
	{
		visible->revision = 0;
		hide_deleted(segment, visible);
		visible->revision = segment->revision;
	}
	return visible;
}
