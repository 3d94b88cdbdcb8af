/*
 * hang_up.h
 *		Finding out whether a client has hung up while its request waits or runs.
 */
#ifndef CATALOG_HANG_UP_H
#define CATALOG_HANG_UP_H

#include "server/clients.h"

/* The state for one request. Set "connection", and leave the rest zero. */
typedef struct HangUpWatch
{
	struct MHD_Connection *connection;
	bool has_hung_up;
	int probes; /* how many bytes of the response were sent ahead */
	TimestampTz next_probe_at;
} HangUpWatch;

/* Return whether the client has hung up. Call this only while the connection is suspended. */
extern bool hang_up_check(HangUpWatch *watch);

/*
 * Call this once, just before libmicrohttpd is given the response. Returns false if the client has
 * hung up, and nothing should be sent.
 */
extern bool hang_up_end_watch(HangUpWatch *watch, int status);

#endif
