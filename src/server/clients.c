/*
 * clients.c
 *		A worker's connections, and how long each may take.
 *
 * libmicrohttpd's own timeout starts again with every byte, so a client that
 * sends one now and then would keep its place for ever.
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
	Stage stage;
	TimestampTz deadline;
	bool is_surplus;
} Client;

/* In units of catalog.http_header_timeout.  Work has its own limits. */
static const int patience[] = {[STAGE_NEW] = 1,		[STAGE_HEADERS] = 1,	[STAGE_BODY] = 6,
							   [STAGE_WORKING] = 0, [STAGE_ANSWERING] = 12, [STAGE_IDLE] = 12};

static dlist_head clients = DLIST_STATIC_INIT(clients);
static int admitted;

static Client *
client_of(struct MHD_Connection *connection)
{
	return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void
enter(Client *client, Stage stage)
{
	client->stage = stage;
	client->deadline =
		patience[stage] == 0
			? DT_NOEND
			: deadline_after((int64) patience[stage] * setting_http_header_timeout_ms);
}

void
client_notice(void *unused, struct MHD_Connection *connection, void **state,
			  enum MHD_ConnectionNotificationCode event)
{
	Client *client = *state;

	if (event == MHD_CONNECTION_NOTIFY_STARTED)
	{
		*state = client = MemoryContextAlloc(TopMemoryContext, sizeof(Client));
		client->connection = connection;
		client->is_surplus = admitted >= setting_http_max_connections;
		enter(client, STAGE_NEW);
		dlist_push_tail(&clients, &client->link);
		admitted += !client->is_surplus;
	}
	else if (client != NULL)
	{
		admitted -= !client->is_surplus;
		dlist_delete(&client->link);
		pfree(client);
		*state = NULL;
	}
	shared_count_connections(admitted);
}

void
client_enter(struct MHD_Connection *connection, Stage stage)
{
	Client *client = client_of(connection);

	if (client != NULL)
		enter(client, stage);
}

pgsocket
client_socket(struct MHD_Connection *connection)
{
	return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

bool
client_is_surplus(struct MHD_Connection *connection)
{
	return client_of(connection)->is_surplus;
}

/* libmicrohttpd takes no response in the middle of a request, so this one goes past it. */
static void
say_too_slow(const Client *client, pgsocket socket)
{
	MemoryContext scratch = scratch_begin();
	Response response =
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
			say_too_slow(client, socket);

		/* The library finds it closed, and cleans up. */
		(void) shutdown(socket, SHUT_RDWR);
		client->deadline = DT_NOEND;
	}
}
