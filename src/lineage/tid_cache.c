/*
 * tid_cache.c
 *		A backend's cache of the tuple id at which it last found each lineage node.
 *
 * The cache is set-associative.  A node's id is a hash already, so its low bits choose the set
 * and its high bits are the tag.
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

/* This is 2 MiB, but a process gets memory only for the pages that it writes. */
static CachedTid cache[SETS][WAYS];

/* Return this id's entry, or else a free one, or else the one to evict. */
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

	Assert(ItemPointerIsValid(&tid));
	*entry = (CachedTid){tag, tid};
}
