/*
 * provider.h
 *		Refusing what needs the semantic layer while it is switched off.
 */
#ifndef CATALOG_PROVIDER_H
#define CATALOG_PROVIDER_H

#include "db/settings.h"

static inline bool
provider_is_on(void)
{
	return setting_semantic_provider != PROVIDER_NOOP;
}

/* "action" completes "cannot ...". */
static inline void
provider_require(const char *action)
{
	if (!provider_is_on())
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot %s while catalog.semantic_provider is \"noop\"", action));
}

#endif
