/*
 * caller.c
 *		The access checks: who is calling, and what they may see and do.
 *
 * Every read and write asks here. Views and PL/pgSQL do so through the functions
 * catalog.caller_*, which are at the end of this file and in whoami.c.
 *
 * The caller is PostgreSQL's outer user. It follows SET ROLE, but not a SECURITY DEFINER
 * function, whether ours or a user's. So a function or view never lends its owner's rights
 * in the catalog to those who call it.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "authz/cache.h"
#include "authz/caller.h"
#include "authz/rights.h"
#include "base/compat.h"
#include "base/scratch.h"
#include "db/identity.h"
#include "db/plans.h"
#include "db/sql.h"
#include "json/arguments.h"
#include "ref/type.h"

#define DOCUMENT_PREFIX "mcp:schema_document:"

/*
 * A reference's canonical text, which need not end with a NUL. Views check every row, so the
 * text is read where it is and not copied.
 */
typedef struct RefText
{
	const char *text;
	size_t length;
} RefText;

/* The caller during caller_run_as(), and otherwise InvalidOid. */
static Oid acting_role;

Oid
caller_role(void)
{
	extension_require_own_version();

	/* Every function and view asks who is calling, so this reaches those written in SQL too. */
	plans_discard_outgrown();

	/*
	 * Refuse during ANALYZE, REFRESH and index builds: the table owner's code would get the
	 * rights of whoever started the command.
	 */
	if (InSecurityRestrictedOperation())
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("cannot use the catalog within a security-restricted operation"),
				errhint("Materialized views and index expressions cannot read the catalog."));
	return OidIsValid(acting_role) ? acting_role : GetOuterUserId();
}

/*
 * SET ROLE cannot do this: the role that runs CALL catalog_run_due() need not be a member of the
 * other. A parallel worker would not know the acting role, but none calls caller_role(), because
 * the functions that do are all PARALLEL RESTRICTED or UNSAFE.
 */
void
caller_run_as(Oid role, void (*body)(void *argument), void *argument)
{
	Assert(!OidIsValid(acting_role));
	acting_role = role;
	PG_TRY();
	{
		body(argument);
	}
	PG_FINALLY();
	{
		acting_role = InvalidOid;
	}
	PG_END_TRY();
}

char *
caller_name(void)
{
	return GetUserNameFromId(caller_role(), false);
}

static Caller
caller_with(const Rights *rights)
{
	return (Caller){rights->role, rights->admin, rights};
}

Caller
caller_load(void)
{
	return caller_with(rights_hold(caller_role()));
}

uint64
caller_rights_version(const Caller *caller)
{
	return caller->rights->version;
}

void
caller_require_admin(const char *action)
{
	/* Test for a superuser first, so that catalog_health() works when rights cannot be read. */
	if (!superuser_arg(caller_role()) && !rights_borrow(caller_role())->admin)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to %s", action),
				errdetail("Only a catalog administrator may do this."));
}

/* Is the capability in the set? A NULL capability asks for nothing, and so gives true. */
static bool
has_capability(bits32 capabilities, const char *capability)
{
	bits32 wanted = capability_bit(capability);

	return (capabilities & wanted) == wanted;
}

/* Return NULL if the connection does not exist, or is not allowed to the caller. */
static const AllowedConnection *
find_allowed_connection(const Caller *caller, const char *connection)
{
	for (int i = 0; i < list_length(caller->rights->connections); i++)
	{
		const AllowedConnection *allowed = list_nth(caller->rights->connections, i);

		if (strcmp(allowed->name, connection) == 0)
			return allowed;
	}
	return NULL;
}

bool
caller_may_on_connection(const Caller *caller, const char *capability, const char *connection)
{
	const AllowedConnection *allowed = find_allowed_connection(caller, connection);
	bits32 capabilities;

	if (allowed != NULL)
		return has_capability(allowed->capabilities, capability);
	/* A connection that does not exist yet is checked against the personas' patterns. */
	return rights_allow_connection(caller->rights, connection, &capabilities) &&
		   has_capability(capabilities, capability);
}

bool
caller_can_see_connection(const Caller *caller, const char *connection)
{
	bits32 capabilities;

	return rights_allow_connection(caller->rights, connection, &capabilities);
}

bool
caller_can_see_whole_connection(const Caller *caller, const char *connection)
{
	const AllowedConnection *allowed = find_allowed_connection(caller, connection);

	return allowed != NULL && !allowed->needs_grant;
}

