/*
 * token.h
 *		Bearer tokens: whose one is, and which one the current request came with.
 */
#ifndef CATALOG_TOKEN_H
#define CATALOG_TOKEN_H

typedef struct Token
{
	int64 id;
	const char *name;
	Oid role;
	const char *role_name;
} Token;

/* Returns NULL, or why it is no good, to complete "the token ...". */
extern const char *token_find(const char *secret, Token *token);

/* Say with which token this process acts from now on, or with NULL that it acts with none. */
extern void token_act(const Token *token);

/* For the audit and for changesets.  NULL in an SQL session. */
extern const char *token_acting_name(void);

#endif
