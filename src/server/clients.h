/*
 * clients.h
 *		A worker's connections, and how long each may take.
 */
#ifndef CATALOG_CLIENTS_H
#define CATALOG_CLIENTS_H

#include <microhttpd.h>

typedef enum Stage
{
	STAGE_NEW,
	STAGE_HEADERS,
	STAGE_BODY,
	STAGE_WORKING,
	STAGE_ANSWERING,
	STAGE_IDLE
} Stage;

/* For libmicrohttpd. */
extern void client_notice(void *unused, struct MHD_Connection *connection, void **state,
						  enum MHD_ConnectionNotificationCode event);

/* This starts the stage's clock. */
extern void client_enter(struct MHD_Connection *connection, Stage stage);

extern pgsocket client_socket(struct MHD_Connection *connection);

/* Whether it came when catalog.http_max_connections were open. */
extern bool client_is_surplus(struct MHD_Connection *connection);

/* End the connections whose time is up. */
extern void clients_expire(void);

#endif
