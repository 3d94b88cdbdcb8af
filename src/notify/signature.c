/*
 * signature.c
 *		Signing a message as the Standard Webhooks specification says.
 *
 * This is its symmetric scheme "v1": an HMAC-SHA256 of the message's id, the time of the attempt
 * and the body, joined by full stops.
 */
#include "postgres.h"

#include <time.h>

#include "common/hmac.h"
#include "common/sha2.h"
#include "utils/builtins.h"

#include "notify/signature.h"
#include "text/base64.h"
#include "text/utf8.h"

#define KEY_PREFIX "whsec_"
#define SHORTEST_KEY_BYTES 24
#define LONGEST_KEY_BYTES 64
#define ID_BYTES 16

static const uint8 *
decode_key(const char *key, int *length)
{
	const uint8 *bytes =
		starts_with(key, KEY_PREFIX) ? base64_decode(key + strlen(KEY_PREFIX), length) : NULL;

	if (bytes == NULL || *length < SHORTEST_KEY_BYTES || *length > LONGEST_KEY_BYTES)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the signing key must be \"%s\" followed by %d to %d bytes in base64",
					   KEY_PREFIX, SHORTEST_KEY_BYTES, LONGEST_KEY_BYTES),
				errhint("\"openssl rand -base64 32\" prints such bytes."));
	return bytes;
}

void
signature_check_key(const char *key)
{
	int length;

	(void) decode_key(key, &length);
}

static void
hmac_sha256(const void *key, size_t key_length, const char *text,
			uint8 digest[PG_SHA256_DIGEST_LENGTH])
{
	pg_hmac_ctx *context = pg_hmac_create(PG_SHA256);

	if (pg_hmac_init(context, key, key_length) < 0 ||
		pg_hmac_update(context, (const uint8 *) text, strlen(text)) < 0 ||
		pg_hmac_final(context, digest, PG_SHA256_DIGEST_LENGTH) < 0)
		elog(ERROR, "could not compute an HMAC: %s", pg_hmac_error(context));
	pg_hmac_free(context);
}

List *
signature_headers(const char *key, const char *identity, const char *body)
{
	long long now = (long long) time(NULL);
	uint8 digest[PG_SHA256_DIGEST_LENGTH];
	char digits[2 * ID_BYTES + 1] = {0};
	const uint8 *key_bytes;
	int key_length;
	List *headers;

	hmac_sha256(identity, strlen(identity), body, digest);
	hex_encode((const char *) digest, ID_BYTES, digits);
	headers = list_make2(psprintf("webhook-id: msg_%s", digits),
						 psprintf("webhook-timestamp: %lld", now));
	if (key == NULL)
		return headers;

	key_bytes = decode_key(key, &key_length);
	hmac_sha256(key_bytes, key_length, psprintf("msg_%s.%lld.%s", digits, now, body), digest);
	return lappend(headers,
				   psprintf("webhook-signature: v1,%s", base64_encode(digest, sizeof(digest))));
}
