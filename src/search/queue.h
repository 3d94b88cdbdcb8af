/*
 * queue.h
 *		Telling search what has changed.
 *
 * Whoever writes something that is indexed says so here, in the same transaction.
 * That adds one row to a queue and waits for nobody.
 */
#ifndef CATALOG_QUEUE_H
#define CATALOG_QUEUE_H

#include "search/keys.h"

typedef enum Extent
{
	EXTENT_ENTRIES, /* only the entries themselves */
	EXTENT_MEMBERS, /* and, of terms and domains, the entries that carry them */
	EXTENT_INDEX	/* the entries, and the whole index is to be built anew */
} Extent;

/* This definition's indexed values changed. */
extern void search_definition_changed(int64 definition_id);

/* The same for many entries: by key, or by stored reference as the active snapshot finds them. */
extern void search_keys_changed(const Keys *keys, Extent extent);
extern void search_refs_changed(const List *refs, Extent extent);

/*
 * A transaction that queued much indexes it as it commits.  This does that now,
 * for one that is about to take a lock which other commits wait for.
 */
extern void search_before_commit(void);

#endif
