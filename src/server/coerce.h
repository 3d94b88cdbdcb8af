/*
 * coerce.h
 *		From a JSON value to a function's argument.
 */
#ifndef CATALOG_COERCE_H
#define CATALOG_COERCE_H

#include "utils/jsonb.h"

/* The value is not a JSON null.  One that does not fit the type is an error. */
extern Datum coerce_argument(JsonbValue *value, Oid type, const char *name);

#endif