bool
caller_may_anywhere(const Caller *caller, const char *capability)
{
	const List *personas = caller->rights->personas;

	for (int i = 0; i < list_length(personas); i++)
	{
		if (has_capability(((Persona *) list_nth(personas, i))->capabilities, capability))
			return true;
	}
	return caller->admin;
}

/* Does the entity belong to a connection? Only then does its reference begin "mcp:<entity>:(". */
static bool
has_connection(RefText ref)
{
	const char *colon = ref.length > 4 ? memchr(ref.text + 4, ':', ref.length - 4) : NULL;

	return colon != NULL && colon + 1 < ref.text + ref.length && colon[1] == '(';
}

static bool
is_document(RefText ref)
{
	return ref.length > strlen(DOCUMENT_PREFIX) &&
		   memcmp(ref.text, DOCUMENT_PREFIX, strlen(DOCUMENT_PREFIX)) == 0;
}

/*
 * Does the connection have datasets, and are they all visible to the caller? Only then is its
 * schema document (an API's OpenAPI or GraphQL text) visible, because that describes them all.
 * Datasets that are excluded from scans count, as they are still in the document.
 */
static bool
every_dataset_is_visible(int32 connection)
{
	MemoryContext scratch = scratch_begin();
	SavedIdentity saved = identity_enter(extension_owner());
	SqlRows rows =
		sql_read("WITH named AS NOT MATERIALIZED ("
				 "  SELECT ref FROM catalog_store.dataset WHERE connection_id = $1 "
				 "    AND coalesce(removed_reason, '') NOT IN ('gone', 'unregistered')) "
				 "SELECT WHERE EXISTS (SELECT FROM named) "
				 "  AND NOT EXISTS (SELECT FROM named WHERE NOT catalog.caller_sees(ref))",
				 arg_int4(connection));

	identity_leave(saved);
	scratch_end(scratch);
	return rows.count > 0;
}

/* The caller's access to one entity of a connection. */
typedef struct EntityAccess
{
	const AllowedConnection *connection; /* NULL if it is not allowed, or does not exist */
	AccessLevel level;
	bool has_grant_below; /* it is a space without a level, and something in it is granted */
} EntityAccess;

/*
 * Return the caller's access to an entity of a connection. The level comes from grants, but an
 * administrator has LEVEL_OWN, and anyone has at least LEVEL_CURATE on an allowed connection
 * that is not governed. If that reaches the level "needed", the grants are not looked at.
 */
static EntityAccess
access_to(const Caller *caller, RefText ref, AccessLevel needed)
{
	RefKey key = ref_key_begin(ref.text, ref.length);
	EntityAccess access = {.connection = rights_find_connection(caller->rights, &key)};
	GrantedAccess granted;

	Assert(has_connection(ref));
	if (access.connection == NULL)
		return access;
	if (!access.connection->needs_grant)
		access.level = caller->admin ? LEVEL_OWN : LEVEL_CURATE;

	/*
	 * A schema document's reference has a filename where a dataset's has a path. Ignore a grant
	 * on a dataset or space whose path happens to match that filename.
	 */
	if (access.level >= needed || is_document(ref))
		return access;
	granted = role_grants_lookup(caller->rights->grants, access.connection->kind, key);
	access.level = Max(access.level, granted.level);
	access.has_grant_below = granted.has_grant_below;
	return access;
}

/* Check a capability on an entity, or for a NULL capability check that the entity is visible. */
static bool
may_on(const Caller *caller, const char *capability, RefText ref)
{
	EntityAccess access;

	if (!has_connection(ref))
		return caller_may_anywhere(caller, capability);
	access = access_to(caller, ref, LEVEL_CURATE);
	if (access.connection == NULL)
		return false;
	if (capability != NULL)
	{
		bits32 wanted = capability_bit(capability);

		return (access.connection->capabilities & wanted) != 0 &&
			   access.level >= capability_required_level(wanted);
	}

	/*
	 * every_dataset_is_visible must come last: it runs SQL, which may free rights that came
	 * from rights_borrow.
	 */
	return access.level >= LEVEL_DISCOVER || access.has_grant_below ||
		   (is_document(ref) && every_dataset_is_visible(access.connection->id));
}

bool
caller_may_on_ref(const Caller *caller, const char *capability, const char *ref)
{
	return may_on(caller, capability, (RefText){ref, strlen(ref)});
}

bool
caller_can_see_ref(const Caller *caller, const char *ref)
{
	return caller_may_on_ref(caller, NULL, ref);
}

AccessLevel
caller_access_level(const Caller *caller, const char *ref)
{
	RefText text = {ref, strlen(ref)};

	return has_connection(text) ? access_to(caller, text, LEVEL_OWN).level : LEVEL_NONE;
}

