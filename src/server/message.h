/*
 * message.h
 *		A request and a response, independent of the connection that carries them.
 */
#ifndef CATALOG_MESSAGE_H
#define CATALOG_MESSAGE_H

#define JSON_TYPE "application/json"
#define PROBLEM_TYPE "application/problem+json"

/* The headers that are needed to answer a request, and so are sent on to an executor. */
typedef enum RequestHeader
{
	HEADER_AUTHORIZATION,
	HEADER_CONTENT_ENCODING,
	HEADER_MCP_VERSION,
	HEADER_MCP_METHOD,
	HEADER_MCP_NAME,
	HEADER_COUNT
} RequestHeader;

/* Who sent a request. The role is InvalidOid while that is not known. */
typedef struct Sender
{
	Oid role;
	int64 token; /* its id */
} Sender;

static inline bool
is_same_sender(Sender a, Sender b)
{
	return a.role == b.role && a.token == b.token;
}

typedef struct ServerRequest
{
	const char *method;				   /* GET for HEAD */
	const char *target;				   /* the path and query, as they were sent */
	const char *headers[HEADER_COUNT]; /* NULL when absent */
	const char *body;				   /* followed by a NUL, but may contain any byte */
	size_t length;					   /* of the body */
	bool charged;					   /* it was already counted against its token's rate limit */
	Sender sender;					   /* once its token is checked; not sent to an executor */
} ServerRequest;

/*
 * Where a request runs, in the order of how long it may take; "later" means further down this list.
 * A request that turns out to need a later queue is rolled back and run again there. The HTTP
 * worker is in worker.c, and the executor processes in executor.c.
 */
typedef enum RequestQueue
{
	QUEUE_QUICK, /* runs at once in the HTTP worker; the others wait for an executor */
	QUEUE_READ,	 /* a read that was too slow for the worker */
	QUEUE_WRITE, /* a write, or any request with a large or compressed body */
	QUEUE_SOURCE /* waits for another system */
} RequestQueue;

/* Why a worker stops a request that is running in an executor. */
typedef enum StopReason
{
	STOP_NONE,
	STOP_HUNG_UP,	/* its client has hung up, so it is cancelled */
	STOP_LOCKED,	/* it is displaced, because it waits for a lock while others could work */
	STOP_OVER_SHARE /* it is displaced, because its sender has more than its share of executors */
} StopReason;

/* A response's body in a file that a worker has opened; see response_file.c. */
typedef struct ResponseFile
{
	int descriptor;
	size_t bytes;
} ResponseFile;

/* A status of 0 means that nothing was done, and the request must be run again. */
typedef struct ServerResponse
{
	int status;			/* the HTTP status, or 0 */
	RequestQueue queue; /* the queue that the request needs, or needed */
	StopReason stop;	/* why it was stopped, if it was */
	const char *type;	/* the Content-Type */
	const char *body;
	const char *file_name;	 /* of an executor's file that has the body instead, or NULL */
	ResponseFile *file;		 /* that file, once the worker has opened it */
	const char *header_name; /* one more header: a string constant, or NULL */
	const char *header_value;
} ServerResponse;

static inline ServerResponse
json_response(int status, const char *body)
{
	return (ServerResponse){.status = status, .type = JSON_TYPE, .body = body};
}

#endif
