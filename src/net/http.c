/*
 * http.c
 *		The HTTP client for Trino, DataHub, schema documents and notifiers, built on libcurl.
 *
 * A transfer is polled in short slices so that a cancel is noticed, and no error is ever
 * raised inside a libcurl callback.  Only http and https are allowed, and no proxy, netrc
 * file or cookie is taken from the server's environment.  Redirects are followed here
 * rather than by libcurl, which would send our credential headers to any host.
 */
#include "postgres.h"

#include <curl/curl.h>

#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "base/limits.h"
#include "net/http.h"
#include "net/url.h"
#include "net/waiting.h"
#include "text/base64.h"
#include "text/duration.h"
#include "text/utf8.h"

#define SLICE_MS 100
#define MAX_REDIRECTS 5
#define MAX_ATTEMPTS 6
#define FIRST_PAUSE_MS 75

/* A body that is thrown away is read up to this size, so that its connection can be used again. */
#define MAX_DISCARDED_BYTES 65536

struct HttpGroup
{
	CURLM *multi;
	MemoryContextCallback release;
};

struct HttpClient
{
	HttpOptions options;
	const char *base_origin; /* the only origin that is sent credentials */
	MemoryContextCallback release;

	/* These pointers are malloc'd, and release_client frees them. */
	CURL *easy;
	struct curl_slist *headers;
	char *body;
	size_t length;
	size_t capacity;

	size_t bytes_received; /* over all requests; shows whether a transfer is advancing */
	bool too_large;		   /* the current body exceeded its limit */
	bool is_done;		   /* libcurl has finished the current transfer, with this result */
	CURLcode result;
	TimestampTz deadline; /* of a request from http_start() */
	char error[CURL_ERROR_SIZE];
};

static void
out_of_memory_if(bool failed)
{
	if (failed)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
				errdetail("Failed while preparing an HTTP request."));
}

/* Stop the current transfer, if there is one.  An error may have left it running. */
static void
end_transfer(HttpClient *client)
{
	if (client->easy != NULL)
		curl_multi_remove_handle(client->options.group->multi, client->easy);
	curl_slist_free_all(client->headers);
	client->headers = NULL;
}

static void
release_client(void *argument)
{
	HttpClient *client = argument;

	end_transfer(client);
	curl_easy_cleanup(client->easy);
	free(client->body);
}

static void
release_group(void *argument)
{
	curl_multi_cleanup(((HttpGroup *) argument)->multi);
}

/*
 * A memory context runs its children's callbacks first, and then its own from the newest to the
 * oldest. So the group's clients are released before it is.
 */
HttpGroup *
http_group_open(void)
{
	HttpGroup *group = palloc0(sizeof(HttpGroup));

	group->release.func = release_group;
	group->release.arg = group;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &group->release);

	/* Unlike curl_easy_init(), curl_multi_init() does not initialise libcurl on first use. */
	curl_easy_cleanup(curl_easy_init());
	group->multi = curl_multi_init();
	out_of_memory_if(group->multi == NULL);
	return group;
}

HttpClient *
http_open(const HttpOptions *options)
{
	HttpClient *client = palloc0(sizeof(HttpClient));
	Url base_url;

	client->options = *options;
	if (options->group == NULL)
		client->options.group = http_group_open();
	client->base_origin = url_parse(options->base_url, &base_url) ? base_url.origin : "";
	client->release.func = release_client;
	client->release.arg = client;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &client->release);

	client->easy = curl_easy_init();
	out_of_memory_if(client->easy == NULL);
	return client;
}

/* libcurl's write callback.  Returning 0 makes the transfer fail. */
static size_t
receive_body(char *bytes, size_t size, size_t count, void *argument)
{
	HttpClient *client = argument;

	client->bytes_received += count;
	if (client->length + count > MAX_DOCUMENT_BYTES)
	{
		client->too_large = true;
		return 0;
	}
	if (client->length + count >= client->capacity)
	{
		size_t capacity = Min(2 * (client->length + count), MAX_DOCUMENT_BYTES) + 1;
		char *larger = realloc(client->body, capacity);

		if (larger == NULL)
			return 0;
		client->body = larger;
		client->capacity = capacity;
	}
	Assert(client->length + count < client->capacity);
	memcpy(client->body + client->length, bytes, count);
	client->length += count;
	client->body[client->length] = '\0';
	return count;
}

