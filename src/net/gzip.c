/*
 * gzip.c
 *		Decompresses gzip and zlib streams, up to a size limit.
 *
 * This serves downloaded documents and HTTP request bodies. It is also linked into the test
 * programs in test/standalone, so it must not need a running server.
 */
#include "postgres.h"

#include <zlib.h>

#include "miscadmin.h"

#include "net/gzip.h"

#define INFLATE_STEP 65536
#define DETECT_HEADER 32 /* makes zlib accept a gzip header or a zlib header */

/* zlib allocates in the current memory context, so that a cancel leaks nothing. */
static void *
zlib_alloc(void *opaque, unsigned int count, unsigned int size)
{
	return palloc_extended((Size) count * size, MCXT_ALLOC_NO_OOM);
}

static void
zlib_free(void *opaque, void *pointer)
{
	pfree(pointer);
}

const char *
gzip_inflate(const char *packed, size_t length, int limit, StringInfo plain)
{
	z_stream stream = {.next_in = (Bytef *) unconstify(char *, packed),
					   .avail_in = (uInt) length,
					   .zalloc = zlib_alloc,
					   .zfree = zlib_free};
	int status = inflateInit2(&stream, MAX_WBITS + DETECT_HEADER);

	initStringInfo(plain);
	while (status == Z_OK && plain->len <= limit)
	{
		CHECK_FOR_INTERRUPTS();
		enlargeStringInfo(plain, INFLATE_STEP);
		stream.next_out = (Bytef *) plain->data + plain->len;
		stream.avail_out = INFLATE_STEP;
		status = inflate(&stream, Z_NO_FLUSH);
		plain->len += (int) (INFLATE_STEP - stream.avail_out);

		/* A gzip file may hold several streams, one after another.  Each begins with 0x1F. */
		if (status == Z_STREAM_END && stream.avail_in > 0 && *stream.next_in == 0x1F)
			status = inflateReset(&stream);
	}
	inflateEnd(&stream);
	plain->data[plain->len] = '\0';
	if (status == Z_STREAM_END)
		return NULL;
	return status == Z_BUF_ERROR ? "cut short" : "damaged";
}
