/*
 * client.c
 *		A client for Trino's HTTP protocol.
 *
 * We POST the statement, then GET each page's nextUri until a page has none. A failed query
 * arrives as HTTP 200 with an "error" member. Whenever we stop reading early, we cancel the
 * query with DELETE so that it does not keep running. Limits on size and time stop a result
 * that never ends.
 */
#include "postgres.h"

#include "storage/ipc.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "jobs/progress.h"
#include "net/waiting.h"
#include "sources/trino/client.h"
#include "text/duration.h"
#include "text/utf8.h"

/* How long to wait for our DELETE. A user's cancel waits for it, and must act within a second. */
#define CANCEL_TIMEOUT_MS 400

/*
 * Trino holds a GET open until the query has advanced. A proxy may answer at once with an empty
 * page, so after many empty pages in a row we pause between requests.
 */
#define EMPTY_PAGES_BEFORE_PAUSING 10
#define EMPTY_PAGE_PAUSE_MS 50

/*
 * Limits for one query: the size of its result if the rows are kept in memory, the size if they
 * are not (TrinoQuery.spools_rows), and its total time as a multiple of read_timeout. For scale,
 * the columns of a million tables take about 2 GiB.
 */
#define MAX_IN_MEMORY_MEBIBYTES 16
#define MAX_SPOOLED_MEBIBYTES 8192
#define MAX_READ_TIMEOUTS 20

struct TrinoClient
{
	HttpClient *http;
	const char *statement_url;
	List *headers;
	bool signs_in_without_tls; /* credentials are sent over plain http */
	int64 connect_timeout_ms;
	int64 read_timeout_ms;
	StringInfoData next_uri;   /* empty unless a query is running */
	TrinoPageCallback on_page; /* or NULL */
	bool has_enough;		   /* on_page asked to stop */
};

typedef struct TextList
{
	MemoryContext context;
	List *texts;
} TextList;

/* Return the authorization header, if any, in a list. May set *user to the default user. */
static List *
credentials_of(const Connection *connection, const char **user)
{
	const char *token = connection_secret(connection, "token");
	const char *password;

	/*
	 * With a token, send no default user name. The token identifies the user, and Trino would
	 * take another name as a request to impersonate it.
	 */
	if (token != NULL)
		return list_make1(http_bearer(token));

	if (*user == NULL)
		*user = "catalog";
	password = connection_password(connection, "password");
	return password != NULL ? list_make1(http_basic(*user, password)) : NIL;
}

TrinoClient *
trino_open(const Connection *connection)
{
	TrinoClient *client = palloc0(sizeof(TrinoClient));
	const char *url = connection_option(connection, "url");
	const char *user = connection_option(connection, "user");
	List *credentials = credentials_of(connection, &user);
	int length = (int) strlen(url);

	while (url[length - 1] == '/')
		length--;
	client->statement_url = psprintf("%.*s/v1/statement", length, url);
	client->http = connection_http(connection, url, credentials);
	client->signs_in_without_tls = credentials != NIL && pg_strncasecmp(url, "http:", 5) == 0;
	client->connect_timeout_ms = connection_connect_timeout(connection);
	client->read_timeout_ms = connection_read_timeout(connection);
	client->headers =
		list_make3("Content-Type: text/plain; charset=utf-8", "X-Trino-Source: catalog",
				   "X-Trino-Client-Capabilities: PARAMETRIC_DATETIME");
	if (user != NULL)
		client->headers = lappend(client->headers, psprintf("X-Trino-User: %s", user));
	initStringInfo(&client->next_uri);
	return client;
}

void
trino_add_header(TrinoClient *client, const char *line)
{
	client->headers = lappend(client->headers, pstrdup(line));
}

void
trino_watch(TrinoClient *client, TrinoPageCallback on_page)
{
	client->on_page = on_page;
}

/* Cancel the running query, if there is one. This is also the cleanup callback for errors. */
static void
cancel_query(int code, Datum argument)
{
	TrinoClient *client = (TrinoClient *) DatumGetPointer(argument);

	if (client->next_uri.len == 0)
		return;
	HOLD_INTERRUPTS();
	http_send(client->http, &(HttpRequest){.method = "DELETE",
										   .url = client->next_uri.data,
										   .headers = client->headers,
										   .deadline = deadline_after(CANCEL_TIMEOUT_MS)});
	RESUME_INTERRUPTS();
	resetStringInfo(&client->next_uri);
}

static TrinoResult
protocol_violation(const char *how)
{
	return (TrinoResult){TRINO_UNANSWERED, ERRCODE_PROTOCOL_VIOLATION,
						 psprintf("the reply is not Trino's protocol: %s", how)};
}

