/*
 * principal.c
 *		The roles that personas, grants and tokens name.
 *
 * A principal has both a role's OID and its name, and counts only while the two
 * agree: a later role may get either one.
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
