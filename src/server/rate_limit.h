/*
 * rate_limit.h
 *		The limit on how many requests a token may make a second, over all HTTP processes.
 */
#ifndef CATALOG_RATE_LIMIT_H
#define CATALOG_RATE_LIMIT_H

/* Reserve the shared memory. Call it while the library is being preloaded. */
extern void rate_limit_install(void);

/* Count a request against its token's rate limit. Return false if it is over the limit. */
extern bool rate_limit_charge(int64 token_id);

#endif
