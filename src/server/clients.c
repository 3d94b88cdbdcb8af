/*
 * clients.c
 *		An HTTP worker's open connections: their time limits, and which give way to new ones.
 *
 * Each stage of a request has a fixed deadline. libmicrohttpd's own timeout starts again
 * with every byte, so a client that sent a byte now and then could hold its connection for
 * ever.
 *
 * A new connection is accepted even if catalog.http_max_connections are open, since it may be a
 * health check or a user with a token. Another is then evicted, which means that we close it. That
 * is never one whose request is in progress with a valid token.
 */
#include "postgres.h"

#include <gnutls/gnutls.h>
#include <poll.h>

#include "lib/ilist.h"
#include "utils/timestamp.h"

#include "base/scratch.h"
#include "net/waiting.h"
#include "server/clients.h"
#include "server/metrics.h"
#include "server/problem.h"
#include "server/settings.h"

#define EXPIRE_EVERY_MS 200

/*
 * A connection that has only just reached its stage is spared, so that it can send its request or
 * get its response. In a flood of connections, only the newest of each group are.
 */
#define SPARED_FOR_MS 1000
#define SPARED_IN_GROUP 24

/* The groups of connections, in the order in which they are evicted. */
typedef enum ClientGroup
{
	GROUP_UNKNOWN,	   /* it has never shown a valid token */
	GROUP_IDLE,		   /* it has shown one in an earlier request */
	GROUP_DOWNLOADING, /* it receives a response that took no token, such as a file of the portal */
	GROUP_WORKING,	   /* its request counts against a share; this group is never evicted */
	GROUP_CLOSING,	   /* we have shut it down, and libmicrohttpd has yet to notice */
	GROUP_COUNT
} ClientGroup;

StaticAssertDecl(MAX_SPARED_CONNECTIONS > GROUP_WORKING * SPARED_IN_GROUP,
				 "the spared connections must leave room to accept another");

typedef struct Client
{
	dlist_node link; /* in its group's list */
	struct MHD_Connection *connection;
	ClientGroup group;
	ClientStage stage;
	TimestampTz since; /* when it reached that stage */
	TimestampTz deadline;
	RoleShare *share; /* that its request counts against, or NULL */
	bool has_shown_token;
} Client;

/* In multiples of catalog.http_header_timeout. 0 is no limit: serve.c limits the work itself. */
static const int time_limits[] = {[STAGE_NEW] = 1,	   [STAGE_HEADERS] = 1,	   [STAGE_BODY] = 6,
								  [STAGE_WORKING] = 0, [STAGE_ANSWERING] = 12, [STAGE_IDLE] = 12};

/* The members of each group, with the one that has been in its stage for longest first. */
static dlist_head groups[GROUP_COUNT];
static int group_sizes[GROUP_COUNT];

