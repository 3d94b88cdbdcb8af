/*
 * caller.c
 *		Who is calling, and may they see or do this?
 *
 * Every read and write asks here, and no rule lives anywhere else.  The caller
 * is the outer user: it follows SET ROLE, and sees through our own SECURITY
 * DEFINER functions and everyone else's, so a wrapper lends no rights.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/varlena.h"

#include "authz/caller.h"
#include "ref/syntax.h"
#include "support/arguments.h"
#include "support/arrays.h"
#include "support/identity.h"
#include "support/jsonb_build.h"
#include "support/lookup.h"
#include "support/utf8.h"

typedef struct Names
{
	const char **items;
	int count;
} Names;

typedef struct Persona
{
	const char *name;
	Names allow;
	Names deny;
	Names capabilities;
} Persona;

static const char *const connection_capabilities[] = {"curate", "ingest", "profile", "query",
													  "execute"};

Oid
caller_role(void)
{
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

/* A star stands for any run of characters. */
static bool
pattern_matches(const char *pattern, const char *name)
{
	const char *after_star = NULL;
	const char *resume = NULL;

	while (*name != '\0')
	{
		if (*pattern == '*')
		{
			after_star = ++pattern;
			resume = name;
		}
		else if (*pattern == *name)
		{
			pattern++;
			name++;
		}
		else if (after_star != NULL)
		{
			pattern = after_star;
			name = ++resume;
		}
		else
			return false;
	}
	return pattern[strspn(pattern, "*")] == '\0';
}

static bool
any_matches(Names patterns, const char *name)
{
	for (int i = 0; i < patterns.count; i++)
	{
		if (pattern_matches(patterns.items[i], name))
			return true;
	}
	return false;
}

static Names
row_names(SqlRow row, int column)
{
	Names names;

	names.items = text_array_elements(row_datum(row, column), &names.count);
	return names;
}

/* The ids of those that the role is a member of.  As in live_principal, the name must match too. */
static List *
principals_of(Oid member)
{
	SqlRows rows = lookup_all("principal", LOOKUP_COLUMNS("id", "role_oid", "name"));
	List *ids = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		Oid role = DatumGetObjectId(row_datum(row, 1));

		if (is_member_of_role(member, role) &&
			same_text(GetUserNameFromId(role, true), row_text(row, 2)))
			ids = lappend_int(ids, row_int4(row, 0));
	}
	return ids;
}

Caller
caller_load(void)
{
	Caller caller = {.role = caller_role()};
	List *principals;
	SqlRows rows;

	caller.admin = superuser_arg(caller.role) || has_privs_of_role(caller.role, extension_owner());
	if (caller.admin)
		return caller;

	principals = principals_of(caller.role);
	rows = lookup_all("persona",
					  LOOKUP_COLUMNS("name", "allow", "deny", "capabilities", "principal_ids"));
	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		Persona *persona;

		if (!int4_array_overlaps(row_datum(row, 4), principals))
			continue;
		persona = palloc(sizeof(Persona));
		*persona =
			(Persona){row_text(row, 0), row_names(row, 1), row_names(row, 2), row_names(row, 3)};
		caller.personas = lappend(caller.personas, persona);
		caller.admin = caller.admin || any_matches(persona->capabilities, "admin");
	}
	return caller;
}

void
caller_require_admin(const char *action)
{
	if (!caller_load().admin)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to %s", action),
				errdetail("Only a catalog administrator may do this."));
}

/* A capability holds only where the same persona reaches.  NULL asks for none. */
bool
caller_may(const Caller *caller, const char *capability, const char *connection)
{
	for (int i = 0; i < list_length(caller->personas); i++)
	{
		const Persona *persona = list_nth(caller->personas, i);

		if (any_matches(persona->allow, connection) && !any_matches(persona->deny, connection) &&
			(capability == NULL || any_matches(persona->capabilities, capability)))
			return true;
	}
	return caller->admin;
}

bool
caller_reaches(const Caller *caller, const char *connection)
{
	return caller_may(caller, NULL, connection);
}

/* A persona is not enough on a governed connection. */
bool
caller_discovers(const Caller *caller, const char *connection, bool governed)
{
	return governed ? caller->admin : caller_reaches(caller, connection);
}

