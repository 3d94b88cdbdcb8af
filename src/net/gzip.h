/*
 * gzip.h
 *		Inflating gzip and zlib streams, within a limit.
 */
#ifndef CATALOG_GZIP_H
#define CATALOG_GZIP_H

#include "lib/stringinfo.h"

/*
 * Initializes *plain and fills it, but stops soon after "limit" bytes: the caller
 * looks at its length first.  Returns NULL, "cut short" or "damaged".
 */
extern const char *gzip_inflate(const char *packed, size_t length, int limit, StringInfo plain);

#endif
