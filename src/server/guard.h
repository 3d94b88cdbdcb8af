/*
 * guard.h
 *		Checking the Host and Origin headers, and reading the Authorization header.
 */
#ifndef CATALOG_GUARD_H
#define CATALOG_GUARD_H

/* In each list, commas or spaces separate the entries, and the entry "*" allows everything. */
extern bool guard_allows_host(const char *host, const char *allowed_hosts);
extern bool guard_allows_origin(const char *origin, const char *host, const char *allowed_origins);

/* Return the bearer token of an Authorization header, or NULL. The header may be NULL. */
extern const char *guard_bearer(const char *authorization);

#endif
