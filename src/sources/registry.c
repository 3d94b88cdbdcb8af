/*
 * registry.c
 *		The kinds of connection.
 */
#include "postgres.h"

#include "json/arguments.h"
#include "ref/type.h"
#include "sources/source.h"
#include "text/utf8.h"

static const Source registered_source = {.kind = "registered", .dialect = &trino_dialect};
static const Source webhook_source = {.kind = "webhook", .dialect = &trino_dialect};

static const Source *const sources[] = {
	&postgres_source, &trino_source,	  &openapi_source,
	&graphql_source,  &registered_source, &webhook_source,
};

const Source *
source_of_kind(const char *kind)
{
	const char *kinds[lengthof(sources) + 1] = {0};

	for (size_t i = 0; i < lengthof(sources); i++)
		kinds[i] = sources[i]->kind;
	return sources[choose(kind, kinds, "kind of connection")];
}

const NamespaceScheme *
source_namespace_scheme(const char *name)
{
	for (size_t i = 0; i < lengthof(sources); i++)
	{
		const NamespaceScheme *scheme = &sources[i]->namespace_scheme;

		if ((scheme->name != NULL && strcmp(scheme->name, name) == 0) ||
			(scheme->alias != NULL && strcmp(scheme->alias, name) == 0))
			return scheme;
	}
	return NULL;
}

const SqlDialect *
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
	for (size_t i = 0; i < lengthof(sources) && ref.kind != NULL; i++)
	{
		if (sources[i]->folds_case && strcmp(sources[i]->kind, ref.kind) == 0)
		{
			ref.path = path_lower(ref.path);
			if (ref.entity == REF_COLUMN)
				ref.name = utf8_lower(ref.name);
		}
	}
	return ref;
}

PG_FUNCTION_INFO_V1(catalog_store_stored_form);
Datum
catalog_store_stored_form(PG_FUNCTION_ARGS)
{
	Ref ref = source_stored_form(PG_GETARG_REF(0));

	PG_RETURN_REF(&ref);
}
