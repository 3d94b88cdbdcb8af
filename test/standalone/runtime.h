/*
 * runtime.h
 *		Runs the parsers of outside text without a server.
 */
#ifndef CATALOG_STANDALONE_RUNTIME_H
#define CATALOG_STANDALONE_RUNTIME_H

typedef void (*StandaloneBody)(const char *bytes, size_t length);

/*
 * Call the body and free all that it allocated.  Returns NULL, or the SQLSTATE
 * and message of the error that it raised, valid until the next call.
 */
extern const char *standalone_run(StandaloneBody body, const char *bytes, size_t length);

#endif
