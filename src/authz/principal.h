/*
 * principal.h
 *		The roles that personas, grants and tokens name.
 */
#ifndef CATALOG_PRINCIPAL_H
#define CATALOG_PRINCIPAL_H

/* False if the role was dropped or renamed.  The view live_principal has the same rule. */
extern bool principal_is_live(Oid role, const char *name);

/* A principal's role, and its name in *name; InvalidOid unless it is live. */
extern Oid principal_role(int32 id, const char **name);

#endif
