/*
 * rest.h
 *		What each kind of route does.
 */
#ifndef CATALOG_REST_H
#define CATALOG_REST_H

#include "utils/jsonb.h"

#include "server/routes.h"

/* Within a transaction, which has the token's role if the route needs one. */
extern Response rest_answer(const Request *request, const Match *match);

/* The body, which must be an object. */
extern Jsonb *rest_named_arguments(const Request *request);

#endif
