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
 */
extern ServerResponse serve(ServerRequest *request, RequestQueue queue);

/* Check only the token and its rate limit. The status is 0 unless the request is refused. */
extern ServerResponse serve_check_token(ServerRequest *request);

#endif
