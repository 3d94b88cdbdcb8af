/*
 * access.h
 *		Looking up a connection by name, with the caller's access checked.
 */
#ifndef CATALOG_CONNECTIONS_ACCESS_H
#define CATALOG_CONNECTIONS_ACCESS_H

#include "authz/caller.h"
#include "sources/source.h"

/* Raises the same error (42704) for a connection that is hidden from the caller or missing. */
extern Connection *connection_require_visible(const Caller *caller, const char *name);

/*
 * Like connection_require_visible(), but the caller must also have the capability "ingest" on the
 * connection, which permits recording facts about it. "what" completes the message "permission
 * denied to record ...".
 */
extern Connection *connection_require_ingest(const Caller *caller, const char *name,
											 const char *what);

/* Require the capability "ingest" on at least one connection. */
extern void require_ingest_anywhere(const Caller *caller, const char *what);

#endif
