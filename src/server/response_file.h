/*
 * response_file.h
 *		The temporary file that holds a long response on its way from an executor to the client.
 */
#ifndef CATALOG_RESPONSE_FILE_H
#define CATALOG_RESPONSE_FILE_H

#include "server/message.h"

/* For an executor: add bytes to the current request's file, which the first call creates. */
extern void response_file_append(const char *bytes, int length);

/* Return that file's name, or NULL if there is none. It lasts until the file is deleted. */
extern const char *response_file_name(void);

/* Delete the file, if there is one. A worker that has opened it can still read it. */
extern void response_file_delete(void);

/*
 * For a worker: open an executor's file, or log the error and return NULL. It is closed with the
 * current memory context, unless its descriptor has been taken over and set to -1.
 */
extern ResponseFile *response_file_open(const char *name);

#endif
