/*
 * mcp_message.h
 *		Parsing and validating MCP's JSON-RPC messages.
 */
#ifndef CATALOG_MCP_MESSAGE_H
#define CATALOG_MCP_MESSAGE_H

#include "server/message.h"

/*
 * The "modern" protocol version, which has no "initialize" handshake. The earlier versions are
 * called "legacy" here.
 */
#define MCP_MODERN "2026-07-28"
#define MCP_VERSIONS "[\"" MCP_MODERN "\", \"2025-11-25\", \"2025-06-18\", \"2025-03-26\"]"
#define MCP_MAX_BATCH 16

#define RPC_INVALID_PARAMS (-32602)

typedef enum McpKind
{
	MCP_REFUSED,	  /* invalid; it is answered with a JSON-RPC error */
	MCP_NOTIFICATION, /* has no id, and gets no answer */
	MCP_INITIALIZE,
	MCP_PING,
	MCP_DISCOVER,
	MCP_LIST_TOOLS,
	MCP_CALL_TOOL
} McpKind;

typedef struct McpMessage
{
	McpKind kind;
	bool is_modern;
	const char *id;		   /* as JSON; NULL if it has none that is valid */
	const char *version;   /* the protocol version to answer an initialize with */
	const char *tool;	   /* the name of the tool to call */
	const char *arguments; /* the tool's arguments, as a JSON object */

	int status;		   /* the HTTP status, unless the message is part of a batch */
	const char *error; /* the JSON-RPC error object, if it is refused */
} McpMessage;

/* The messages of one request. */
typedef struct McpBatch
{
	bool is_array; /* the body was an array, so the response is one too */
	int count;
	McpMessage messages[MCP_MAX_BATCH];
} McpBatch;

/* Parse a request's body. A message that is invalid gets the kind MCP_REFUSED. */
extern void mcp_read(const ServerRequest *request, McpBatch *batch);

/* Mark a message as refused, with an HTTP status and a JSON-RPC error. */
extern void mcp_refuse(McpMessage *message, int status, int code, const char *text);

#endif
