/*
 * view.h
 *		The index as the active snapshot has it.
 */
#ifndef CATALOG_INDEX_CACHE_H
#define CATALOG_INDEX_CACHE_H

#include "search/interner.h"
#include "search/segment.h"

typedef struct IndexSnapshot
{
	List *segments;	 /* each entry is live in one of them */
	Interner values; /* of facets, across the segments */
} IndexSnapshot;

/* It is the backend's own, and lasts until the next call. */
extern IndexSnapshot *index_cache_open(void);

#endif
