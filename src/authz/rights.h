/*
 * rights.h
 *		The personas, connections and grants of one role.  Only authz/ includes this.
 */
#ifndef CATALOG_RIGHTS_H
#define CATALOG_RIGHTS_H

#include "authz/caller.h"
#include "authz/capability.h"
#include "authz/grant_tree.h"

/* Patterns of connection names, in which a star matches any text. */
typedef struct ConnectionPatterns
{
	const char **items;
	int count;
} ConnectionPatterns;

/*
 * A persona is a named set of rights that is given to roles.  It allows a connection whose name
 * matches "allow" and does not match "deny".
 */
typedef struct Persona
{
	const char *name;
	ConnectionPatterns allow;
	ConnectionPatterns deny;
	bits32 capabilities;
} Persona;

struct Rights
{
	uint64 version; /* differs for each copy of rights that this backend reads */
	Oid role;
	bool admin;
	List *personas;	   /* of Persona; empty for a superuser and for the extension's owner */
	List *connections; /* of AllowedConnection, dropped connections included */
	GrantTree *grants; /* has the same connections; an administrator's grants are not read */
	const struct DatasetRanges *ranges; /* NULL until ranges.c needs them */
};

/* Read a role's rights with the active snapshot, into the current memory context. */
extern Rights *rights_read(Oid role);

/*
 * Return whether any persona allows a connection of this name, which need not exist.
 * *capabilities gets the capabilities of all the personas that do.  An administrator is
 * allowed every connection, with every capability.
 */
extern bool rights_allow_connection(const Rights *rights, const char *connection,
									bits32 *capabilities);

#endif
