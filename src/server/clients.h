/*
 * clients.h
 *		An HTTP worker's open connections: their time limits, and which give way to new ones.
 */
#ifndef CATALOG_CLIENTS_H
#define CATALOG_CLIENTS_H

#include <microhttpd.h>

#include "server/shares.h"

/* clients_evict leaves at most this many new connections open past the limit; see its rules. */
#define MAX_SPARED_CONNECTIONS 96

typedef enum ClientStage
{
	STAGE_NEW,		 /* connected, but no request line has arrived */
	STAGE_HEADERS,	 /* sending its headers */
	STAGE_BODY,		 /* sending its body */
	STAGE_WORKING,	 /* waiting for an executor's response */
	STAGE_ANSWERING, /* receiving the response */
	STAGE_IDLE		 /* between two requests */
} ClientStage;

/* libmicrohttpd calls this when a connection opens or closes. */
extern void client_on_connection(void *unused, struct MHD_Connection *connection, void **state,
								 enum MHD_ConnectionNotificationCode event);

/* Move a connection to a stage, and start that stage's time limit. */
extern void client_set_stage(struct MHD_Connection *connection, ClientStage stage);

/*
 * Count the connection's request against a role's share, until the request ends. The connection is
 * not evicted meanwhile. Returns false if the share has no room. A second call does nothing.
 */
extern bool client_hold(struct MHD_Connection *connection, RoleShare *share);

extern pgsocket client_socket(struct MHD_Connection *connection);

/* Write to the client directly, without waiting. Returns whether all the bytes were written. */
extern bool client_send(struct MHD_Connection *connection, const char *bytes, size_t length);

extern int clients_count(void);

/* Close connections that are not working, while over catalog.http_max_connections are open. */
extern void clients_evict(void);

/* Close the connections whose time limit has passed. */
extern void clients_expire(void);

#endif
