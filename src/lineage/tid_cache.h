/*
 * places.h
 *		Where this process last found the row of each node.
 *
 * A walk spends a third of its time descending the index of nodes.  A place is
 * only a hint: its user checks the row there, so nothing has to outdate it.
 */
#ifndef CATALOG_TID_CACHE_H
#define CATALOG_TID_CACHE_H

#include "storage/itemptr.h"

/* NULL if none is known. */
extern ItemPointer tid_cache_get(int64 id);
extern void tid_cache_put(int64 id, ItemPointerData tid);

#endif
