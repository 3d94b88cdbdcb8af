/*
 * routes.h
 *		The table of HTTP routes, and finding the route of a request.
 */
#ifndef CATALOG_ROUTES_H
#define CATALOG_ROUTES_H

#include "server/message.h"
#include "server/target.h"

/* How a route is answered; see rest_answer. */
typedef enum RouteHandler
{
	/* The first three need no token. They must stay first: route_needs_token relies on that. */
	HANDLE_HEALTH,
	HANDLE_READINESS,
	HANDLE_OPENAPI,

	HANDLE_FUNCTION,	/* call the route's function with the placeholder, query and body */
	HANDLE_IMPORT,		/* the same, but answer 202 and let the call go on as a job */
	HANDLE_EVENT,		/* the same, for a body that holds lineage events */
	HANDLE_TRINO_EVENT, /* the same, but leave out the plans of the event while it arrives */
	HANDLE_DOWNLOAD,	/* the same, but send the result as a file */
	HANDLE_METRICS,		/* send the server's metrics and the function's as Prometheus text */
	HANDLE_VIEW,		/* page through the view that the placeholder names */
	HANDLE_RPC,			/* call the public function that the placeholder names */
	HANDLE_MCP			/* answer a message of the Model Context Protocol */
} RouteHandler;

typedef struct Route
{
	const char *method;
	const char *path; /* with at most one {placeholder} */
	RouteHandler handler;
	int status;		  /* the HTTP status of a success */
	const char *name; /* its function in catalog_http, if any, and the basis of its operationId */
} Route;

/* Every route.  The last element has a NULL method. */
extern const Route routes[];

/* A request's route and its parsed URL. */
typedef struct RouteMatch
{
	const Route *route; /* NULL for a file of the portal */
	RequestParameter
		placeholder; /* such as id=7 for {id}; its name is NULL if the route has none */
	RequestTarget target;
} RouteMatch;

static inline bool
route_needs_token(const Route *route)
{
	return route->handler > HANDLE_OPENAPI;
}

/*
 * Find the route of a request.  A GET outside the API that matches no route is
 * taken to be for a file of the portal.  For any other request without a route,
 * return false and set *refusal to the error response.
 */
extern bool route_match(const ServerRequest *request, RouteMatch *match, ServerResponse *refusal);

#endif
