/*
 * reach.h
 *		Finding a connection for a caller, and the right to record on it.
 */
#ifndef CATALOG_CONNECTION_REACH_H
#define CATALOG_CONNECTION_REACH_H

#include "authz/caller.h"
#include "sources/source.h"

/* Raises 42704 unless the caller may know of it. */
extern Connection *reached_connection(const Caller *caller, const char *name);

/* Also refuses a caller who may not record there.  "what" completes "record ...". */
extern Connection *ingested_connection(const Caller *caller, const char *name, const char *what);
extern void require_ingest_anywhere(const Caller *caller, const char *what);

#endif
