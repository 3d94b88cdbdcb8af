/*
 * routes.h
 *		Which path and method lead where.
 */
#ifndef CATALOG_ROUTES_H
#define CATALOG_ROUTES_H

#include "server/message.h"
#include "server/target.h"

typedef enum Handler
{
	/* These need no token. */
	HANDLE_HEALTH,
	HANDLE_READINESS,
	HANDLE_OPENAPI,

	HANDLE_FUNCTION, /* the placeholder, the query and the body are its arguments */
	HANDLE_IMPORT,
	HANDLE_DOWNLOAD,
	HANDLE_METRICS,
	HANDLE_VIEW,
	HANDLE_RPC,
	HANDLE_MCP
} Handler;

typedef struct Route
{
	const char *method;
	const char *path; /* with at most one {placeholder} */
	Handler handler;
	int status;
	const char *name; /* its operation in OpenAPI, and its function in catalog_http if it has one */
} Route;

/* Ends with a NULL method. */
extern const Route routes[];

typedef struct Match
{
	const Route *route;	   /* NULL for a file of the portal */
	Parameter placeholder; /* its name is NULL if the route has none */
	Target target;
} Match;

static inline bool
route_needs_token(const Route *route)
{
	return route->handler > HANDLE_OPENAPI;
}

/* False if it leads nowhere, and then *refusal says why. */
extern bool route_match(const Request *request, Match *match, Response *refusal);

#endif
