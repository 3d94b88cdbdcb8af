/*
 * serve.h
 *		Answering a request in one transaction, as its token's role.
 */
#ifndef CATALOG_SERVE_H
#define CATALOG_SERVE_H

#include "server/message.h"

/* These raise no error.  The response is in the current memory context. */
extern Response serve(Request *request, Lane lane);

/* Only check the token, and quickly.  The response has no status unless it is a refusal. */
extern Response serve_admit(Request *request);

#endif
