/*
 * datasets.c
 *		Lists the fields of the query and mutation roots, and of their namespaces.
 *
 * Namespaces multiply: three types of a thousand fields each spell a billion
 * datasets.  So the walk runs twice, first only to price the listing, and one
 * that is past a limit is refused before any of it reaches the sink.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "json/jsonc.h"
#include "sources/graphql/schema.h"

#define MAX_FIELD_DEPTH 3
#define MAX_DATASETS 250000
#define MAX_LISTING_BYTES (256 * MEBIBYTE)

/* Roughly what a column takes to store, beside its text. */
#define COLUMN_BYTES 64

#define DEFAULT_DEPRECATION_REASON "No longer supported"

typedef struct Listing
{
	GqlSchema *schema;
	bool pricing;
	const char *path[1 + MAX_FIELD_DEPTH];
	const GqlDefinition *types[1 + MAX_FIELD_DEPTH]; /* the type of each field in the path */

	int dataset_count;
	size_t bytes;
	int most_columns;

	/* Reused for each dataset. */
	SourceColumn *columns;
	StringInfoData structure;
} Listing;

/* The clauses of the namespace rule that depend on the type alone. */
static bool
groups_fields(const GqlSchema *schema, const GqlDefinition *type)
{
	bool has_arguments = false;

	if (type->kind != GQL_OBJECT || type->name->built_in != GQL_UNDEFINED || type->members != NULL)
		return false;
	for (int operation = 0; operation < GQL_OPERATION_COUNT; operation++)
	{
		if (schema->roots[operation].name == type->name)
			return false;
	}
	for (const GqlField *field = type->fields; field != NULL; field = field->next)
	{
		if (strcmp(field->name->text, "id") == 0)
			return false;
		has_arguments |= field->arguments != NULL;
	}
	return has_arguments;
}

static bool
is_namespace(const Listing *listing, const GqlField *field, int depth)
{
	const GqlDefinition *type = field->type.name->type;

	if (depth == MAX_FIELD_DEPTH || field->arguments != NULL || field->type.text[0] == '[' ||
		type == NULL || !type->groups_fields)
		return false;
	for (int above = 1; above < depth; above++)
	{
		if (listing->types[above] == type)
			return false;
	}
	return true;
}

/* NULL if the field is not deprecated. */
static const char *
deprecation_reason(const GqlField *field)
{
	for (const GqlUse *use = field->uses; use != NULL; use = use->next)
	{
		const GqlValue *reason;

		if (strcmp(use->name->text, "deprecated") != 0)
			continue;
		reason = gql_argument(use, "reason");
		return reason != NULL && reason->kind == GQL_VALUE_STRING ? reason->text
																  : DEFAULT_DEPRECATION_REASON;
	}
	return NULL;
}

/* Many servers give an empty description for none. */
static const char *
comment_of(const GqlField *field)
{
	return field->description != NULL && field->description[0] != '\0' ? field->description : NULL;
}

static size_t
text_bytes(const GqlField *field)
{
	return strlen(field->type.text) + (field->description != NULL ? strlen(field->description) : 0);
}

static void
price_dataset(Listing *listing, const GqlField *field, int depth)
{
	int column_count = 0;

	listing->bytes += text_bytes(field);
	if (field->deprecation_reason != NULL)
		listing->bytes += strlen(field->deprecation_reason);
	for (int i = 0; i <= depth; i++)
		listing->bytes += strlen(listing->path[i]);
	for (const GqlField *argument = field->arguments; argument != NULL; argument = argument->next)
	{
		listing->bytes += COLUMN_BYTES + strlen(argument->name->text) + text_bytes(argument);
		column_count++;
	}
	listing->most_columns = Max(listing->most_columns, column_count);

	if (++listing->dataset_count > MAX_DATASETS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the GraphQL schema expands to more than %d datasets, at %s field " GQL_NAME,
					   MAX_DATASETS, listing->path[0], listing->path[1]));
	if (listing->bytes > MAX_LISTING_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the GraphQL schema expands to more than %d MiB of datasets, "
					   "at %s field " GQL_NAME,
					   MAX_LISTING_BYTES / MEBIBYTE, listing->path[0], listing->path[1]));
}

static void
send_dataset(Listing *listing, const GqlField *field, int depth, bool opens_namespace)
{
	StringInfo structure = &listing->structure;
	SourceDataset dataset = {.path = {.length = 1 + depth, .parts = listing->path},
							 .type = listing->path[0],
							 .comment = comment_of(field),
							 .columns = listing->columns};

	for (const GqlField *argument = field->arguments; argument != NULL; argument = argument->next)
		listing->columns[dataset.column_count++] =
			(SourceColumn){.name = argument->name->text,
						   .type = argument->type.text,
						   .comment = comment_of(argument),
						   .nullable = !gql_is_non_null(argument->type)};

	resetStringInfo(structure);
	appendStringInfo(structure,
					 "{\"returns\":\"%s\",\"namespace\":%s,\"deprecated\":%s,"
					 "\"deprecation_reason\":",
					 field->type.text, opens_namespace ? "true" : "false",
					 field->deprecation_reason != NULL ? "true" : "false");
	jsontext_stored_string(structure, field->deprecation_reason);
	appendStringInfoChar(structure, '}');
	dataset.structure = structure->data;
	sink_dataset(listing->schema->sink, &dataset);
}

static void
walk_fields(Listing *listing, const GqlDefinition *type, int depth)
{
	for (const GqlField *field = type->fields; field != NULL; field = field->next)
	{
		bool opens_namespace = is_namespace(listing, field, depth);

		CHECK_FOR_INTERRUPTS();
		listing->path[depth] = field->name->text;
		listing->types[depth] = field->type.name->type;
		if (listing->pricing)
			price_dataset(listing, field, depth);
		else
			send_dataset(listing, field, depth, opens_namespace);
		if (opens_namespace)
			walk_fields(listing, listing->types[depth], depth + 1);
	}
}

static void
walk_roots(Listing *listing, bool pricing)
{
	listing->pricing = pricing;
	for (GqlOperation operation = GQL_QUERY; operation <= GQL_MUTATION; operation++)
	{
		const GqlName *root = listing->schema->roots[operation].name;

		listing->path[0] = gql_operations[operation];
		if (root != NULL)
			walk_fields(listing, root->type, 1);
	}
}

void
gql_list_datasets(GqlSchema *schema)
{
	Listing listing = {.schema = schema};

	/* Worked out once, since the walk may come to one type many times. */
	for (GqlDefinition *type = schema->definitions; type != NULL; type = type->next)
	{
		CHECK_FOR_INTERRUPTS();
		type->groups_fields = groups_fields(schema, type);
		for (GqlField *field = type->fields; field != NULL; field = field->next)
			field->deprecation_reason = deprecation_reason(field);
	}

	walk_roots(&listing, true);
	listing.columns = gql_alloc(schema, listing.most_columns * sizeof(SourceColumn));
	initStringInfo(&listing.structure);
	walk_roots(&listing, false);
}
