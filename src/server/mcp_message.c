/*
 * mcp_message.c
 *		Parsing and validating MCP's JSON-RPC messages.
 *
 * A modern message carries its own protocol version, and repeats some of its fields in HTTP
 * headers. A legacy client first sends "initialize", which is answered but not remembered.
 *
 * This file links without a server, for the fuzzer.
 */
#include "postgres.h"

#include "common/base64.h"

#include "json/jsonc.h"
#include "server/body.h"
#include "server/mcp_message.h"
#include "text/utf8.h"

#define META "io.modelcontextprotocol/"
#define NEWEST_LEGACY "2025-11-25"
#define LAST_WITH_BATCHES "2025-03-26"
#define MAX_QUOTED_BYTES 128

#define RPC_PARSE_ERROR (-32700)
#define RPC_INVALID_REQUEST (-32600)
#define RPC_NO_SUCH_METHOD (-32601)
#define RPC_HEADER_MISMATCH (-32020)
#define RPC_UNSUPPORTED_VERSION (-32022)

/* What each method is in the legacy and in the modern protocol. */
static const struct
{
	const char *name;
	McpKind legacy;
	McpKind modern;
} methods[] = {{"initialize", MCP_INITIALIZE, MCP_REFUSED},
			   {"ping", MCP_PING, MCP_REFUSED},
			   {"server/discover", MCP_REFUSED, MCP_DISCOVER},
			   {"tools/list", MCP_LIST_TOOLS, MCP_LIST_TOOLS},
			   {"tools/call", MCP_CALL_TOOL, MCP_CALL_TOOL}};

static const char *
quoted(const char *text)
{
	StringInfoData out;

	initStringInfo(&out);
	jsontext_string(&out, text);
	return out.data;
}

static const char *
excerpt(const char *text)
{
	return utf8_excerpt(text, strlen(text), MAX_QUOTED_BYTES);
}

static void
refuse_with(McpMessage *message, int status, int code, const char *text, const char *extra_members)
{
	message->kind = MCP_REFUSED;
	message->status = status;
	message->error =
		psprintf("{\"code\": %d, \"message\": %s%s}", code, quoted(text), extra_members);
}

void
mcp_refuse(McpMessage *message, int status, int code, const char *text)
{
	refuse_with(message, status, code, text, "");
}

static void
refuse_version(McpMessage *message, const char *version)
{
	refuse_with(message, 400, RPC_UNSUPPORTED_VERSION, "unsupported protocol version",
				psprintf(", \"data\": {\"supported\": " MCP_VERSIONS ", \"requested\": %s}",
						 quoted(excerpt(version))));
}

static bool
is_legacy(const char *version)
{
	return same_text(version, NEWEST_LEGACY) || same_text(version, "2025-06-18") ||
		   same_text(version, LAST_WITH_BATCHES);
}

static const char *
json_of(JsonValue *value)
{
	const char *text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN);

	if (text == NULL)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
	return utf8_clean(text);
}

static bool
is_object(JsonValue *value)
{
	return json_object_is_type(value, json_type_object);
}

/* A header may give its value as it is, or encoded as =?base64?...?= */
static bool
header_matches(const char *header, const char *value)
{
	int length;
	char *encoded;

	if (header == NULL || value == NULL)
		return false;
	if (strcmp(header, value) == 0)
		return true;
	length = (int) utf8_clip(value, strlen(value), MAX_QUOTED_BYTES);
	encoded = palloc0(pg_b64_enc_len(length) + 1);
	return pg_b64_encode((const void *) value, length, encoded, pg_b64_enc_len(length)) >= 0 &&
		   strcmp(header, psprintf("=?base64?%s?=", encoded)) == 0;
}

/* Refuse a modern message if it lacks its metadata, or if its headers differ from its body. */
static void
check_modern(const ServerRequest *request, const char *method, JsonValue *params,
			 McpMessage *message)
{
	JsonValue *meta = jsonc_member(params, "_meta");
	const char *version = jsonc_text(jsonc_member(meta, META "protocolVersion"));
	const char *name = jsonc_text(jsonc_member(params, "name"));
	const char *mismatched = NULL;

	if (!same_text(request->headers[HEADER_MCP_METHOD], method))
		mismatched = "Mcp-Method";
	else if (strcmp(method, "tools/call") == 0 && name != NULL &&
			 !header_matches(request->headers[HEADER_MCP_NAME], name))
		mismatched = "Mcp-Name";

	if (version == NULL || !is_object(jsonc_member(meta, META "clientCapabilities")))
		mcp_refuse(message, 400, RPC_INVALID_PARAMS,
				   "params._meta needs " META "protocolVersion and " META "clientCapabilities");
	else if (!same_text(request->headers[HEADER_MCP_VERSION], version))
		mcp_refuse(message, 400, RPC_HEADER_MISMATCH,
				   "the header MCP-Protocol-Version is missing, or differs from the body");
	else if (strcmp(version, MCP_MODERN) != 0)
		refuse_version(message, version);
	else if (mismatched != NULL)
		mcp_refuse(message, 400, RPC_HEADER_MISMATCH,
				   psprintf("the header %s is missing, or differs from the body", mismatched));
}

