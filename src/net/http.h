/*
 * http.h
 *		The HTTP client for Trino, DataHub, schema documents and notifiers, built on libcurl.
 */
#ifndef CATALOG_HTTP_H
#define CATALOG_HTTP_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"

typedef struct HttpClient HttpClient;

/* Clients that share their connections, and whose requests can be under way at the same time. */
typedef struct HttpGroup HttpGroup;

/* Settings for all the requests of one client. */
typedef struct HttpOptions
{
	const char *base_url; /* the URL that the user configured */
	List *credentials;	  /* "Name: value" headers, sent only to that URL's origin */
	const char *ca_file;  /* certificates to trust, or NULL for the system's */
	int64 connect_timeout_ms;
	int64 read_timeout_ms; /* the longest wait for the next byte of the body */
	HttpGroup *group;	   /* must outlive the client; NULL for a group of its own */
} HttpOptions;

typedef struct HttpRequest
{
	const char *method;
	const char *url;
	List *headers;				/* "Name: value" lines */
	const char *body;			/* or NULL */
	TimestampTz deadline;		/* for all attempts together; 0 for none */
	const char *deadline_cause; /* explains the deadline in a message, or NULL */
	bool repeatable;			/* safe to send again after HTTP_BROKEN */
	bool bytes_are_progress;	/* call wait_report(true) when bytes arrive */

	/* Leave a gzipped body compressed.  libcurl would not notice that it is truncated. */
	bool keeps_gzip;
} HttpRequest;

typedef enum HttpOutcome
{
	HTTP_ANSWERED, /* a complete reply came, with any status */
	HTTP_UNREACHABLE,
	HTTP_BROKEN, /* the reply was truncated or garbled */
	HTTP_TIMED_OUT,
	HTTP_TOO_LARGE
} HttpOutcome;

typedef struct HttpResponse
{
	HttpOutcome outcome;
	long status;	  /* 0 unless the outcome is HTTP_ANSWERED */
	const char *body; /* NUL-terminated; valid until the client's next request */
	size_t length;

	/* NULL for a 2xx reply.  Otherwise a phrase that says what failed, and holds no secret. */
	const char *problem;
} HttpResponse;

/*
 * Create a client, which is freed with the current memory context.  The strings in the
 * options are not copied, and must live as long.
 */
extern HttpClient *http_open(const HttpOptions *options);

/*
 * Send a request and follow its redirects.  It is retried a few times after HTTP 429, 502,
 * 503 and 504.  Network and HTTP failures are returned in the response, not raised.
 */
extern HttpResponse http_send(HttpClient *client, const HttpRequest *request);

/* The outcome of a request from http_start(). */
typedef struct HttpReceipt
{
	long status;		  /* 0 if no reply came */
	int64 retry_after_ms; /* from the header Retry-After, or 0 */

	/* NULL for a 2xx reply.  Otherwise a phrase that holds no part of the URL or of the reply. */
	const char *problem;
} HttpReceipt;

/* Create a group, which is freed with the current memory context. */
extern HttpGroup *http_group_open(void);

/* Wait for at most this long for activity, and then advance all the requests of the group. */
extern void http_group_wait(HttpGroup *group, int milliseconds);

/*
 * Start a request without waiting for it.  It must have a deadline and a valid URL.  It is sent
 * once, no redirect is followed, and the body of its reply is thrown away.
 */
extern void http_start(HttpClient *client, const HttpRequest *request);

/* Return whether that request has ended, and if so fill *receipt. */
extern bool http_has_ended(HttpClient *client, HttpReceipt *receipt);

/*
 * Whether the text contains one of the client's secrets.  Check this before quoting a
 * reply in an error: a server may echo a header, and errors are stored where others can
 * read them.
 */
extern bool http_echoes_credentials(const HttpClient *client, const char *text, size_t length);

/* Build the Authorization header for Basic authentication. */
extern char *http_basic(const char *user, const char *password);

/* Build the Authorization header for a token, which may already begin with "Bearer ". */
extern char *http_bearer(const char *token);

/* Return the SQLSTATE with which to report a response's problem. */
extern int http_error_code(const HttpResponse *response);

#endif
