/*
 * rights.c
 *		All that one role holds, gathered for quick look-ups.
 *
 * A place is what a canonical reference has after its kind: "lake", "lake,hive",
 * "lake,hive.sales".  Every prefix of a granted place is a place too, so a
 * look-up goes down a name and stops at the first part that leads to no grant.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/acl.h"

#include "authz/rights.h"
#include "ref/path.h"
#include "support/arguments.h"
#include "support/identity.h"
#include "support/lookup.h"
#include "support/scratch.h"
#include "support/utf8.h"

typedef struct PlaceName
{
	const char *text;
	size_t length;
} PlaceName;

typedef struct Place
{
	PlaceName name;
	const Reach *reach; /* of a connection */
	Level as_dataset;
	Level as_space;
	bool leads_down;
} Place;

/* Goes along a reference, one place at a time. */
typedef struct Descent
{
	PlaceName name;
	const char *end;
	int depth; /* 0 at the connection */
} Descent;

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

static const char *
end_of_part(const char *at, const char *end)
{
	bool quoted = false;

	for (; at < end && (quoted || (*at != '.' && *at != ',' && *at != ')')); at++)
		quoted ^= *at == '"';
	return at;
}

static Descent
descent_begin(const char *ref, size_t length)
{
	const char *end = ref + length;
	const char *opening = memchr(ref, '(', length);
	const char *after_kind = end_of_part(opening != NULL ? opening + 1 : end, end);
	const char *start = after_kind < end ? after_kind + 1 : end;

	return (Descent){{start, end_of_part(start, end) - start}, end, 0};
}

static bool
descent_goes_on(const Descent *descent)
{
	const char *at = descent->name.text + descent->name.length;

	return at < descent->end && *at == (descent->depth == 0 ? ',' : '.');
}

static void
descend(Descent *descent)
{
	const char *start = descent->name.text;

	descent->name.length = end_of_part(start + descent->name.length + 1, descent->end) - start;
	descent->depth++;
}

static bool
is_space(const char *ref, size_t length)
{
	return length > strlen("mcp:space:") && memcmp(ref, "mcp:space:", strlen("mcp:space:")) == 0;
}

Standing
rights_standing(const Rights *rights, const char *ref, size_t length)
{
	Descent descent = descent_begin(ref, length);
	const Place *place = hash_search(rights->places, &descent.name, HASH_FIND, NULL);
	Standing standing = {.reach = place != NULL ? place->reach : NULL};

	while (place != NULL && descent_goes_on(&descent))
	{
		standing.level = Max(standing.level, place->as_space);
		if (!place->leads_down)
			return standing;
		descend(&descent);
		place = hash_search(rights->places, &descent.name, HASH_FIND, NULL);
	}
	if (place == NULL)
		return standing;

	if (is_space(ref, length))
	{
		standing.level = Max(standing.level, place->as_space);
		standing.leads_down = place->leads_down;
	}
	else
		standing.level = Max(standing.level, place->as_dataset);
	return standing;
}

static uint32
hash_name(const void *key, Size size)
{
	const PlaceName *name = key;

	return hash_bytes((const unsigned char *) name->text, (int) name->length);
}

static int
names_differ(const void *left, const void *right, Size size)
{
	const PlaceName *a = left;
	const PlaceName *b = right;

	return a->length != b->length || memcmp(a->text, b->text, a->length) != 0;
}

/* The name's text is not copied. */
static Place *
place_named(Rights *rights, PlaceName name)
{
	bool existed;
	Place *place = hash_search(rights->places, &name, HASH_ENTER, &existed);

	if (!existed)
		*place = (Place){.name = name};
	return place;
}

static void
add_grant(Rights *rights, const char *ref, Level level)
{
	size_t length = strlen(ref);
	Descent descent = descent_begin(ref, length);
	Place *place = hash_search(rights->places, &descent.name, HASH_FIND, NULL);

	/* A grant does not stand in for a persona. */
	if (place == NULL)
		return;
	while (descent_goes_on(&descent))
	{
		place->leads_down = true;
		descend(&descent);
		place = place_named(rights, descent.name);
	}
	if (is_space(ref, length))
		place->as_space = Max(place->as_space, level);
	else
		place->as_dataset = Max(place->as_dataset, level);
}

static void
read_grants(Rights *rights, const List *principals)
{
	MemoryContext kept = CurrentMemoryContext;
	MemoryContext scratch = scratch_begin();

	for (int i = 0; i < list_length(principals); i++, scratch_reset(scratch))
	{
		SqlRows rows = lookup_prefix("access_grant", "access_grant_principal",
									 LOOKUP_COLUMNS("ref", "level", "owns"),
									 Int32GetDatum(list_nth_int(principals, i)));

		for (int64 j = 0; j < rows.count; j++)
		{
			SqlRow row = sql_row(rows, j);

			add_grant(rights, MemoryContextStrdup(kept, row_text(row, 0)),
					  row_bool(row, 2) ? LEVEL_OWN : level_named(row_text(row, 1)));
		}
	}
	scratch_end(scratch);
}

static void
read_connections(Rights *rights)
{
	SqlRows rows = lookup_all("connection", LOOKUP_COLUMNS("id", "name", "governed", "dropped_at"));

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		Reach *reach = palloc(sizeof(Reach));
		const char *quoted;

		*reach =
			(Reach){row_int4(row, 0), row_text(row, 1), row_bool(row, 2), !row_is_null(row, 3), 0};
		if (!rights_reach(rights, reach->name, &reach->capabilities))
			continue;

		/* SQL runs as the connection's account, which knows nothing of our grants. */
		if (reach->governed && !rights->admin)
			reach->capabilities &= ~(capability_bit("query") | capability_bit("execute"));
		quoted = pstrdup(path_text(NAME_PATH(reach->name)));
		place_named(rights, (PlaceName){quoted, strlen(quoted)})->reach = reach;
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

/* The ids of those that the role is a member of.  As in live_principal, the name must match too. */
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

		if (is_member_of_role(member, role) &&
			same_text(GetUserNameFromId(role, true), row_text(row, 2)))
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
	HASHCTL control = {.keysize = sizeof(PlaceName),
					   .entrysize = sizeof(Place),
					   .hash = hash_name,
					   .match = names_differ,
					   .hcxt = CurrentMemoryContext};
	Rights *rights = palloc0(sizeof(Rights));
	List *principals = NIL;

	rights->role = role;
	rights->places = hash_create("catalog places", 32, &control,
								 HASH_ELEM | HASH_FUNCTION | HASH_COMPARE | HASH_CONTEXT);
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
