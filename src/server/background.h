/*
 * background.h
 *		A request that is answered with 202, and then goes on as a job in its executor.
 */
#ifndef CATALOG_BACKGROUND_H
#define CATALOG_BACKGROUND_H

#include "server/functions.h"

/* For an executor: how to send a response before its request has ended. */
typedef void (*EarlyAnswer)(const Response *response);
extern void background_answer_through(EarlyAnswer answer);

/* The first time this asks to be called again, in a new transaction of the same lane. */
extern Response background_call(const char *kind, Function *function, Jsonb *arguments);

#endif
