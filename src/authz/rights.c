/*
 * rights.c
 *		Reading the personas, connections and grants of one role from the tables.
 *
 * cache.c keeps the result, and caller.c makes the access checks with it.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "miscadmin.h"
#include "utils/acl.h"

#include "authz/generation.h"
#include "authz/principal.h"
#include "authz/rights.h"
#include "base/scratch.h"
#include "db/identity.h"
#include "db/lookup.h"
#include "ref/path.h"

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

const AllowedConnection *
rights_find_connection(const Rights *rights, const RefKey *key)
{
	int low = 0;
	int high = list_length(rights->connections);

	while (low < high)
	{
		int middle = (low + high) / 2;
		const AllowedConnection *connection = list_nth(rights->connections, middle);
		int order = ref_key_compare_part(key, connection->quoted_name, connection->quoted_length);

		if (order == 0)
			return connection;
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return NULL;
}

static int
compare_connections(const ListCell *left, const ListCell *right)
{
	return strcmp(((const AllowedConnection *) lfirst(left))->quoted_name,
				  ((const AllowedConnection *) lfirst(right))->quoted_name);
}

/* Collect in "kept" the connections that the personas allow. Call it after read_personas. */
static void
read_connections(Rights *rights, MemoryContext kept)
{
	SqlRows rows =
		lookup_all("connection", LOOKUP_COLUMNS("id", "name", "kind", "governed", "dropped_at"));

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		const char *name = row_text(row, 1);
		AllowedConnection *connection;
		MemoryContext scratch;
		bits32 capabilities;
		const char *quoted;

		if (!rights_allow_connection(rights, name, &capabilities))
			continue;
		quoted = path_text(NAME_PATH(name));
		scratch = MemoryContextSwitchTo(kept);
		connection = palloc(sizeof(AllowedConnection));
		*connection = (AllowedConnection){.id = row_int4(row, 0),
										  .name = pstrdup(name),
										  .quoted_name = pstrdup(quoted),
										  .quoted_length = strlen(quoted),
										  .kind = row_text(row, 2),
										  .needs_grant = row_bool(row, 3) && !rights->admin,
										  .dropped = !row_is_null(row, 4),
										  .capabilities = capabilities};

		/*
		 * Withhold "query" and "execute" where grants are needed. SQL runs at the source as the
		 * connection's account, and so would bypass them.
		 */
		if (connection->needs_grant)
			connection->capabilities &= ~SQL_CAPABILITIES;
		rights->connections = lappend(rights->connections, connection);
		MemoryContextSwitchTo(scratch);
	}
	list_sort(rights->connections, compare_connections);
}

static ConnectionPatterns
row_patterns(SqlRow row, int column)
{
	ConnectionPatterns patterns;

	patterns.items = text_array_elements(row_datum(row, column), &patterns.count);
	return patterns;
}

/* Collect in "kept" the personas that name any of the principals. */
static void
read_personas(Rights *rights, const List *principals, MemoryContext kept)
{
	SqlRows rows = lookup_all(
		"persona", LOOKUP_COLUMNS("name", "allow", "deny", "capabilities", "principal_ids"));

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		MemoryContext scratch;
		Persona *persona;
		const char **capabilities;
		int count;

		if (!int4_array_overlaps(row_datum(row, 4), principals))
			continue;
		capabilities = text_array_elements(row_datum(row, 3), &count);
		scratch = MemoryContextSwitchTo(kept);
		persona = palloc(sizeof(Persona));
		*persona = (Persona){row_text(row, 0), row_patterns(row, 1), row_patterns(row, 2), 0};
		for (int j = 0; j < count; j++)
			persona->capabilities |= capability_bit(capabilities[j]);
		rights->personas = lappend(rights->personas, persona);
		rights->admin |= (persona->capabilities & CAPABILITY_ADMIN) != 0;
		MemoryContextSwitchTo(scratch);
	}
}

/* Do both copies of a role's rights make the same entities visible? */
static bool
show_the_same(const Rights *a, const Rights *b)
{
	if (a->grants != b->grants || a->admin != b->admin ||
		(a->personas == NIL) != (b->personas == NIL) ||
		list_length(a->connections) != list_length(b->connections))
		return false;
	for (int i = 0; i < list_length(a->connections); i++)
	{
		const AllowedConnection *of_a = list_nth(a->connections, i);
		const AllowedConnection *of_b = list_nth(b->connections, i);

		if (of_a->id != of_b->id || of_a->needs_grant != of_b->needs_grant ||
			strcmp(of_a->name, of_b->name) != 0)
			return false;
	}
	return true;
}

Rights *
rights_read(Oid role, const Rights *earlier)
{
	static uint64 last_version;
	MemoryContext kept = CurrentMemoryContext;
	Rights *rights = palloc0(sizeof(Rights));
	MemoryContext scratch = scratch_begin();
	List *roles = NIL;
	List *principals = NIL;

	/* The schema's OID makes the stamp differ if the extension was dropped and created again. */
	uint64 stamp = get_namespace_oid("catalog_store", false);

	rights->role = role;
	rights->admin = superuser_arg(role) || has_privs_of_role(role, extension_owner());
	if (!rights->admin)
		roles = roles_giving_rights_to(role);
	for (int i = 0; i < list_length(roles); i++)
	{
		principals = list_concat(principals, principals_of_role(list_nth_oid(roles, i)));
		stamp += generation_read(list_nth_oid(roles, i));
	}
	if (principals != NIL)
		read_personas(rights, principals, kept);
	read_connections(rights, kept);

	if (earlier != NULL && !earlier->grants->is_outdated && earlier->grants->stamp == stamp &&
		equal(earlier->grants->principals, principals))
		rights->grants = earlier->grants;
	else
		rights->grants =
			role_grants_create(principals, stamp, earlier != NULL ? earlier->grants->count : 0);
	MemoryContextSwitchTo(kept);
	role_grants_keep(rights->grants);
	MemoryContextDelete(scratch);

	rights->version =
		earlier != NULL && show_the_same(rights, earlier) ? earlier->version : ++last_version;
	return rights;
}
