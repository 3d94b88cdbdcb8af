/*
 * clients.h
 *		An HTTP worker's open connections, and their time limits.
 */
#ifndef CATALOG_CLIENTS_H
#define CATALOG_CLIENTS_H

#include <microhttpd.h>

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

extern pgsocket client_socket(struct MHD_Connection *connection);

/* Did it connect while catalog.http_max_connections others were open? Then it gets a 503. */
extern bool client_is_over_limit(struct MHD_Connection *connection);

/* Close the connections whose time limit has passed. */
extern void clients_expire(void);

#endif