static Client *
client_of(struct MHD_Connection *connection)
{
	return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void
join_group(Client *client, ClientGroup group)
{
	client->group = group;
	dlist_push_tail(&groups[group], &client->link);
	group_sizes[group]++;
}

static void
leave_group(Client *client)
{
	Assert(group_sizes[client->group] > 0);
	dlist_delete(&client->link);
	group_sizes[client->group]--;
}

static ClientGroup
group_for(const Client *client)
{
	if (client->group == GROUP_CLOSING)
		return GROUP_CLOSING;
	if (client->share != NULL)
		return GROUP_WORKING;
	if (client->stage == STAGE_ANSWERING)
		return GROUP_DOWNLOADING;
	return client->has_shown_token ? GROUP_IDLE : GROUP_UNKNOWN;
}

/* Move the client to the end of the group that it belongs in. */
static void
regroup(Client *client)
{
	leave_group(client);
	join_group(client, group_for(client));
	client->since = GetCurrentTimestamp();
}

static void
release_share(Client *client)
{
	if (client->share != NULL)
		share_remove_request(client->share);
	client->share = NULL;
}

static void
set_stage(Client *client, ClientStage stage)
{
	int64 limit_ms = (int64) time_limits[stage] * setting_http_header_timeout_ms;

	/* A request without a role is held only while it waits for an executor. */
	if (stage == STAGE_IDLE ||
		(stage == STAGE_ANSWERING && client->share != NULL && !OidIsValid(client->share->role)))
		release_share(client);
	client->stage = stage;
	regroup(client);
	client->deadline =
		limit_ms == 0 ? DT_NOEND : TimestampTzPlusMilliseconds(client->since, limit_ms);
}

void
client_on_connection(void *unused, struct MHD_Connection *connection, void **state,
					 enum MHD_ConnectionNotificationCode event)
{
	Client *client = *state;

	if (event == MHD_CONNECTION_NOTIFY_STARTED)
	{
		*state = client = MemoryContextAllocZero(TopMemoryContext, sizeof(Client));
		client->connection = connection;
		join_group(client, GROUP_UNKNOWN);
		set_stage(client, STAGE_NEW);
	}
	else if (client != NULL)
	{
		release_share(client);
		leave_group(client);
		pfree(client);
		*state = NULL;
	}
}

void
client_set_stage(struct MHD_Connection *connection, ClientStage stage)
{
	Client *client = client_of(connection);

	if (client != NULL)
		set_stage(client, stage);
}

bool
client_hold(struct MHD_Connection *connection, RoleShare *share)
{
	Client *client = client_of(connection);

	if (client->share != NULL)
		return true;
	if (!share_has_room(share))
		return false;
	share_add_request(share);
	client->share = share;
	client->has_shown_token |= OidIsValid(share->role);
	regroup(client);
	return true;
}

pgsocket
client_socket(struct MHD_Connection *connection)
{
	return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

bool
client_send(struct MHD_Connection *connection, const char *bytes, size_t length)
{
	ssize_t sent;

	if (server_uses_tls())
		sent = gnutls_record_send(
			MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session,
			bytes, length);
	else
		sent = send(client_socket(connection), bytes, length, MSG_DONTWAIT);
	return sent == (ssize_t) length;
}

int
clients_count(void)
{
	int count = 0;

	for (int group = 0; group < GROUP_CLOSING; group++)
		count += group_sizes[group];
	return count;
}

/* libmicrohttpd notices that the socket is shut down, and frees the connection. */
static void
shut_down(Client *client)
{
	(void) shutdown(client_socket(client->connection), SHUT_RDWR);
	leave_group(client);
	join_group(client, GROUP_CLOSING);
}

/* Return the oldest member of the first group that has over "size", or one that is not new. */
static Client *
find_evictable(int size)
{
	TimestampTz spared_since = deadline_after(-SPARED_FOR_MS);

	for (int group = 0; group < GROUP_WORKING; group++)
	{
		Client *oldest;

		if (group_sizes[group] == 0)
			continue;
		oldest = dlist_head_element(Client, link, &groups[group]);
		if (group_sizes[group] > size || oldest->since < spared_since)
			return oldest;
	}
	return NULL;
}

/* Has the next request of an idle connection arrived, without having been read yet? */
static bool
has_unread_request(const Client *client)
{
	struct pollfd socket = {.fd = client_socket(client->connection), .events = POLLIN | POLLRDHUP};

	return client->group == GROUP_IDLE && client->stage == STAGE_IDLE && poll(&socket, 1, 0) > 0 &&
		   socket.revents == POLLIN;
}

void
clients_evict(void)
{
	/* A large group goes first, so that a small one keeps its new members during a flood. */
	int large = Max(setting_http_max_connections / 4, SPARED_IN_GROUP);

	for (int excess = clients_count() - setting_http_max_connections; excess > 0; excess--)
	{
		Client *client = find_evictable(large);

		if (client == NULL)
			client = find_evictable(SPARED_IN_GROUP);
		if (client == NULL)
			return;
		if (has_unread_request(client))
			regroup(client);
		else
		{
			shut_down(client);
			metrics_count(COUNT_EVICTED);
		}
	}
}

/* Write a 408 straight to the socket, as libmicrohttpd takes no response in mid-request. */
static void
send_timeout_response(const Client *client)
{
	MemoryContext scratch = scratch_begin();
	ServerResponse response =
		problem(408, client->stage == STAGE_BODY ? "the body did not arrive in time"
												 : "the headers did not arrive in time");
	const char *text = psprintf("HTTP/1.1 408 Request Timeout\r\nConnection: close\r\n"
								"Content-Type: %s\r\nContent-Length: %zu\r\n\r\n%s",
								response.type, strlen(response.body), response.body);

	(void) client_send(client->connection, text, strlen(text));
	metrics_count_response(response.status);
	scratch_end(scratch);
}

void
clients_expire(void)
{
	static TimestampTz checked_at;
	TimestampTz now = GetCurrentTimestamp();
	dlist_mutable_iter each;

	if (now >= checked_at && !TimestampDifferenceExceeds(checked_at, now, EXPIRE_EVERY_MS))
		return;
	checked_at = now;

	for (int group = 0; group < GROUP_CLOSING; group++)
	{
		dlist_foreach_modify(each, &groups[group])
		{
			Client *client = dlist_container(Client, link, each.cur);

			if (client->deadline > now)
				continue;
			if (client->stage == STAGE_HEADERS || client->stage == STAGE_BODY)
				send_timeout_response(client);
			shut_down(client);
		}
	}
}
