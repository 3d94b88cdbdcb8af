/*
 * grants.h
 *		Listing the grants on a dataset or a space in the result of a fetch.
 */
#ifndef CATALOG_GRANTS_H
#define CATALOG_GRANTS_H

#include "json/jsonb_build.h"

/*
 * Add the key "grants" to the open object, and for a space "owners" too. The caller must
 * have checked that the entity is visible.
 */
extern void grants_build(JsonbBuilder *out, const char *ref, bool is_space);

#endif
