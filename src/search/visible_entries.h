/*
 * sight.h
 *		Which entries of a segment the caller sees.
 */
#ifndef CATALOG_VISIBLE_ENTRIES_H
#define CATALOG_VISIBLE_ENTRIES_H

#include "authz/caller.h"
#include "search/segment.h"

typedef struct VisibleEntries
{
	uint8 *states;		  /* as the segment has them, but 0 for an entry that is hidden or dead */
	CorpusStats stats[2]; /* of the others */
	uint8 *granted;		  /* the same before the dead are taken out */
	CorpusStats granted_stats[2];
	uint64 rights;
	uint64 revision;
} VisibleEntries;

/* It is kept with the segment, and lasts until the next search. */
extern const VisibleEntries *visible_entries(IndexSegment *segment, const Caller *caller);

#endif