/* The write callback of a request whose reply is thrown away. */
static size_t
discard_body(char *bytes, size_t size, size_t count, void *argument)
{
	HttpClient *client = argument;

	client->length += count;
	client->too_large = client->length > MAX_DISCARDED_BYTES;
	return client->too_large ? 0 : count;
}

static void
add_headers(HttpClient *client, const List *lines)
{
	for (int i = 0; i < list_length(lines); i++)
	{
		struct curl_slist *longer = curl_slist_append(client->headers, list_nth(lines, i));

		out_of_memory_if(longer == NULL);
		client->headers = longer;
	}
}

/* Set up libcurl's handle for one request. */
static void
prepare(HttpClient *client, const HttpRequest *request, bool send_credentials)
{
	CURL *easy = client->easy;

	end_transfer(client);
	client->length = 0;
	client->too_large = false;
	client->is_done = false;
	client->error[0] = '\0';

	add_headers(client, request->headers);

	/* A header with no value stops libcurl from sending its own "Expect: 100-continue". */
	add_headers(client, list_make1("Expect:"));
	if (send_credentials)
		add_headers(client, client->options.credentials);

	curl_easy_reset(easy);
	curl_easy_setopt(easy, CURLOPT_URL, request->url);
	curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
	if (request->body != NULL)
		curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, request->body);
	curl_easy_setopt(easy, CURLOPT_HTTPHEADER, client->headers);
	curl_easy_setopt(easy, CURLOPT_USERAGENT, "catalog/" CATALOG_VERSION);
	curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, request->keeps_gzip ? "gzip" : "");
	curl_easy_setopt(easy, CURLOPT_HTTP_CONTENT_DECODING, request->keeps_gzip ? 0L : 1L);
	curl_easy_setopt(easy, CURLOPT_PROXY, "");
	curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long) client->options.connect_timeout_ms);
	curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive_body);
	curl_easy_setopt(easy, CURLOPT_WRITEDATA, client);
	curl_easy_setopt(easy, CURLOPT_PRIVATE, client);
	curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, client->error);
	if (client->options.ca_file != NULL)
		curl_easy_setopt(easy, CURLOPT_CAINFO, client->options.ca_file);
#if LIBCURL_VERSION_NUM >= 0x075700
	/* Do not wait for a pending name lookup at cleanup, which would delay a cancel. */
	curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
#endif
	out_of_memory_if(curl_multi_add_handle(client->options.group->multi, easy) != CURLM_OK);
}

/* Let libcurl work without waiting, and mark the clients whose transfers it has finished. */
static void
advance(HttpGroup *group)
{
	sigset_t signals = signals_block(); /* libcurl may start a resolver thread */
	int count;
	CURLMcode status = curl_multi_perform(group->multi, &count);

	signals_restore(&signals);
	out_of_memory_if(status != CURLM_OK);
	for (CURLMsg *done; (done = curl_multi_info_read(group->multi, &count)) != NULL;)
	{
		char *owner;
		HttpClient *client;

		curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &owner);
		client = (HttpClient *) owner;
		client->is_done = true;
		client->result = done->data.result;
	}
}

static void
wait_for_activity(HttpGroup *group, int milliseconds)
{
	pgstat_report_wait_start(PG_WAIT_EXTENSION);
	curl_multi_poll(group->multi, NULL, 0, Min(milliseconds, SLICE_MS), NULL);
	pgstat_report_wait_end();
	wait_briefly(0, PGINVALID_SOCKET, 0);
}

/*
 * Run the prepared transfer until libcurl finishes it.  Returns false instead if the
 * read timeout or the request's deadline passes first.
 */
static bool
transfer(HttpClient *client, const HttpRequest *request)
{
	TimestampTz read_deadline = deadline_after(client->options.read_timeout_ms);

	for (;;)
	{
		size_t received_before = client->bytes_received;

		advance(client->options.group);
		if (request->deadline != 0 && deadline_passed(request->deadline))
			return false;
		if (client->is_done)
			return true;

		if (client->bytes_received != received_before)
		{
			read_deadline = deadline_after(client->options.read_timeout_ms);
			if (request->bytes_are_progress)
				wait_report(true);
		}
		if (deadline_passed(read_deadline))
			return false;
		wait_for_activity(client->options.group, SLICE_MS);
	}
}

