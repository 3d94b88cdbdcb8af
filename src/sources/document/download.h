/*
 * download.h
 *		What the api and graphql source kinds share: getting a document and storing it.
 *
 * The document is an OpenAPI file or a GraphQL schema. A connection either gives its URL or holds
 * its text in the option "document".
 */
#ifndef CATALOG_DOWNLOAD_H
#define CATALOG_DOWNLOAD_H

#include "sources/document/document.h"
#include "sources/source.h"

/*
 * Raise an error unless exactly one of the named options is set, or if "filename" is too
 * long.  The array of names ends with NULL.
 */
extern void document_check_options(const Connection *connection, const char *const *options);

/*
 * GET the URL, or POST "json" to it if that is not NULL, with the connection's token and
 * headers.  The body comes back decompressed, and lives as long as the current memory
 * context.
 */
extern HttpResponse document_request(const Connection *connection, const char *url,
									 const char *json);
extern void document_raise_unless_ok(const HttpResponse *response);

/* Return the option "document" if it is set, or else download the URL in the named option. */
extern DocumentText document_bytes(const Connection *connection, const char *url_option);

/* Read the connection's stored document and its option assume_whole (baseline.c). */
extern DocumentBaseline document_baseline(const Connection *connection);

/*
 * Pass the document to the sink under its file name.  The name is the option "filename" if
 * that is set.  Otherwise it is the last segment of the address, without any ".gz", if
 * that ends in one of the suffixes.  Otherwise, or if the address is NULL, it is the
 * document's default.
 */
extern void document_store(const Connection *connection, Sink *sink, const SchemaDocument *document,
						   const char *address, const char *const *suffixes);

#endif
