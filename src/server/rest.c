/*
 * rest.c
 *		Running a matched route: building its arguments, and calling its SQL function.
 */
#include "postgres.h"

#include "json/arguments.h"
#include "json/jsonb_build.h"
#include "json/jsonb_values.h"
#include "net/url.h"
#include "server/background.h"
#include "server/body.h"
#include "server/event_body.h"
#include "server/functions.h"
#include "server/mcp.h"
#include "server/metrics.h"
#include "server/problem.h"
#include "server/refused_events.h"
#include "server/rest.h"
#include "server/results.h"
#include "server/tokenless.h"

/* A NULL result is a 404. A 201 or 202 repeats the result's "url" as its Location. */
static ServerResponse
found_response(int status, Jsonb *value)
{
	ServerResponse response;

	if (value == NULL)
		return problem_in_full(404, "there is no such entity", "42704", NULL);
	response = jsonb_response(status, value);
	if (status != 200)
	{
		response.header_name = "Location";
		response.header_value = member_string(value, "url");
	}
	return response;
}

static bool
takes_events(const Route *route)
{
	return route->handler == HANDLE_EVENT || route->handler == HANDLE_TRINO_EVENT;
}

/*
 * An empty body is an empty object. An event is not refused for a character that jsonb cannot hold,
 * because its sender cannot change it, and it is rarely in a part that we read.
 */
static Jsonb *
body_json(const ServerRequest *request, bool is_event)
{
	const char *text = body_text(request);

	if (is_event)
		text = event_replace_bad_escapes(text);
	return jsonb_of_text(*text == '\0' ? "{}" : text);
}

static Jsonb *
named_arguments(const ServerRequest *request)
{
	Jsonb *arguments = body_json(request, false);

	if (!JB_ROOT_IS_OBJECT(arguments))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the body must be a JSON object of named arguments"));
	return arguments;
}

/* Add the query's parameters to the open object. One that is repeated becomes an array. */
static void
build_parameters(JsonbBuilder *out, const RequestTarget *target)
{
	for (int i = 0; i < target->parameter_count; i++)
	{
		const char *name = target->parameters[i].name;
		const char **values = palloc(target->parameter_count * sizeof(char *));
		int count = 0;

		for (int j = 0; j < target->parameter_count; j++)
		{
			if (strcmp(target->parameters[j].name, name) == 0)
				values[count++] = target->parameters[j].value;
		}
		if (count == 1)
			build_string(out, name, values[0]);
		else
			build_strings(out, name, values, count);
	}
}

/*
 * Combine the query, the body and the path's placeholder into named arguments. A function
 * with an argument "body" gets the whole body in it, and any other gets the body's members.
 */
static Jsonb *
route_arguments(const ServerRequest *request, const RouteMatch *match)
{
	HttpFunction *function = function_named(match->route->name);
	JsonbBuilder arguments = build_document();

	if (match->route->handler == HANDLE_VIEW)
		build_object(&arguments, "parameters");
	build_parameters(&arguments, &match->target);
	if (match->route->handler == HANDLE_VIEW)
		build_end(&arguments);
	else if (function_takes(function, "body"))
		build_jsonb(&arguments, "body", body_json(request, takes_events(match->route)));
	else if (request->length > 0)
		build_members(&arguments, named_arguments(request));

	if (match->placeholder.name != NULL)
		build_string(&arguments, match->placeholder.name, match->placeholder.value);
	return build_finish(&arguments);
}

static Jsonb *
call_route(const ServerRequest *request, const RouteMatch *match)
{
	return function_call(function_named(match->route->name), route_arguments(request, match));
}

static ServerResponse
record_events(const ServerRequest *request, const RouteMatch *match)
{
	Jsonb *result = call_route(request, match);

	refused_events_note_batch(request, result);
	return found_response(match->route->status, result);
}

/*
 * Answer /api/v1/rpc/{name}. A NULL result is a 404 for catalog_fetch, and a JSON null for any
 * other function.
 */
static ServerResponse
call_public(const ServerRequest *request, const char *name)
{
	HttpFunction *function = function_public(name);
	Jsonb *result;

	if (function_reads_rows(function))
		return rows_response(function, named_arguments(request));
	result = function_call(function, named_arguments(request));
	return strcmp(name, "fetch") == 0 ? found_response(200, result) : jsonb_response(200, result);
}

/* The filename is a user's text, so it is percent-encoded as RFC 6266 describes. */
static const char *
attachment_header(const char *filename)
{
	return psprintf("attachment; filename*=UTF-8''%s", url_encode(filename));
}

static ServerResponse
download(Jsonb *document)
{
	return (ServerResponse){.status = 200,
							.type = member_string(document, "media_type"),
							.body = member_string(document, "body"),
							.header_name = "Content-Disposition",
							.header_value = attachment_header(member_string(document, "filename"))};
}

/* Join the HTTP server's own metrics and those that SQL computed. */
static ServerResponse
metrics(Jsonb *catalog_metrics)
{
	StringInfoData out;

	initStringInfo(&out);
	metrics_write(&out);
	appendStringInfoString(&out, string_of_jsonb(catalog_metrics));
	return (ServerResponse){
		.status = 200, .type = "text/plain; version=0.0.4; charset=utf-8", .body = out.data};
}

ServerResponse
rest_answer(const ServerRequest *request, const RouteMatch *match)
{
	switch (match->route->handler)
	{
		case HANDLE_READINESS:
			return answer_readiness();
		case HANDLE_OPENAPI:
			return answer_openapi();
		case HANDLE_RPC:
			return call_public(request, match->placeholder.value);
		case HANDLE_MCP:
			return mcp_answer(request);
		case HANDLE_IMPORT:
			return background_call("import", function_named(match->route->name),
								   route_arguments(request, match));
		case HANDLE_EVENT:
		case HANDLE_TRINO_EVENT:
			return record_events(request, match);
		case HANDLE_DOWNLOAD:
			return download(call_route(request, match));
		case HANDLE_METRICS:
			return metrics(call_route(request, match));
		default:
			return found_response(match->route->status, call_route(request, match));
	}
}

RequestQueue
rest_queue(const RouteMatch *match)
{
	const Route *route = match->route;

	Assert(route_needs_token(route));
	if (route->handler == HANDLE_MCP)
		return QUEUE_QUICK;
	return function_queue(route->handler == HANDLE_RPC ? function_public(match->placeholder.value)
													   : function_named(route->name));
}
