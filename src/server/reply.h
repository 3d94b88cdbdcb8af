/*
 * reply.h
 *		Handing a response to libmicrohttpd, with the headers that all of ours have.
 */
#ifndef CATALOG_REPLY_H
#define CATALOG_REPLY_H

#include <microhttpd.h>

#include "server/message.h"
#include "server/target.h"

/* "origin" is that of a page that may read the answer, or NULL.  The body is not copied. */
extern enum MHD_Result reply_with(struct MHD_Connection *connection, const Response *response,
								  const char *origin);
extern enum MHD_Result reply_with_portal(struct MHD_Connection *connection, const Target *target);

#endif
