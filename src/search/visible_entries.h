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
	CorpusStats stats[2]; /* of the other entries: the present, and the removed */

	/* The same, but counting deleted entries, so that a deletion repeats no access check. */
	uint8 *granted;
	CorpusStats granted_stats[2];

	/* What the arrays were computed for; 0 while they are being computed. */
	uint64 rights;	 /* caller_rights_version */
	uint64 revision; /* of the segment's deletions */
} VisibleEntries;

/* The result is cached with the segment, and is valid until the next search. */
extern const VisibleEntries *visible_entries(IndexSegment *segment, const Caller *caller);

#endif
