/*
 * store.h
 *		Loading connections from their tables, and storing and masking their secrets.
 */
#ifndef CATALOG_CONNECTION_STORE_H
#define CATALOG_CONNECTION_STORE_H

#include "base/compat.h"
#include "sources/source.h"

/*
 * Find a connection, even a dropped one, without its secrets and document. NULL if there is
 * none.
 */
extern Connection *connection_find(const char *name);

/* The same, but raises an error if it is missing or dropped. */
extern Connection *connection_require(const char *name);
extern COMPAT_NORETURN void connection_raise_missing(const char *name);

/*
 * Return the connections that are not dropped, oldest first, as the active snapshot sees them. Each
 * has only its id, name, source and options.
 */
extern List *connections_list(void);

/* Load a connection with its secrets and document. Returns NULL if it was purged. */
extern Connection *connection_load(int32 id);

/* Replace all of a connection's secrets. */
extern void connection_store_secrets(int32 id, Jsonb *secrets);

/* A connection's configuration for results and the audit log. Secrets appear by name only. */
extern Jsonb *connection_summary(int32 id);

/* Mask the connection's secrets in a message, in case the source echoed one. */
extern const char *connection_mask_secrets(const Connection *connection, const char *message);

/* Call this before reading a connection in order to change it.  The name need not exist. */
extern void connection_lock(const char *name);

/* Replace the secrets of a connection, given its id, or of a notifier, given its negated id. */
extern void secrets_store(int32 owner, Jsonb *secrets);

#endif
