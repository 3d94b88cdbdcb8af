/*
 * openapi_source.c
 *		The source kind "api": a Swagger or OpenAPI document, from a URL or given as text.
 */
#include "postgres.h"

#include "sources/document/download.h"

static void
check(const Connection *connection)
{
	document_check_options(connection, (const char *const[]){"url", "document", NULL});
}

static void
list(const Connection *connection, Sink *sink)
{
	DocumentText bytes = document_bytes(connection, "url");
	DocumentBaseline baseline = document_baseline(connection);
	SchemaDocument document = openapi_read(bytes.data, bytes.length, &baseline, sink);

	document_store(connection, sink, &document, connection_option(connection, "url"),
				   (const char *const[]){".json", ".yaml", ".yml", NULL});
}

const Source openapi_source = {
	.kind = "api",
	.options = (const SourceOption[]){{"url", OPTION_URL},
									  {"document", OPTION_DOCUMENT},
									  {"filename", OPTION_TEXT},
									  {ASSUME_WHOLE, OPTION_BOOL},
									  {0}},
	.secrets = (const char *const[]){"token", "headers", NULL},
	.check = check,
	.list = list,
};
