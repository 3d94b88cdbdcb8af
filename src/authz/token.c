/*
 * token.c
 *		Checking bearer tokens, and remembering the one that the current request uses.
 *
 * This file alone decides whether a token is valid.  The HTTP server asks at each request,
 * the view catalog.tokens asks for its status column, and catalog_create_token() asks about
 * the roles of a new token.  No answer is cached between statements, so a revocation applies to
 * the very next request.
 *
 * A token has "lapsed" if it stopped working without being revoked or expiring: for
 * example, its role was dropped, or its maker (the role that created it) has left that role.
 *
 * Only a token's SHA-256 hash is stored.  A token is 256 random bits, so a slow password
 * hash would add no safety.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_authid.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/hsearch.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

#include "authz/caller.h"
#include "authz/principal.h"
#include "authz/token.h"
#include "base/compat.h"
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

/* What a token passes on to the tokens that were made with it. */
typedef struct TokenFate
{
	int64 id;
	TimestampTz revoked_at; /* DT_NOEND unless the token or an ancestor was revoked */
	const char *lapse;		/* why it has lapsed, or NULL */
} TokenFate;

static int64 acting_id; /* 0 outside an HTTP request */
static char acting_name[256];

/* Has the role's VALID UNTIL passed?  NOLOGIN does not count: a role may exist for its tokens. */
static bool
role_has_expired(Oid role)
{
	HeapTuple tuple = SearchSysCache1(AUTHOID, ObjectIdGetDatum(role));
	Datum until;
	bool is_null;

	if (tuple == NULL)
		return true;
	until = SysCacheGetAttr(AUTHOID, tuple, Anum_pg_authid_rolvaliduntil, &is_null);
	ReleaseSysCache(tuple);
	return !is_null && DatumGetTimestampTz(until) < GetCurrentTimestamp();
}

/*
 * Check a token's role and maker, and fill in the role of *token.  Return why the token has
 * lapsed, or NULL if its maker could still create it.
 */
static const char *
check_roles(int32 principal_id, int32 maker_id, BearerToken *token)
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
	if (role_has_expired(token->role))
		return "has lapsed: its role's VALID UNTIL has passed";
	if (role_has_expired(maker))
		return "has lapsed: its maker's VALID UNTIL has passed";
	return NULL;
}

/* Return a token's fate without regard to its ancestors, and fill in the role of *token. */
static TokenFate
own_fate(SqlRow row, BearerToken *token)
{
	SqlRows revocations = lookup_prefix("token_revocation", "token_revocation_pkey",
										LOOKUP_COLUMNS("revoked_at"), row_datum(row, COLUMN_ID));
	TokenFate fate = {
		row_int8(row, COLUMN_ID),
		row_is_null(row, COLUMN_REVOKED_AT) ? DT_NOEND : row_int8(row, COLUMN_REVOKED_AT),
		check_roles(row_int4(row, COLUMN_PRINCIPAL), row_int4(row, COLUMN_MAKER), token)};

	if (revocations.count > 0)
		fate.revoked_at = Min(fate.revoked_at, row_int8(sql_row(revocations, 0), 0));
	return fate;
}

/*
 * Return a token's fate, and fill in the role of *token. A token's parent is the token of the HTTP
 * request that created it.
 *
 * A token is revoked with any of its ancestors, even if that revocation could not see it yet. It
 * also lapses with them. Otherwise a member who leaves a role could keep its rights through a child
 * token.
 *
 * "known" is NULL, or remembers fates, so that a listing walks a long chain of tokens only once.
 */
static TokenFate
fate_of(SqlRow row, HTAB *known, BearerToken *token)
{
	TokenFate inherited = {.revoked_at = DT_NOEND};
	List *chain = NIL;
	BearerToken ancestor;

	do
	{
		TokenFate *own = palloc(sizeof(TokenFate));
		int64 parent_id = row_int8(row, COLUMN_PARENT);
		TokenFate *parent = known != NULL ? hash_search(known, &parent_id, HASH_FIND, NULL) : NULL;

		CHECK_FOR_INTERRUPTS();
		*own = own_fate(row, chain == NIL ? token : &ancestor);
		chain = lappend(chain, own);
		if (parent != NULL)
		{
			inherited = *parent;
			break;
		}
	} while (!row_is_null(row, COLUMN_PARENT) &&
			 lookup_row("token", "id", row_datum(row, COLUMN_PARENT), TOKEN_COLUMNS, &row));

	for (int i = list_length(chain) - 1; i >= 0; i--)
	{
		TokenFate fate = *(TokenFate *) list_nth(chain, i);

		if (fate.revoked_at == DT_NOEND)
			fate.revoked_at = inherited.revoked_at;
		if (inherited.lapse != NULL)
			fate.lapse = "has lapsed with the token that made it";
		if (known != NULL)
			*(TokenFate *) hash_search(known, &fate.id, HASH_ENTER, NULL) = fate;
		inherited = fate;
	}
	return inherited;
}

