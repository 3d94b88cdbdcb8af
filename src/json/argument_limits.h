/*
 * argument_limits.h
 *		The limit of each text, text[] and jsonb argument of the public functions.
 *
 * A limit follows from the argument's type and name, so a new function has limits as soon as it
 * reads its arguments through arguments.h, or in SQL through catalog_store.limited().
 */
#ifndef CATALOG_ARGUMENT_LIMITS_H
#define CATALOG_ARGUMENT_LIMITS_H

#include "fmgr.h"

/*
 * Raise SQLSTATE 54000 if an argument of the running function is over its limit.  "type" is text,
 * text[] or jsonb, and "value" is the argument, which may already have been detoasted.
 */
extern void argument_require_limit(FunctionCallInfo fcinfo, int number, Oid type, Datum value);

/* The same for a value that was an argument with this name in some calling function. */
extern void named_value_require_limit(const char *name, Oid type, Datum value);

#endif
