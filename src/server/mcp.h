/*
 * mcp.h
 *		MCP over stateless Streamable HTTP.
 */
#ifndef CATALOG_MCP_H
#define CATALOG_MCP_H

#include "server/message.h"

/* Within a transaction that has the token's role. */
extern Response mcp_answer(const Request *request);

#endif
