/*
 * exchange.c
 *		One HTTP request in a worker, from its first line to its response.
 *
 * A request is answered by the worker itself (attempt.c) or by an executor (dispatch.c). From when
 * its role is known, it counts against that role's share of the worker (shares.c).
 *
 * If a request is refused because of its headers, its body is still read, and discarded. Closing
 * the connection on a client that is still sending would make it lose the response.
 */
#include "postgres.h"

#include "lib/ilist.h"
#include "lib/stringinfo.h"
#include "utils/memutils.h"

#include "base/limits.h"
#include "server/attempt.h"
#include "server/body.h"
#include "server/clients.h"
#include "server/dispatch.h"
#include "server/event_body.h"
#include "server/exchange.h"
#include "server/guard.h"
#include "server/metrics.h"
#include "server/problem.h"
#include "server/refused_events.h"
#include "server/reply.h"
#include "server/routes.h"
#include "server/settings.h"

/* The state of one request, which libmicrohttpd passes to each callback. */
typedef struct Exchange
{
	MemoryContext context; /* holds this, and all that belongs to the request */
	struct MHD_Connection *connection;
	ServerRequest request; /* its method is NULL until the headers have arrived */
	RouteMatch match;
	const char *origin; /* the Origin header, if it is an allowed one */
	StringInfoData body;
	uint64 received; /* bytes of the body, with those that the trimmer left out */
	EventTrimmer trimmer;
	MemoryCharge memory; /* for its body, and later for its response */
	HangUpWatch watch;
	bool is_unidentified; /* it is in the list "unidentified" */
	bool is_suspended;
	dlist_node link;		 /* in "unidentified" or "deferred" */
	ServerResponse response; /* its status is 0 until there is a response */
} Exchange;

static const char *const header_names[HEADER_COUNT] = {
	[HEADER_AUTHORIZATION] = "Authorization",
	[HEADER_CONTENT_ENCODING] = "Content-Encoding",
	[HEADER_MCP_VERSION] = "MCP-Protocol-Version",
	[HEADER_MCP_METHOD] = "Mcp-Method",
	[HEADER_MCP_NAME] = "Mcp-Name"};

/* The requests that are sending a body, and whose token has not been checked. */
static dlist_head unidentified = DLIST_STATIC_INIT(unidentified);

/* The requests that wait for a later round because their role has had its time, oldest first. */
static dlist_head deferred = DLIST_STATIC_INIT(deferred);

static void
remove_from_unidentified(Exchange *exchange)
{
	if (exchange->is_unidentified)
		dlist_delete(&exchange->link);
	exchange->is_unidentified = false;
}

void *
exchange_begin(void *unused, const char *target, struct MHD_Connection *connection)
{
	MemoryContext context =
		AllocSetContextCreate(TopMemoryContext, "catalog exchange", ALLOCSET_DEFAULT_SIZES);
	Exchange *exchange = MemoryContextAllocZero(context, sizeof(Exchange));

	exchange->context = context;
	exchange->connection = connection;
	exchange->watch.connection = connection;
	exchange->request.target = MemoryContextStrdup(context, target != NULL ? target : "");
	client_set_stage(connection, STAGE_HEADERS);
	return exchange;
}

void
exchange_end(void *unused, struct MHD_Connection *connection, void **state,
			 enum MHD_RequestTerminationCode reason)
{
	Exchange *exchange = *state;

	client_set_stage(connection, STAGE_IDLE);
	if (exchange == NULL)
		return;
	remove_from_unidentified(exchange);
	share_release_memory(&exchange->memory);
	MemoryContextDelete(exchange->context);
	*state = NULL;
}

static ServerResponse
refuse_for_memory(void)
{
	metrics_count(COUNT_REFUSED_MEMORY);
	return problem(503, "the server holds too many large requests and responses just now");
}

/* Count the request among its role's connections. Return "outcome", or a 503 if they are full. */
static ServerResponse
hold_connection(const Exchange *exchange, ServerResponse outcome)
{
	if (client_hold(exchange->connection, share_of(exchange->request.sender.role)) ||
		outcome.status != 0)
		return outcome;
	metrics_count(COUNT_REFUSED_CONNECTIONS);
	return problem_in_full(503, "there are too many connections", NULL,
						   "The limit is catalog.http_max_connections.");
}

/* Check the token before the body has arrived. The status is 0 unless the request is refused. */
static ServerResponse
identify_sender(Exchange *exchange)
{
	ServerResponse outcome = attempt_to_identify(&exchange->request, &exchange->match);

	return OidIsValid(exchange->request.sender.role) ? hold_connection(exchange, outcome) : outcome;
}

void
exchanges_identify_senders(void)
{
	while (!dlist_is_empty(&unidentified))
	{
		Exchange *exchange = dlist_head_element(Exchange, link, &unidentified);
		MemoryContext caller = MemoryContextSwitchTo(exchange->context);

		remove_from_unidentified(exchange);
		if (exchange->response.status == 0)
			exchange->response = identify_sender(exchange);
		MemoryContextSwitchTo(caller);
	}
}

