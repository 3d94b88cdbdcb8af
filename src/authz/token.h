/*
 * token.h
 *		Checking bearer tokens, and remembering the one that the current request uses.
 */
#ifndef CATALOG_TOKEN_H
#define CATALOG_TOKEN_H

/* A valid token, and the role that it acts as. */
typedef struct BearerToken
{
	int64 id;
	const char *name;
	Oid role;
	const char *role_name;
} BearerToken;

/*
 * Check the text that a client sent as its token.  If it is valid, fill *token and return
 * NULL.  Otherwise return the reason, as the rest of a sentence that starts "the token".
 */
extern const char *token_authenticate(const char *secret, BearerToken *token);

/* Record the token of the request that this process is running, or NULL when it has ended. */
extern void token_set_acting(const BearerToken *token);

/* Return that token's name, for the audit and for changesets.  It is NULL in an SQL session. */
extern const char *token_acting_name(void);

#endif
