/*
 * body.h
 *		Turning a request's body into text that is safe to parse.
 */
#ifndef CATALOG_BODY_H
#define CATALOG_BODY_H

#include "server/message.h"

#define BODY_TOO_LARGE "the body is larger than 16 MiB"

/*
 * Return the body decompressed and without a byte order mark. Raise an error unless it is
 * UTF-8 and within the limits on the size and depth of JSON.
 */
extern const char *body_text(const ServerRequest *request);

#endif
