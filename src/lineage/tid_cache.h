/*
 * tid_cache.h
 *		A backend's cache of the tuple id at which it last found each lineage node.
 *
 * Without it, a traversal of the lineage graph spends a third of its time descending the index
 * of nodes.  A cached tuple id is only a hint: the caller checks the row that it leads to, so
 * the cache needs no invalidation.
 */
#ifndef CATALOG_TID_CACHE_H
#define CATALOG_TID_CACHE_H

#include "storage/itemptr.h"

/* Return the node's cached tuple id, or NULL. */
extern ItemPointer tid_cache_get(int64 id);
extern void tid_cache_put(int64 id, ItemPointerData tid);

#endif
