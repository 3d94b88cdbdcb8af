/*
 * token.c
 *		Bearer tokens: whose one is, and which one the current request came with.
 *
 * A token is 256 random bits, so a plain hash keeps it as safe as a slow one.
 * Nothing is cached: a revocation holds from the next request on.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/timestamp.h"

#include "authz/principal.h"
#include "authz/token.h"
#include "base/compat.h"
#include "db/lookup.h"
#include "json/arguments.h"

#define PREFIX "cat_"
#define RANDOM_BYTES 32

enum
{
	COLUMN_ID,
	COLUMN_NAME,
	COLUMN_PRINCIPAL,
	COLUMN_MAKER,
	COLUMN_EXPIRES_AT,
	COLUMN_REVOKED_AT,
	COLUMN_PARENT
};

static int64 acting_id;
static char acting_name[256];

/* What held when a token was made must hold each time that it is used. */
static const char *
lapse_of(int32 principal_id, int32 maker_id, Token *token)
{
	const char *maker_name;
	Oid maker;

	token->role = principal_role(principal_id, &token->role_name);
	if (!OidIsValid(token->role))
		return "has lapsed: its role is gone";
	if (superuser_arg(token->role))
		return "has lapsed: its role is a superuser";
	maker = maker_id == principal_id ? token->role : principal_role(maker_id, &maker_name);
	if (!OidIsValid(maker) || !compat_can_set_role(maker, token->role))
		return "has lapsed: its maker is no longer a member of its role";
	return NULL;
}

static bool
read_token(const char *key_column, Datum key, SqlRow *row)
{
	return lookup_row("token", key_column, key,
					  LOOKUP_COLUMNS("id", "name", "principal_id", "maker_id", "expires_at",
									 "revoked_at", "parent_id"),
					  row);
}

/* Or whoever is about to leave a role could keep it, by making one token with another. */
static bool
has_lapsed_ancestor(SqlRow row)
{
	Token ancestor;

	while (!row_is_null(row, COLUMN_PARENT) &&
		   read_token("id", row_datum(row, COLUMN_PARENT), &row))
	{
		CHECK_FOR_INTERRUPTS();
		if (lapse_of(row_int4(row, COLUMN_PRINCIPAL), row_int4(row, COLUMN_MAKER), &ancestor))
			return true;
	}
	return false;
}

const char *
token_find(const char *secret, Token *token)
{
	SqlRow row;

	if (!read_token("hash", DirectFunctionCall1(sha256_bytea, CStringGetTextDatum(secret)), &row))
		return "is not known";
	if (!row_is_null(row, COLUMN_REVOKED_AT))
		return "was revoked";
	if (!row_is_null(row, COLUMN_EXPIRES_AT) &&
		row_int8(row, COLUMN_EXPIRES_AT) <= GetCurrentTimestamp())
		return "has expired";
	if (has_lapsed_ancestor(row))
		return "has lapsed with the token that made it";
	token->id = row_int8(row, COLUMN_ID);
	token->name = row_text(row, COLUMN_NAME);
	return lapse_of(row_int4(row, COLUMN_PRINCIPAL), row_int4(row, COLUMN_MAKER), token);
}

void
token_act(const Token *token)
{
	acting_id = token != NULL ? token->id : 0;
	strlcpy(acting_name, token != NULL ? token->name : "", sizeof(acting_name));
}

const char *
token_acting_name(void)
{
	return acting_id != 0 ? acting_name : NULL;
}

PG_FUNCTION_INFO_V1(catalog_store_acting_token);
Datum
catalog_store_acting_token(PG_FUNCTION_ARGS)
{
	if (acting_id == 0)
		PG_RETURN_NULL();
	PG_RETURN_INT64(acting_id);
}

PG_FUNCTION_INFO_V1(catalog_store_new_secret);
Datum
catalog_store_new_secret(PG_FUNCTION_ARGS)
{
	char random[RANDOM_BYTES];
	char digits[2 * RANDOM_BYTES + 1] = {0};

	if (!pg_strong_random(random, sizeof(random)))
		elog(ERROR, "could not generate random bytes");
	hex_encode(random, sizeof(random), digits);
	PG_RETURN_TEXT_P(cstring_to_text(psprintf(PREFIX "%s", digits)));
}
