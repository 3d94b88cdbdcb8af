/*
 * access_level.c
 *		The names of the access levels, for both C and SQL.
 */
#include "postgres.h"

#include "fmgr.h"

#include "authz/access_level.h"
#include "db/arrays.h"
#include "json/arguments.h"

/* In the order of AccessLevel, starting at LEVEL_DISCOVER. */
static const char *const names[] = {"discover", "read", "curate", "manage", "own", NULL};

StaticAssertDecl(lengthof(names) == LEVEL_OWN + 1, "each access level needs a name");

AccessLevel
access_level_named(const char *name)
{
	return (AccessLevel) (LEVEL_DISCOVER + choose(name, names, "level"));
}

const char *
access_level_name(AccessLevel level)
{
	Assert(level >= LEVEL_DISCOVER && level <= LEVEL_OWN);
	return names[level - LEVEL_DISCOVER];
}

/* Return the names of the levels that can be granted, lowest first. */
PG_FUNCTION_INFO_V1(catalog_store_levels);
Datum
catalog_store_levels(PG_FUNCTION_ARGS)
{
	return text_array(names, LEVEL_OWN - LEVEL_DISCOVER);
}