bool
http_echoes_credentials(const HttpClient *client, const char *text, size_t length)
{
	for (int i = 0; i < list_length(client->options.credentials); i++)
	{
		/* Take the secret to be the header's last word, as in "Authorization: Bearer <token>". */
		const char *value = strrchr(list_nth(client->options.credentials, i), ' ') + 1;

		if (memmem(text, length, value, strlen(value)) != NULL)
			return true;
	}
	return false;
}

/*
 * Describe a reply whose status is not 2xx. The start of its body is quoted, unless the body is
 * HTML (it begins with "<"), is gzipped (it begins with 0x1F) or echoes a secret.
 */
static const char *
status_problem(const HttpClient *client, const char *origin, long status)
{
	const char *problem = psprintf("%s answered HTTP %ld", origin, status);

	if (status == 401 || status == 403)
	{
		if (client->options.credentials != NIL && strcmp(origin, client->base_origin) != 0)
			return psprintf("%s: credentials go only to %s", problem, client->base_origin);
		return psprintf("%s: it wants other credentials", problem);
	}
	if (client->length == 0 || strchr("<\x1F", client->body[0]) ||
		http_echoes_credentials(client, client->body, client->length))
		return problem;
	return psprintf("%s: %s", problem, utf8_excerpt(client->body, client->length, 200));
}

static HttpResponse
failure(HttpOutcome outcome, const char *problem)
{
	return (HttpResponse){.outcome = outcome, .body = "", .problem = problem};
}

/* Build the response for a transfer that libcurl ended with an error. */
static HttpResponse
transport_failure(const HttpClient *client, const char *origin, CURLcode result)
{
	const char *cause = client->error[0] != '\0' ? client->error : curl_easy_strerror(result);

	if (client->too_large)
		return failure(HTTP_TOO_LARGE, psprintf("the reply from %s is larger than %d MiB", origin,
												MAX_DOCUMENT_BYTES / MEBIBYTE));
	switch (result)
	{
		case CURLE_PARTIAL_FILE:
		case CURLE_GOT_NOTHING:
		case CURLE_RECV_ERROR:
		case CURLE_SEND_ERROR:
		case CURLE_HTTP2_STREAM:
		case CURLE_BAD_CONTENT_ENCODING:
			return failure(HTTP_BROKEN, psprintf("the reply from %s was cut short: %s", origin,
												 utf8_clean(cause)));
		default:
			return failure(HTTP_UNREACHABLE,
						   psprintf("could not connect to %s: %s", origin, utf8_clean(cause)));
	}
}

static HttpResponse
timeout_failure(const HttpClient *client, const HttpRequest *request, const char *origin)
{
	const char *problem = psprintf("timed out waiting for %s to answer", origin);
	const char *cause = request->deadline_cause;

	if (request->deadline == 0 || !deadline_passed(request->deadline))
		cause = psprintf("read_timeout is %s", duration_text(client->options.read_timeout_ms));
	return failure(HTTP_TIMED_OUT, cause != NULL ? psprintf("%s (%s)", problem, cause) : problem);
}

/* Make one request, with no redirect or retry. */
static HttpResponse
send_once(HttpClient *client, const HttpRequest *request)
{
	HttpResponse response = {.outcome = HTTP_ANSWERED};
	Url url;

	if (!url_parse(request->url, &url))
		return failure(HTTP_UNREACHABLE,
					   "the server pointed to an address that is not http or https");

	prepare(client, request, strcmp(url.origin, client->base_origin) == 0);
	if (!transfer(client, request))
	{
		end_transfer(client);
		return timeout_failure(client, request, url.origin);
	}
	if (client->result != CURLE_OK)
		return transport_failure(client, url.origin, client->result);

	curl_easy_getinfo(client->easy, CURLINFO_RESPONSE_CODE, &response.status);
	response.body = client->length > 0 ? client->body : "";
	response.length = client->length;
	if (response.status < 200 || response.status > 299)
		response.problem = status_problem(client, url.origin, response.status);
	return response;
}

static HttpResponse
send_following_redirects(HttpClient *client, HttpRequest request)
{
	for (int followed = 0; followed <= MAX_REDIRECTS; followed++)
	{
		HttpResponse response = send_once(client, &request);
		char *location = NULL;

		if (response.status / 100 == 3)
			curl_easy_getinfo(client->easy, CURLINFO_REDIRECT_URL, &location);
		if (location == NULL)
			return response;

		/* libcurl frees its own copy at the next request. */
		request.url = pstrdup(location);
		if (response.status == 303)
		{
			request.method = "GET";
			request.body = NULL;
		}
	}
	return failure(HTTP_UNREACHABLE, psprintf("%s redirected more than %d times",
											  client->base_origin, MAX_REDIRECTS));
}

