/*
 * exchange.c
 *		One HTTP request in a worker, from its first line to its response.
 *
 * A small request is first tried in the worker itself, for a few milliseconds. If it turns out to
 * write or to take longer, it is rolled back and sent to an executor process (see dispatch.c).
 * After a request has run out of time, similar ones go straight to an executor for a second, so
 * that many failed tries cannot stall the worker.
 *
 * If a request is refused because of its headers, its body is still read, and discarded. Closing
 * the connection on a client that is still sending would make it lose the response.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "lib/stringinfo.h"
#include "utils/memutils.h"

#include "base/limits.h"
#include "net/waiting.h"
#include "server/body.h"
#include "server/clients.h"
#include "server/dispatch.h"
#include "server/exchange.h"
#include "server/guard.h"
#include "server/problem.h"
#include "server/reply.h"
#include "server/routes.h"
#include "server/serve.h"
#include "server/settings.h"

/* A request up to this size may run in the worker, and is never refused for lack of memory. */
#define SMALL_BYTES 65536

/* The limit on the bodies and responses that one worker has in memory at a time. */
#define MAX_BUFFERED_BYTES ((size_t) 256 * MEBIBYTE)
#define TOO_MUCH_BUFFERED "the server holds too many large requests and responses just now"

#define SLOW_BUCKETS 1024
#define SLOW_FOR_MS 1000

/* The state of one request, which libmicrohttpd passes to each callback. */
typedef struct Exchange
{
	MemoryContext context; /* holds this, and all that belongs to the request */
	struct MHD_Connection *connection;
	ServerRequest request; /* its method is NULL until the headers have arrived */
	RouteMatch match;
	const char *origin; /* the Origin header, if it is an allowed one */
	StringInfoData body;
	size_t buffered;		 /* this request's share of total_buffered */
	ServerResponse response; /* its status is 0 until there is a response */
} Exchange;

static const char *const header_names[HEADER_COUNT] = {
	[HEADER_AUTHORIZATION] = "Authorization",
	[HEADER_CONTENT_ENCODING] = "Content-Encoding",
	[HEADER_MCP_VERSION] = "MCP-Protocol-Version",
	[HEADER_MCP_METHOD] = "Mcp-Method",
	[HEADER_MCP_NAME] = "Mcp-Name"};

static size_t total_buffered;
/* For each bucket of similar requests, the time until which they skip the try in the worker. */
static TimestampTz slow_until[SLOW_BUCKETS];

void *
exchange_begin(void *unused, const char *target, struct MHD_Connection *connection)
{
	MemoryContext context =
		AllocSetContextCreate(TopMemoryContext, "catalog exchange", ALLOCSET_DEFAULT_SIZES);
	Exchange *exchange = MemoryContextAllocZero(context, sizeof(Exchange));

	exchange->context = context;
	exchange->connection = connection;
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
	total_buffered -= exchange->buffered;
	MemoryContextDelete(exchange->context);
	*state = NULL;
}

/*
 * Record that the exchange has this many bytes in memory. Return false if it must be
 * refused, because it is large and the others have already used up the limit.
 */
