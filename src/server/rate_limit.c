/*
 * rate_limit.c
 *		The limit on how many requests a token may make a second, over all HTTP processes.
 */
#include "postgres.h"

#include "storage/spin.h"
#include "utils/timestamp.h"

#include "db/shared_memory.h"
#include "server/rate_limit.h"
#include "server/settings.h"

/* A token's bucket is its id modulo this. Ids are consecutive, so active tokens seldom collide. */
#define RATE_BUCKETS 4096
#define BURST_USECS (2 * USECS_PER_SEC)

/*
 * The rate limit of one token. Each request moves paid_until forward by a second divided by
 * the limit. A request is refused while paid_until is BURST_USECS or more ahead of the
 * clock.
 */
typedef struct RateBucket
{
	int64 token_id;
	TimestampTz paid_until;
} RateBucket;

typedef struct SharedRates
{
	slock_t mutex;
	RateBucket buckets[RATE_BUCKETS];
} SharedRates;

static SharedRates *shared;

static void
initialize_shared(void *area)
{
	shared = area;
	SpinLockInit(&shared->mutex);
}

void
rate_limit_install(void)
{
	shared_memory_reserve("catalog http rates", sizeof(SharedRates), initialize_shared);
}

bool
rate_limit_charge(int64 token_id)
{
	RateBucket *bucket = &shared->buckets[token_id % RATE_BUCKETS];
	TimestampTz now;
	bool allowed;

	if (setting_http_rate_limit == 0)
		return true;

	now = GetCurrentTimestamp();
	SpinLockAcquire(&shared->mutex);

	/* Start afresh for another token, after a pause, or when the clock was set back. */
	if (bucket->token_id != token_id || bucket->paid_until < now ||
		bucket->paid_until > now + 2 * BURST_USECS)
		*bucket = (RateBucket){token_id, now};
	allowed = bucket->paid_until < now + BURST_USECS;
	if (allowed)
		bucket->paid_until += USECS_PER_SEC / setting_http_rate_limit;
	SpinLockRelease(&shared->mutex);
	return allowed;
}
