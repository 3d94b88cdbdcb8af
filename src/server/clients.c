/*
 * clients.c
 *		An HTTP worker's open connections, and their time limits.
 *
 * Each stage of a request has a fixed deadline. libmicrohttpd's own timeout starts again
 * with every byte, so a client that sent a byte now and then could hold its connection for
 * ever.
 */
#include "postgres.h"

#include <gnutls/gnutls.h>

#include "lib/ilist.h"
#include "utils/timestamp.h"

#include "base/scratch.h"
#include "net/waiting.h"
#include "server/clients.h"
#include "server/problem.h"
#include "server/settings.h"
#include "server/shared.h"

#define EXPIRE_EVERY_MS 200

typedef struct Client
{
	dlist_node link;
	struct MHD_Connection *connection;
	ClientStage stage;
	TimestampTz deadline;
	bool is_over_limit;
} Client;

/* In multiples of catalog.http_header_timeout. 0 is no limit: serve.c limits the work itself. */
static const int time_limits[] = {[STAGE_NEW] = 1,	   [STAGE_HEADERS] = 1,	   [STAGE_BODY] = 6,
								  [STAGE_WORKING] = 0, [STAGE_ANSWERING] = 12, [STAGE_IDLE] = 12};

static dlist_head clients = DLIST_STATIC_INIT(clients);
static int open_count; /* without those over the limit */

static Client *
client_of(struct MHD_Connection *connection)
{
	return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void
set_stage(Client *client, ClientStage stage)
{
	client->stage = stage;
	client->deadline =
		time_limits[stage] == 0
			? DT_NOEND
			: deadline_after((int64) time_limits[stage] * setting_http_header_timeout_ms);
}

void
client_on_connection(void *unused, struct MHD_Connection *connection, void **state,
					 enum MHD_ConnectionNotificationCode event)
{
	Client *client = *state;

	if (event == MHD_CONNECTION_NOTIFY_STARTED)
	{
		*state = client = MemoryContextAlloc(TopMemoryContext, sizeof(Client));
		client->connection = connection;
		client->is_over_limit = open_count >= setting_http_max_connections;
		set_stage(client, STAGE_NEW);
		dlist_push_tail(&clients, &client->link);
		open_count += !client->is_over_limit;
	}
	else if (client != NULL)
	{
		open_count -= !client->is_over_limit;
		Assert(open_count >= 0);
		dlist_delete(&client->link);
		pfree(client);
		*state = NULL;
	}
	shared_count_connections(open_count);
}

void
client_set_stage(struct MHD_Connection *connection, ClientStage stage)
{
	Client *client = client_of(connection);

	if (client != NULL)
		set_stage(client, stage);
}

pgsocket
client_socket(struct MHD_Connection *connection)
{
	return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

bool
client_is_over_limit(struct MHD_Connection *connection)
{
	return client_of(connection)->is_over_limit;
}

/* Write a 408 straight to the socket, as libmicrohttpd takes no response in mid-request. */
static void
send_timeout_response(const Client *client, pgsocket socket)
{
	MemoryContext scratch = scratch_begin();
	ServerResponse response =
		problem(408, client->stage == STAGE_BODY ? "the body did not arrive in time"
												 : "the headers did not arrive in time");
	const char *text = psprintf("HTTP/1.1 408 Request Timeout\r\nConnection: close\r\n"
								"Content-Type: %s\r\nContent-Length: %zu\r\n\r\n%s",
								response.type, strlen(response.body), response.body);

	if (server_uses_tls())
		(void) gnutls_record_send(
			MHD_get_connection_info(client->connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)
				->tls_session,
			text, strlen(text));
	else
		(void) send(socket, text, strlen(text), MSG_DONTWAIT);
	shared_count_response(response.status);
	scratch_end(scratch);
}

void
clients_expire(void)
{
	static TimestampTz checked_at;
	TimestampTz now = GetCurrentTimestamp();
	dlist_iter each;

	if (now >= checked_at && !TimestampDifferenceExceeds(checked_at, now, EXPIRE_EVERY_MS))
		return;
	checked_at = now;

	dlist_foreach(each, &clients)
	{
		Client *client = dlist_container(Client, link, each.cur);
		pgsocket socket;

		if (client->deadline > now)
			continue;
		socket = client_socket(client->connection);
		if (client->stage == STAGE_HEADERS || client->stage == STAGE_BODY)
			send_timeout_response(client, socket);

		/* libmicrohttpd notices that the socket is shut down, and frees the connection. */
		(void) shutdown(socket, SHUT_RDWR);
		client->deadline = DT_NOEND;
	}
}
