/*
 * principal.c
 *		Principals: the catalog's records of the roles that personas, grants and tokens name.
 *
 * A principal records both a role's OID and its name. It is live only while a role has both,
 * because a later role can reuse either one and must not inherit the rights.
 */
#include "postgres.h"

#include "catalog/pg_auth_members.h"
#include "catalog/pg_authid.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/catcache.h"
#include "utils/syscache.h"

#include "authz/principal.h"
#include "authz/settings.h"
#include "db/lookup.h"
#include "text/utf8.h"

bool
principal_is_live(Oid role, const char *name)
{
	return same_text(GetUserNameFromId(role, true), name);
}

Oid
principal_role(int32 id, const char **name)
{
	SqlRow row;
	Oid role;

	if (!lookup_row("principal", "id", Int32GetDatum(id), LOOKUP_COLUMNS("role_oid", "name"), &row))
		return InvalidOid;
	role = DatumGetObjectId(row_datum(row, 0));
	*name = row_text(row, 1);
	return principal_is_live(role, *name) ? role : InvalidOid;
}

List *
principals_of_role(Oid role)
{
	SqlRows rows = lookup_prefix("principal", "principal_role", LOOKUP_COLUMNS("id", "name"),
								 ObjectIdGetDatum(role));
	List *ids = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		if (principal_is_live(role, row_text(sql_row(rows, i), 1)))
			ids = lappend_int(ids, row_int4(sql_row(rows, i), 0));
	}
	return ids;
}

/*
 * PostgreSQL exports no list of a role's memberships, so this follows pg_auth_members to find the
 * candidates, and lets PostgreSQL judge each. The database's owner is a member of pg_database_owner
 * without a row there.
 */
List *
roles_giving_rights_to(Oid member)
{
	List *candidates = list_append_unique_oid(list_make1_oid(member), ROLE_PG_DATABASE_OWNER);
	List *roles = NIL;

	for (int i = 0; i < list_length(candidates); i++)
	{
		Oid role = list_nth_oid(candidates, i);
		CatCList *memberships;

		if (!(setting_require_inherit ? has_privs_of_role(member, role)
									  : is_member_of_role(member, role)))
			continue;
		roles = lappend_oid(roles, role);
		memberships = SearchSysCacheList1(AUTHMEMMEMROLE, ObjectIdGetDatum(role));
		for (int j = 0; j < memberships->n_members; j++)
		{
			HeapTuple membership = &memberships->members[j]->tuple;

			candidates = list_append_unique_oid(
				candidates, ((Form_pg_auth_members) GETSTRUCT(membership))->roleid);
		}
		ReleaseSysCacheList(memberships);
	}
	return roles;
}

PG_FUNCTION_INFO_V1(catalog_principal_is_live);
Datum
catalog_principal_is_live(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(principal_is_live(PG_GETARG_OID(0), text_to_cstring(PG_GETARG_TEXT_PP(1))));
}
