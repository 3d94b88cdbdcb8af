/*
 * graphql_source.c
 *		The source kind "graphql": a live endpoint, or a schema from a URL or given as text.
 */
#include "postgres.h"

#include "sources/document/download.h"
#include "sources/graphql/introspection.h"

static void
check(const Connection *connection)
{
	document_check_options(connection, (const char *const[]){"url", "sdl_url", "document", NULL});
}

static bool
mentions(const HttpResponse *response, const char *text)
{
	return strstr(response->body, text) != NULL;
}

/*
 * Whether the server may have refused the introspection query because it does not know the newer
 * fields in it. Servers report that with any HTTP status. So the answer is yes unless the reply
 * has a schema ("queryType"), or shows wrong credentials (401), a rate limit (429) or a gateway
 * error (502 and above).
 */
static bool
should_try_older_query(const HttpResponse *response)
{
	return response->outcome == HTTP_ANSWERED && response->status != 401 &&
		   response->status != 429 && response->status < 502 &&
		   !mentions(response, "\"queryType\"");
}

/* Send the introspection query, trying older editions as needed, and return the reply. */
static DocumentText
introspect(const Connection *connection, const char *url)
{
	GqlEdition edition = GQL_EDITION_2025;
	HttpResponse response;

	do
		response = document_request(connection, url, graphql_introspection_request(edition));
	while (edition++ != GQL_EDITION_2018 && should_try_older_query(&response));

	/* Let the reader report a GraphQL error, since its message says more than HTTP 400. */
	if (response.status != 400 || !mentions(&response, "\"errors\""))
		document_raise_unless_ok(&response);
	return (DocumentText){response.body, response.length};
}

static void
list(const Connection *connection, Sink *sink)
{
	const char *endpoint = connection_option(connection, "url");
	DocumentText bytes =
		endpoint != NULL ? introspect(connection, endpoint) : document_bytes(connection, "sdl_url");
	DocumentBaseline baseline = document_baseline(connection);
	SchemaDocument document = graphql_read(bytes.data, bytes.length, &baseline, sink);

	document_store(connection, sink, &document, connection_option(connection, "sdl_url"),
				   (const char *const[]){".graphql", ".graphqls", ".gql", ".sdl", NULL});
}

const Source graphql_source = {
	.kind = "graphql",
	.options = (const SourceOption[]){{"url", OPTION_URL},
									  {"sdl_url", OPTION_URL},
									  {"document", OPTION_DOCUMENT},
									  {"filename", OPTION_TEXT},
									  {ASSUME_WHOLE, OPTION_BOOL},
									  {0}},
	.secrets = (const char *const[]){"token", "headers", NULL},
	.check = check,
	.list = list,
};
