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

	/*
	 * Like "states" and "stats", but with only the hidden entries left out. When more entries are
	 * deleted, those two are computed again from these, without another access check.
	 */
	uint8 *granted;
	CorpusStats granted_stats[2];

	/* The versions that the arrays were computed from. Each is 0 during its computation. */
	uint64 rights;	 /* caller_rights_version */
	uint64 revision; /* of the segment's deletions */
} VisibleEntries;

/* The result is cached with the segment, and is valid until the next search. */
extern const VisibleEntries *visible_entries(IndexSegment *segment, const Caller *caller);

#endif
