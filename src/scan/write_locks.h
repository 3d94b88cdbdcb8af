/*
 * write_locks.h
 *		The locks that the writers of datasets take.
 *
 * All last until the transaction ends.  Under REPEATABLE READ, taking one raises a serialization
 * failure if what it covers was written after the transaction's snapshot.
 */
#ifndef CATALOG_WRITE_LOCKS_H
#define CATALOG_WRITE_LOCKS_H

#include "sources/source.h"

/* The slot of the writer that has locked the whole connection. */
#define WHOLE_CONNECTION_SLOT 0

/*
 * Wait until no other transaction is writing any dataset of the connection.  Raises an error if
 * the connection was dropped meanwhile.
 */
extern void write_lock_connection(const Connection *connection);

/*
 * The same for only the datasets that have these references, which need not exist.  Returns the
 * writer's slot: a small number that no other open writer of the connection has.
 */
extern int32 write_lock_datasets(const Connection *connection, const List *refs);

/* Lock one dataset, or return false if write_lock_datasets() would wait or fail. */
extern bool write_try_lock_dataset(const Connection *connection, const char *ref);

/*
 * Return a text that changes whenever a connection's datasets do, as the active snapshot sees them.
 * Returns NULL if it is not known, or if this transaction may change them under the same text.
 */
extern const char *datasets_version(int32 connection);

#endif