/* Describe Trino's "error" member as "ERROR_NAME: message". */
static TrinoResult
query_failure(const TrinoClient *client, JsonValue *error)
{
	const char *name = jsonc_text(jsonc_member(error, "errorName"));
	const char *message = jsonc_text(jsonc_member(error, "message"));
	const char *problem;

	if (message == NULL)
		message = "Trino gave no reason";
	else if (http_echoes_credentials(client->http, message, strlen(message)))
		message = "Trino's reason quotes the credentials";
	problem = psprintf("%s: %s", name != NULL ? name : "FAILED", message);
	return (TrinoResult){TRINO_FAILED, ERRCODE_EXTERNAL_ROUTINE_EXCEPTION,
						 utf8_excerpt(problem, strlen(problem), 1000)};
}

static bool
has_required_texts(const TrinoRow *row, int count)
{
	for (int i = 0; i < count; i++)
	{
		if (trino_text(row, i) == NULL)
			return false;
	}
	return true;
}

/* Pass a page's rows to the query, count them in *rows, and save the link to the next page. */
static TrinoResult
process_page(TrinoClient *client, const TrinoQuery *query, const HttpResponse *response,
			 size_t *rows)
{
	TrinoPage parsed;
	JsonValue *page;
	JsonValue *data;
	JsonProblem problem;
	const char *next_uri;
	const char *state;
	bool links_to_itself;

	if (!trino_page_parse(response->body, response->length, query->needs_trees, &parsed, &problem))
		return protocol_violation(psprintf("invalid JSON (%s)", problem.cause));
	page = parsed.root;

	/* Without this, any JSON at all would read as a finished query with no rows. */
	if (jsonc_text(jsonc_member(page, "id")) == NULL)
		return protocol_violation("it has no query id");

	next_uri = jsonc_text(jsonc_member(page, "nextUri"));
	state = jsonc_text(jsonc_member(jsonc_member(page, "stats"), "state"));
	if (jsonc_member(page, "error") != NULL || same_text(state, "FAILED"))
	{
		resetStringInfo(&client->next_uri);
		return query_failure(client, jsonc_member(page, "error"));
	}

	/*
	 * Mistaking a damaged page for the last one would remove the datasets on later pages.
	 * Trino omits nextUri only when the query has reached a final state, so require that. The
	 * state alone is not enough: a FINISHED query can have more pages.
	 */
	if (jsonc_member(page, "nextUri") != NULL && (next_uri == NULL || *next_uri == '\0'))
		return protocol_violation("its nextUri is not an address");
	if (next_uri == NULL && !same_text(state, "FINISHED"))
		return protocol_violation("it ends before the query has finished");

	links_to_itself = same_text(next_uri, client->next_uri.data);
	resetStringInfo(&client->next_uri);
	appendStringInfoString(&client->next_uri, next_uri != NULL ? next_uri : "");

	data = jsonc_member(page, "data");
	if (data != NULL && !json_object_is_type(data, json_type_array))
		return protocol_violation("its data is not a list of rows");
	*rows = parsed.row_count;
	if (*rows > 0 && links_to_itself)
		return protocol_violation("a page of rows links to itself");
	for (size_t i = 0; i < *rows; i++)
	{
		TrinoRow row = trino_page_row(&parsed, i);

		if (!has_required_texts(&row, query->required_texts))
			return protocol_violation("a row lacks a name");
		query->on_row(&row, query->argument);
	}
	client->has_enough = client->on_page != NULL && !client->on_page(page, query->argument);
	return (TrinoResult){TRINO_FINISHED, 0, NULL};
}

/* Use this deadline if it is earlier than the request's. 0 means no deadline. */
static void
tighten_deadline(HttpRequest *request, TimestampTz deadline, const char *cause)
{
	if (deadline != 0 && (request->deadline == 0 || deadline < request->deadline))
	{
		request->deadline = deadline;
		request->deadline_cause = cause;
	}
}

