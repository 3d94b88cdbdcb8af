/*
 * whoami.c
 *		The SQL functions that tell callers about their own rights.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "utils/varlena.h"

#include "authz/cache.h"
#include "authz/caller.h"
#include "authz/rights.h"
#include "json/jsonb_build.h"

/* Return the ids of the caller's connections, or of those among them that need no grant. */
static Datum
allowed_connection_ids(bool only_without_grant)
{
	Caller caller = caller_load();
	List *ids = NIL;

	for (int i = 0; i < list_length(caller.rights->connections); i++)
	{
		const AllowedConnection *connection = list_nth(caller.rights->connections, i);

		if (!only_without_grant || !connection->needs_grant)
			ids = lappend_int(ids, connection->id);
	}
	return int4_array_of_list(ids);
}

/* Return the ids of all the connections that the caller's personas allow. */
PG_FUNCTION_INFO_V1(catalog_caller_reaches);
Datum
catalog_caller_reaches(PG_FUNCTION_ARGS)
{
	return allowed_connection_ids(false);
}

/* Return the ids of the connections in which the caller sees everything without a grant. */
PG_FUNCTION_INFO_V1(catalog_caller_discovers);
Datum
catalog_caller_discovers(PG_FUNCTION_ARGS)
{
	return allowed_connection_ids(true);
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

/*
 * Add the caller's capabilities on a connection, under its name. "admin" is left out, because
 * catalog_whoami() reports it under a key of its own.
 */
static void
build_capabilities(JsonbBuilder *out, const AllowedConnection *connection)
{
	int count;
	const char **names = capability_names(connection->capabilities & ~CAPABILITY_ADMIN, &count);

	build_array(out, connection->name);
	for (int i = 0; i < count; i++)
		build_string(out, NULL, names[i]);
	build_end(out);
}

PG_FUNCTION_INFO_V1(catalog_whoami);
Datum
catalog_whoami(PG_FUNCTION_ARGS)
{
	Caller caller = caller_load();
	List *personas = list_copy(caller.rights->personas);
	JsonbBuilder out = build_document();

	build_string(&out, "role", caller_name());
	build_bool(&out, "admin", caller.admin);
	list_sort(personas, compare_personas);
	build_array(&out, "personas");
	for (int i = 0; i < list_length(personas); i++)
		build_string(&out, NULL, ((Persona *) list_nth(personas, i))->name);
	build_end(&out);

	build_object(&out, "connections");
	for (int i = 0; i < list_length(caller.rights->connections); i++)
	{
		const AllowedConnection *connection = list_nth(caller.rights->connections, i);

		if (!connection->dropped)
			build_capabilities(&out, connection);
	}
	PG_RETURN_JSONB_P(build_finish(&out));
}