bool
caller_may_anywhere(const Caller *caller, const char *capability)
{
	for (int i = 0; i < list_length(caller->personas); i++)
	{
		if (capability == NULL ||
			any_matches(((Persona *) list_nth(caller->personas, i))->capabilities, capability))
			return true;
	}
	return caller->admin;
}

bool
caller_may_on(const Caller *caller, const char *capability, const char *ref)
{
	const char *connection = ref_parse(ref).connection;
	SqlRow row;

	if (connection == NULL)
		return caller_may_anywhere(caller, capability);
	return caller_may(caller, capability, connection) &&
		   lookup_row("connection", "name", CStringGetTextDatum(connection),
					  LOOKUP_COLUMNS("governed"), &row) &&
		   caller_discovers(caller, connection, row_bool(row, 0));
}

bool
caller_sees(const Caller *caller, const char *ref)
{
	return caller_may_on(caller, NULL, ref);
}

PG_FUNCTION_INFO_V1(catalog_caller_sees);
Datum
catalog_caller_sees(PG_FUNCTION_ARGS)
{
	Caller caller = caller_load();

	PG_RETURN_BOOL(caller_sees(&caller, optional_text_argument(fcinfo, 0)));
}

PG_FUNCTION_INFO_V1(catalog_caller_may);
Datum
catalog_caller_may(PG_FUNCTION_ARGS)
{
	Caller caller = caller_load();

	PG_RETURN_BOOL(caller_may_on(&caller, optional_text_argument(fcinfo, 0),
								 optional_text_argument(fcinfo, 1)));
}

static Datum
connection_ids(bool only_discovered)
{
	Caller caller = caller_load();
	SqlRows rows = sql_read("SELECT id, name, governed FROM catalog_store.connection");
	List *ids = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);

		if (only_discovered ? caller_discovers(&caller, row_text(row, 1), row_bool(row, 2))
							: caller_reaches(&caller, row_text(row, 1)))
			ids = lappend_int(ids, row_int4(row, 0));
	}
	return int4_array_of_list(ids);
}

PG_FUNCTION_INFO_V1(catalog_caller_reaches);
Datum
catalog_caller_reaches(PG_FUNCTION_ARGS)
{
	return connection_ids(false);
}

PG_FUNCTION_INFO_V1(catalog_caller_discovers);
Datum
catalog_caller_discovers(PG_FUNCTION_ARGS)
{
	return connection_ids(true);
}

PG_FUNCTION_INFO_V1(catalog_caller_is_admin);
Datum
catalog_caller_is_admin(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(caller_load().admin);
}

PG_FUNCTION_INFO_V1(catalog_store_require_admin);
Datum
catalog_store_require_admin(PG_FUNCTION_ARGS)
{
	caller_require_admin(optional_text_argument(fcinfo, 0));
	PG_RETURN_VOID();
}

static int
compare_personas(const ListCell *left, const ListCell *right)
{
	const char *a = ((const Persona *) lfirst(left))->name;
	const char *b = ((const Persona *) lfirst(right))->name;

	return varstr_cmp(a, (int) strlen(a), b, (int) strlen(b), DEFAULT_COLLATION_OID);
}

PG_FUNCTION_INFO_V1(catalog_whoami);
Datum
catalog_whoami(PG_FUNCTION_ARGS)
{
	Caller caller = caller_load();
	SqlRows rows = sql_read("SELECT name FROM catalog_store.connection WHERE dropped_at IS NULL");
	Builder out = build_document();

	build_string(&out, "role", caller_name());
	build_bool(&out, "admin", caller.admin);
	list_sort(caller.personas, compare_personas);
	build_array(&out, "personas");
	for (int i = 0; i < list_length(caller.personas); i++)
		build_string(&out, NULL, ((Persona *) list_nth(caller.personas, i))->name);
	build_end(&out);

	build_object(&out, "connections");
	for (int64 i = 0; i < rows.count; i++)
	{
		const char *connection = row_text(sql_row(rows, i), 0);

		if (!caller_reaches(&caller, connection))
			continue;
		build_array(&out, connection);
		for (size_t j = 0; j < lengthof(connection_capabilities); j++)
		{
			if (caller_may(&caller, connection_capabilities[j], connection))
				build_string(&out, NULL, connection_capabilities[j]);
		}
		build_end(&out);
	}
	PG_RETURN_JSONB_P(build_finish(&out));
}
