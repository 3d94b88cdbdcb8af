/*
 * rest.h
 *		What each kind of route does.
 */
#ifndef CATALOG_REST_H
#define CATALOG_REST_H

#include "server/routes.h"

/* Within a transaction, which has the token's role if the route needs one. */
extern Response rest_answer(const Request *request, const Match *match);

#endif
