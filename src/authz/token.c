/*
 * token.c
 *		Checking bearer tokens, and remembering the one that the current request uses.
 *
 * This file alone decides whether a token is valid.  The HTTP server asks at each request,
 * the view catalog.tokens asks for its status column, and catalog_create_token() asks about
 * the token that it has just inserted.  No answer is cached between calls, so a revocation
 * applies to the very next request.
 *
 * A token has "lapsed" if it stopped working without being revoked or expiring: for
 * example, its role was dropped, or its maker (the role that created it) has left that role.
 *
 * Only a token's SHA-256 hash is stored.  A token is 256 random bits, so a slow password
 * hash would add no safety.
 */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/hsearch.h"
#include "utils/timestamp.h"

#include "authz/caller.h"
#include "authz/principal.h"
#include "authz/token.h"
#include "base/compat.h"
#include "base/scratch.h"
#include "db/lookup.h"

#define PREFIX "cat_"
#define RANDOM_BYTES 32

/* The columns of catalog_store.token that are read, and their positions in a row. */
#define TOKEN_COLUMNS                                                                              \
	LOOKUP_COLUMNS("id", "name", "principal_id", "maker_id", "expires_at", "revoked_at",           \
				   "parent_id")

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

typedef enum TokenStatus
{
	STATUS_ACTIVE,
	STATUS_REVOKED,
	STATUS_EXPIRED,
	STATUS_LAPSED
} TokenStatus;

/* An entry of the hash table that records, during one listing, which tokens have lapsed. */
typedef struct CheckedToken
{
	int64 id;
	bool has_lapsed;
} CheckedToken;

static int64 acting_id; /* 0 outside an HTTP request */
static char acting_name[256];

/*
 * Check the token's role and maker, and fill in the role of *token.  Return why the token has
 * lapsed, or NULL if its maker could still create it.
 */
