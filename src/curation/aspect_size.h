/*
 * aspect_size.h
 *		The limit on the size and the depth of an aspect's value.
 */
#ifndef CATALOG_ASPECT_SIZE_H
#define CATALOG_ASPECT_SIZE_H

#include "utils/jsonb.h"

#include "base/compat.h"

/* Whether a value, which may be NULL, is too large or too deep for an aspect. */
extern bool aspect_is_oversized(const Jsonb *value);

/* Raise the error for such a value.  "ref" is the entity that the aspect is on. */
extern COMPAT_NORETURN void aspect_refuse_size(const char *aspect, const char *ref,
											   const Jsonb *value);

/*
 * Whether a write makes a value smaller.  That is allowed even if it stays oversized: 0.1.0 may
 * have stored a map with several oversized members, and a curator must be able to remove them one
 * by one.
 */
extern bool aspect_shrinks(const Jsonb *previous, const Jsonb *value);

#endif
