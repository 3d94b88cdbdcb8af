/*
 * rights.c
 *		All that one role holds, gathered for quick look-ups.
 *
 * A place is what a canonical reference has after its kind: "lake", "lake,hive",
 * "lake,hive.sales".  Places form a tree, so a look-up goes down a name and stops
 * at the first part that leads to no grant.
 *
 * Views ask about every row, and rows mostly come by space.  So each space has a
 * small table of its own, which stays in the processor's cache, and a look-up
 * starts from the space of the last one if it can.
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
	struct places_hash *below; /* NULL if nothing is granted there */
	const Reach *reach;		   /* of a connection */
	uint32 hash;
	char status;	  /* for simplehash */
	uint8 as_dataset; /* a Level */
	uint8 as_space;
} Place;

#define SH_PREFIX places
#define SH_ELEMENT_TYPE Place
#define SH_KEY_TYPE PlaceName
#define SH_KEY name
#define SH_HASH_KEY(table, key) hash_bytes((const unsigned char *) (key).text, (int) (key).length)
#define SH_EQUAL(table, a, b)                                                                      \
	((a).length == (b).length && memcmp((a).text, (b).text, (a).length) == 0)
#define SH_STORE_HASH
#define SH_GET_HASH(table, place) (place)->hash
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

typedef struct Grant
{
	const char *ref;
	Level level;
} Grant;

/* Goes along a reference, one place at a time. */
typedef struct Descent
{
	PlaceName name;
	const char *end;
	int depth; /* 0 at the connection */
} Descent;

/* The last place that a look-up went down from, and what held above it. */
struct Bookmark
{
	const Place *place;
	int depth;
	Standing above;
};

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

	return (Descent){{start, 0}, end, 0};
}

static void
descend_to_connection(Descent *descent)
{
	descent->name.length = end_of_part(descent->name.text, descent->end) - descent->name.text;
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

static bool
resumes_at(const Bookmark *bookmark, Descent *descent)
{
	Descent there = {descent->name, descent->end, bookmark->depth};

	if (bookmark->place == NULL)
		return false;
	there.name.length = bookmark->place->name.length;
	if (there.name.length >= (size_t) (there.end - there.name.text) || !descent_goes_on(&there) ||
		memcmp(there.name.text, bookmark->place->name.text, there.name.length) != 0)
		return false;
	*descent = there;
	return true;
}

Standing
rights_standing(const Rights *rights, const char *ref, size_t length)
{
	Descent descent = descent_begin(ref, length);
	const Place *place = rights->bookmark->place;
	Standing standing = rights->bookmark->above;

	if (!resumes_at(rights->bookmark, &descent))
	{
		descend_to_connection(&descent);
		place = places_lookup(rights->connections, descent.name);
		standing = (Standing){.reach = place != NULL ? place->reach : NULL};
	}
	while (place != NULL && descent_goes_on(&descent))
	{
		*rights->bookmark = (Bookmark){place, descent.depth, standing};
		standing.level = Max(standing.level, place->as_space);
		if (place->below == NULL)
			return standing;
		descend(&descent);
		place = places_lookup(place->below, descent.name);
	}
	if (place == NULL)
		return standing;

	if (is_space(ref, length))
	{
		standing.level = Max(standing.level, place->as_space);
		standing.leads_down = place->below != NULL;
	}
	else
		standing.level = Max(standing.level, place->as_dataset);
	return standing;
}

/* The name's text is not copied. */
static Place *
place_named(places_hash *places, PlaceName name)
{
	bool existed;
	Place *place = places_insert(places, name, &existed);

	if (!existed)
		*place = (Place){.name = name, .hash = place->hash, .status = place->status};
	return place;
}

static void
add_grant(Rights *rights, const char *ref, Level level)
{
	size_t length = strlen(ref);
	Descent descent = descent_begin(ref, length);
	Place *place;

	descend_to_connection(&descent);
	place = places_lookup(rights->connections, descent.name);

	/* A grant does not stand in for a persona. */
	if (place == NULL)
		return;
	while (descent_goes_on(&descent))
	{
		if (place->below == NULL)
			place->below = places_create(CurrentMemoryContext, 2, NULL);
		descend(&descent);
		place = place_named(place->below, descent.name);
	}
	if (is_space(ref, length))
		place->as_space = Max(place->as_space, level);
	else
		place->as_dataset = Max(place->as_dataset, level);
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

		add_grant(rights, pstrdup(grant->ref), grant->level);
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
		const char *quoted;

		*reach =
			(Reach){row_int4(row, 0), row_text(row, 1), row_bool(row, 2), !row_is_null(row, 3), 0};
		if (!rights_reach(rights, reach->name, &reach->capabilities))
			continue;

		/* SQL runs as the connection's account, which knows nothing of our grants. */
		if (reach->governed && !rights->admin)
			reach->capabilities &= ~(capability_bit("query") | capability_bit("execute"));
		quoted = pstrdup(path_text(NAME_PATH(reach->name)));
		place_named(rights->connections, (PlaceName){quoted, strlen(quoted)})->reach = reach;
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
	static uint64 readings;
	Rights *rights = palloc0(sizeof(Rights));
	List *principals = NIL;

	rights->version = ++readings;
	rights->role = role;
	rights->bookmark = palloc0(sizeof(Bookmark));
	rights->connections = places_create(CurrentMemoryContext, 8, NULL);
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