static const char *
check_roles(SqlRow row, BearerToken *token)
{
	int32 principal_id = row_int4(row, COLUMN_PRINCIPAL);
	int32 maker_id = row_int4(row, COLUMN_MAKER);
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

/*
 * A token's parent is the token of the HTTP request that created it. A token lapses with any of
 * its ancestors.  Otherwise a member who leaves a role could keep its rights through a child
 * token.
 *
 * The walk up the parents stops at a token that is in "checked", which may be NULL.
 */
static bool
has_lapsed_ancestor(SqlRow row, HTAB *checked)
{
	while (!row_is_null(row, COLUMN_PARENT))
	{
		int64 id = row_int8(row, COLUMN_PARENT);
		CheckedToken *parent = checked != NULL ? hash_search(checked, &id, HASH_FIND, NULL) : NULL;
		BearerToken ancestor;

		CHECK_FOR_INTERRUPTS();
		if (parent != NULL)
			return parent->has_lapsed;
		if (!lookup_row("token", "id", Int64GetDatum(id), TOKEN_COLUMNS, &row))
			return false;
		if (check_roles(row, &ancestor) != NULL)
			return true;
	}
	return false;
}

/* Return why a token has lapsed, or else NULL, with the role of *token filled in. */
static const char *
lapse_reason(SqlRow row, HTAB *checked, BearerToken *token)
{
	if (has_lapsed_ancestor(row, checked))
		return "has lapsed with the token that made it";
	return check_roles(row, token);
}

/*
 * Return the status according to revoked_at and expires_at, without asking whether it has
 * lapsed.
 */
static TokenStatus
stored_status(SqlRow row)
{
	if (!row_is_null(row, COLUMN_REVOKED_AT))
		return STATUS_REVOKED;
	if (!row_is_null(row, COLUMN_EXPIRES_AT) &&
		row_int8(row, COLUMN_EXPIRES_AT) <= GetCurrentTimestamp())
		return STATUS_EXPIRED;
	return STATUS_ACTIVE;
}

const char *
token_authenticate(const char *secret, BearerToken *token)
{
	Datum hash = DirectFunctionCall1(sha256_bytea, CStringGetTextDatum(secret));
	TokenStatus status;
	SqlRow row;

	if (!lookup_row("token", "hash", hash, TOKEN_COLUMNS, &row))
		return "is not known";
	status = stored_status(row);
	if (status != STATUS_ACTIVE)
		return status == STATUS_REVOKED ? "was revoked" : "has expired";
	token->id = row_int8(row, COLUMN_ID);
	token->name = row_text(row, COLUMN_NAME);
	return lapse_reason(row, NULL, token);
}

PG_FUNCTION_INFO_V1(catalog_store_token_has_lapsed);
Datum
catalog_store_token_has_lapsed(PG_FUNCTION_ARGS)
{
	BearerToken token;
	SqlRow row;

	if (!lookup_row("token", "id", PG_GETARG_DATUM(0), TOKEN_COLUMNS, &row))
		elog(ERROR, "token " INT64_FORMAT " does not exist", PG_GETARG_INT64(0));
	PG_RETURN_BOOL(lapse_reason(row, NULL, &token) != NULL);
}

/* A token is visible to administrators, to its role and to its maker. */
static bool
is_visible(const Caller *caller, SqlRow row)
{
	const char *name;

	return caller->admin ||
		   principal_role(row_int4(row, COLUMN_PRINCIPAL), &name) == caller->role ||
		   principal_role(row_int4(row, COLUMN_MAKER), &name) == caller->role;
}

static int
compare_ids(const void *left, const void *right, void *description)
{
	int64 a = row_int8((SqlRow){*(const HeapTuple *) left, description}, COLUMN_ID);
	int64 b = row_int8((SqlRow){*(const HeapTuple *) right, description}, COLUMN_ID);

	return (a > b) - (a < b);
}

/*
 * Return the id and status of each token that is visible to the caller.
 *
 * Tokens are checked in the order of their ids, which puts each parent before its children.
 * A long chain of tokens is therefore walked once, and not once for each of them.
 */
PG_FUNCTION_INFO_V1(catalog_caller_tokens);
Datum
catalog_caller_tokens(PG_FUNCTION_ARGS)
{
	static const char *const status_names[] = {[STATUS_ACTIVE] = "active",
											   [STATUS_REVOKED] = "revoked",
											   [STATUS_EXPIRED] = "expired",
											   [STATUS_LAPSED] = "lapsed"};
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	Caller caller = caller_load();
	SqlRows rows = lookup_all("token", TOKEN_COLUMNS);
	HASHCTL control = {
		.keysize = sizeof(int64), .entrysize = sizeof(CheckedToken), .hcxt = CurrentMemoryContext};
	HTAB *checked =
		hash_create("catalog checked tokens", 64, &control, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	MemoryContext scratch;

	InitMaterializedSRF(fcinfo, 0);
	qsort_arg(rows.tuples, rows.count, sizeof(HeapTuple), compare_ids, rows.description);
	scratch = scratch_begin();
	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		int64 id = row_int8(row, COLUMN_ID);
		TokenStatus status = stored_status(row);
		BearerToken token;
		bool has_lapsed;

		scratch_reset(scratch);
		if (!is_visible(&caller, row))
			continue;
		has_lapsed = lapse_reason(row, checked, &token) != NULL;
		((CheckedToken *) hash_search(checked, &id, HASH_ENTER, NULL))->has_lapsed = has_lapsed;
		if (status == STATUS_ACTIVE && has_lapsed)
			status = STATUS_LAPSED;
		tuplestore_putvalues(
			result->setResult, result->setDesc,
			(Datum[]){Int64GetDatum(id), CStringGetTextDatum(status_names[status])},
			(bool[]){false, false});
	}
	scratch_end(scratch);
	return (Datum) 0;
}

void
token_set_acting(const BearerToken *token)
{
	Assert(token == NULL || acting_id == 0);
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
