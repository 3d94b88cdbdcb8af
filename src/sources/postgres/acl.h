/*
 * acl.h
 *		Converting a PostgreSQL relation's access control lists to the privileges of a dataset.
 */
#ifndef CATALOG_PG_ACL_H
#define CATALOG_PG_ACL_H

#include "json/jsonc.h"

/*
 * Return the text for SourceDataset.privileges. of_relation is an array of ACL items as text,
 * and of_columns is an array of [column name, array of ACL items].
 */
extern const char *pg_privileges(JsonValue *of_relation, JsonValue *of_columns);

#endif
