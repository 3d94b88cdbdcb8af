/*
 * principal.h
 *		Principals: the catalog's records of the roles that personas, grants and tokens name.
 */
#ifndef CATALOG_PRINCIPAL_H
#define CATALOG_PRINCIPAL_H

#include "nodes/pg_list.h"

/* Does a role with this OID and this name exist? Not if it was dropped or renamed. */
extern bool principal_is_live(Oid role, const char *name);

/* Return a principal's role and set *name, or return InvalidOid if it was dropped or renamed. */
extern Oid principal_role(int32 id, const char **name);

/*
 * Return the ids of a role's live principals.  It has several if concurrent transactions each made
 * its first.
 */
extern List *principals_of_role(Oid role);

/*
 * Return the OIDs of this role, and of those whose personas and grants it has: those that it is a
 * member of, or with catalog.require_inherit only those that it inherits from.
 */
extern List *roles_giving_rights_to(Oid member);

#endif
