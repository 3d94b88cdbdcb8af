/*
 * mcp_message.h
 *		Reading MCP's JSON-RPC messages, of either era of the protocol.
 */
#ifndef CATALOG_MCP_MESSAGE_H
#define CATALOG_MCP_MESSAGE_H

#include "server/message.h"

#define MCP_MODERN "2026-07-28"
#define MCP_VERSIONS "[\"" MCP_MODERN "\", \"2025-11-25\", \"2025-06-18\", \"2025-03-26\"]"
#define MCP_MAX_BATCH 16

#define RPC_INVALID_PARAMS (-32602)

typedef enum McpKind
{
	MCP_REFUSED,
	MCP_NOTIFICATION,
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
	const char *version;   /* the one that an initialize is to be told */
	const char *tool;	   /* of a call */
	const char *arguments; /* of a call: a JSON object */

	int status;		   /* for HTTP */
	const char *error; /* of a refused one: JSON-RPC's error object */
} McpMessage;

typedef struct McpBatch
{
	bool is_array;
	int count;
	McpMessage messages[MCP_MAX_BATCH];
} McpBatch;

extern void mcp_read(const Request *request, McpBatch *batch);
extern void mcp_refuse(McpMessage *message, int status, int code, const char *text);

#endif
