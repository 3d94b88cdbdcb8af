/*
 * places.c
 *		Where this process last found the row of each node.
 */
#include "postgres.h"

#include "lineage/tid_cache.h"

#define SETS 65536
#define WAYS 4

typedef struct CachedTid
{
	uint16 tag;
	ItemPointerData tid;
} CachedTid;

/* 2 MiB, of which a process pays only for the pages that it writes.  An id is a hash already. */
static CachedTid cache[SETS][WAYS];

/* The entry of this id, or else a free one, or else the one to give up. */
static CachedTid *
entry_for(int64 id, uint16 *tag)
{
	uint64 bits = (uint64) id;
	CachedTid *set = cache[bits % SETS];

	*tag = (uint16) (bits >> 48);
	for (int i = 0; i < WAYS; i++)
	{
		if (set[i].tag == *tag || !ItemPointerIsValid(&set[i].tid))
			return &set[i];
	}
	return &set[*tag % WAYS];
}

ItemPointer
tid_cache_get(int64 id)
{
	uint16 tag;
	CachedTid *entry = entry_for(id, &tag);

	return entry->tag == tag && ItemPointerIsValid(&entry->tid) ? &entry->tid : NULL;
}

void
tid_cache_put(int64 id, ItemPointerData tid)
{
	uint16 tag;
	CachedTid *entry = entry_for(id, &tag);

	*entry = (CachedTid){tag, tid};
}
