/*
 * changes.h
 *		Changing rights: the locks, and the changes of grants that wait for the commit.
 */
#ifndef CATALOG_CHANGES_H
#define CATALOG_CHANGES_H

/*
 * Call this before changing a persona or a connection.  It makes other sessions read rights again
 * once this transaction commits, and locks nothing.
 */
extern void rights_begin_change(void);

/*
 * Store this transaction's pending grants.  Every commit does so by itself.  A step of the commit
 * that takes a lock must call this first, because this may wait for an administrator.
 */
extern void pending_grants_apply(void);

#endif
