/*
 * reply.h
 *		Handing a response to libmicrohttpd, with its security and caching headers.
 */
#ifndef CATALOG_REPLY_H
#define CATALOG_REPLY_H

#include <microhttpd.h>

#include "server/message.h"
#include "server/target.h"

/*
 * Send a response. "origin" is the allowed Origin that gets CORS headers, or NULL. The body
 * is not copied, so it must last until the request has ended.
 */
extern enum MHD_Result reply_with(struct MHD_Connection *connection, const ServerResponse *response,
								  const char *origin);

/* Send the portal's file for this path. */
extern enum MHD_Result reply_with_portal(struct MHD_Connection *connection,
										 const RequestTarget *target);

#endif
