/*
 * serve.h
 *		Running a request in one transaction, as its token's role.
 */
#ifndef CATALOG_SERVE_H
#define CATALOG_SERVE_H

#include "server/message.h"

/*
 * Run a request with the limits of this queue. An error becomes the response, which is in
 * the current memory context. A status of 0 asks to be run again, in the queue given.
 * This sets the request's role, if it gets that far.
 */
extern ServerResponse serve(ServerRequest *request, RequestQueue queue);

/*
 * Check only the token and its rate limit, and set the request's role. Unless the request is
 * refused, the status is 0, and the queue is the one in which an executor would run it.
 */
extern ServerResponse serve_identify(ServerRequest *request);

/*
 * For an executor, after a request: store the calls to a source whose records were rolled back with
 * it. Each takes a transaction of its own.
 */
extern void serve_lost_calls(void);

#endif
