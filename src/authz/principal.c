/*
 * principal.c
 *		Principals: the catalog's records of the roles that personas, grants and tokens name.
 *
 * A principal records both a role's OID and its name. It is live only while a role has both,
 * because a later role can reuse either one and must not inherit the rights.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "authz/principal.h"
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

PG_FUNCTION_INFO_V1(catalog_principal_is_live);
Datum
catalog_principal_is_live(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(principal_is_live(PG_GETARG_OID(0), text_to_cstring(PG_GETARG_TEXT_PP(1))));
}
