/*
 * exchange.h
 *		One HTTP request in a worker, from its first line to its response.
 */
#ifndef CATALOG_EXCHANGE_H
#define CATALOG_EXCHANGE_H

#include <microhttpd.h>

/*
 * libmicrohttpd calls these: at a request's first line, as the rest of it arrives, and when
 * it has been answered or abandoned.
 */
extern void *exchange_begin(void *unused, const char *target, struct MHD_Connection *connection);
extern enum MHD_Result exchange_advance(void *unused, struct MHD_Connection *connection,
										const char *path, const char *method, const char *version,
										const char *data, size_t *size, void **state);
extern void exchange_end(void *unused, struct MHD_Connection *connection, void **state,
						 enum MHD_RequestTerminationCode reason);

/*
 * Check the token of each request whose small body is still arriving. Call this before connections
 * are evicted, so that those of users are spared. Otherwise such a token is checked after the body.
 */
extern void exchanges_identify_senders(void);

/*
 * A request is deferred if its role has had its time in this round (see shares.h). Run those at the
 * start of each round, and do not sleep while any is left.
 */
extern void exchanges_run_deferred(void);
extern bool exchanges_are_deferred(void);

#endif
