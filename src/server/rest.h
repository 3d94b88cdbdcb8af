/*
 * rest.h
 *		Running a matched route: building its arguments, and calling its SQL function.
 */
#ifndef CATALOG_REST_H
#define CATALOG_REST_H

#include "server/routes.h"

/* Call this in a transaction, which runs as the token's role if the route needs a token. */
extern ServerResponse rest_answer(const ServerRequest *request, const RouteMatch *match);

/*
 * Return the earliest queue in which a route that needs a token can run. For MCP that depends on
 * the body, so the result is QUEUE_QUICK.
 */
extern RequestQueue rest_queue(const RouteMatch *match);

#endif
