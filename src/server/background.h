/*
 * background.h
 *		An HTTP request that is answered with 202, and then goes on as a job in its executor.
 */
#ifndef CATALOG_BACKGROUND_H
#define CATALOG_BACKGROUND_H

#include "server/functions.h"

/* An executor registers the function that sends a response before its request has ended. */
typedef void (*EarlyAnswer)(const ServerResponse *response);
extern void background_set_early_answer(EarlyAnswer answer);

/*
 * Call a function as a job of this kind. This is called twice for one request. The first call only
 * begins the job, and returns the status 0, which means "run the request again". The executor then
 * commits and serves the request again, and that second call runs the function.
 */
extern ServerResponse background_call(const char *kind, HttpFunction *function, Jsonb *arguments);

#endif
