/*
 * exchange.c
 *		One request on a connection, from its first line to its response.
 *
 * A request that is refused by its headers still has its body read and thrown
 * away: closing on a client that is sending would lose it the answer.
 *
 * A small request is first tried here, for a few milliseconds.  If it turns out
 * to write, to wait or to take longer, nothing of it is left, and it goes to an
 * executor.  After one that ran out of time, its like go straight there for a
 * while, so that many of them cannot add up to a stall.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "lib/stringinfo.h"
#include "utils/memutils.h"

#include "base/limits.h"
#include "net/waiting.h"
#include "server/body.h"
#include "server/clients.h"
#include "server/exchange.h"
#include "server/guard.h"
#include "server/pool.h"
#include "server/problem.h"
#include "server/reply.h"
#include "server/routes.h"
#include "server/serve.h"
#include "server/settings.h"

#define SMALL_BYTES 65536

/* Of bodies and responses, on all of a worker's connections together. */
#define MAX_HELD_BYTES ((size_t) 256 * MEBIBYTE)
#define TOO_MUCH_HELD "the server holds too many large requests and responses just now"

#define SLOW_KINDS 1024
#define SLOW_FOR_MS 1000

typedef struct Exchange
{
	MemoryContext context; /* holds this, and all that belongs to the request */
	struct MHD_Connection *connection;
	Request request; /* without a method until the headers are in */
	Match match;
	const char *origin; /* if it is allowed */
	StringInfoData body;
	size_t held;
	Response response; /* without a status until there is one */
} Exchange;

static const char *const header_names[HEADER_COUNT] = {
	[HEADER_AUTHORIZATION] = "Authorization",
	[HEADER_CONTENT_ENCODING] = "Content-Encoding",
	[HEADER_MCP_VERSION] = "MCP-Protocol-Version",
	[HEADER_MCP_METHOD] = "Mcp-Method",
	[HEADER_MCP_NAME] = "Mcp-Name"};

static size_t held_bytes;
static TimestampTz slow_until[SLOW_KINDS];

void *
exchange_begin(void *unused, const char *target, struct MHD_Connection *connection)
{
	MemoryContext context =
		AllocSetContextCreate(TopMemoryContext, "catalog exchange", ALLOCSET_DEFAULT_SIZES);
	Exchange *exchange = MemoryContextAllocZero(context, sizeof(Exchange));

	exchange->context = context;
	exchange->connection = connection;
	exchange->request.target = MemoryContextStrdup(context, target != NULL ? target : "");
	client_enter(connection, STAGE_HEADERS);
	return exchange;
}

void
exchange_end(void *unused, struct MHD_Connection *connection, void **state,
			 enum MHD_RequestTerminationCode reason)
{
	Exchange *exchange = *state;

	client_enter(connection, STAGE_IDLE);
	if (exchange == NULL)
		return;
	held_bytes -= exchange->held;
	MemoryContextDelete(exchange->context);
	*state = NULL;
}

/* False if it may not hold this much.  A small exchange always may. */
static bool
hold(Exchange *exchange, size_t bytes)
{
	held_bytes += bytes - exchange->held;
	exchange->held = bytes;
	return bytes <= SMALL_BYTES || held_bytes - bytes < MAX_HELD_BYTES;
}

/* Spaces after a value are no part of it (RFC 9110), but libmicrohttpd may leave them. */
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

static Response
check_sender(Exchange *exchange)
{
	const char *host = header(exchange, "Host");
	const char *origin = header(exchange, "Origin");

	/* A certificate already shows that the name is ours. */
	bool any_host = server_uses_tls() && setting_http_allowed_hosts[0] == '\0';

	if (client_is_surplus(exchange->connection))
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
	return (Response){0};
}

static bool
is_preflight(const Exchange *exchange)
{
	return exchange->origin != NULL && strcmp(exchange->request.method, "OPTIONS") == 0;
}

/* What can be answered from the headers alone. */
static Response
judge_headers(Exchange *exchange)
{
	Response response = check_sender(exchange);
	const Route *route;

	if (response.status != 0)
		return response;
	if (is_preflight(exchange))
		return (Response){.status = 204,
						  .header_name = "Access-Control-Allow-Headers",
						  .header_value = "Authorization, *"};
	if (!route_match(&exchange->request, &exchange->match, &response))
		return response;
	if (announced_length(exchange) > MAX_HTTP_BODY_BYTES)
		return problem_in_full(413, BODY_TOO_LARGE, "54000", NULL);

	route = exchange->match.route;
	if (route != NULL && route->handler == HANDLE_HEALTH)
		return json_response(200, "{\"status\": \"ok\"}");

	/* No large body is kept, and no executor troubled, for a stranger. */
	if (route != NULL && route_needs_token(route) &&
		(announced_length(exchange) > SMALL_BYTES || header(exchange, "Transfer-Encoding") ||
		 header(exchange, "Content-Encoding")))
		return serve_admit(&exchange->request);
	return response;
}

