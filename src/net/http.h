/*
 * http.h
 *		The HTTP client: libcurl, kept in bounds.
 */
#ifndef CATALOG_HTTP_H
#define CATALOG_HTTP_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"

typedef struct HttpClient HttpClient;

typedef struct HttpOptions
{
	const char *home;	 /* the connection's own address */
	List *credentials;	 /* "Name: value" lines, sent to home's origin and nowhere else */
	const char *ca_file; /* or NULL for the system's */
	int64 connect_timeout_ms;
	int64 read_timeout_ms; /* without a byte arriving */
} HttpOptions;

typedef struct HttpRequest
{
	const char *method;
	const char *url;
	List *headers;				/* "Name: value" lines */
	const char *body;			/* or NULL */
	TimestampTz deadline;		/* for all attempts together; 0 for none */
	const char *deadline_cause; /* a phrase for the message, or NULL */
	bool repeatable;			/* may be sent again after a broken reply */
	bool bytes_are_progress;	/* false where a server answers only to say "not yet" */
	bool keeps_gzip; /* the caller inflates: libcurl takes a cut stream for a whole one */
} HttpRequest;

typedef enum HttpOutcome
{
	HTTP_ANSWERED,
	HTTP_UNREACHABLE,
	HTTP_BROKEN, /* the reply was cut or garbled */
	HTTP_TIMED_OUT,
	HTTP_TOO_LARGE
} HttpOutcome;

typedef struct HttpResponse
{
	HttpOutcome outcome;
	long status;
	const char *body; /* inflated and terminated; valid until the client's next request */
	size_t length;

	/* Why this is no 2xx answer, as a phrase with no secret in it, or NULL. */
	const char *problem;
} HttpResponse;

/* The client lives as long as the current memory context. */
extern HttpClient *http_open(const HttpOptions *options);

/*
 * Follows redirects, and tries again a few times after 429, 502, 503 and 504.
 * It raises no error but a cancel.
 */
extern HttpResponse http_send(HttpClient *client, const HttpRequest *request);

/* A server may echo what it was sent, and its words end up in the scan's record. */
extern bool http_echoes_credentials(const HttpClient *client, const char *text, size_t length);

/* The header line for Basic authentication. */
extern char *http_basic(const char *user, const char *password);

/* The header line for a token, which is often pasted with its scheme. */
extern char *http_bearer(const char *token);

/* The SQLSTATE for a response that has a problem. */
extern int http_error_code(const HttpResponse *response);

#endif
