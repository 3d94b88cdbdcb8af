/*
 * caller.c
 *		Who is calling, and may they see or do this?
 *
 * Every read and write asks here, and no rule lives anywhere else.  The caller
 * is the outer user: it follows SET ROLE, and sees through our own SECURITY
 * DEFINER functions and everyone else's, so a wrapper lends no rights.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "authz/cache.h"
#include "authz/rights.h"
#include "base/compat.h"
#include "base/scratch.h"
#include "db/identity.h"
#include "db/sql.h"
#include "json/arguments.h"

#define DOCUMENT_PREFIX "mcp:schema_document:"

/* A reference as it lies in a row or a C string: views ask about each row, so none is copied. */
typedef struct RefText
{
	const char *text;
	size_t length;
} RefText;

Level
level_named(const char *name)
{
	static const char *const names[] = {"discover", "read", "curate", "manage", "own", NULL};

	return (Level) (LEVEL_DISCOVER + choose(name, names, "level"));
}

Oid
caller_role(void)
{
	extension_require_own_version();

	/* There a user's code runs while the outer user is whoever started the maintenance. */
	if (InSecurityRestrictedOperation())
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("cannot use the catalog within a security-restricted operation"),
				errhint("Materialized views and index expressions cannot read the catalog."));
	return GetOuterUserId();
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
	/* A superuser can still ask for the health of a catalog whose rights cannot be read. */
	if (!superuser_arg(caller_role()) && !rights_borrow(caller_role())->admin)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to %s", action),
				errdetail("Only a catalog administrator may do this."));
}

static bool
includes(bits32 capabilities, const char *capability)
{
	bits32 wanted = capability_bit(capability);

	return (capabilities & wanted) == wanted;
}

/* NULL if there is no such connection, or the caller does not reach it. */
static const Reach *
reach_named(const Caller *caller, const char *connection)
{
	for (int i = 0; i < list_length(caller->rights->reaches); i++)
	{
		const Reach *reach = list_nth(caller->rights->reaches, i);

		if (strcmp(reach->name, connection) == 0)
			return reach;
	}
	return NULL;
}

/* A capability holds only where the same persona reaches.  NULL asks for none. */
bool
caller_may(const Caller *caller, const char *capability, const char *connection)
{
	const Reach *reach = reach_named(caller, connection);
	bits32 capabilities;

	if (reach != NULL)
		return includes(reach->capabilities, capability);
	return rights_reach(caller->rights, connection, &capabilities) &&
		   includes(capabilities, capability);
}

bool
caller_reaches(const Caller *caller, const char *connection)
{
	bits32 capabilities;

	return rights_reach(caller->rights, connection, &capabilities);
}

bool
caller_sees_all(const Caller *caller, const char *connection)
{
	const Reach *reach = reach_named(caller, connection);

	return reach != NULL && (caller->admin || !reach->governed);
}

bool
caller_may_anywhere(const Caller *caller, const char *capability)
{
	const List *personas = caller->rights->personas;

	for (int i = 0; i < list_length(personas); i++)
	{
		if (includes(((Persona *) list_nth(personas, i))->capabilities, capability))
			return true;
	}
	return caller->admin;
}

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

/* An excluded dataset is still in its source's document. */
static bool
discovers_every_dataset(int32 connection)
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

static Standing
standing_with(const Caller *caller, RefText ref)
{
	Standing standing = grant_tree_standing(caller->rights->grants, ref.text, ref.length);

	if (is_document(ref))
		standing.level = LEVEL_NONE;
	if (standing.reach != NULL && caller->admin)
		standing.level = LEVEL_OWN;
	else if (standing.reach != NULL && !standing.reach->governed)
		standing.level = Max(standing.level, LEVEL_CURATE);
	return standing;
}

static bool
may_on(const Caller *caller, const char *capability, RefText ref)
{
	Standing standing;

	if (!has_connection(ref))
		return caller_may_anywhere(caller, capability);
	standing = standing_with(caller, ref);
	if (standing.reach == NULL)
		return false;
	if (capability != NULL)
		return includes(standing.reach->capabilities, capability) &&
			   standing.level >= (strcmp(capability, "profile") == 0 ? LEVEL_READ : LEVEL_CURATE);

	/* The last call may outdate borrowed rights, so nothing uses them after it. */
	return standing.level >= LEVEL_DISCOVER || standing.leads_down ||
		   (is_document(ref) && discovers_every_dataset(standing.reach->id));
}

bool
caller_may_on(const Caller *caller, const char *capability, const char *ref)
{
	return may_on(caller, capability, (RefText){ref, strlen(ref)});
}

bool
caller_sees(const Caller *caller, const char *ref)
{
	return caller_may_on(caller, NULL, ref);
}

Level
caller_level(const Caller *caller, const char *ref)
{
	RefText text = {ref, strlen(ref)};

	return has_connection(text) ? standing_with(caller, text).level : LEVEL_NONE;
}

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
	Level level = level_named(optional_text_argument(fcinfo, 0));
	const char *ref = optional_text_argument(fcinfo, 1);
	Caller caller = caller_with(rights_borrow(caller_role()));

	PG_RETURN_BOOL(caller_level(&caller, ref) >= level);
}

PG_FUNCTION_INFO_V1(catalog_store_require_admin);
Datum
catalog_store_require_admin(PG_FUNCTION_ARGS)
{
	caller_require_admin(optional_text_argument(fcinfo, 0));
	PG_RETURN_VOID();
}
