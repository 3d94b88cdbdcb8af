/*
 * fuzz_http.c
 *		libFuzzer target for everything that the HTTP server does with a request before SQL.
 *
 * An input has one line each for the method, the target, Host, Origin, Accept-Encoding and
 * the headers of RequestHeader, and then the body. For those last headers, the line "-"
 * means absent. Every error response must be valid JSON, and every decoded string valid
 * UTF-8.
 */
#include "postgres.h"

#include "json/jsonc.h"
#include "server/event_body.h"
#include "server/guard.h"
#include "server/mcp_message.h"
#include "server/portal.h"
#include "server/problem.h"
#include "server/routes.h"
#include "text/utf8.h"

#include "runtime.h"

extern int LLVMFuzzerTestOneInput(const uint8 *data, size_t size);

typedef struct Input
{
	ServerRequest request;
	const char *host;
	const char *origin;
	const char *accept_encoding;
} Input;

static const char *
next_line(const char **bytes, size_t *length)
{
	const char *end = memchr(*bytes, '\n', *length);
	size_t taken = end != NULL ? (size_t) (end - *bytes) : *length;
	const char *line = pnstrdup(*bytes, taken);

	*bytes += taken + (end != NULL);
	*length -= taken + (end != NULL);
	return line;
}

static Input
read_input(const char *bytes, size_t length)
{
	Input input = {0};

	input.request.method = next_line(&bytes, &length);
	input.request.target = next_line(&bytes, &length);
	input.host = next_line(&bytes, &length);
	input.origin = next_line(&bytes, &length);
	input.accept_encoding = next_line(&bytes, &length);
	for (int i = 0; i < HEADER_COUNT; i++)
	{
		const char *line = next_line(&bytes, &length);

		input.request.headers[i] = strcmp(line, "-") != 0 ? line : NULL;
	}
	input.request.body = memcpy(palloc0(length + 1), bytes, length);
	input.request.length = length;
	return input;
}

static void
require_text(const char *text)
{
	if (text != NULL && utf8_valid_prefix(text, strlen(text)) != strlen(text))
		abort();
}

static void
require_json(const char *text)
{
	JsonProblem json_problem;
	JsonValue *root;

	require_text(text);
	if (text != NULL && !jsonc_parse(text, strlen(text), &root, &json_problem))
		abort();
}

static void
check_headers(const char *bytes, size_t length)
{
	Input input = read_input(bytes, length);

	guard_allows_host(input.host, "catalog.example, other.example");
	if (guard_allows_origin(input.origin, input.host, "https://app.example") &&
		strchr(input.origin, '\r') != NULL)
		abort();
	guard_bearer(input.request.headers[HEADER_AUTHORIZATION]);
	require_json(problem(400, input.host).body);
}

static void
find_route(const char *bytes, size_t length)
{
	Input input = read_input(bytes, length);
	ServerResponse refusal;
	PortalFile file;
	RouteMatch match;

	if (!route_match(&input.request, &match, &refusal))
	{
		require_json(refusal.body);
		return;
	}
	for (int i = 0; i < match.target.segment_count; i++)
		require_text(match.target.segments[i]);
	for (int i = 0; i < match.target.parameter_count; i++)
	{
		require_text(match.target.parameters[i].name);
		require_text(match.target.parameters[i].value);
	}

	/* This folder has no portal, so a file that opens was reached by escaping from it. */
	if (match.route == NULL &&
		portal_open("test/fuzz", &match.target, input.accept_encoding, &file, &refusal))
		abort();
}

static void
read_mcp(const char *bytes, size_t length)
{
	Input input = read_input(bytes, length);
	McpBatch batch;

	mcp_read(&input.request, &batch);
	for (int i = 0; i < batch.count; i++)
	{
		const McpMessage *message = &batch.messages[i];

		if ((message->kind == MCP_REFUSED) != (message->error != NULL) ||
			(message->kind == MCP_CALL_TOOL && message->arguments[0] != '{'))
			abort();
		require_json(message->id);
		require_json(message->error);
		require_text(message->tool);
		require_text(message->arguments);
	}
}

/* A trimmed event must not depend on where its body is cut into pieces. */
static void
trim_event(const char *bytes, size_t length)
{
	ServerRequest request = read_input(bytes, length).request;
	EventTrimmer trimmers[2] = {0};
	StringInfoData whole;
	StringInfoData pieces;

	initStringInfo(&whole);
	initStringInfo(&pieces);
	event_trim(&trimmers[0], &whole, request.body, request.length);
	for (size_t i = 0; i < request.length; i++)
		event_trim(&trimmers[1], &pieces, request.body + i, 1);
	if (whole.len != pieces.len || memcmp(whole.data, pieces.data, whole.len) != 0 ||
		strlen(event_replace_bad_escapes(whole.data)) != strlen(whole.data))
		abort();
}

int
LLVMFuzzerTestOneInput(const uint8 *data, size_t size)
{
	standalone_run(check_headers, (const char *) data, size);
	standalone_run(find_route, (const char *) data, size);
	standalone_run(read_mcp, (const char *) data, size);
	standalone_run(trim_event, (const char *) data, size);
	return 0;
}
