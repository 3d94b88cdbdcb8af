/*
 * cache.h
 *		Each backend's cache of its callers' rights, and its invalidation.
 */
#ifndef CATALOG_CACHE_H
#define CATALOG_CACHE_H

#include "authz/caller.h"

/*
 * Return a role's current rights. The next call of this function or of rights_hold may free
 * them, and any SQL that reads the catalog can make such a call.
 */
extern const Rights *rights_borrow(Oid role);

/* Like rights_borrow, but the rights stay valid for as long as the current memory context. */
extern const Rights *rights_hold(Oid role);

/*
 * Make this session read personas and connections again.  Call it after changing one.  Code that
 * calls audit_record need not, because that function calls this one.
 */
extern void rights_invalidate(void);

/* Make this session read a principal's grants again.  Call it just before changing one of them. */
extern void rights_invalidate_grants(int32 principal);

#endif
