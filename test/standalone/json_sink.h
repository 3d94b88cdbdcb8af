/*
 * json_sink.h
 *		A sink that needs no server: it writes what it is given as lines of JSON.
 */
#ifndef CATALOG_JSON_SINK_H
#define CATALOG_JSON_SINK_H

#include "sources/document/document.h"

typedef SchemaDocument (*DocumentReader)(const char *bytes, size_t length,
										 const DocumentPrecedent *precedent, Sink *sink);

/*
 * All that a reader makes of a file, whose body then becomes the precedent's
 * stored version.  Aborts if the reader breaks the sink's contract.
 */
extern char *json_sink_read(DocumentReader reader, const char *bytes, size_t length,
							DocumentPrecedent *precedent);

#endif
