/*
 * grant_tree.c
 *		One role's grants, arranged for look-ups by a reference.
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

#include "authz/grant_tree.h"
#include "ref/path.h"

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

/* Goes along a reference, one place at a time. */
typedef struct Descent
{
	PlaceName name;
	const char *end;
	int depth; /* 0 at the connection */
} Descent;

/* The last place that a look-up went down from, and what held above it. */
typedef struct Bookmark
{
	const Place *place;
	int depth;
	Standing above;
} Bookmark;

struct GrantTree
{
	places_hash *connections;
	Bookmark bookmark;
};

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
grant_tree_standing(GrantTree *tree, const char *ref, size_t length)
{
	Descent descent = descent_begin(ref, length);
	const Place *place = tree->bookmark.place;
	Standing standing = tree->bookmark.above;

	if (!resumes_at(&tree->bookmark, &descent))
	{
		descend_to_connection(&descent);
		place = places_lookup(tree->connections, descent.name);
		standing = (Standing){.reach = place != NULL ? place->reach : NULL};
	}
	while (place != NULL && descent_goes_on(&descent))
	{
		tree->bookmark = (Bookmark){place, descent.depth, standing};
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

GrantTree *
grant_tree_create(void)
{
	GrantTree *tree = palloc0(sizeof(GrantTree));

	tree->connections = places_create(CurrentMemoryContext, 8, NULL);
	return tree;
}

void
grant_tree_add_connection(GrantTree *tree, const Reach *reach)
{
	const char *quoted = pstrdup(path_text(NAME_PATH(reach->name)));

	place_named(tree->connections, (PlaceName){quoted, strlen(quoted)})->reach = reach;
}

void
grant_tree_add_grant(GrantTree *tree, const char *ref, Level level)
{
	size_t length = strlen(ref);
	Descent descent = descent_begin(ref, length);
	Place *place;

	descend_to_connection(&descent);
	place = places_lookup(tree->connections, descent.name);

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