/* Send the query and read its pages. The scratch context is reset after each page. */
static TrinoResult
read_pages(TrinoClient *client, const TrinoQuery *query, MemoryContext scratch)
{
	HttpRequest request = {.method = "POST",
						   .url = client->statement_url,
						   .headers = client->headers,
						   .body = query->sql,
						   .repeatable = true}; /* nothing runs before the first GET */
	TimestampTz idle_deadline = deadline_after(client->read_timeout_ms);
	TimestampTz latest_end = deadline_after(MAX_READ_TIMEOUTS * client->read_timeout_ms);
	int max_mebibytes = query->spools_rows ? MAX_SPOOLED_MEBIBYTES : MAX_IN_MEMORY_MEBIBYTES;
	uint64 bytes = 0;

	for (int empty_pages = 0;; scratch_reset(scratch))
	{
		HttpResponse response;
		TrinoResult result;
		size_t rows = 0;

		request.deadline = 0;
		tighten_deadline(&request, query->deadline,
						 client->on_page != NULL ? "the option \"timeout\" sets the limit" : NULL);
		tighten_deadline(&request, idle_deadline,
						 psprintf("read_timeout is %s", duration_text(client->read_timeout_ms)));
		tighten_deadline(&request, latest_end,
						 psprintf("a query may take %d times read_timeout", MAX_READ_TIMEOUTS));
		response = http_send(client->http, &request);
		if (response.status == 401 && client->signs_in_without_tls)
			response.problem =
				psprintf("%s (Trino takes a password or token only over https)", response.problem);
		if (response.problem != NULL)
			return (TrinoResult){TRINO_UNANSWERED, http_error_code(&response), response.problem};

		result = process_page(client, query, &response, &rows);
		if (rows > 0 || client->next_uri.len == 0)
		{
			progress_scan_received();
			idle_deadline = deadline_after(client->read_timeout_ms);
			empty_pages = 0;
		}
		if (result.problem != NULL || client->next_uri.len == 0 || client->has_enough)
			return result;
		if (client->on_page != NULL)
			idle_deadline = deadline_after(client->read_timeout_ms);

		bytes += rows > 0 ? response.length : 0;
		if (bytes > (uint64) max_mebibytes * MEBIBYTE)
			return (TrinoResult){TRINO_UNANSWERED, ERRCODE_PROGRAM_LIMIT_EXCEEDED,
								 psprintf("the answer is larger than %d MiB", max_mebibytes)};
		if (rows == 0 && ++empty_pages > EMPTY_PAGES_BEFORE_PAUSING)
			wait_until(deadline_after(EMPTY_PAGE_PAUSE_MS));

		request.method = "GET";
		request.url = client->next_uri.data;
		request.body = NULL;
	}
}

TrinoResult
trino_run(TrinoClient *client, const TrinoQuery *query)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext scratch = scratch_begin();
	TrinoResult result;

	Assert(client->next_uri.len == 0); /* one query at a time */
	PG_ENSURE_ERROR_CLEANUP(cancel_query, PointerGetDatum(client));
	{
		result = read_pages(client, query, scratch);
	}
	PG_END_ENSURE_ERROR_CLEANUP(cancel_query, PointerGetDatum(client));

	cancel_query(0, PointerGetDatum(client));
	if (result.problem != NULL)
		result.problem = MemoryContextStrdup(caller, result.problem);
	scratch_end(scratch);
	return result;
}

static void
collect_text(const TrinoRow *row, void *argument)
{
	TextList *list = argument;
	MemoryContext page = MemoryContextSwitchTo(list->context);

	list->texts = lappend(list->texts, pstrdup(trino_text(row, 0)));
	MemoryContextSwitchTo(page);
}

TrinoResult
trino_run_texts(TrinoClient *client, const char *sql, TimestampTz deadline, List **texts)
{
	TextList list = {CurrentMemoryContext, NIL};
	TrinoResult result =
		trino_run(client, &(TrinoQuery){sql, 1, deadline, collect_text, &list, false, false});

	*texts = result.problem == NULL ? list.texts : NIL;
	return result;
}

bool
trino_still_answers(TrinoClient *client)
{
	List *rows;

	return trino_run_texts(client, "SELECT version()", deadline_after(client->connect_timeout_ms),
						   &rows)
			   .outcome != TRINO_UNANSWERED;
}

void
trino_raise_unless_finished(TrinoResult result)
{
	if (result.problem != NULL)
		ereport(ERROR, errcode(result.sqlstate),
				errmsg("could not query Trino: %s", result.problem));
}

static char *
quoted(const char *text, char quote)
{
	StringInfoData out;

	initStringInfo(&out);
	append_quoted(&out, text, quote);
	return out.data;
}

char *
trino_identifier(const char *name)
{
	return quoted(name, '"');
}

char *
trino_table_name(NamePath path)
{
	Assert(path.length == 3);
	return psprintf("%s.%s.%s", trino_identifier(path.parts[0]), trino_identifier(path.parts[1]),
					trino_identifier(path.parts[2]));
}

char *
trino_literal(const char *value)
{
	return quoted(value, '\'');
}
