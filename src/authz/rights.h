/*
 * rights.h
 *		The personas, connections and grants of one role.  Only authz/ includes this.
 */
#ifndef CATALOG_RIGHTS_H
#define CATALOG_RIGHTS_H

#include "authz/caller.h"
#include "authz/capability.h"
#include "authz/role_grants.h"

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

/* A connection that one of the role's personas allows. */
typedef struct AllowedConnection
{
	int32 id;
	const char *name;
	const char *quoted_name; /* as in a reference */
	size_t quoted_length;
	const char *kind;
	bool needs_grant; /* it is governed, and the role is not an administrator */
	bool dropped;
	bits32 capabilities; /* those that the role has on this connection */
} AllowedConnection;

struct Rights
{
	uint64 version; /* see caller_rights_version */
	Oid role;
	bool admin;
	List *personas;		/* of Persona; empty for a superuser and for the extension's owner */
	List *connections;	/* of AllowedConnection, dropped ones included, sorted by quoted name */
	RoleGrants *grants; /* an administrator's are never looked at */
	const struct DatasetRanges *ranges; /* NULL until ranges.c needs them */
};

/*
 * Read a role's rights with the active snapshot, into the current memory context.  "earlier" is
 * NULL, or an older copy of them, whose grants are shared if they are still current.
 */
extern Rights *rights_read(Oid role, const Rights *earlier);

/* Return the allowed connection that the first key of a reference names, or NULL. */
extern const AllowedConnection *rights_find_connection(const Rights *rights, const RefKey *key);

/*
 * Return whether any persona allows a connection of this name, which need not exist.
 * *capabilities gets the capabilities of all the personas that do.  An administrator is
 * allowed every connection, with every capability.
 */
extern bool rights_allow_connection(const Rights *rights, const char *connection,
									bits32 *capabilities);

#endif
