/*
 * dispatch.h
 *		Sending an HTTP worker's requests to executor processes, and collecting their responses.
 */
#ifndef CATALOG_DISPATCH_H
#define CATALOG_DISPATCH_H

#include "server/message.h"

typedef void (*DispatchCallback)(void *argument, ServerResponse response);

/*
 * Queue a request for an executor. dispatch_poll later calls the callback exactly once. The
 * request and the current memory context must last until then, and the response is allocated
 * in that context.
 */
extern void dispatch_submit(ServerRequest *request, RequestQueue queue, pgsocket client,
							DispatchCallback callback, void *argument);

/* Advance every queued request without waiting. The latch is set when there is more to do. */
extern void dispatch_poll(void);

#endif
