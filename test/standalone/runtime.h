/*
 * runtime.h
 *		Runs the parsers of outside text without a server.
 */
#ifndef CATALOG_STANDALONE_RUNTIME_H
#define CATALOG_STANDALONE_RUNTIME_H

#include "lib/stringinfo.h"

typedef void (*StandaloneBody)(const char *bytes, size_t length);

/*
 * Call the body and free all that it allocated.  Returns NULL, or the SQLSTATE
 * and message of the error that it raised, valid until the next call.
 */
extern const char *standalone_run(StandaloneBody body, const char *bytes, size_t length);

/* Read a file to its end.  Call this within standalone_run. */
extern StringInfo standalone_read_file(FILE *file);

#endif
