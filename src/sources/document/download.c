/*
 * download.c
 *		What the api and graphql source kinds share: getting a document and storing it.
 */
#include "postgres.h"

#include "base/limits.h"
#include "json/arguments.h"
#include "net/url.h"
#include "sources/document/download.h"

void
document_check_options(const Connection *connection, const char *const *options)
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

static bool
has_header(const List *lines, const char *name_and_colon)
{
	for (int i = 0; i < list_length(lines); i++)
	{
		if (pg_strncasecmp(list_nth(lines, i), name_and_colon, strlen(name_and_colon)) == 0)
			return true;
	}
	return false;
}

/* Build header lines from the secrets.  An Authorization header overrides the token. */
static List *
credentials_of(const Connection *connection)
{
	const char *token = connection_password(connection, "token");
	JsonbValue *headers = object_get(&connection->secrets->root, "headers");
	List *members = headers != NULL ? object_members(value_as_object(headers, "headers")) : NIL;
	List *lines = NIL;

	for (int i = 0; i < list_length(members); i++)
	{
		const JsonbMember *header = list_nth(members, i);

		lines = lappend(
			lines, psprintf("%s: %s", header->key, value_as_string(&header->value, header->key)));
	}
	if (token == NULL || has_header(lines, "Authorization:"))
		return lines;
	return lappend(lines, http_bearer(token));
}

HttpResponse
document_request(const Connection *connection, const char *url, const char *json)
{
	HttpRequest request = {.method = "GET",
						   .url = url,
						   .repeatable = true,
						   .bytes_are_progress = true,
						   .keeps_gzip = true};
	List *credentials = credentials_of(connection);
	HttpResponse response;
	DocumentText body;

	if (json != NULL)
	{
		request.method = "POST";
		request.body = json;
		if (!has_header(credentials, "Content-Type:"))
			request.headers = list_make1("Content-Type: application/json");
		if (!has_header(credentials, "Accept:"))
			request.headers = lappend(
				request.headers, "Accept: application/json, application/graphql-response+json");
	}
	response = http_send(connection_http(connection, url, credentials), &request);

	body = document_inflate((DocumentText){response.body, response.length});
	response.body = body.data;
	response.length = body.length;
	return response;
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

/* Return where the suffix begins, ignoring case, or NULL if the text does not end with it. */
static char *
find_suffix(char *text, const char *suffix)
{
	size_t length = strlen(text);
	char *start = length > strlen(suffix) ? text + length - strlen(suffix) : NULL;

	return start != NULL && pg_strcasecmp(start, suffix) == 0 ? start : NULL;
}

/* Return the address's file name if it has one of the suffixes and is short enough, or NULL. */
static const char *
filename_in(const char *address, const char *const *suffixes)
{
	char *filename;
	char *packed;
	Url url;

	if (address == NULL || !url_parse(address, &url))
		return NULL;
	filename = url_filename(&url);
	packed = find_suffix(filename, ".gz");
	if (packed != NULL)
		*packed = '\0';
	for (; *suffixes != NULL && strlen(filename) <= MAX_NAME_BYTES; suffixes++)
	{
		if (find_suffix(filename, *suffixes) != NULL)
			return filename;
	}
	return NULL;
}

void
document_store(const Connection *connection, Sink *sink, const SchemaDocument *document,
			   const char *address, const char *const *suffixes)
{
	const char *filename = connection_option(connection, "filename");

	if (filename == NULL)
		filename = filename_in(address, suffixes);
	sink_document(sink, filename != NULL ? filename : document->default_filename,
				  document->media_type, document->body.data, document->body.length);
}