List *
caller_granted_refs(const Caller *caller, bool spaces)
{
	List *refs = NIL;

	for (int i = 0; i < list_length(caller->rights->connections); i++)
	{
		const AllowedConnection *connection = list_nth(caller->rights->connections, i);

		if (connection->needs_grant)
			refs = grant_tree_list(role_grants_tree(caller->rights->grants), connection->kind,
								   connection->quoted_name, spaces, refs);
	}
	return refs;
}

int
caller_grant_count(const Caller *caller)
{
	(void) role_grants_tree(caller->rights->grants);
	return caller->rights->grants->count;
}

/* may_on for SQL. It borrows the cached rights, since views call it for every row. */
static bool
may_on_argument(const char *capability, const text *ref)
{
	Caller caller = caller_with(rights_borrow(caller_role()));

	return may_on(&caller, capability, (RefText){VARDATA_ANY(ref), VARSIZE_ANY_EXHDR(ref)});
}

PG_FUNCTION_INFO_V1(catalog_caller_sees);
Datum
catalog_caller_sees(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(may_on_argument(NULL, PG_GETARG_TEXT_PP(0)));
}

/*
 * Is this a file (a resource or an asset) or a script? Those are visible only through the
 * datasets next to them in the lineage, so the reference alone does not tell who may see them.
 * A call (a recorded SQL statement) is left out on purpose: its reference is only a number,
 * which reveals nothing, and a curator must be able to review an insight that cites another
 * role's call.
 */
static bool
visibility_needs_fetch(RefEntity entity)
{
	return entity == REF_RESOURCE || entity == REF_ASSET || entity == REF_SCRIPT;
}

/* Would catalog_fetch() return this entity to the caller? */
static bool
can_fetch(const char *ref)
{
	SavedIdentity saved = identity_enter(extension_owner());
	SqlRows rows =
		sql_read("SELECT WHERE catalog_store.fetched_ref($1) IS NOT NULL", arg_text(ref));

	identity_leave(saved);
	return rows.count > 0;
}

/* Like catalog_caller_sees, but a file or script counts only if the caller can fetch it. */
PG_FUNCTION_INFO_V1(catalog_caller_knows);
Datum
catalog_caller_knows(PG_FUNCTION_ARGS)
{
	const char *ref = PG_GETARG_REF_TEXT(0);
	RefText text = {ref, strlen(ref)};
	Caller caller = caller_with(rights_borrow(caller_role()));

	if (!caller.admin && !has_connection(text) && visibility_needs_fetch(ref_parse(ref).entity))
		PG_RETURN_BOOL(can_fetch(ref));
	PG_RETURN_BOOL(may_on(&caller, NULL, text));
}

PG_FUNCTION_INFO_V1(catalog_caller_may);
Datum
catalog_caller_may(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(may_on_argument(optional_text_argument(fcinfo, 0), PG_GETARG_TEXT_PP(1)));
}

PG_FUNCTION_INFO_V1(catalog_caller_holds);
Datum
catalog_caller_holds(PG_FUNCTION_ARGS)
{
	AccessLevel level = access_level_named(optional_text_argument(fcinfo, 0));
	const char *ref = optional_text_argument(fcinfo, 1);
	Caller caller = caller_with(rights_borrow(caller_role()));

	PG_RETURN_BOOL(caller_access_level(&caller, ref) >= level);
}

PG_FUNCTION_INFO_V1(catalog_caller_manages);
Datum
catalog_caller_manages(PG_FUNCTION_ARGS)
{
	const Rights *rights = rights_borrow(caller_role());

	PG_RETURN_BOOL(rights->admin ||
				   grant_tree_highest_level(role_grants_tree(rights->grants)) >= LEVEL_MANAGE);
}

/* Like catalog_caller_holds, but for any role. */
PG_FUNCTION_INFO_V1(catalog_store_role_holds);
Datum
catalog_store_role_holds(PG_FUNCTION_ARGS)
{
	AccessLevel level = access_level_named(optional_text_argument(fcinfo, 1));
	const char *ref = optional_text_argument(fcinfo, 2);
	Caller author = caller_with(rights_borrow(PG_GETARG_OID(0)));

	PG_RETURN_BOOL(caller_access_level(&author, ref) >= level);
}

PG_FUNCTION_INFO_V1(catalog_store_require_admin);
Datum
catalog_store_require_admin(PG_FUNCTION_ARGS)
{
	caller_require_admin(optional_text_argument(fcinfo, 0));
	PG_RETURN_VOID();
}
