/*
 * signature.h
 *		Signing a message as the Standard Webhooks specification says.
 */
#ifndef CATALOG_SIGNATURE_H
#define CATALOG_SIGNATURE_H

#include "nodes/pg_list.h"

/* Raise an error, which does not quote the key, unless it is a valid signing key. */
extern void signature_check_key(const char *key);

/*
 * Return the headers webhook-id, webhook-timestamp and, unless the key is NULL, webhook-signature.
 * The id is a digest of "identity" and the body, so a message that is sent again keeps its id.
 */
extern List *signature_headers(const char *key, const char *identity, const char *body);

#endif
