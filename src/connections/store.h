/*
 * store.h
 *		Connections, between their tables and memory.
 */
#ifndef CATALOG_CONNECTION_STORE_H
#define CATALOG_CONNECTION_STORE_H

#include "base/compat.h"
#include "sources/source.h"

/* Without secrets and document.  A dropped one is found too; else NULL. */
extern Connection *connection_find(const char *name);

/* The same, or an error if it is missing or dropped. */
extern Connection *connection_require(const char *name);
extern COMPAT_NORETURN void connection_raise_missing(const char *name);

/* With secrets and document, all as of one moment.  NULL once it is purged. */
extern Connection *connection_load(int32 id);

extern void connection_store_secrets(int32 id, Jsonb *secrets);

/* Its set-up as results and the audit show it: with the names of its secrets only. */
extern Jsonb *connection_summary(int32 id);

/* The text with each of the connection's secrets masked, should a source have echoed one. */
extern const char *connection_scrub(const Connection *connection, const char *message);

#endif
