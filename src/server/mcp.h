/*
 * mcp.h
 *		Answering Model Context Protocol (MCP) requests, over stateless Streamable HTTP.
 */
#ifndef CATALOG_MCP_H
#define CATALOG_MCP_H

#include "server/message.h"

/* Call this in a transaction that runs as the token's role. */
extern ServerResponse mcp_answer(const ServerRequest *request);

#endif
