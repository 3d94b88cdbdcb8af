/*
 * download.c
 *		Getting a connection's schema document, and keeping it.
 */
#include "postgres.h"

#include "common/string.h"

#include "sources/document/download.h"
#include "support/arguments.h"
#include "support/limits.h"
#include "support/url.h"

void
document_check_origin(const Connection *connection, const char *const *options)
{
	const char *filename = connection_option(connection, "filename");
	int given = connection->document != NULL;
	StringInfoData names;

	initStringInfo(&names);
	for (int i = 0; options[i] != NULL; i++)
	{
		given += connection_option(connection, options[i]) != NULL;
		appendStringInfo(&names, "%s\"%s\"", i > 0 ? ", " : "", options[i]);
	}
	if (given != 1)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("give exactly one of the options %s", names.data),
				given > 1 ? errhint("A JSON null deletes an option.") : 0);
	if (filename != NULL && strlen(filename) > MAX_NAME_BYTES)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"filename\" must have at most %d bytes", MAX_NAME_BYTES));
}

static List *
credentials_of(const Connection *connection)
{
	const char *token = connection_password(connection, "token");
	JsonbValue *headers = object_get(&connection->secrets->root, "headers");
	List *members = headers != NULL ? object_members(value_as_object(headers, "headers")) : NIL;
	List *lines = NIL;

	if (token != NULL)
		lines = lappend(lines, psprintf("Authorization: Bearer %s", token));
	for (int i = 0; i < list_length(members); i++)
	{
		const Member *header = list_nth(members, i);

		lines = lappend(
			lines, psprintf("%s: %s", header->key, value_as_string(&header->value, header->key)));
	}
	return lines;
}

HttpResponse
document_request(const Connection *connection, const char *url, const char *json)
{
	HttpRequest request = {
		.method = "GET", .url = url, .repeatable = true, .bytes_are_progress = true};

	if (json != NULL)
	{
		request.method = "POST";
		request.body = json;
		request.headers = list_make2("Content-Type: application/json",
									 "Accept: application/json, application/graphql-response+json");
	}
	return http_send(connection_http(connection, url, credentials_of(connection)), &request);
}

void
document_raise_unless_ok(const HttpResponse *response)
{
	if (response->problem != NULL)
		ereport(ERROR, errcode(http_error_code(response)),
				errmsg("could not get the document: %s", response->problem));
}

DocumentText
document_bytes(const Connection *connection, const char *url_option)
{
	HttpResponse response;

	if (connection->document != NULL)
		return (DocumentText){connection->document, strlen(connection->document)};

	response = document_request(connection, connection_option(connection, url_option), NULL);
	document_raise_unless_ok(&response);
	return (DocumentText){response.body, response.length};
}

static const char *
filename_in(const char *address, const char *const *suffixes)
{
	const char *filename;
	Url url;

	if (address == NULL || !url_parse(address, &url))
		return NULL;
	filename = url_filename(&url);
	for (; *suffixes != NULL && strlen(filename) <= MAX_NAME_BYTES; suffixes++)
	{
		if (pg_str_endswith(filename, *suffixes))
			return filename;
	}
	return NULL;
}

void
document_keep(const Connection *connection, Sink *sink, const SchemaDocument *document,
			  const char *address, const char *const *suffixes)
{
	const char *filename = connection_option(connection, "filename");

	if (filename == NULL)
		filename = filename_in(address, suffixes);
	sink_document(sink, filename != NULL ? filename : document->default_filename,
				  document->media_type, document->body.data, document->body.length);
}
