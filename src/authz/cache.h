/*
 * cache.h
 *		Each backend's copy of its callers' rights, and what outdates it.
 */
#ifndef CATALOG_CACHE_H
#define CATALOG_CACHE_H

#include "authz/caller.h"

/* A role's rights as they are now.  They last until the next call of either function. */
extern const Rights *rights_borrow(Oid role);

/* The same, but they last as long as the current memory context. */
extern const Rights *rights_hold(Oid role);

/*
 * Call this before changing a persona, principal, grant or connection.  Such changes
 * take turns, and other sessions learn of them at the commit.
 */
extern void rights_begin_change(void);

/* Call this after the change, so that this session learns of it.  audit_record does. */
extern void rights_forget(void);

#endif
