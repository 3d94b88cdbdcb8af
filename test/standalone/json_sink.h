/*
 * json_sink.h
 *		A sink that needs no server: it writes what it is given as lines of JSON.
 */
#ifndef CATALOG_JSON_SINK_H
#define CATALOG_JSON_SINK_H

#include "sources/document/document.h"

typedef SchemaDocument (*DocumentReader)(const char *bytes, size_t length, Sink *sink);

/* All that a reader makes of a file.  Aborts if the reader breaks the sink's contract. */
extern char *json_sink_read(DocumentReader reader, const char *bytes, size_t length);

#endif
