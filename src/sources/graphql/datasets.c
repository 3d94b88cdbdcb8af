/*
 * datasets.c
 *		Lists a dataset for each field of the query and mutation roots, and of their
 *		namespaces.
 *
 * A namespace is a field that only groups other fields, such as "billing" in
 * query.billing.invoice; docs/apis.md gives the rule.  Namespaces multiply: three types of
 * a thousand fields each make a billion datasets.  So the fields are walked twice.  The
 * first walk only measures the listing, and raises an error past a limit before anything
 * reaches the sink.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "json/jsonc.h"
#include "sources/graphql/schema.h"

/* The most field names in a dataset's path: query.billing.invoice has two. */
#define MAX_FIELD_DEPTH 3
#define MAX_DATASETS 250000
#define MAX_LISTING_BYTES (256 * MEBIBYTE)

/* Roughly what it takes to store a column, in addition to its text. */
#define COLUMN_BYTES 64

#define DEFAULT_DEPRECATION_REASON "No longer supported"

typedef struct FieldListing
{
	GqlSchema *schema;
	bool measuring;						   /* this is the first walk */
	const char *path[1 + MAX_FIELD_DEPTH]; /* "query" or "mutation", then the field names */
	const GqlDefinition *types[1 + MAX_FIELD_DEPTH]; /* the type of each field in the path */

	/* What the first walk measures. */
	int dataset_count;
	size_t bytes;
	int max_columns;

	/* Reused for each dataset. */
	SourceColumn *columns;
	StringInfoData structure;
} FieldListing;

/*
 * Whether a type can serve as a namespace: an object type other than a root, with no
 * interface and no "id" field, and with at least one field that takes arguments.
 */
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

/*
 * Whether a field is a namespace: it takes no arguments, and returns a single object of a
 * type that can serve as one and is not already on the path.
 */
static bool
is_namespace(const FieldListing *listing, const GqlField *field, int depth)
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

/* Return the reason for a field's @deprecated, or NULL if it has none. */
static const char *
deprecation_reason(const GqlField *field)
{
	for (const GqlDirectiveUse *use = field->uses; use != NULL; use = use->next)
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

/* Return the description, or NULL.  Many servers send an empty string when there is none. */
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
measure_dataset(FieldListing *listing, const GqlField *field, int depth)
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
	listing->max_columns = Max(listing->max_columns, column_count);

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

/* Report a field to the sink as a dataset. The field's arguments become its columns. */
static void
send_dataset(FieldListing *listing, const GqlField *field, int depth, bool opens_namespace)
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
	Assert(dataset.column_count <= listing->max_columns);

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
walk_fields(FieldListing *listing, const GqlDefinition *type, int depth)
{
	Assert(depth >= 1 && depth <= MAX_FIELD_DEPTH);
	for (const GqlField *field = type->fields; field != NULL; field = field->next)
	{
		bool opens_namespace = is_namespace(listing, field, depth);

		CHECK_FOR_INTERRUPTS();
		listing->path[depth] = field->name->text;
		listing->types[depth] = field->type.name->type;
		if (listing->measuring)
			measure_dataset(listing, field, depth);
		else
			send_dataset(listing, field, depth, opens_namespace);
		if (opens_namespace)
			walk_fields(listing, listing->types[depth], depth + 1);
	}
}

static void
walk_roots(FieldListing *listing, bool measuring)
{
	listing->measuring = measuring;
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
	FieldListing listing = {.schema = schema};

	/* Compute these once, since the walk may reach a type many times. */
	for (GqlDefinition *type = schema->definitions; type != NULL; type = type->next)
	{
		CHECK_FOR_INTERRUPTS();
		type->groups_fields = groups_fields(schema, type);
		for (GqlField *field = type->fields; field != NULL; field = field->next)
			field->deprecation_reason = deprecation_reason(field);
	}

	walk_roots(&listing, true);
	listing.columns = gql_alloc(schema, listing.max_columns * sizeof(SourceColumn));
	initStringInfo(&listing.structure);
	walk_roots(&listing, false);
}
