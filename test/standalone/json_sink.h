/*
 * json_sink.h
 *		A sink for tests that need no server.  It writes each dataset as a line of JSON.
 */
#ifndef CATALOG_JSON_SINK_H
#define CATALOG_JSON_SINK_H

#include "sources/document/document.h"

typedef SchemaDocument (*DocumentReader)(const char *bytes, size_t length,
										 const DocumentBaseline *baseline, Sink *sink);

/*
 * Run a reader on a file, and return its datasets, warnings and document as lines of JSON.
 * The document becomes the baseline's stored version.  Aborts if the reader produces
 * invalid UTF-8 or JSON.
 */
extern char *json_sink_read(DocumentReader reader, const char *bytes, size_t length,
							DocumentBaseline *baseline);

#endif
