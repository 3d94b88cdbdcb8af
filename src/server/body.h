/*
 * body.h
 *		A request's body as text that is safe to parse.
 */
#ifndef CATALOG_BODY_H
#define CATALOG_BODY_H

#include "server/message.h"

#define BODY_TOO_LARGE "the body is larger than 16 MiB"

/* Inflated, in UTF-8 without a byte order mark, and within the limits of JSON; else an error. */
extern const char *body_text(const Request *request);

#endif
