/*
 * reader.c
 *		The GraphQL reader: from SDL or introspection JSON to datasets and stored SDL.
 */
#include "postgres.h"

#include "sources/graphql/schema.h"

#define BLANK " \t\r\n"

static const char built_in_directives[] =
	"directive @skip(if: Boolean!) on FIELD | FRAGMENT_SPREAD | INLINE_FRAGMENT "
	"directive @include(if: Boolean!) on FIELD | FRAGMENT_SPREAD | INLINE_FRAGMENT "
	"directive @deprecated(reason: String) "
	"on FIELD_DEFINITION | ARGUMENT_DEFINITION | INPUT_FIELD_DEFINITION | ENUM_VALUE "
	"directive @specifiedBy(url: String!) on SCALAR "
	"directive @oneOf on INPUT_OBJECT";

static const struct
{
	const char *name;
	GqlKind kind;
} built_in_types[] = {
	{"Boolean", GQL_SCALAR},	 {"Float", GQL_SCALAR},	  {"ID", GQL_SCALAR},
	{"Int", GQL_SCALAR},		 {"String", GQL_SCALAR},  {"__Directive", GQL_OBJECT},
	{"__EnumValue", GQL_OBJECT}, {"__Field", GQL_OBJECT}, {"__InputValue", GQL_OBJECT},
	{"__Schema", GQL_OBJECT},	 {"__Type", GQL_OBJECT},  {"__DirectiveLocation", GQL_ENUM},
	{"__TypeKind", GQL_ENUM},
};

/* Built-ins can be found by name, but are not among the definitions, so are never printed. */
static void
add_built_ins(GqlSchema *schema)
{
	for (size_t i = 0; i < lengthof(built_in_types); i++)
		gql_name(schema, built_in_types[i].name)->built_in = built_in_types[i].kind;

	gql_parse_sdl(schema, built_in_directives);
	for (GqlDefinition *each = schema->definitions; each != NULL; each = each->next)
		each->declared = false;
	schema->last_line = 0;
	schema->definitions = NULL;
	schema->definitions_end = &schema->definitions;
}

/* GraphQL too may begin with a brace, that of an operation, but then a name comes next. */
static bool
is_json(const char *text)
{
	text += strspn(text, BLANK);
	if (*text != '{')
		return *text == '[';
	text++;
	return strchr("\"'}/", text[strspn(text, BLANK)]) != NULL;
}

SchemaDocument
graphql_read(const char *bytes, size_t length, Sink *sink)
{
	DocumentText text = document_decode(bytes, length);
	GqlSchema *schema = gql_new_schema(sink);

	add_built_ins(schema);
	if (is_json(text.data))
		gql_parse_introspection(schema, text);
	else
		gql_parse_sdl(schema, text.data);
	gql_resolve(schema);
	gql_make_buildable(schema);
	if (schema->needs_printing)
		text = gql_print(schema);
	gql_list_datasets(schema);

	return (SchemaDocument){
		.media_type = "application/graphql", .default_filename = "schema.graphql", .body = text};
}
