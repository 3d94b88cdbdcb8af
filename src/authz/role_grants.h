/*
 * role_grants.h
 *		The grants that apply to one role, read only as far as they are needed.  Only authz/
 *		includes this.
 */
#ifndef CATALOG_ROLE_GRANTS_H
#define CATALOG_ROLE_GRANTS_H

#include "authz/grant_tree.h"

typedef struct RoleGrants
{
	MemoryContext context; /* holds this struct and all that belongs to it */
	int references;
	List *principals; /* the ids of those whose grants apply */
	uint64 stamp;	  /* the sum of the generations of the principals' roles */
	bool is_outdated; /* this transaction changed some of the grants, or rolled a change back */

	GrantTree *tree; /* NULL until all the grants are read */
	int count;		 /* how many grants there were when they were last all read */
	int probe_count; /* how many look-ups went to the table */
} RoleGrants;

/*
 * Make a set that has read nothing yet.  expected_count is an earlier set's count, or 0.  The
 * caller must pass the result to role_grants_keep at once.
 */
extern RoleGrants *role_grants_create(const List *principals, uint64 stamp, int expected_count);

/* Keep the set for at least as long as the current memory context. */
extern void role_grants_keep(RoleGrants *grants);

/* Return the tree of all the grants, and read them if that has not been done. */
extern GrantTree *role_grants_tree(RoleGrants *grants);

/* Look up an entity by the first key of its reference.  "kind" is that of its connection. */
extern GrantedAccess role_grants_lookup(RoleGrants *grants, const char *kind, RefKey key);

#endif
