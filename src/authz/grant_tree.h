/*
 * grant_tree.h
 *		One role's grants, arranged for look-ups by reference.  Only authz/ includes this.
 */
#ifndef CATALOG_GRANT_TREE_H
#define CATALOG_GRANT_TREE_H

#include "nodes/pg_list.h"

#include "authz/access_level.h"

typedef struct GrantTree GrantTree;

/* A connection that one of the role's personas allows. */
typedef struct AllowedConnection
{
	int32 id;
	const char *name;
	const char *kind;
	bool needs_grant; /* it is governed, and the role is not an administrator */
	bool dropped;
	bits32 capabilities; /* those that the role has on this connection */
} AllowedConnection;

/* The role's access to one entity. */
typedef struct EntityAccess
{
	const AllowedConnection *connection; /* NULL if it is not allowed, or does not exist */
	AccessLevel level;					 /* the highest granted on the entity or a space above it */
	bool has_grant_below;				 /* it is a space, and something in it is granted */
} EntityAccess;

/*
 * To build a tree, create it, add all the connections, and then add the grants.  These
 * allocate in the current memory context.  The tree points to the connections and the
 * references that it is given, so they must last as long as it does.  A grant in a
 * connection that was not added is ignored.
 */
extern GrantTree *grant_tree_create(void);
extern void grant_tree_add_connection(GrantTree *tree, const AllowedConnection *connection);
extern void grant_tree_add_grant(GrantTree *tree, const char *ref, AccessLevel level);

/*
 * Look up the canonical text of a reference that has a connection.  This allocates nothing.
 * Nothing may be added to the tree after its first look-up.
 */
extern EntityAccess grant_tree_lookup(GrantTree *tree, const char *ref, size_t length);

/* The work of caller_granted_refs. */
extern List *grant_tree_list(const GrantTree *tree, bool spaces);

#endif
