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
 *
 * A pooled session or an HTTP worker serves many roles in turn. So a segment remembers what each
 * may see in a compact form, as runs of entries, and spells it out only for the current caller.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "search/entry.h"
#include "search/visible_entries.h"

/* A segment remembers callers in this many bytes for each of its entries, or in the minimum. */
#define CACHE_BYTES_PER_ENTRY 16
#define MIN_CACHE_BYTES (64 * 1024)

/*
 * A stored segment with more than this many entries for each of the caller's grants is matched with
 * the ids of the granted datasets. That avoids loading and checking the names of all its entries.
 */
#define ENTRIES_PER_GRANT 4

/* Consecutive entries, both ends included. */
typedef struct EntryRun
{
	uint16 first;
	uint16 last;
} EntryRun;

/* The entries that one caller may see, deleted ones included. */
typedef struct GrantedEntries
{
	CorpusStats stats[2];
	int run_count;
	EntryRun runs[FLEXIBLE_ARRAY_MEMBER];
} GrantedEntries;

typedef struct CachedCaller
{
	uint64 rights; /* caller_rights_version */
	uint64 used_at;
	GrantedEntries *granted;
} CachedCaller;

typedef struct VisibilityCache
{
	/* The last caller's entries, and the versions that they are for, or 0 during a change. */
	VisibleEntries current;
	uint64 rights;
	uint64 revision; /* of the segment's deletions */

	CachedCaller *callers;
	int count;
	int capacity;
	Size bytes;	  /* of all the callers */
	uint64 clock; /* the last used_at */
} VisibilityCache;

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

/* Add an entry to the statistics of its state, or with a sign of -1 subtract it. */
static void
count_entry(IndexSegment *segment, uint32 entry, int64 sign, CorpusStats *stats_by_state)
{
	uint8 state = *SEGMENT_ITEM(segment, SECTION_STATES, uint8, entry);
	const EntryFeatures *features = SEGMENT_ITEM(segment, SECTION_FEATURES, EntryFeatures, entry);
	CorpusStats *stats = &stats_by_state[state == STATE_REMOVED];

	Assert(state == STATE_PRESENT || state == STATE_REMOVED);
	stats->entries += sign;
	stats->name_words += sign * features->name_words;
	stats->body_words += sign * features->body_words;
	Assert(stats->entries >= 0);
}

static const EntryKeys *
granted_keys(SearchCaller *searcher)
{
	if (!searcher->has_granted_keys)
	{
		MemoryContext scratch = scratch_begin();

		keys_add_refs(&searcher->granted_keys, caller_granted_refs(searcher->caller, false));
		scratch_end(scratch);
		keys_sort(&searcher->granted_keys);
		searcher->has_granted_keys = true;
	}
	return &searcher->granted_keys;
}

/*
 * Is an entry among these sorted keys?  Entries must be asked about in ascending order, and *next
 * must start at 0.
 */
static bool
has_key_of(IndexSegment *segment, uint32 entry, const EntryKeys *keys, int64 *next)
{
	int64 key = *SEGMENT_ITEM(segment, SECTION_KEYS, int64, entry);

	while (*next < keys->count && keys->items[*next] < key)
		++*next;
	return *next < keys->count && keys->items[*next] == key;
}

static bool
can_see_name_of(IndexSegment *segment, uint32 entry, const Caller *caller, StringInfo buffer)
{
	TextSpan name = segment_list_item(segment, SECTION_NAMES, entry);

	resetStringInfo(buffer);
	appendBinaryStringInfo(buffer, name.text, name.length);
	return caller_can_see_ref(caller, buffer->data);
}

/* Add an entry that comes after all the others. */
static void
add_entry(IndexSegment *segment, uint32 entry, GrantedEntries *granted)
{
	if (granted->run_count > 0 && granted->runs[granted->run_count - 1].last + 1U == entry)
		granted->runs[granted->run_count - 1].last = entry;
	else
		granted->runs[granted->run_count++] = (EntryRun){entry, entry};
	count_entry(segment, entry, 1, granted->stats);
}

static Size
size_of_runs(uint32 count)
{
	return offsetof(GrantedEntries, runs) + count * sizeof(EntryRun);
}

/* Check the caller's access to all the segment's entries.  The result has room to spare. */
static GrantedEntries *
find_granted(IndexSegment *segment, SearchCaller *searcher)
{
	const SegmentHeader *header = segment->header;
	GrantedEntries *granted = palloc(size_of_runs(header->entries / 2 + 1));
	uint8 *visibilities = palloc(header->sets);
	bool occurs[NONE_VISIBLE + 1] = {false};
	const EntryKeys *keys = NULL;
	int64 next_key = 0;
	StringInfoData buffer;

	Assert(header->entries > 0);
	for (uint32 i = 0; i < header->sets; i++)
	{
		CHECK_FOR_INTERRUPTS();
		visibilities[i] = location_visibility(segment, i, searcher->caller);
		occurs[visibilities[i]] = true;
	}
	if (!occurs[SOME_VISIBLE] && !occurs[NONE_VISIBLE])
	{
		memcpy(granted->stats, header->stats, sizeof(header->stats));
		granted->run_count = 1;
		granted->runs[0] = (EntryRun){0, header->entries - 1};
		return granted;
	}

	if (occurs[SOME_VISIBLE] && segment->id != 0 &&
		(int) header->entries > ENTRIES_PER_GRANT * caller_grant_count(searcher->caller))
		keys = granted_keys(searcher);
	memset(granted, 0, size_of_runs(0));
	initStringInfo(&buffer);
	for (uint32 i = 0; i < header->entries; i++)
	{
		SetVisibility visibility =
			visibilities[SEGMENT_ITEM(segment, SECTION_SET_IDS, FacetSetIds, i)->location];
		bool is_visible = visibility == ALL_VISIBLE;

		if (visibility == SOME_VISIBLE)
			is_visible = keys != NULL ? has_key_of(segment, i, keys, &next_key)
									  : can_see_name_of(segment, i, searcher->caller, &buffer);
		if (is_visible)
			add_entry(segment, i, granted);
	}
	return granted;
}

