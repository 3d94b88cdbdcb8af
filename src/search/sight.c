/*
 * sight.c
 *		Which entries of a segment the caller sees.
 *
 * All that a search counts, it counts through these states, so a hidden entry is
 * as if it had never been indexed.  authz is asked about each space, and about single
 * datasets only where a space is granted in part.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "search/entry.h"
#include "search/sight.h"

/* A pooled connection serves many roles in turn. */
#define KEPT_SIGHTS 8

typedef enum Verdict
{
	SEES_ALL,
	SEES_SOME,
	SEES_NONE
} Verdict;

static const char *
value_in_set(Segment *segment, uint32 set, Facet facet)
{
	uint32 count;
	const uint32 *members = segment_set(segment, set, &count);

	for (uint32 i = 0; i < count; i++)
	{
		Span value = segment_listed(segment, SECTION_VALUES, members[i]);

		if (FACET_OF(value.text) == facet)
			return span_copy(value).text + 1;
	}
	return NULL;
}

/* Sets of labels have no connection either, and no entry has one as its place. */
static Verdict
judge_place(Segment *segment, uint32 set, const Caller *caller)
{
	const char *connection = value_in_set(segment, set, FACET_CONNECTION);
	const char *space;

	if (connection == NULL)
		return caller_may_anywhere(caller, NULL) ? SEES_ALL : SEES_NONE;
	if (caller_sees_all(caller, connection))
		return SEES_ALL;
	space = value_in_set(segment, set, FACET_SPACE_REF);
	if (space == NULL)
		return SEES_SOME;
	if (caller_level(caller, space) >= LEVEL_DISCOVER)
		return SEES_ALL;
	return caller_sees(caller, space) ? SEES_SOME : SEES_NONE;
}

static void
hide(uint8 *states, Census *censuses, uint32 entry, const Traits *traits)
{
	Census *census = &censuses[states[entry] == STATE_REMOVED];

	census->entries--;
	census->name_words -= traits->name_words;
	census->body_words -= traits->body_words;
	states[entry] = 0;
}

static void
find_granted(Segment *segment, const Caller *caller, Sight *sight)
{
	const Header *header = segment->header;
	MemoryContext scratch = scratch_begin();
	uint8 *verdicts = palloc(header->sets);
	bool sees_all = true;
	StringInfoData ref;

	memcpy(sight->granted, segment_section(segment, SECTION_STATES), PADDED(header->entries));
	memcpy(sight->granted_census, header->census, sizeof(header->census));
	for (uint32 i = 0; i < header->sets; i++)
	{
		CHECK_FOR_INTERRUPTS();
		verdicts[i] = judge_place(segment, i, caller);
		sees_all &= verdicts[i] == SEES_ALL;
	}

	initStringInfo(&ref);
	for (uint32 i = 0; i < header->entries && !sees_all; i++)
	{
		Verdict verdict = verdicts[SEGMENT_ITEM(segment, SECTION_GROUPS, Groups, i)->place];
		bool sees = verdict == SEES_ALL;

		if (verdict == SEES_SOME)
		{
			Span name = segment_listed(segment, SECTION_NAMES, i);

			resetStringInfo(&ref);
			appendBinaryStringInfo(&ref, name.text, name.length);
			sees = caller_sees(caller, ref.data);
		}
		if (!sees)
			hide(sight->granted, sight->granted_census, i,
				 SEGMENT_ITEM(segment, SECTION_TRAITS, Traits, i));
	}
	scratch_end(scratch);
}

static void
leave_out_dead(Segment *segment, Sight *sight)
{
	uint32 entries = segment->header->entries;

	memcpy(sight->states, sight->granted, PADDED(entries));
	memcpy(sight->census, sight->granted_census, sizeof(sight->census));
	for (uint32 first = 0; first < entries && segment->dead_count > 0; first += 8)
	{
		for (uint32 i = first; segment->dead[first / 8] != 0 && i < first + 8; i++)
		{
			if (segment_is_dead(segment, i) && sight->states[i] != 0)
				hide(sight->states, sight->census, i,
					 SEGMENT_ITEM(segment, SECTION_TRAITS, Traits, i));
		}
	}
}

/* The one for these rights, or else one to fill.  It becomes the first. */
static Sight *
take_sight(Segment *segment, uint64 rights)
{
	MemoryContext caller = MemoryContextSwitchTo(segment->context);
	int count = list_length(segment->sights);
	Sight *sight;
	int at = 0;

	while (at < count && at < KEPT_SIGHTS - 1 &&
		   ((Sight *) list_nth(segment->sights, at))->rights != rights)
		at++;
	if (at < count)
	{
		sight = list_nth(segment->sights, at);
		for (; at > 0; at--)
			lfirst(list_nth_cell(segment->sights, at)) = list_nth(segment->sights, at - 1);
		linitial(segment->sights) = sight;
	}
	else
	{
		sight = palloc0(sizeof(Sight));
		sight->states = palloc(PADDED(segment->header->entries));
		sight->granted = palloc(PADDED(segment->header->entries));
		segment->sights = lcons(sight, segment->sights);
	}
	MemoryContextSwitchTo(caller);
	return sight;
}

const Sight *
sight_of(Segment *segment, const Caller *caller)
{
	uint64 rights = caller_rights_version(caller);
	Sight *sight = take_sight(segment, rights);

	/* Each is marked good only once it is whole, for an error may come between. */
	if (sight->rights != rights)
	{
		sight->rights = sight->revision = 0;
		find_granted(segment, caller, sight);
		sight->rights = rights;
	}
	if (sight->revision != segment->revision)
	{
		sight->revision = 0;
		leave_out_dead(segment, sight);
		sight->revision = segment->revision;
	}
	return sight;
}