static TokenStatus
status_of(SqlRow row, const TokenFate *fate)
{
	if (fate->revoked_at != DT_NOEND)
		return STATUS_REVOKED;
	if (!row_is_null(row, COLUMN_EXPIRES_AT) &&
		row_int8(row, COLUMN_EXPIRES_AT) <= GetCurrentTimestamp())
		return STATUS_EXPIRED;
	return fate->lapse != NULL ? STATUS_LAPSED : STATUS_ACTIVE;
}

const char *
token_authenticate(const char *secret, BearerToken *token)
{
	Datum hash = DirectFunctionCall1(sha256_bytea, CStringGetTextDatum(secret));
	TokenStatus status;
	TokenFate fate;
	SqlRow row;

	if (!lookup_row("token", "hash", hash, TOKEN_COLUMNS, &row))
		return "is not known";
	token->id = row_int8(row, COLUMN_ID);
	token->name = row_text(row, COLUMN_NAME);
	fate = fate_of(row, NULL, token);
	status = status_of(row, &fate);
	if (status == STATUS_REVOKED)
		return "was revoked";
	return status == STATUS_EXPIRED ? "has expired" : fate.lapse;
}

PG_FUNCTION_INFO_V1(catalog_store_may_make_token);
Datum
catalog_store_may_make_token(PG_FUNCTION_ARGS)
{
	BearerToken token;

	PG_RETURN_BOOL(check_roles(PG_GETARG_INT32(0), PG_GETARG_INT32(1), &token) == NULL);
}

/* A token is visible to administrators, to its role and to its maker. */
static bool
is_visible(SqlRow row)
{
	Caller caller = caller_load();
	const char *name;

	return caller.admin || principal_role(row_int4(row, COLUMN_PRINCIPAL), &name) == caller.role ||
		   principal_role(row_int4(row, COLUMN_MAKER), &name) == caller.role;
}

/*
 * Return the fates that earlier calls from this place in a query have found. PL/pgSQL keeps those
 * of a simple expression for a whole transaction, so call these functions only in real queries.
 */
static HTAB *
known_fates(FmgrInfo *function)
{
	HASHCTL control = {
		.keysize = sizeof(int64), .entrysize = sizeof(TokenFate), .hcxt = function->fn_mcxt};

	if (function->fn_extra == NULL)
		function->fn_extra =
			hash_create("catalog token fates", 64, &control, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	return function->fn_extra;
}

/* Return a token's status and the time of its revocation, or nulls if it is not visible. */
PG_FUNCTION_INFO_V1(catalog_token_state);
Datum
catalog_token_state(PG_FUNCTION_ARGS)
{
	static const char *const status_names[] = {[STATUS_ACTIVE] = "active",
											   [STATUS_REVOKED] = "revoked",
											   [STATUS_EXPIRED] = "expired",
											   [STATUS_LAPSED] = "lapsed"};
	TupleDesc description;
	BearerToken token;
	TokenFate fate;
	SqlRow row;

	if (!lookup_row("token", "id", PG_GETARG_DATUM(0), TOKEN_COLUMNS, &row) || !is_visible(row))
		PG_RETURN_NULL();
	fate = fate_of(row, known_fates(fcinfo->flinfo), &token);
	get_call_result_type(fcinfo, NULL, &description);
	return HeapTupleGetDatum(
		heap_form_tuple(BlessTupleDesc(description),
						(Datum[]){CStringGetTextDatum(status_names[status_of(row, &fate)]),
								  TimestampTzGetDatum(fate.revoked_at)},
						(bool[]){false, fate.revoked_at == DT_NOEND}));
}

PG_FUNCTION_INFO_V1(catalog_store_token_revoked_at);
Datum
catalog_store_token_revoked_at(PG_FUNCTION_ARGS)
{
	BearerToken token;
	TokenFate fate;
	SqlRow row;

	if (!lookup_row("token", "id", PG_GETARG_DATUM(0), TOKEN_COLUMNS, &row))
		PG_RETURN_NULL();
	fate = fate_of(row, known_fates(fcinfo->flinfo), &token);
	if (fate.revoked_at == DT_NOEND)
		PG_RETURN_NULL();
	PG_RETURN_TIMESTAMPTZ(fate.revoked_at);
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
