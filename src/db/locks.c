/*
 * locks.c
 *		All the advisory locks that the extension takes.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/lock.h"

#include "base/compat.h"
#include "db/locks.h"

/*
 * The last field of our lock tags.  pg_advisory_lock and its relatives put 1 or 2 there, so no
 * user can take or block our locks.
 */
#define CATALOG_LOCK_SPACE 0x4341

static LOCKTAG
lock_tag(LockClass class, int32 id)
{
	LOCKTAG tag;

	Assert(class >= LOCK_SCHEDULE && OidIsValid(MyDatabaseId));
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
lock_try_share(LockClass class, int32 id)
{
	LOCKTAG tag = lock_tag(class, id);

	return LockAcquire(&tag, ShareLock, false, true) != LOCKACQUIRE_NOT_AVAIL;
}

bool
lock_is_shared_by_me(LockClass class, int32 id)
{
	LOCKTAG tag = lock_tag(class, id);

	return compat_lock_held_by_me(&tag, ShareLock);
}

void
lock_release(LockClass class, int32 id)
{
	LOCKTAG tag = lock_tag(class, id);

	Assert(lock_is_held_by_me(class, id));
	LockRelease(&tag, ExclusiveLock, false);
}

void
lock_release_share(LockClass class, int32 id)
{
	LOCKTAG tag = lock_tag(class, id);

	Assert(lock_is_shared_by_me(class, id));
	LockRelease(&tag, ShareLock, false);
}

void
lock_await_holders(LockClass class, int32 id)
{
	WaitForLockers(lock_tag(class, id), ExclusiveLock, false);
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
lock_is_held_by_me(LockClass class, int32 id)
{
	LOCKTAG tag = lock_tag(class, id);

	return compat_lock_held_by_me(&tag, ExclusiveLock);
}

bool
lock_is_awaited(LockClass class, int32 id)
{
	LOCKTAG tag = lock_tag(class, id);

	/* LockWaiterCount includes the holder. */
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

	/* No Assert that we hold it: a profiled view can run pg_advisory_unlock_all(). */
	LockRelease(&tag, ExclusiveLock, true);
}
