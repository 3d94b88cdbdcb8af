/*
 * provider.h
 *		The setting catalog.semantic_provider, whose value "noop" turns curation and lineage off.
 */
#ifndef CATALOG_PROVIDER_H
#define CATALOG_PROVIDER_H

#include "db/settings.h"

static inline bool
provider_is_on(void)
{
	return setting_semantic_provider != PROVIDER_NOOP;
}

/* Raise an error if curation and lineage are off. "action" completes the message "cannot ...". */
static inline void
provider_require(const char *action)
{
	if (!provider_is_on())
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot %s while catalog.semantic_provider is \"noop\"", action));
}

#endif
