/*
 * attempt.h
 *		Trying a request in the HTTP worker itself, or finding the queue that it needs.
 */
#ifndef CATALOG_ATTEMPT_H
#define CATALOG_ATTEMPT_H

#include "server/routes.h"

/*
 * Check the request's token without running it, and set its role. Returns a refusal, or a status of
 * 0 and the queue in which an executor would run it. The role stays unknown if the tables of tokens
 * are locked.
 */
extern ServerResponse attempt_to_identify(ServerRequest *request, const RouteMatch *match);

/*
 * Return the response, or a status of 0 and the queue that the request needs. That is QUEUE_QUICK
 * if its role may not start a request now (see shares.h), and it should be tried again later.
 */
extern ServerResponse attempt_to_answer(ServerRequest *request, const RouteMatch *match);

#endif