static bool
account_memory(Exchange *exchange, size_t bytes)
{
	Assert(total_buffered >= exchange->buffered);
	total_buffered += bytes - exchange->buffered;
	exchange->buffered = bytes;
	return bytes <= SMALL_BYTES || total_buffered - bytes < MAX_BUFFERED_BYTES;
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

/* Check the connection limit, Host and Origin. The status is 0 if they all pass. */
static ServerResponse
check_sender(Exchange *exchange)
{
	const char *host = header(exchange, "Host");
	const char *origin = header(exchange, "Origin");

	/* With TLS, the client has already checked the host name against our certificate. */
	bool any_host = server_uses_tls() && setting_http_allowed_hosts[0] == '\0';

	if (client_is_over_limit(exchange->connection))
		return problem_in_full(503, "there are too many connections", NULL,
							   "The limit is catalog.http_max_connections.");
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
	if (announced_length(exchange) > MAX_HTTP_BODY_BYTES)
		return problem_in_full(413, BODY_TOO_LARGE, "54000", NULL);

	route = exchange->match.route;
	if (route != NULL && route->handler == HANDLE_HEALTH)
		return json_response(200, "{\"status\": \"ok\"}");

	/*
	 * Check the token before a body that may be large, so that a client without one cannot
	 * use up memory or executors.
	 */
	if (route != NULL && route_needs_token(route) &&
		(announced_length(exchange) > SMALL_BYTES || header(exchange, "Transfer-Encoding") ||
		 header(exchange, "Content-Encoding")))
		return serve_check_token(&exchange->request);
	return response;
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
		return reply_with(exchange->connection, &exchange->response, exchange->origin);
	return MHD_YES;
}

/* Append a piece of the body, or discard it if the request is refused or takes no body. */
static void
on_body_data(Exchange *exchange, const char *data, size_t size)
{
	const Route *route = exchange->match.route;
	size_t length;

	if (exchange->response.status != 0 || route == NULL || strcmp(route->method, "GET") == 0)
		return;

	length = exchange->body.len + size;
	if (length > MAX_HTTP_BODY_BYTES)
		exchange->response = problem_in_full(413, BODY_TOO_LARGE, "54000", NULL);
	else if (!account_memory(exchange, length))
		exchange->response = problem(503, TOO_MUCH_BUFFERED);
	else
	{
		appendBinaryStringInfo(&exchange->body, data, (int) size);
		return;
	}
	pfree(exchange->body.data);
	account_memory(exchange, 0);
}

/*
 * Store the response, or a 503 if there is no memory for it. The response to a write is
 * always stored, because it tells the client what was committed.
 */
static void
store_response(Exchange *exchange, ServerResponse response)
{
	size_t length = response.body != NULL ? strlen(response.body) : 0;

	if (!account_memory(exchange, exchange->body.len + length) && length > SMALL_BYTES &&
		response.queue < QUEUE_WRITE)
	{
		MemoryContext caller = MemoryContextSwitchTo(exchange->context);

		response = problem(503, TOO_MUCH_BUFFERED);
		MemoryContextSwitchTo(caller);
	}
	exchange->response = response;
}

/* dispatch.c calls this with an executor's response. */
static void
on_executed(void *argument, ServerResponse response)
{
	Exchange *exchange = argument;

	store_response(exchange, response);
	MHD_resume_connection(exchange->connection);
}

/* Requests are similar if they have the same token, route, and function or view name. */
static TimestampTz *
slow_until_for(const Exchange *exchange)
{
	const Route *route = exchange->match.route;
	bool is_named = route->handler == HANDLE_RPC || route->handler == HANDLE_VIEW;
	const char *parts[] = {
		route_needs_token(route) ? exchange->request.headers[HEADER_AUTHORIZATION] : NULL,
		route->name, is_named ? exchange->match.placeholder.value : NULL};
	uint32 hash = 0;

	for (size_t i = 0; i < lengthof(parts); i++)
	{
		if (parts[i] != NULL)
			hash = hash_combine(
				hash, hash_bytes((const unsigned char *) parts[i], (int) strlen(parts[i])));
	}
	return &slow_until[hash % SLOW_BUCKETS];
}

/* Return the response, or a status of 0 and the queue that the request needs. */
static ServerResponse
try_in_worker(Exchange *exchange)
{
	ServerRequest *request = &exchange->request;
	TimestampTz *slow = slow_until_for(exchange);
	ServerResponse response;

	if (request->length > SMALL_BYTES || request->headers[HEADER_CONTENT_ENCODING] != NULL)
		return (ServerResponse){.queue = QUEUE_WRITE};
	if (*slow != 0 && !deadline_passed(*slow))
		return (ServerResponse){.queue = QUEUE_READ};

	response = serve(request, QUEUE_QUICK);
	*slow = response.status == 0 && response.queue == QUEUE_READ ? deadline_after(SLOW_FOR_MS) : 0;
	return response;
}

/* Send the response if there is one by now, or else suspend the connection for an executor. */
static enum MHD_Result
on_request_complete(Exchange *exchange)
{
	if (exchange->response.status == 0 && exchange->match.route == NULL)
		return reply_with_portal(exchange->connection, &exchange->match.target);

	if (exchange->response.status == 0)
	{
		exchange->request.body = exchange->body.data;
		exchange->request.length = exchange->body.len;
		store_response(exchange, try_in_worker(exchange));
	}
	if (exchange->response.status != 0)
		return reply_with(exchange->connection, &exchange->response, exchange->origin);

	client_set_stage(exchange->connection, STAGE_WORKING);
	MHD_suspend_connection(exchange->connection);
	dispatch_submit(&exchange->request, exchange->response.queue,
					client_socket(exchange->connection), on_executed, exchange);
	return MHD_YES;
}

/*
 * libmicrohttpd calls this with the headers, with each piece of the body, at the body's end,
 * and once more when a suspended connection is resumed.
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
