/*
 * resolve.c
 *		Checks a parsed schema: finds its roots, merges repeated names and rejects undefined
 *		types.
 *
 * The roots are the types that hold the queries, mutations and subscriptions. A scan removes from
 * the catalog every dataset that the schema lacks, so a schema that looks incomplete is refused.
 * A file that is truncated between two definitions has valid syntax. It shows only by a type that
 * is used but never defined, or by having no root.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "sources/graphql/schema.h"

/* Types that a platform or library supplies, so that even complete files do not declare them. */
static const char *const supplied_types[] = {
	/* AppSync */
	"AWSDate", "AWSDateTime", "AWSEmail", "AWSIPAddress", "AWSJSON", "AWSPhone", "AWSTime",
	"AWSTimestamp", "AWSURL",
	/* Apollo Federation */
	"_Any", "_Entity", "_FieldSet", "_Service", "FieldSet", "federation__ContextFieldValue",
	"federation__FieldSet", "federation__Policy", "federation__Scope", "link__Import",
	"link__Purpose",
	/* The scalars that many servers build in */
	"BigDecimal", "BigInt", "Date", "DateTime", "Int64", "JSON", "JSONObject", "Json", "Long",
	"Time", "UUID", "Upload"};

static void
require_defined(const GqlName *name, int line)
{
	if (gql_kind_of(name) == GQL_UNDEFINED)
		gql_fail(line,
				 "the type " GQL_NAME " is used but never defined: "
				 "the document may be cut short, or be one file of several",
				 name->text);
}

/* If an undefined type is one of supplied_types, declare it as a scalar, with a warning. */
static void
declare_if_supplied(GqlSchema *schema, GqlName *name, int line)
{
	for (size_t i = 0; i < lengthof(supplied_types) && gql_kind_of(name) == GQL_UNDEFINED; i++)
	{
		if (strcmp(name->text, supplied_types[i]) != 0)
			continue;
		gql_define(schema, GQL_SCALAR, name, line, false);
		gql_warn(schema, line, "the type " GQL_NAME " is never defined and is taken for a scalar",
				 name->text);
		schema->needs_printing = true;
	}
}

/* Of fields with the same name, keep the last, at the position of the first, as graphql-js does. */
static void
merge_repeated_fields(GqlSchema *schema, GqlField **link, const GqlName *owner)
{
	uint32 mark = gql_new_mark(schema);

	while (*link != NULL)
	{
		GqlField *field = *link;
		GqlName *name = field->name;

		CHECK_FOR_INTERRUPTS();
		if (name->mark != mark)
		{
			name->mark = mark;
			name->marked_field = field;
			link = &field->next;
			continue;
		}
		*link = field->next;
		field->next = name->marked_field->next;
		*name->marked_field = *field;
		schema->needs_printing = true;
		gql_warn(schema, field->line, GQL_NAME " is defined again in " GQL_NAME "; the last counts",
				 name->text, owner->text);
	}
}

static void
resolve_fields(GqlSchema *schema, GqlField **fields, const GqlName *owner)
{
	merge_repeated_fields(schema, fields, owner);
	for (GqlField *field = *fields; field != NULL; field = field->next)
	{
		CHECK_FOR_INTERRUPTS();
		resolve_fields(schema, &field->arguments, field->name);
		if (field->type.name != NULL)
		{
			declare_if_supplied(schema, field->type.name, field->line);
			require_defined(field->type.name, field->line);
		}
	}
}

/* Check that a type's interfaces or union members are defined, and drop duplicates. */
static void
resolve_members(GqlSchema *schema, GqlMember **link)
{
	uint32 mark = gql_new_mark(schema);

	while (*link != NULL)
	{
		GqlMember *member = *link;

		CHECK_FOR_INTERRUPTS();
		require_defined(member->name, member->line);
		if (member->name->mark == mark)
			*link = member->next;
		else
			link = &member->next;
		member->name->mark = mark;
	}
}

/*
 * Without a schema block, an object type named Query, Mutation or Subscription is that
 * root, unless "extend schema" names another.
 */
static void
find_default_root(GqlSchema *schema, GqlOperation operation)
{
	static const char *const default_names[] = {"Query", "Mutation", "Subscription"};
	GqlName *name = gql_name(schema, default_names[operation]);
	GqlMember *root = &schema->roots[operation];

	if (root->name == NULL && gql_kind_of(name) == GQL_OBJECT)
		root->name = name;

	/* graphql-js would make any type of this name the root, so print an explicit schema block. */
	schema->needs_printing |= name->type != NULL && root->name != name;
}

static void
resolve_roots(GqlSchema *schema)
{
	const GqlDefinition *empty_root = NULL;
	bool has_fields = false;

	for (GqlOperation operation = GQL_QUERY; operation < GQL_OPERATION_COUNT; operation++)
	{
		const GqlMember *root = &schema->roots[operation];

		if (!schema->has_block)
			find_default_root(schema, operation);
		if (root->name == NULL)
			continue;
		require_defined(root->name, root->line);
		if (root->name->built_in != GQL_UNDEFINED || root->name->type->kind != GQL_OBJECT)
			gql_fail(root->line, "the %s root " GQL_NAME " is not one of its object types",
					 gql_operations[operation], root->name->text);
		if (root->name->type->fields != NULL)
			has_fields = true;
		else if (empty_root == NULL)
			empty_root = root->name->type;
	}

	if (!has_fields && empty_root != NULL)
		gql_fail(empty_root->line, "the root type " GQL_NAME " has no fields",
				 empty_root->name->text);
	if (!has_fields)
		gql_fail(schema->last_line, "it has no root type such as \"Query\": "
									"the document may be cut short, or be one file of several");
}

void
gql_resolve(GqlSchema *schema)
{
	for (GqlDefinition *each = schema->definitions; each != NULL; each = each->next)
	{
		CHECK_FOR_INTERRUPTS();
		schema->needs_printing |= !each->declared;
		resolve_members(schema, &each->members);
		resolve_fields(schema, &each->fields, each->name);
	}
	resolve_roots(schema);
}
