/*
 * fairness.c
 *		The rules by which queues and roles share the executors.
 *
 * A queue may use all executors but one, so that it cannot block the others. Within that limit, a
 * role may use executors that nobody else wants. When somebody does, a read or a write can be
 * displaced: it is rolled back, and waits to run again. A call to a source cannot be, because the
 * source may have acted on it. So a role gets fewer executors for those in the first place.
 *
 * The tokens of one role share that role's executors by the same rules.
 *
 * These functions only look at a copy of the slots. dispatch.c acts on their answers.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "server/fairness.h"

/* Only a request that has run this long is displaced for its sender's share. Most end sooner. */
#define MIN_RUN_MS 250

/*
 * A request may wait for a lock for as long as it had worked before, within these bounds, so that
 * little work is thrown away. A request that has itself met a lock will probably meet it again, so
 * others give way to it later.
 */
#define MIN_LOCK_WAIT_MS 100
#define MIN_LOCK_WAIT_FOR_LOCKED_MS 500
#define MAX_LOCK_WAIT_MS 2000

static bool
is_same_use(ExecutorUse a, ExecutorUse b)
{
	return a.queue == b.queue && is_same_sender(a.sender, b.sender);
}

static bool
is_promised(const ExecutorSlot *slot, TimestampTz now)
{
	return is_in_use(slot->promised) && now < slot->promised_until;
}

/* A promised slot counts for the use that it is promised to. */
static ExecutorUse
use_of(const ExecutorSlot *slot, TimestampTz now)
{
	return is_promised(slot, now) ? slot->promised : slot->running;
}

int
fairness_lead(const ExecutorTable *table, Sender a, Sender b, TimestampTz now)
{
	int lead = 0;

	for (int i = 0; i < setting_http_executors; i++)
	{
		ExecutorUse use = use_of(&table->slots[i], now);

		if (!is_in_use(use))
			continue;
		if (a.role != b.role)
			lead += (use.sender.role == a.role) - (use.sender.role == b.role);
		else
			lead += is_same_sender(use.sender, a) - is_same_sender(use.sender, b);
	}
	return lead;
}

/* Return how many executors call a source for this role. */
static int
source_calls_of(const ExecutorTable *table, Oid role, TimestampTz now)
{
	int count = 0;

	for (int i = 0; i < setting_http_executors; i++)
	{
		ExecutorUse use = use_of(&table->slots[i], now);

		count += use.queue == QUEUE_SOURCE && use.sender.role == role;
	}
	return count;
}

/* A role leaves one executor of the source queue to other roles, but may always have two. */
static bool
exceeds_source_share(const ExecutorTable *table, ExecutorUse use, TimestampTz now)
{
	return use.queue == QUEUE_SOURCE &&
		   source_calls_of(table, use.sender.role, now) >= Max(setting_http_executors - 2, 2);
}

/*
 * Has the queue got all the executors that it may have? With three executors, one role's two calls
 * fill the source queue and cannot be displaced. Another role's call may then have the last one.
 */
static bool
is_queue_full(const ExecutorTable *table, ExecutorUse use, TimestampTz now)
{
	int count = 0;
	Oid role = InvalidOid;

	for (int i = 0; i < setting_http_executors; i++)
	{
		ExecutorUse other = use_of(&table->slots[i], now);

		if (other.queue != use.queue)
			continue;
		count++;
		role = other.sender.role;
	}
	if (use.queue == QUEUE_SOURCE && count > 1 && role != use.sender.role &&
		source_calls_of(table, role, now) == count)
		return false;
	return count >= setting_http_executors - 1;
}

/* Return the slot that is promised to this use, or -1. */
static int
find_promised(const ExecutorTable *table, ExecutorUse use, TimestampTz now)
{
	for (int i = 0; i < setting_http_executors; i++)
	{
		if (is_promised(&table->slots[i], now) && is_same_use(table->slots[i].promised, use))
			return i;
	}
	return -1;
}

int
fairness_find_idle(const ExecutorTable *table, ExecutorUse use, TimestampTz now)
{
	int promised = find_promised(table, use, now);

	if (promised >= 0 && !is_in_use(table->slots[promised].running))
		return promised;
	if (is_queue_full(table, use, now) || exceeds_source_share(table, use, now))
		return -1;

	/* Prefer the first executors, whose caches are the most likely to be filled. */
	for (int i = 0; i < setting_http_executors; i++)
	{
		if (table->slots[i].process != NULL && !is_in_use(use_of(&table->slots[i], now)))
			return i;
	}
	return -1;
}

/*
 * Has the executor waited too long for a lock? Its PGPROC is read without a lock, since a wrong
 * answer only costs a retry. PostgreSQL leaves waitStart set after a wait that was cancelled.
 */
static bool
is_stuck_on_lock(const ExecutorSlot *slot, long min_wait_ms, TimestampTz now)
{
	TimestampTz since = (TimestampTz) pg_atomic_read_u64(&slot->process->waitStart);
	long worked_ms = TimestampDifferenceMilliseconds(slot->started_at, since);

	return slot->process->waitLock != NULL && since >= slot->started_at &&
		   TimestampDifferenceMilliseconds(since, now) >=
			   Min(Max(worked_ms, min_wait_ms), MAX_LOCK_WAIT_MS);
}

int
fairness_find_displaced(const ExecutorTable *table, ExecutorUse use, bool was_locked,
						TimestampTz now, StopReason *reason)
{
	bool needs_own_queue = is_queue_full(table, use, now);
	int newest = -1;

	if (find_promised(table, use, now) >= 0 || exceeds_source_share(table, use, now))
		return -1;

	for (int i = 0; i < setting_http_executors; i++)
	{
		const ExecutorSlot *slot = &table->slots[i];
		RequestQueue queue = slot->running.queue;

		if ((queue != QUEUE_READ && queue != QUEUE_WRITE) || slot->stop != STOP_NONE ||
			(needs_own_queue && queue != use.queue))
			continue;
		if (is_stuck_on_lock(slot, was_locked ? MIN_LOCK_WAIT_FOR_LOCKED_MS : MIN_LOCK_WAIT_MS,
							 now))
		{
			*reason = STOP_LOCKED;
			return i;
		}

		/* With a lead of only one executor, the two senders would displace each other in turn. */
		if ((newest < 0 || slot->started_at > table->slots[newest].started_at) &&
			fairness_lead(table, slot->running.sender, use.sender, now) >= 2)
			newest = i;
	}

	/* Only the newest request is displaced, so that a sender's oldest one comes to its end. */
	if (newest < 0 || !TimestampDifferenceExceeds(table->slots[newest].started_at, now, MIN_RUN_MS))
		return -1;
	*reason = STOP_OVER_SHARE;
	return newest;
}
