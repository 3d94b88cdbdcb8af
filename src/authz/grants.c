/*
 * grants.c
 *		Listing the grants on a dataset or a space in the result of a fetch.
 */
#include "postgres.h"

#include "authz/grant_rows.h"
#include "authz/grants.h"
#include "authz/principal.h"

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
	List *rows = grant_rows_on(ref);
	ListedGrant *grants = palloc(list_length(rows) * sizeof(ListedGrant));
	int count = 0;

	for (int i = 0; i < list_length(rows); i++)
	{
		const GrantRow *row = list_nth(rows, i);
		const char *name;

		/* Leave out the grants of roles that were dropped or renamed. */
		if (OidIsValid(principal_role(row->principal, &name)))
			grants[count++] = (ListedGrant){name, access_level_name(row->level), row->owns};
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
