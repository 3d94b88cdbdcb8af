/*
 * queue.h
 *		Queuing changed entries for the search index.
 *
 * Code that changes anything searchable calls one of these in the same transaction.  That
 * inserts one row into search_queue, and never waits for another writer.
 */
#ifndef CATALOG_QUEUE_H
#define CATALOG_QUEUE_H

#include "search/keys.h"

/* What a row of the queue asks to have indexed again.  These values are stored. */
typedef enum QueueScope
{
	SCOPE_ENTRIES,			   /* the entries that it names */
	SCOPE_ENTRIES_AND_MEMBERS, /* also the entries that link to a named term or domain */
	SCOPE_WHOLE_INDEX		   /* the named entries, and soon a rebuild of the index */
} QueueScope;

/* Queue one definition or page. */
extern void search_definition_changed(int64 definition_id);

/* Queue entries by key, or by stored reference as the active snapshot finds them. */
extern void search_keys_changed(const EntryKeys *keys, QueueScope scope);
extern void search_refs_changed(const List *refs, QueueScope scope);

/*
 * Do now the indexing that this transaction would do as it commits.  Call this before taking a
 * lock that other commits wait for, so that they do not wait for the indexing too.
 */
extern void search_before_commit(void);

#endif
