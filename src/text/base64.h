/*
 * base64.h
 *		Base64 with padding, on one line.
 */
#ifndef CATALOG_BASE64_H
#define CATALOG_BASE64_H

#include "common/base64.h"

static inline char *
base64_encode(const void *bytes, int length)
{
	int capacity = pg_b64_enc_len(length);
	char *encoded = palloc0(capacity + 1);

	if (pg_b64_encode(bytes, length, encoded, capacity) < 0)
		elog(ERROR, "could not encode base64");
	return encoded;
}

/* Return the decoded bytes and set *length, or return NULL if the text is not base64. */
static inline uint8 *
base64_decode(const char *text, int *length)
{
	int capacity = pg_b64_dec_len((int) strlen(text));
	void *decoded = palloc(capacity + 1);

	*length = pg_b64_decode(text, (int) strlen(text), decoded, capacity);
	return *length < 0 ? NULL : decoded;
}

#endif
