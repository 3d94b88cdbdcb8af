/*
 * grants.h
 *		The grants on a dataset or a space, as a fetch shows them.
 */
#ifndef CATALOG_GRANTS_H
#define CATALOG_GRANTS_H

#include "json/jsonb_build.h"

/* Add "grants" to the open object, and for a space "owners" too. */
extern void grants_build(Builder *out, const char *ref, bool is_space);

#endif
