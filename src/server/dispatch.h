/*
 * dispatch.h
 *		Sending an HTTP worker's requests to executor processes, and collecting their responses.
 */
#ifndef CATALOG_DISPATCH_H
#define CATALOG_DISPATCH_H

#include "server/hang_up.h"
#include "server/message.h"

/* While there are requests, call dispatch_poll at least this often. */
#define DISPATCH_TICK_MS 25

typedef void (*DispatchCallback)(void *argument, ServerResponse response);

/*
 * Queue a request for an executor. dispatch_poll later calls the callback exactly once. The
 * request, the watch and the current memory context must last until then, and the response is
 * allocated in that context.
 */
extern void dispatch_submit(ServerRequest *request, RequestQueue queue, HangUpWatch *watch,
							DispatchCallback callback, void *argument);

/*
 * Advance every queued request without waiting, and return whether any is left. The latch is set
 * when an executor has done something.
 */
extern bool dispatch_poll(void);

/* Return how many requests wait for an executor. */
extern int dispatch_waiting_count(void);

#endif
