/*
 * locks.c
 *		Our advisory locks, all of them.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/lock.h"

#include "db/locks.h"

/* SQL's advisory locks have 1 or 2 in this field, so no user can take or block ours. */
#define CATALOG_LOCK_SPACE 0x4341

static LOCKTAG
lock_tag(LockClass class, int32 id)
{
	LOCKTAG tag;

	SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, class, id, CATALOG_LOCK_SPACE);
	return tag;
}

static bool
acquire(LockClass class, int32 id, bool for_session, bool only_if_free)
{
	LOCKTAG tag = lock_tag(class, id);

	return LockAcquire(&tag, ExclusiveLock, for_session, only_if_free) != LOCKACQUIRE_NOT_AVAIL;
}

void
lock_wait(LockClass class, int32 id)
{
	acquire(class, id, false, false);
}

void
lock_share(LockClass class, int32 id)
{
	LOCKTAG tag = lock_tag(class, id);

	LockAcquire(&tag, ShareLock, false, false);
}

bool
lock_try(LockClass class, int32 id)
{
	return acquire(class, id, false, true);
}

bool
lock_is_held(LockClass class, int32 id)
{
	LOCKTAG tag = lock_tag(class, id);

	if (LockAcquire(&tag, ShareLock, false, true) == LOCKACQUIRE_NOT_AVAIL)
		return true;
	LockRelease(&tag, ShareLock, false);
	return false;
}

bool
lock_is_awaited(LockClass class, int32 id)
{
	LOCKTAG tag = lock_tag(class, id);

	/* The count includes the holder. */
	return LockWaiterCount(&tag) > 1;
}

void
lock_wait_session(LockClass class, int32 id)
{
	acquire(class, id, true, false);
}

bool
lock_try_session(LockClass class, int32 id)
{
	return acquire(class, id, true, true);
}

void
lock_release_session(LockClass class, int32 id)
{
	LOCKTAG tag = lock_tag(class, id);

	LockRelease(&tag, ExclusiveLock, true);
}
