/*
 * principal.h
 *		Principals: the catalog's records of the roles that personas, grants and tokens name.
 */
#ifndef CATALOG_PRINCIPAL_H
#define CATALOG_PRINCIPAL_H

/* Does a role with this OID and this name exist? Not if it was dropped or renamed. */
extern bool principal_is_live(Oid role, const char *name);

/* Return a principal's role and set *name, or return InvalidOid if it was dropped or renamed. */
extern Oid principal_role(int32 id, const char **name);

#endif
