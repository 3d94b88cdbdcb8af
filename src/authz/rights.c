/*
 * rights.c
 *		Reading all that one role holds: its personas, connections and grants.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/acl.h"

#include "authz/principal.h"
#include "authz/rights.h"
#include "base/scratch.h"
#include "db/identity.h"
#include "db/lookup.h"
#include "json/arguments.h"

typedef struct Grant
{
	const char *ref;
	Level level;
} Grant;

const char *const capability_names[] = {"admin", "curate",	"ingest", "profile",
										"query", "execute", NULL};

bits32
capability_bit(const char *name)
{
	return name == NULL ? 0 : 1U << choose(name, capability_names, "capability");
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

bool
rights_reach(const Rights *rights, const char *connection, bits32 *capabilities)
{
	bool reaches = rights->admin;

	*capabilities = rights->admin ? PG_UINT32_MAX : 0;
	for (int i = 0; i < list_length(rights->personas); i++)
	{
		const Persona *persona = list_nth(rights->personas, i);

		if (any_matches(persona->allow, connection) && !any_matches(persona->deny, connection))
		{
			reaches = true;
			*capabilities |= persona->capabilities;
		}
	}
	return reaches;
}

static int
compare_grants(const ListCell *left, const ListCell *right)
{
	return strcmp(((const Grant *) lfirst(left))->ref, ((const Grant *) lfirst(right))->ref);
}

static void
read_grants(Rights *rights, const List *principals)
{
	MemoryContext kept = CurrentMemoryContext;
	MemoryContext scratch = scratch_begin();
	List *grants = NIL;

	for (int i = 0; i < list_length(principals); i++)
	{
		SqlRows rows = lookup_prefix("access_grant", "access_grant_principal",
									 LOOKUP_COLUMNS("ref", "level", "owns"),
									 Int32GetDatum(list_nth_int(principals, i)));

		CHECK_FOR_INTERRUPTS();
		for (int64 j = 0; j < rows.count; j++)
		{
			SqlRow row = sql_row(rows, j);
			Grant *grant = palloc(sizeof(Grant));

			*grant = (Grant){row_text(row, 0),
							 row_bool(row, 2) ? LEVEL_OWN : level_named(row_text(row, 1))};
			grants = lappend(grants, grant);
		}
	}

	/* So that the names in one space lie side by side. */
	list_sort(grants, compare_grants);
	MemoryContextSwitchTo(kept);
	for (int i = 0; i < list_length(grants); i++)
	{
		const Grant *grant = list_nth(grants, i);

		grant_tree_add_grant(rights->grants, pstrdup(grant->ref), grant->level);
	}
	MemoryContextDelete(scratch);
}

static void
read_connections(Rights *rights)
{
	SqlRows rows = lookup_all("connection", LOOKUP_COLUMNS("id", "name", "governed", "dropped_at"));

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		Reach *reach = palloc(sizeof(Reach));

		*reach =
			(Reach){row_int4(row, 0), row_text(row, 1), row_bool(row, 2), !row_is_null(row, 3), 0};
		if (!rights_reach(rights, reach->name, &reach->capabilities))
			continue;

		/* SQL runs as the connection's account, which knows nothing of our grants. */
		if (reach->governed && !rights->admin)
			reach->capabilities &= ~(capability_bit("query") | capability_bit("execute"));
		grant_tree_add_connection(rights->grants, reach);
		rights->reaches = lappend(rights->reaches, reach);
	}
}

static Names
row_names(SqlRow row, int column)
{
	Names names;

	names.items = text_array_elements(row_datum(row, column), &names.count);
	return names;
}

static void
read_personas(Rights *rights, const List *principals)
{
	SqlRows rows = lookup_all(
		"persona", LOOKUP_COLUMNS("name", "allow", "deny", "capabilities", "principal_ids"));

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		Persona *persona;
		Names capabilities;

		if (!int4_array_overlaps(row_datum(row, 4), principals))
			continue;
		persona = palloc(sizeof(Persona));
		*persona = (Persona){row_text(row, 0), row_names(row, 1), row_names(row, 2), 0};
		capabilities = row_names(row, 3);
		for (int j = 0; j < capabilities.count; j++)
			persona->capabilities |= capability_bit(capabilities.items[j]);
		rights->personas = lappend(rights->personas, persona);
		rights->admin |= (persona->capabilities & capability_bit("admin")) != 0;
	}
}

/* The ids of those that the role is a member of. */
static List *
principals_of(Oid member)
{
	MemoryContext kept = CurrentMemoryContext;
	MemoryContext scratch = scratch_begin();
	SqlRows rows = lookup_all("principal", LOOKUP_COLUMNS("id", "role_oid", "name"));
	List *ids = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		Oid role = DatumGetObjectId(row_datum(row, 1));

		if (is_member_of_role(member, role) && principal_is_live(role, row_text(row, 2)))
			ids = lappend_int(ids, row_int4(row, 0));
	}
	MemoryContextSwitchTo(kept);
	ids = list_copy(ids);
	MemoryContextDelete(scratch);
	return ids;
}

Rights *
rights_read(Oid role)
{
	static uint64 readings;
	Rights *rights = palloc0(sizeof(Rights));
	List *principals = NIL;

	rights->version = ++readings;
	rights->role = role;
	rights->grants = grant_tree_create();
	rights->admin = superuser_arg(role) || has_privs_of_role(role, extension_owner());
	if (!rights->admin)
	{
		principals = principals_of(role);
		read_personas(rights, principals);
	}
	read_connections(rights);
	if (!rights->admin && rights->reaches != NIL)
		read_grants(rights, principals);
	return rights;
}
