/*
 * functions.h
 *		Calling the extension's SQL functions by name, with JSON for arguments.
 */
#ifndef CATALOG_FUNCTIONS_H
#define CATALOG_FUNCTIONS_H

#include "utils/jsonb.h"

#include "server/message.h"

typedef struct Function Function;

/* At the start of each transaction, before it takes a token's role. */
extern void functions_begin(Lane lane);

/* The lane that this transaction's calls have needed.  One that needs a later lane fails. */
extern Lane functions_wanted_lane(void);
extern bool functions_are_in_wrong_lane(void);

/* What a call does first: it fails in an earlier lane, and on a standby unless it only reads. */
extern void functions_enter_lane(Lane lane);

/* It grows when the extension's functions may have changed. */
extern uint64 functions_generation(void);

/* One of catalog_http. */
extern Function *function_named(const char *name);

/* A public one, without "catalog_"; else an error. */
extern Function *function_public(const char *name);

extern bool function_takes(const Function *function, const char *argument);

/* Rows come as an array of objects, and an SQL NULL as NULL. */
extern Jsonb *function_call(Function *function, Jsonb *arguments);

#endif