/* Return a header's value or NULL, without the trailing spaces that libmicrohttpd may leave. */
static const char *
header(const Exchange *exchange, const char *name)
{
	const char *value = MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
	size_t length = value != NULL ? strlen(value) : 0;

	while (length > 0 && (value[length - 1] == ' ' || value[length - 1] == '\t'))
		length--;
	return value == NULL || value[length] == '\0' ? value : pnstrdup(value, length);
}

static uint64
announced_length(const Exchange *exchange)
{
	const char *length = header(exchange, "Content-Length");

	return length != NULL ? strtoull(length, NULL, 10) : 0;
}

/* Is the body a Trino event whose plans can be left out while it arrives? */
static bool
is_trimmed(const Exchange *exchange)
{
	return exchange->match.route != NULL && exchange->match.route->handler == HANDLE_TRINO_EVENT &&
		   exchange->request.headers[HEADER_CONTENT_ENCODING] == NULL;
}

/* Check how many bytes a client sends as the body. The status is 0 if it may send them. */
static ServerResponse
check_length(const Exchange *exchange, uint64 length)
{
	bool trims = is_trimmed(exchange);

	if (length <= (trims ? MAX_TRINO_EVENT_BYTES : MAX_HTTP_BODY_BYTES))
		return (ServerResponse){0};
	return problem_in_full(413, trims ? EVENT_TOO_LARGE : BODY_TOO_LARGE, "54000", NULL);
}

/* Check Host and Origin. The status is 0 if both pass. */
static ServerResponse
check_sender(Exchange *exchange)
{
	const char *host = header(exchange, "Host");
	const char *origin = header(exchange, "Origin");

	/* With TLS, the client has already checked the host name against our certificate. */
	bool any_host = server_uses_tls() && setting_http_allowed_hosts[0] == '\0';

	if (host == NULL)
		return problem(400, "the request has no Host header");
	if (!any_host && !guard_allows_host(host, setting_http_allowed_hosts))
		return problem_in_full(403, "the catalog is not served under this host name", NULL,
							   "Add it to catalog.http_allowed_hosts.");
	if (origin != NULL && !guard_allows_origin(origin, host, setting_http_allowed_origins))
		return problem_in_full(403, "pages of this origin may not call the catalog", NULL,
							   "Add it to catalog.http_allowed_origins.");
	exchange->origin = origin;
	return (ServerResponse){0};
}

/* Is it a browser's CORS preflight request? */
static bool
is_preflight(const Exchange *exchange)
{
	return exchange->origin != NULL && strcmp(exchange->request.method, "OPTIONS") == 0;
}

/* Return the response if the headers alone decide it, and otherwise a status of 0. */
static ServerResponse
check_headers(Exchange *exchange)
{
	ServerResponse response = check_sender(exchange);
	const Route *route;

	if (response.status != 0)
		return response;
	if (is_preflight(exchange))
		return (ServerResponse){.status = 204,
								.header_name = "Access-Control-Allow-Headers",
								.header_value = "Authorization, *"};
	if (!route_match(&exchange->request, &exchange->match, &response))
		return response;
	response = check_length(exchange, announced_length(exchange));
	if (response.status != 0)
		return response;

	route = exchange->match.route;
	if (route != NULL && route->handler == HANDLE_HEALTH)
		return json_response(200, "{\"status\": \"ok\"}");

	if (route == NULL || !route_needs_token(route))
		return response;

	/*
	 * Check the token before a body that may be large, so that a client without one cannot
	 * use up memory or executors.
	 */
	if (announced_length(exchange) > SMALL_BYTES || header(exchange, "Transfer-Encoding") ||
		header(exchange, "Content-Encoding"))
		return identify_sender(exchange);
	exchange->is_unidentified = true;
	dlist_push_tail(&unidentified, &exchange->link);
	return response;
}

static enum MHD_Result
send_response(const Exchange *exchange)
{
	refused_events_note_response(&exchange->request, &exchange->response);
	return reply_with(exchange->connection, &exchange->response, exchange->origin);
}

static enum MHD_Result
on_headers(Exchange *exchange, const char *method)
{
	exchange->request.method = strcmp(method, "HEAD") == 0 ? "GET" : method;
	for (int i = 0; i < HEADER_COUNT; i++)
		exchange->request.headers[i] = header(exchange, header_names[i]);
	initStringInfo(&exchange->body);
	client_set_stage(exchange->connection, STAGE_BODY);
	exchange->response = check_headers(exchange);

	/* Answer at once if the client waits for "100 Continue", or its body is too long to discard. */
	if (exchange->response.status != 0 &&
		(header(exchange, "Expect") != NULL ||
		 announced_length(exchange) > (uint64) 4 * MAX_HTTP_BODY_BYTES))
		return send_response(exchange);
	return MHD_YES;
}

static void
free_body(Exchange *exchange)
{
	if (exchange->body.data != NULL)
		pfree(exchange->body.data);
	exchange->request.body = exchange->body.data = NULL;
	share_release_memory(&exchange->memory);
}

