/*
 * whoami.c
 *		What callers may ask about themselves.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "utils/varlena.h"

#include "authz/cache.h"
#include "authz/rights.h"
#include "json/jsonb_build.h"

static Datum
connection_ids(bool only_whole)
{
	Caller caller = caller_load();
	List *ids = NIL;

	for (int i = 0; i < list_length(caller.rights->reaches); i++)
	{
		const Reach *reach = list_nth(caller.rights->reaches, i);

		if (!only_whole || caller.admin || !reach->governed)
			ids = lappend_int(ids, reach->id);
	}
	return int4_array_of_list(ids);
}

PG_FUNCTION_INFO_V1(catalog_caller_reaches);
Datum
catalog_caller_reaches(PG_FUNCTION_ARGS)
{
	return connection_ids(false);
}

PG_FUNCTION_INFO_V1(catalog_caller_discovers);
Datum
catalog_caller_discovers(PG_FUNCTION_ARGS)
{
	return connection_ids(true);
}

PG_FUNCTION_INFO_V1(catalog_caller_is_admin);
Datum
catalog_caller_is_admin(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(rights_borrow(caller_role())->admin);
}

PG_FUNCTION_INFO_V1(catalog_caller_name);
Datum
catalog_caller_name(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(cstring_to_text(caller_name()));
}

static int
compare_personas(const ListCell *left, const ListCell *right)
{
	const char *a = ((const Persona *) lfirst(left))->name;
	const char *b = ((const Persona *) lfirst(right))->name;

	return varstr_cmp(a, (int) strlen(a), b, (int) strlen(b), DEFAULT_COLLATION_OID);
}

static void
build_reach(Builder *out, const Reach *reach)
{
	build_array(out, reach->name);
	for (const char *const *name = capability_names; *name != NULL; name++)
	{
		if (strcmp(*name, "admin") != 0 && (reach->capabilities & capability_bit(*name)) != 0)
			build_string(out, NULL, *name);
	}
	build_end(out);
}

PG_FUNCTION_INFO_V1(catalog_whoami);
Datum
catalog_whoami(PG_FUNCTION_ARGS)
{
	Caller caller = caller_load();
	List *personas = list_copy(caller.rights->personas);
	Builder out = build_document();

	build_string(&out, "role", caller_name());
	build_bool(&out, "admin", caller.admin);
	list_sort(personas, compare_personas);
	build_array(&out, "personas");
	for (int i = 0; i < list_length(personas); i++)
		build_string(&out, NULL, ((Persona *) list_nth(personas, i))->name);
	build_end(&out);

	build_object(&out, "connections");
	for (int i = 0; i < list_length(caller.rights->reaches); i++)
	{
		const Reach *reach = list_nth(caller.rights->reaches, i);

		if (!reach->dropped)
			build_reach(&out, reach);
	}
	PG_RETURN_JSONB_P(build_finish(&out));
}
