/*
 * gzip.h
 *		Decompresses gzip and zlib streams, up to a size limit.
 */
#ifndef CATALOG_GZIP_H
#define CATALOG_GZIP_H

#include "lib/stringinfo.h"

/*
 * Initialize *plain and decompress into it. Returns NULL on success, or "cut short" or "damaged"
 * for use in a message.
 *
 * Decompression stops soon after the output exceeds "limit" bytes. The caller must compare
 * plain->len with the limit first, because stopping early can return "damaged" for a sound
 * stream.
 */
extern const char *gzip_inflate(const char *packed, size_t length, int limit, StringInfo plain);

#endif
