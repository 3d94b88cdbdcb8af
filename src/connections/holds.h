/*
 * holds.h
 *		Keeping a purge and the writers of the same connection apart.
 *
 * A transaction "holds" a connection before it stores anything that belongs or refers to it.  A
 * purge waits for those that hold its connection, so that it deletes their rows too.  From when
 * it begins to wait, nobody else can get a hold.  Writers are refused instead of waiting, because
 * they may have locked other things, and a purge must not delay the users of those.
 */
#ifndef CATALOG_HOLDS_H
#define CATALOG_HOLDS_H

#include "datatype/timestamp.h"

/*
 * Hold a connection until the transaction ends.  If it is being purged or is gone, the first
 * function returns false, and the second raises an error.
 */
extern bool connection_try_hold(int32 id);
extern void connection_hold(int32 id);

/*
 * The same for the connection of a reference, as the active snapshot knows it.  They do nothing,
 * and succeed, for a DataHub URN or an entity that has no connection.
 */
extern bool connection_try_hold_for(const char *ref);
extern void connection_hold_for(const char *ref);

/* For a purge: wait until nobody else holds the connection, and refuse new holds. */
extern void connection_wait_for_holders(int32 id);

/*
 * Return whether the connection that a reference named at some time has been purged since,
 * whether or not another connection has taken its name.
 */
extern bool connection_was_purged_since(const char *ref, TimestampTz at);

#endif
