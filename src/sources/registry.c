/*
 * registry.c
 *		The list of all kinds of source, and lookups in it.
 */
#include "postgres.h"

#include "json/arguments.h"
#include "ref/type.h"
#include "sources/registry.h"
#include "text/utf8.h"

/* These two kinds are never scanned: clients push their datasets with catalog_register(). */
static const Source registered_source = {.kind = "registered", .dialect = &trino_dialect};
static const Source webhook_source = {.kind = "webhook", .dialect = &trino_dialect};

static const FormField postgres_fields[] = {
	{.name = "conninfo",
	 .label = "Connection string",
	 .hint = "Leave it empty to read this database.",
	 .placeholder = "host=db.example.com dbname=shop user=reader"},
	{.name = "role", .is_hidden = true},
	{0},
};

static const FormField trino_fields[] = {
	{.name = "url", .label = "Address", .placeholder = "https://trino.example.com"},
	{.name = "catalog", .label = "Default catalog"},
	{.name = "schema", .label = "Default schema"},
	{.name = "detail_budget", .is_hidden = true},
	{0},
};

static const FormField openapi_fields[] = {
	{.name = "url", .label = "Address of the document"},
	{.name = "document", .label = "Or the document itself"},
	{.name = "filename", .is_hidden = true},
	{.name = "assume_whole", .is_hidden = true},
	{.name = "headers", .is_hidden = true},
	{0},
};

static const FormField graphql_fields[] = {
	{.name = "url", .label = "Endpoint"},
	{.name = "sdl_url", .label = "Or the address of the schema"},
	{.name = "document", .label = "Or the document itself"},
	{.name = "filename", .is_hidden = true},
	{.name = "assume_whole", .is_hidden = true},
	{.name = "headers", .is_hidden = true},
	{0},
};

const SourceKind source_kinds[] = {
	{&postgres_source, "PostgreSQL", postgres_fields},
	{&trino_source, "Trino", trino_fields},
	{&openapi_source, "OpenAPI", openapi_fields},
	{&graphql_source, "GraphQL", graphql_fields},
	{&registered_source, "Registered", NULL},
	{&webhook_source, "Webhook", NULL},
	{0},
};

#define SOURCE_KIND_COUNT (lengthof(source_kinds) - 1)

/*
 * Assert that a Source has its required members, and that each optional member comes with the
 * others that its callers rely on.
 */
static void
assert_complete(const SourceKind *kind)
{
	const Source *source PG_USED_FOR_ASSERTS_ONLY = kind->source;

	Assert(source->kind != NULL && kind->label != NULL);
	Assert(source->list != NULL ||
		   (source->describe == NULL && source->list_one == NULL && source->open_table == NULL));
	Assert(source->sql_defaults == NULL || source->dialect != NULL);
	Assert(source->execute == NULL || source->sql_defaults != NULL);
	Assert(source->open_table == NULL ||
		   (source->dialect != NULL && source->dialect->profile_sql != NULL));
}

const Source *
source_of_kind(const char *kind)
{
	const char *names[SOURCE_KIND_COUNT + 1] = {0};

	for (size_t i = 0; i < SOURCE_KIND_COUNT; i++)
	{
		assert_complete(&source_kinds[i]);
		names[i] = source_kinds[i].source->kind;
	}
	return source_kinds[choose(kind, names, "kind of connection")].source;
}

const NamespaceScheme *
source_namespace_scheme(const char *name)
{
	for (size_t i = 0; i < SOURCE_KIND_COUNT; i++)
	{
		const NamespaceScheme *scheme = &source_kinds[i].source->namespace_scheme;

		if ((scheme->name != NULL && strcmp(scheme->name, name) == 0) ||
			(scheme->alias != NULL && strcmp(scheme->alias, name) == 0))
			return scheme;
	}
	return NULL;
}

const Dialect *
connection_dialect(const Connection *connection)
{
	if (connection == NULL || connection->source->dialect == NULL)
		return &trino_dialect;
	return connection->source->dialect;
}

const char *
connection_default_server(const Connection *connection)
{
	if (connection == NULL || connection->source->default_server == NULL)
		return NULL;
	return connection->source->default_server(connection);
}

Ref
source_stored_form(Ref ref)
{
	for (size_t i = 0; i < SOURCE_KIND_COUNT && ref.kind != NULL; i++)
	{
		if (source_kinds[i].source->folds_case &&
			strcmp(source_kinds[i].source->kind, ref.kind) == 0)
		{
			ref.path = path_lower(ref.path);
			if (ref.entity == REF_COLUMN)
				ref.name = utf8_lower(ref.name);
		}
	}
	return ref;
}

/* source_stored_form() for SQL. */
PG_FUNCTION_INFO_V1(catalog_store_stored_form);
Datum
catalog_store_stored_form(PG_FUNCTION_ARGS)
{
	Ref ref = source_stored_form(PG_GETARG_REF(0));

	PG_RETURN_REF(&ref);
}
