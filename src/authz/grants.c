/*
 * grants.c
 *		Listing the grants on a dataset or a space in the result of a fetch.
 */
#include "postgres.h"

#include "authz/grants.h"
#include "authz/principal.h"
#include "db/lookup.h"

typedef struct ListedGrant
{
	const char *grantee;
	const char *level;
	bool owns;
} ListedGrant;

static int
compare_grantees(const void *left, const void *right)
{
	return strcmp(((const ListedGrant *) left)->grantee, ((const ListedGrant *) right)->grantee);
}

void
grants_build(JsonbBuilder *out, const char *ref, bool is_space)
{
	SqlRows rows =
		lookup_prefix("access_grant", "access_grant_pkey",
					  LOOKUP_COLUMNS("principal_id", "level", "owns"), CStringGetTextDatum(ref));
	ListedGrant *grants = palloc(rows.count * sizeof(ListedGrant));
	int count = 0;

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		const char *name;

		/* Leave out the grants of roles that were dropped or renamed. */
		if (OidIsValid(principal_role(row_int4(row, 0), &name)))
			grants[count++] = (ListedGrant){name, row_text(row, 1), row_bool(row, 2)};
	}
	qsort(grants, count, sizeof(ListedGrant), compare_grantees);

	build_array(out, "grants");
	for (int i = 0; i < count; i++)
	{
		if (grants[i].owns)
			continue;
		build_object(out, NULL);
		build_string(out, "level", grants[i].level);
		build_string(out, "grantee", grants[i].grantee);
		build_end(out);
	}
	build_end(out);
	if (!is_space)
		return;

	build_array(out, "owners");
	for (int i = 0; i < count; i++)
	{
		if (grants[i].owns)
			build_string(out, NULL, grants[i].grantee);
	}
	build_end(out);
}
