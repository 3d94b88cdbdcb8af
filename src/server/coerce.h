/*
 * coerce.h
 *		Converting a JSON value to an argument of an SQL function.
 */
#ifndef CATALOG_COERCE_H
#define CATALOG_COERCE_H

#include "utils/jsonb.h"

/*
 * Convert a value, which must not be a JSON null, to the type. If it does not fit, raise an
 * error that uses "name" for the argument.
 */
extern Datum coerce_argument(JsonbValue *value, Oid type, const char *name);

#endif
