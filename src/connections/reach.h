/*
 * reach.h
 *		Looking up a connection by name, with the caller's access checked.
 */
#ifndef CATALOG_CONNECTION_REACH_H
#define CATALOG_CONNECTION_REACH_H

#include "authz/caller.h"
#include "sources/source.h"

/* Raises the same error (42704) for a connection that is hidden from the caller or missing. */
extern Connection *reached_connection(const Caller *caller, const char *name);

/*
 * The same, and also requires the capability "ingest" on the connection. "what" completes the
 * message "permission denied to record ...".
 */
extern Connection *ingested_connection(const Caller *caller, const char *name, const char *what);

/* Require the capability "ingest" on at least one connection. */
extern void require_ingest_anywhere(const Caller *caller, const char *what);

#endif
