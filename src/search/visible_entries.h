/*
 * visible_entries.h
 *		Which entries of a segment are visible to the caller.
 */
#ifndef CATALOG_VISIBLE_ENTRIES_H
#define CATALOG_VISIBLE_ENTRIES_H

#include "authz/caller.h"
#include "search/segment.h"

typedef struct VisibleEntries
{
	/* Each entry's byte of SECTION_STATES, but 0 if the entry is hidden or deleted. */
	uint8 *states;
	CorpusStats stats[2]; /* of the visible entries: the present, and the removed */
} VisibleEntries;

/* The caller of one search.  Set "caller", and leave the rest zero. */
typedef struct SearchCaller
{
	const Caller *caller;
	bool has_granted_keys;
	EntryKeys granted_keys; /* of the datasets that are granted singly, sorted */
} SearchCaller;

/* The result is cached with the segment, and is valid until the next search. */
extern const VisibleEntries *visible_entries(IndexSegment *segment, SearchCaller *searcher);

#endif