static enum MHD_Result
take_headers(Exchange *exchange, const char *method)
{
	exchange->request.method = strcmp(method, "HEAD") == 0 ? "GET" : method;
	for (int i = 0; i < HEADER_COUNT; i++)
		exchange->request.headers[i] = header(exchange, header_names[i]);
	initStringInfo(&exchange->body);
	client_enter(exchange->connection, STAGE_BODY);
	exchange->response = judge_headers(exchange);

	if (exchange->response.status != 0 &&
		(header(exchange, "Expect") != NULL ||
		 announced_length(exchange) > (uint64) 4 * MAX_HTTP_BODY_BYTES))
		return reply_with(exchange->connection, &exchange->response, exchange->origin);
	return MHD_YES;
}

static void
take_body(Exchange *exchange, const char *data, size_t size)
{
	const Route *route = exchange->match.route;
	size_t length;

	if (exchange->response.status != 0 || route == NULL || strcmp(route->method, "GET") == 0)
		return;

	length = exchange->body.len + size;
	if (length > MAX_HTTP_BODY_BYTES)
		exchange->response = problem_in_full(413, BODY_TOO_LARGE, "54000", NULL);
	else if (!hold(exchange, length))
		exchange->response = problem(503, TOO_MUCH_HELD);
	else
	{
		appendBinaryStringInfo(&exchange->body, data, (int) size);
		return;
	}
	pfree(exchange->body.data);
	hold(exchange, 0);
}

/* That of a write is given however large: it tells what was done. */
static void
keep_response(Exchange *exchange, Response response)
{
	size_t length = response.body != NULL ? strlen(response.body) : 0;

	if (!hold(exchange, exchange->body.len + length) && length > SMALL_BYTES &&
		response.lane < LANE_WRITE)
	{
		MemoryContext caller = MemoryContextSwitchTo(exchange->context);

		response = problem(503, TOO_MUCH_HELD);
		MemoryContextSwitchTo(caller);
	}
	exchange->response = response;
}

static void
on_executed(void *argument, Response response)
{
	Exchange *exchange = argument;

	keep_response(exchange, response);
	MHD_resume_connection(exchange->connection);
}

/* Requests are alike if they have one token and one route, and name one function or view. */
static TimestampTz *
slowness_of(const Exchange *exchange)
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
	return &slow_until[hash % SLOW_KINDS];
}

static Response
try_here(Exchange *exchange)
{
	Request *request = &exchange->request;
	TimestampTz *slow = slowness_of(exchange);
	Response response;

	if (request->length > SMALL_BYTES || request->headers[HEADER_CONTENT_ENCODING] != NULL)
		return (Response){.lane = LANE_WRITE};
	if (*slow != 0 && !deadline_passed(*slow))
		return (Response){.lane = LANE_READ};

	response = serve(request, LANE_QUICK);
	*slow = response.status == 0 && response.lane == LANE_READ ? deadline_after(SLOW_FOR_MS) : 0;
	return response;
}

static enum MHD_Result
answer(Exchange *exchange)
{
	if (exchange->response.status == 0 && exchange->match.route == NULL)
		return reply_with_portal(exchange->connection, &exchange->match.target);

	if (exchange->response.status == 0)
	{
		exchange->request.body = exchange->body.data;
		exchange->request.length = exchange->body.len;
		keep_response(exchange, try_here(exchange));
	}
	if (exchange->response.status != 0)
		return reply_with(exchange->connection, &exchange->response, exchange->origin);

	client_enter(exchange->connection, STAGE_WORKING);
	MHD_suspend_connection(exchange->connection);
	pool_submit(&exchange->request, exchange->response.lane, client_socket(exchange->connection),
				on_executed, exchange);
	return MHD_YES;
}

/* Called with the headers, with each piece of the body, at its end, and again once resumed. */
enum MHD_Result
exchange_advance(void *unused, struct MHD_Connection *connection, const char *path,
				 const char *method, const char *version, const char *data, size_t *size,
				 void **state)
{
	Exchange *exchange = *state;
	MemoryContext caller = MemoryContextSwitchTo(exchange->context);
	enum MHD_Result result = MHD_YES;

	if (exchange->request.method == NULL)
		result = take_headers(exchange, method);
	else if (*size > 0)
		take_body(exchange, data, *size);
	else
		result = answer(exchange);
	*size = 0;
	MemoryContextSwitchTo(caller);
	return result;
}