static Size
bytes_of(const CachedCaller *caller)
{
	return sizeof(CachedCaller) + GetMemoryChunkSpace(caller->granted);
}

static void
forget_least_recent(VisibilityCache *cache)
{
	CachedCaller *oldest = cache->callers;

	for (int i = 1; i < cache->count; i++)
	{
		if (cache->callers[i].used_at < oldest->used_at)
			oldest = &cache->callers[i];
	}
	cache->bytes -= bytes_of(oldest);
	pfree(oldest->granted);
	*oldest = cache->callers[--cache->count];
}

/* Check the caller's access, and remember the result. */
static const GrantedEntries *
add_caller(IndexSegment *segment, SearchCaller *searcher)
{
	VisibilityCache *cache = segment->visibility_cache;
	CachedCaller added = {caller_rights_version(searcher->caller), ++cache->clock, NULL};
	const GrantedEntries *found;
	MemoryContext scratch;

	while (cache->bytes > Max(MIN_CACHE_BYTES, segment->header->entries * CACHE_BYTES_PER_ENTRY))
		forget_least_recent(cache);
	if (cache->count == cache->capacity)
	{
		cache->callers = repalloc(cache->callers, sizeof(CachedCaller) * cache->capacity * 2);
		cache->capacity *= 2;
	}

	/* The keys serve the search's other segments too, so they must outlive the scratch context. */
	if (searcher->granted_keys.items == NULL)
		searcher->granted_keys = keys_begin();
	scratch = scratch_begin();
	found = find_granted(segment, searcher);
	added.granted = memcpy(MemoryContextAlloc(segment->context, size_of_runs(found->run_count)),
						   found, size_of_runs(found->run_count));
	scratch_end(scratch);

	cache->callers[cache->count++] = added;
	cache->bytes += bytes_of(&added);
	return added.granted;
}

static const GrantedEntries *
granted_entries(IndexSegment *segment, SearchCaller *searcher)
{
	VisibilityCache *cache = segment->visibility_cache;
	uint64 rights = caller_rights_version(searcher->caller);

	for (int i = 0; i < cache->count; i++)
	{
		if (cache->callers[i].rights != rights)
			continue;
		cache->callers[i].used_at = ++cache->clock;
		return cache->callers[i].granted;
	}
	return add_caller(segment, searcher);
}

/* Fill *visible with the granted entries that are not deleted. */
static void
spell_out(IndexSegment *segment, const GrantedEntries *granted, VisibleEntries *visible)
{
	const uint8 *states = segment_section(segment, SECTION_STATES);

	memset(visible->states, 0, PADDED(segment->header->entries));
	memcpy(visible->stats, granted->stats, sizeof(visible->stats));
	for (int i = 0; i < granted->run_count; i++)
	{
		EntryRun run = granted->runs[i];

		if (run.first == run.last)
			visible->states[run.first] = states[run.first];
		else
			memcpy(visible->states + run.first, states + run.first, run.last - run.first + 1);
		for (uint32 entry = run.first; entry <= run.last && segment->deleted_count > 0; entry++)
		{
			/* Skip the rest of a byte of the bitmap that is all zero. */
			if (segment->deleted[entry / 8] == 0)
				entry |= 7;
			else if (segment_is_deleted(segment, entry))
			{
				visible->states[entry] = 0;
				count_entry(segment, entry, -1, visible->stats);
			}
		}
	}
}

static VisibilityCache *
create_cache(const IndexSegment *segment)
{
	VisibilityCache *cache = MemoryContextAllocZero(segment->context, sizeof(VisibilityCache));

	cache->current.states = MemoryContextAlloc(segment->context, PADDED(segment->header->entries));
	cache->capacity = 4;
	cache->callers = MemoryContextAlloc(segment->context, cache->capacity * sizeof(CachedCaller));
	return cache;
}

const VisibleEntries *
visible_entries(IndexSegment *segment, SearchCaller *searcher)
{
	uint64 rights = caller_rights_version(searcher->caller);
	VisibilityCache *cache;

	Assert(rights != 0 && segment->revision != 0);
	if (segment->visibility_cache == NULL)
		segment->visibility_cache = create_cache(segment);
	cache = segment->visibility_cache;
	if (cache->rights != rights || cache->revision != segment->revision)
	{
		cache->rights = cache->revision = 0;
		spell_out(segment, granted_entries(segment, searcher), &cache->current);
		cache->rights = rights;
		cache->revision = segment->revision;
	}
	return &cache->current;
}
