/*
 * access_level.h
 *		The access levels that a grant or the ownership of a space confers.
 *
 * A grant gives a role a level on a dataset, or on a space (a database or schema) and all that
 * is in it. Grants are needed only on a connection that is marked as governed.
 */
#ifndef CATALOG_ACCESS_LEVEL_H
#define CATALOG_ACCESS_LEVEL_H

/* Each level includes the ones before it, so levels can be compared as numbers. */
typedef enum AccessLevel
{
	LEVEL_NONE,
	LEVEL_DISCOVER,
	LEVEL_READ,
	LEVEL_CURATE,
	LEVEL_MANAGE,
	LEVEL_OWN /* held by the owners of a space; it cannot be granted */
} AccessLevel;

/* Return the level with this name, or raise an error that lists the names. */
extern AccessLevel access_level_named(const char *name);

/* Return the name of any level but LEVEL_NONE. */
extern const char *access_level_name(AccessLevel level);

#endif
