/*
 * guard.h
 *		Judging the headers that say where a request is from, and whose it is.
 */
#ifndef CATALOG_GUARD_H
#define CATALOG_GUARD_H

/* The lists are separated by commas, and a "*" in one allows everything. */
extern bool guard_allows_host(const char *host, const char *allowed_hosts);
extern bool guard_allows_origin(const char *origin, const char *host, const char *allowed_origins);

/* The token in an Authorization header, or NULL.  The header may be NULL. */
extern const char *guard_bearer(const char *authorization);

#endif
