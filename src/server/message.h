/*
 * message.h
 *		A request and a response, apart from the connection that carries them.
 */
#ifndef CATALOG_MESSAGE_H
#define CATALOG_MESSAGE_H

#define JSON_TYPE "application/json"
#define PROBLEM_TYPE "application/problem+json"

/* The headers that are still needed once a request has left its connection. */
typedef enum Header
{
	HEADER_AUTHORIZATION,
	HEADER_CONTENT_ENCODING,
	HEADER_MCP_VERSION,
	HEADER_MCP_METHOD,
	HEADER_MCP_NAME,
	HEADER_COUNT
} Header;

typedef struct Request
{
	const char *method;				   /* GET for HEAD */
	const char *target;				   /* the path and query, as they were sent */
	const char *headers[HEADER_COUNT]; /* NULL when absent */
	const char *body;				   /* terminated, but it may hold any byte */
	size_t length;
	bool charged; /* already counted against its token's rate */
} Request;

/* Where a request runs.  Each is for longer waits than the one before. */
typedef enum Lane
{
	LANE_QUICK, /* in the HTTP worker itself; the others are in an executor */
	LANE_READ,
	LANE_WRITE,
	LANE_SOURCE /* it waits on another system */
} Lane;

typedef struct Response
{
	int status; /* 0 if nothing was done, and the request must go to "lane" */
	Lane lane;
	const char *type;
	const char *body;
	const char *header_name; /* one more header, or NULL */
	const char *header_value;
} Response;

static inline Response
json_response(int status, const char *body)
{
	return (Response){.status = status, .type = JSON_TYPE, .body = body};
}

#endif
