/*
 * sight.h
 *		Which entries of a segment the caller sees.
 */
#ifndef CATALOG_SIGHT_H
#define CATALOG_SIGHT_H

#include "authz/caller.h"
#include "search/segment.h"

typedef struct Sight
{
	uint8 *states;	  /* as the segment has them, but 0 for an entry that is hidden or dead */
	Census census[2]; /* of the others */
	uint8 *granted;	  /* the same before the dead are taken out */
	Census granted_census[2];
	uint64 rights;
	uint64 revision;
} Sight;

/* It is kept with the segment, and lasts until the next search. */
extern const Sight *sight_of(Segment *segment, const Caller *caller);

#endif
