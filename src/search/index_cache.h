/*
 * index_cache.h
 *		Each backend's cache of the search index.
 */
#ifndef CATALOG_INDEX_CACHE_H
#define CATALOG_INDEX_CACHE_H

#include "search/interner.h"
#include "search/segment.h"

/* The index as one snapshot sees it, including the changes that are still queued. */
typedef struct IndexSnapshot
{
	List *segments;	 /* of IndexSegment; each entry is live in exactly one */
	Interner values; /* numbers facet values across the segments, for facets.c */
} IndexSnapshot;

/* Bring the cache up to date with the active snapshot.  The result lasts until the next call. */
extern IndexSnapshot *index_cache_open(void);

/* Give this process only its equal share of catalog.search_cache. */
extern void index_cache_share_among(int processes);

/* Unload pages until the rest fit catalog.search_cache.  Pointers into images become invalid. */
extern void index_cache_trim(void);

#endif
