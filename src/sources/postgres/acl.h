/*
 * acl.h
 *		From a relation's access control lists to its privileges.
 */
#ifndef CATALOG_PG_ACL_H
#define CATALOG_PG_ACL_H

#include "json/jsonc.h"

/* From an array of aclitem texts, and an array of [column, such an array]. */
extern const char *pg_privileges(JsonValue *of_relation, JsonValue *of_columns);

#endif
