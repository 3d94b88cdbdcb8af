/*
 * rights.c
 *		Reading the personas, connections and grants of one role from the tables.
 *
 * cache.c keeps the result, and caller.c makes the access checks with it.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/acl.h"

#include "authz/principal.h"
#include "authz/rights.h"
#include "base/scratch.h"
#include "db/identity.h"
#include "db/lookup.h"

typedef struct RoleGrant
{
	const char *ref;
	AccessLevel level;
} RoleGrant;

/*
 * Match a name against a pattern in which a star stands for any text. On a mismatch, the
 * last star takes one more character and the match resumes after it.
 */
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
any_matches(ConnectionPatterns patterns, const char *name)
{
	for (int i = 0; i < patterns.count; i++)
	{
		if (pattern_matches(patterns.items[i], name))
			return true;
	}
	return false;
}

bool
rights_allow_connection(const Rights *rights, const char *connection, bits32 *capabilities)
{
	bool allowed = rights->admin;

	*capabilities = rights->admin ? PG_UINT32_MAX : 0;
	for (int i = 0; i < list_length(rights->personas); i++)
	{
		const Persona *persona = list_nth(rights->personas, i);

		if (any_matches(persona->allow, connection) && !any_matches(persona->deny, connection))
		{
			allowed = true;
			*capabilities |= persona->capabilities;
		}
	}
	return allowed;
}

static int
compare_grants(const ListCell *left, const ListCell *right)
{
	return strcmp(((const RoleGrant *) lfirst(left))->ref,
				  ((const RoleGrant *) lfirst(right))->ref);
}

/* Add the principals' grants to the tree, which must already have its connections. */
static void
read_grants(Rights *rights, const List *principals)
{
	MemoryContext caller = CurrentMemoryContext;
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
			RoleGrant *grant = palloc(sizeof(RoleGrant));

			*grant =
				(RoleGrant){row_text(row, 0),
							row_bool(row, 2) ? LEVEL_OWN : access_level_named(row_text(row, 1))};
			grants = lappend(grants, grant);
		}
	}

	/* Sort for speed: the grants of one schema are then copied next to each other in memory. */
	list_sort(grants, compare_grants);
	MemoryContextSwitchTo(caller);
	for (int i = 0; i < list_length(grants); i++)
	{
		const RoleGrant *grant = list_nth(grants, i);

		grant_tree_add_grant(rights->grants, pstrdup(grant->ref), grant->level);
	}
	MemoryContextDelete(scratch);
}

/* Collect the connections that the personas allow. Call it after read_personas. */
static void
read_connections(Rights *rights)
{
	SqlRows rows =
		lookup_all("connection", LOOKUP_COLUMNS("id", "name", "governed", "dropped_at", "kind"));

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		AllowedConnection *connection = palloc(sizeof(AllowedConnection));

		*connection = (AllowedConnection){.id = row_int4(row, 0),
										  .name = row_text(row, 1),
										  .kind = row_text(row, 4),
										  .needs_grant = row_bool(row, 2) && !rights->admin,
										  .dropped = !row_is_null(row, 3)};
		if (!rights_allow_connection(rights, connection->name, &connection->capabilities))
			continue;

		/*
		 * Withhold "query" and "execute" where grants are needed. SQL runs at the source as the
		 * connection's account, and so would bypass them.
		 */
		if (connection->needs_grant)
			connection->capabilities &= ~SQL_CAPABILITIES;
		grant_tree_add_connection(rights->grants, connection);
		rights->connections = lappend(rights->connections, connection);
	}
}

static ConnectionPatterns
row_patterns(SqlRow row, int column)
{
	ConnectionPatterns patterns;

	patterns.items = text_array_elements(row_datum(row, column), &patterns.count);
	return patterns;
}

/* Collect the personas that name any of the principals. */
static void
read_personas(Rights *rights, const List *principals)
{
	SqlRows rows = lookup_all(
		"persona", LOOKUP_COLUMNS("name", "allow", "deny", "capabilities", "principal_ids"));

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		Persona *persona;
		const char **capabilities;
		int count;

		if (!int4_array_overlaps(row_datum(row, 4), principals))
			continue;
		persona = palloc(sizeof(Persona));
		*persona = (Persona){row_text(row, 0), row_patterns(row, 1), row_patterns(row, 2), 0};
		capabilities = text_array_elements(row_datum(row, 3), &count);
		for (int j = 0; j < count; j++)
			persona->capabilities |= capability_bit(capabilities[j]);
		rights->personas = lappend(rights->personas, persona);
		rights->admin |= (persona->capabilities & CAPABILITY_ADMIN) != 0;
	}
}

/*
 * Return the ids of the principals (our stored records of roles) for this role and for those
 * that it is a member of. A principal whose role was dropped or renamed is left out.
 */
static List *
principals_of(Oid member)
{
	MemoryContext caller = CurrentMemoryContext;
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
	MemoryContextSwitchTo(caller);
	ids = list_copy(ids);
	MemoryContextDelete(scratch);
	return ids;
}

Rights *
rights_read(Oid role)
{
	static uint64 copies_read;
	Rights *rights = palloc0(sizeof(Rights));
	List *principals = NIL;

	rights->version = ++copies_read;
	rights->role = role;
	rights->grants = grant_tree_create();
	rights->admin = superuser_arg(role) || has_privs_of_role(role, extension_owner());
	if (!rights->admin)
	{
		principals = principals_of(role);
		read_personas(rights, principals);
	}
	read_connections(rights);
	if (!rights->admin && rights->connections != NIL)
		read_grants(rights, principals);
	return rights;
}
