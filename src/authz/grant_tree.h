/*
 * grant_tree.h
 *		One role's grants, arranged for look-ups by a reference.  Only authz/ includes this.
 */
#ifndef CATALOG_GRANT_TREE_H
#define CATALOG_GRANT_TREE_H

#include "authz/caller.h"

typedef struct GrantTree GrantTree;

/* A connection that the role reaches. */
typedef struct Reach
{
	int32 id;
	const char *name;
	bool governed;
	bool dropped;
	bits32 capabilities;
} Reach;

/* Where a role stands with one reference. */
typedef struct Standing
{
	const Reach *reach; /* NULL if it does not reach the connection, or there is none */
	Level level;		/* the highest of its grants there and above */
	bool leads_down;	/* a space in which something is granted to it */
} Standing;

/* These allocate in the current memory context, and copy neither the reach nor the reference. */
extern GrantTree *grant_tree_create(void);
extern void grant_tree_add_connection(GrantTree *tree, const Reach *reach);

/* After the connections, and before any look-up.  A grant in another connection is ignored. */
extern void grant_tree_add_grant(GrantTree *tree, const char *ref, Level level);

/* For the canonical text of a reference that has a connection.  It allocates nothing. */
extern Standing grant_tree_standing(GrantTree *tree, const char *ref, size_t length);

#endif
