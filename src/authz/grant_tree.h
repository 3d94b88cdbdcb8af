/*
 * grant_tree.h
 *		One role's grants, arranged for look-ups by reference.  Only authz/ includes this.
 */
#ifndef CATALOG_GRANT_TREE_H
#define CATALOG_GRANT_TREE_H

#include "authz/grant_rows.h"
#include "authz/ref_key.h"

typedef struct GrantTree GrantTree;

/* What a role's grants give it on one entity. */
typedef struct GrantedAccess
{
	AccessLevel level;	  /* the highest granted on the entity or a space above it */
	bool has_grant_below; /* it is a space, and something in it is granted */
} GrantedAccess;

/*
 * Build a tree from a list of GrantRow.  The tree is one allocation in "context", and does not
 * point to the rows.  The work space is left in the current memory context.
 */
extern GrantTree *grant_tree_build(const List *grants, MemoryContext context);

/* Return the highest level of all the grants. */
extern AccessLevel grant_tree_highest_level(const GrantTree *tree);

/* Look up an entity by the first key of its reference.  This allocates nothing. */
extern GrantedAccess grant_tree_lookup(GrantTree *tree, RefKey key);

/*
 * Append the references of the granted datasets, or else of the granted spaces, of one
 * connection.  What lies in a granted space is left out.  "connection" is quoted as in a
 * reference.
 */
extern List *grant_tree_list(const GrantTree *tree, const char *kind, const char *connection,
							 bool spaces, List *refs);

#endif
