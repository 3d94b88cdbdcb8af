/*
 * definition_locks.c
 *		Keeping the deletion of a definition apart from the writers that link to it.
 *
 * A lock for each definition could fill the lock table, so definitions are hashed into buckets, and
 * a writer shares the lock of each bucket that it uses.  A deletion waits until nobody else holds
 * its bucket, locks the definition's name, and frees the bucket again.  Writers then wait only if
 * they use that name.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "storage/lmgr.h"

#include "base/string_map.h"
#include "curation/definition_locks.h"
#include "db/name_locks.h"
#include "text/utf8.h"

#define BUCKETS 32

/* The names in a bucket are references in lower case. */
typedef struct Bucket
{
	List *used;
	List *deleted;
} Bucket;

struct DefinitionLocks
{
	MemoryContext context;
	bool uses_all;
	StringMap *known_uses; /* the names that have been added to a list "used" */
	Bucket buckets[BUCKETS];
};

DefinitionLocks *
definition_locks_begin(void)
{
	DefinitionLocks *locks = palloc0(sizeof(DefinitionLocks));

	locks->context = CurrentMemoryContext;
	locks->known_uses = map_create();
	return locks;
}

/* Letter case is ignored, because a writer locks a tag before it knows how that is spelled. */
static void
add_name(DefinitionLocks *locks, const char *ref, bool is_deleted)
{
	char *name = utf8_lower(ref);
	Bucket *bucket =
		&locks->buckets[hash_bytes((const unsigned char *) name, (int) strlen(name)) % BUCKETS];
	MemoryContext caller = MemoryContextSwitchTo(locks->context);

	if (is_deleted)
		bucket->deleted = lappend(bucket->deleted, pstrdup(name));
	else if (map_get(locks->known_uses, name) == NULL)
	{
		bucket->used = lappend(bucket->used, pstrdup(name));
		map_put(locks->known_uses, llast(bucket->used), bucket);
	}
	MemoryContextSwitchTo(caller);
}

void
definition_locks_add_use(DefinitionLocks *locks, const char *ref)
{
	if (ref == NULL)
		locks->uses_all = true;
	else
		add_name(locks, ref, false);
}

void
definition_locks_add_deletion(DefinitionLocks *locks, const char *ref)
{
	add_name(locks, ref, true);
}

/* Return another open transaction that has deleted a definition that we want from this bucket. */
static TransactionId
find_deleter(const DefinitionLocks *locks, int32 id)
{
	const List *names = list_concat_copy(locks->buckets[id].used, locks->buckets[id].deleted);
	TransactionId deleter = InvalidTransactionId;

	if (locks->uses_all)
		return name_holder(LOCK_DEFINITIONS, id, NULL);
	for (int i = 0; i < list_length(names) && !TransactionIdIsValid(deleter); i++)
		deleter = name_holder(LOCK_DEFINITIONS, id, list_nth(names, i));
	return deleter;
}

/*
 * Lock a bucket at a time when nobody else is deleting what we want from it.  A deletion never
 * joins the lock's queue, because all users of the bucket would wait behind it.
 */
static void
enter_bucket(const DefinitionLocks *locks, int32 id, bool is_exclusive)
{
	for (;;)
	{
		TransactionId deleter;

		if (!is_exclusive)
			lock_share(LOCK_DEFINITIONS, id);
		while (is_exclusive && !lock_try(LOCK_DEFINITIONS, id))
			lock_await_holders(LOCK_DEFINITIONS, id);

		deleter = find_deleter(locks, id);
		if (!TransactionIdIsValid(deleter))
			return;
		if (is_exclusive)
			lock_release(LOCK_DEFINITIONS, id);
		else
			lock_release_share(LOCK_DEFINITIONS, id);
		XactLockTableWait(deleter, NULL, NULL, XLTW_None);
	}
}

/* Buckets are taken in order, so that two single calls cannot deadlock. */
bool
definition_locks_take(DefinitionLocks *locks)
{
	bool has_locked = false;

	for (int32 id = 0; id < BUCKETS; id++)
	{
		Bucket *bucket = &locks->buckets[id];
		bool is_used = locks->uses_all || bucket->used != NIL;

		if (!is_used && bucket->deleted == NIL)
			continue;
		enter_bucket(locks, id, bucket->deleted != NIL);
		if (bucket->deleted != NIL)
		{
			names_lock(LOCK_DEFINITIONS, id, bucket->deleted);
			if (is_used)
				lock_share(LOCK_DEFINITIONS, id);
			lock_release(LOCK_DEFINITIONS, id);
		}
		*bucket = (Bucket){0};
		has_locked = true;
	}
	locks->uses_all = false;
	return has_locked;
}