static bool
should_retry(const HttpRequest *request, const HttpResponse *response)
{
	if (response->outcome == HTTP_BROKEN)
		return request->repeatable;
	return response->status == 429 || (response->status >= 502 && response->status <= 504);
}

/* Return what the last reply's Retry-After asks for, as seconds or as a date, or else 0. */
static int64
retry_after_ms(const HttpClient *client)
{
	curl_off_t seconds = 0;

	curl_easy_getinfo(client->easy, CURLINFO_RETRY_AFTER, &seconds);
	return Max(0, Min(seconds, PG_INT32_MAX)) * SECOND_MS;
}

HttpResponse
http_send(HttpClient *client, const HttpRequest *request)
{
	int64 pause_ms = FIRST_PAUSE_MS;

	for (int attempt = 1;; attempt++, pause_ms *= 2)
	{
		HttpResponse response = send_following_redirects(client, *request);
		int64 wait_ms;

		if (attempt == MAX_ATTEMPTS || !should_retry(request, &response))
			return response;

		/* Obey Retry-After, but give up if the wait would exceed a timeout. */
		wait_ms = Max(pause_ms, retry_after_ms(client));
		if (wait_ms > client->options.read_timeout_ms ||
			(request->deadline != 0 && deadline_after(wait_ms) > request->deadline))
			return response;
		wait_until(deadline_after(wait_ms));
	}
}

void
http_group_wait(HttpGroup *group, int milliseconds)
{
	wait_for_activity(group, milliseconds);
	advance(group);
}

void
http_start(HttpClient *client, const HttpRequest *request)
{
	Assert(request->deadline != 0);
	prepare(client, request, false);
	curl_easy_setopt(client->easy, CURLOPT_HTTP_CONTENT_DECODING, 0L);
	curl_easy_setopt(client->easy, CURLOPT_WRITEFUNCTION, discard_body);
	client->deadline = request->deadline;
}

/* libcurl's error buffer names the host, so only its fixed text for the result is quoted. */
bool
http_has_ended(HttpClient *client, HttpReceipt *receipt)
{
	if (!client->is_done && !deadline_passed(client->deadline))
		return false;

	*receipt = (HttpReceipt){0};
	if (!client->is_done || client->result == CURLE_OPERATION_TIMEDOUT)
		receipt->problem = "the receiver did not answer in time";
	else if (client->result != CURLE_OK && !client->too_large)
		receipt->problem = psprintf("the request failed: %s", curl_easy_strerror(client->result));
	else
	{
		curl_easy_getinfo(client->easy, CURLINFO_RESPONSE_CODE, &receipt->status);
		receipt->retry_after_ms = retry_after_ms(client);
		if (receipt->status / 100 != 2)
			receipt->problem =
				psprintf("the receiver answered HTTP %ld%s", receipt->status,
						 receipt->status / 100 == 3 ? ", and redirects are not followed" : "");
	}
	end_transfer(client);
	return true;
}

char *
http_basic(const char *user, const char *password)
{
	const char *pair = psprintf("%s:%s", user, password);

	return psprintf("Authorization: Basic %s", base64_encode(pair, (int) strlen(pair)));
}

char *
http_bearer(const char *token)
{
	static const char scheme[] = "Bearer ";

	if (pg_strncasecmp(token, scheme, strlen(scheme)) == 0)
		token += strlen(scheme);
	return psprintf("Authorization: %s%s", scheme, token);
}

int
http_error_code(const HttpResponse *response)
{
	Assert(response->problem != NULL);
	switch (response->outcome)
	{
		case HTTP_ANSWERED:
			return ERRCODE_EXTERNAL_ROUTINE_EXCEPTION;
		case HTTP_UNREACHABLE:
			return ERRCODE_SQLCLIENT_UNABLE_TO_ESTABLISH_SQLCONNECTION;
		case HTTP_TOO_LARGE:
			return ERRCODE_PROGRAM_LIMIT_EXCEEDED;
		default:
			return ERRCODE_CONNECTION_FAILURE;
	}
}
