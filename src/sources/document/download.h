/*
 * download.h
 *		Getting a connection's schema document, and keeping it.
 */
#ifndef CATALOG_DOWNLOAD_H
#define CATALOG_DOWNLOAD_H

#include "sources/document/document.h"
#include "sources/source.h"

/* Exactly one of these options, which end with NULL, must be given. */
extern void document_check_origin(const Connection *connection, const char *const *options);

/* GET the address, or POST JSON to it, with the connection's token and headers. */
extern HttpResponse document_request(const Connection *connection, const char *url,
									 const char *json);
extern void document_raise_unless_ok(const HttpResponse *response);

/* The option "document", or else what the address in the named option serves. */
extern DocumentText document_bytes(const Connection *connection, const char *url_option);

extern DocumentPrecedent document_precedent(const Connection *connection);

/*
 * Give the document to the sink.  Its name is the option "filename", or the
 * last segment of the address (which may be NULL) if that has one of the
 * suffixes before any ".gz", or the document's default.
 */
extern void document_keep(const Connection *connection, Sink *sink, const SchemaDocument *document,
						  const char *address, const char *const *suffixes);

#endif