/* Append a piece of the body, or discard it if the request is refused or takes no body. */
static void
on_body_data(Exchange *exchange, const char *data, size_t size)
{
	const Route *route = exchange->match.route;

	if (exchange->response.status != 0 || route == NULL || strcmp(route->method, "GET") == 0)
		return;

	exchange->received += size;
	if (is_trimmed(exchange))
		event_trim(&exchange->trimmer, &exchange->body, data, size);
	else
		appendBinaryStringInfo(&exchange->body, data, (int) size);

	if (exchange->body.len > MAX_HTTP_BODY_BYTES)
		exchange->response = problem_in_full(413, BODY_TOO_LARGE, "54000", NULL);
	else if (!share_charge_memory(&exchange->memory, exchange->request.sender, exchange->body.len,
								  false))
		exchange->response = refuse_for_memory();
	else
		exchange->response = check_length(exchange, exchange->received);
	if (exchange->response.status != 0)
		free_body(exchange);
}

/*
 * Store the response, or a 503 if there is no room for it. The response to a write is
 * always stored, because it tells the client what was committed.
 */
static void
store_response(Exchange *exchange, ServerResponse response)
{
	size_t length = response.body != NULL ? strlen(response.body) : 0;
	Sender sender = exchange->request.sender;
	bool has_room;

	Assert(response.status != 0);
	free_body(exchange);
	has_room = response.file != NULL
				   ? share_charge_file(&exchange->memory, sender, response.file->bytes)
				   : share_charge_memory(&exchange->memory, sender, length, true);
	if (!has_room && response.queue < QUEUE_WRITE)
	{
		MemoryContext caller = MemoryContextSwitchTo(exchange->context);

		if (response.body != NULL)
			pfree(unconstify(char *, response.body));
		share_release_memory(&exchange->memory);
		response = refuse_for_memory();
		MemoryContextSwitchTo(caller);
	}
	exchange->response = response;
}

/* Store the response of an Exchange, and have libmicrohttpd ask for it if it is suspended. */
static void
on_response(void *argument, ServerResponse response)
{
	Exchange *exchange = argument;

	store_response(exchange, response);
	if (exchange->is_suspended)
		MHD_resume_connection(exchange->connection);
	exchange->is_suspended = false;
}

/* Answer the request here, or suspend its connection until a later round or for an executor. */
static void
run_request(Exchange *exchange)
{
	ServerRequest *request = &exchange->request;
	ServerResponse outcome;

	request->body = exchange->body.data;
	request->length = exchange->body.len;
	outcome = attempt_to_answer(request, &exchange->match);
	if (OidIsValid(request->sender.role) || (outcome.status == 0 && outcome.queue != QUEUE_QUICK))
		outcome = hold_connection(exchange, outcome);
	if (outcome.status != 0)
	{
		on_response(exchange, outcome);
		return;
	}

	if (!exchange->is_suspended)
	{
		client_set_stage(exchange->connection, STAGE_WORKING);
		MHD_suspend_connection(exchange->connection);
		exchange->is_suspended = true;
	}
	if (outcome.queue == QUEUE_QUICK)
		dlist_push_tail(&deferred, &exchange->link);
	else
		dispatch_submit(request, outcome.queue, &exchange->watch, on_response, exchange);
}

void
exchanges_run_deferred(void)
{
	dlist_mutable_iter each;

	dlist_foreach_modify(each, &deferred)
	{
		Exchange *exchange = dlist_container(Exchange, link, each.cur);
		MemoryContext caller;

		if (!share_has_time(share_of(exchange->request.sender.role)))
			continue;
		dlist_delete(&exchange->link);
		caller = MemoryContextSwitchTo(exchange->context);
		run_request(exchange);
		MemoryContextSwitchTo(caller);
	}
}

bool
exchanges_are_deferred(void)
{
	return !dlist_is_empty(&deferred);
}

/* Run the request unless it has a response already, and send that if there is one by now. */
static enum MHD_Result
on_request_complete(Exchange *exchange)
{
	remove_from_unidentified(exchange);
	if (exchange->response.status == 0 && exchange->match.route == NULL)
		return reply_with_portal(exchange->connection, &exchange->match.target);

	if (exchange->response.status == 0)
		run_request(exchange);
	if (exchange->response.status == 0)
		return MHD_YES;
	if (!hang_up_end_watch(&exchange->watch, exchange->response.status))
		return MHD_NO;
	return send_response(exchange);
}

/*
 * libmicrohttpd calls this with the headers, with each piece of the body, at the body's end,
 * and again whenever a suspended connection is resumed.
 */
enum MHD_Result
exchange_advance(void *unused, struct MHD_Connection *connection, const char *path,
				 const char *method, const char *version, const char *data, size_t *size,
				 void **state)
{
	Exchange *exchange = *state;
	MemoryContext caller = MemoryContextSwitchTo(exchange->context);
	enum MHD_Result result = MHD_YES;

	if (exchange->request.method == NULL)
		result = on_headers(exchange, method);
	else if (*size > 0)
		on_body_data(exchange, data, *size);
	else
		result = on_request_complete(exchange);
	*size = 0;
	MemoryContextSwitchTo(caller);
	return result;
}