static void
read_params(JsonValue *params, McpMessage *message)
{
	const char *wanted = jsonc_text(jsonc_member(params, "protocolVersion"));
	JsonValue *arguments = jsonc_member(params, "arguments");

	message->version = is_legacy(wanted) ? wanted : NEWEST_LEGACY;
	if (message->kind == MCP_LIST_TOOLS && jsonc_member(params, "cursor") != NULL)
		mcp_refuse(message, 200, RPC_INVALID_PARAMS,
				   "the tools are one page, so no cursor is valid");
	if (message->kind != MCP_CALL_TOOL)
		return;

	message->tool = jsonc_text(jsonc_member(params, "name"));
	if (message->tool == NULL || (arguments != NULL && !is_object(arguments)))
		mcp_refuse(message, 200, RPC_INVALID_PARAMS,
				   "a call takes a tool's name, and an object of arguments");
	else
		message->arguments = arguments != NULL ? json_of(arguments) : "{}";
}

static void
read_method(const char *method, JsonValue *params, McpMessage *message)
{
	for (size_t i = 0; i < lengthof(methods); i++)
	{
		if (strcmp(methods[i].name, method) == 0)
			message->kind = message->is_modern ? methods[i].modern : methods[i].legacy;
	}

	/* A legacy client would take a 404 to mean that its session has ended. */
	if (message->kind == MCP_REFUSED)
		mcp_refuse(message, message->is_modern ? 404 : 200, RPC_NO_SUCH_METHOD,
				   psprintf("there is no method \"%s\"", excerpt(method)));
	else
		read_params(params, message);
}

static void
read_message(const ServerRequest *request, JsonValue *value, McpMessage *message)
{
	const char *header = request->headers[HEADER_MCP_VERSION];
	const char *method = jsonc_text(jsonc_member(value, "method"));
	JsonValue *params = jsonc_member(value, "params");
	JsonValue *declared = jsonc_member(jsonc_member(params, "_meta"), META "protocolVersion");
	JsonValue *id = NULL;
	bool has_id = json_object_object_get_ex(value, "id", &id);

	*message = (McpMessage){.status = 200};
	if (json_object_is_type(id, json_type_string) || json_object_is_type(id, json_type_int))
		message->id = json_of(id);

	/*
	 * A version in the body marks a modern message, unless the header and the body agree on
	 * a legacy one: a client that was sent our list of versions may retry with any of them.
	 */
	message->is_modern =
		same_text(header, MCP_MODERN) ||
		(declared != NULL && !(is_legacy(header) && same_text(header, jsonc_text(declared))));

	if (!same_text(jsonc_text(jsonc_member(value, "jsonrpc")), "2.0") || method == NULL ||
		(has_id && message->id == NULL) || (params != NULL && !is_object(params)))
		mcp_refuse(message, 400, RPC_INVALID_REQUEST, "this is not a JSON-RPC 2.0 request");
	else if (has_id && message->is_modern)
		check_modern(request, method, params, message);
	else if (header != NULL && !is_legacy(header) && strcmp(header, MCP_MODERN) != 0 &&
			 strcmp(method, "initialize") != 0)
		refuse_version(message, header);
	else if (!has_id)
		message->kind = MCP_NOTIFICATION;

	if (message->error == NULL && has_id && method != NULL)
		read_method(method, params, message);
}

void
mcp_read(const ServerRequest *request, McpBatch *batch)
{
	const char *version = request->headers[HEADER_MCP_VERSION];
	const char *text = body_text(request);
	JsonProblem json_problem;
	JsonValue *root;

	*batch = (McpBatch){.count = 1};
	if (!jsonc_parse(text, strlen(text), &root, &json_problem))
		mcp_refuse(batch->messages, 400, RPC_PARSE_ERROR,
				   psprintf("the body is not JSON: %s", json_problem.cause));
	else if (jsonc_length(root) == 0)
		read_message(request, root, batch->messages);
	else if ((version != NULL && strcmp(version, LAST_WITH_BATCHES) != 0) ||
			 jsonc_length(root) > MCP_MAX_BATCH)
		mcp_refuse(batch->messages, 400, RPC_INVALID_REQUEST,
				   psprintf("only protocol %s has batches, of at most %d messages",
							LAST_WITH_BATCHES, MCP_MAX_BATCH));
	else
	{
		batch->is_array = true;
		batch->count = (int) jsonc_length(root);
		for (int i = 0; i < batch->count; i++)
			read_message(request, jsonc_element(root, i), &batch->messages[i]);
	}
}
