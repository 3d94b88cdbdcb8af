/*
 * pool.h
 *		A worker's requests that wait for an executor, or are with one.
 */
#ifndef CATALOG_POOL_H
#define CATALOG_POOL_H

#include "server/message.h"

typedef void (*PoolCallback)(void *argument, Response response);

/*
 * The callback comes from pool_tend, exactly once.  The current memory context
 * must last until then, and the response is in it.
 */
extern void pool_submit(Request *request, Lane lane, pgsocket client, PoolCallback callback,
						void *argument);

/* Do what can be done without waiting.  The latch is set when there is more. */
extern void pool_tend(void);

#endif
