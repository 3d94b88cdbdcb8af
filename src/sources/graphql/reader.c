/*
 * reader.c
 *		The GraphQL reader: turns SDL or introspection JSON into datasets and a document.
 *
 * The document that a scan stores is always SDL (GraphQL's schema definition language) that
 * graphql-js, the reference implementation, can load. It is the original text if that qualifies.
 * Otherwise it is printed from the parsed schema (see schema.h).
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

/*
 * Define the built-in types and directives.  They can be found by name, but are left out
 * of the list of definitions, so that they are never printed.
 */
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

/*
 * Whether the text is JSON.  GraphQL can begin with a brace too, as an anonymous query,
 * but then a name follows it.
 */
static bool
is_json(const char *text)
{
	text += strspn(text, BLANK);
	if (*text != '{')
		return *text == '[';
	text++;
	return strchr("\"'}/", text[strspn(text, BLANK)]) != NULL;
}

/* Raise an error if the stored version shows that the SDL is truncated. */
static void
check_truncation(GqlSchema *schema, DocumentText text, DocumentText stored_text)
{
	document_check_last_line(stored_text, text);
	if (stored_text.data != NULL && schema->open_definition != NULL)
	{
		GqlSchema *stored = gql_new_schema(schema->sink);

		gql_parse_sdl(stored, stored_text.data);
		gql_compare_ends(schema, stored);
	}
}

SchemaDocument
graphql_read(const char *bytes, size_t length, const DocumentBaseline *baseline, Sink *sink)
{
	DocumentText text = document_decode(bytes, length);
	bool json = is_json(text.data);
	GqlSchema *schema = gql_new_schema(sink);

	add_built_ins(schema);
	if (json)
		gql_parse_introspection(schema, text);
	else
		gql_parse_sdl(schema, text.data);
	gql_resolve(schema);
	if (!json && document_may_be_truncated(baseline, text))
		check_truncation(schema, text, baseline->stored);
	if (schema->lacks_last_body)
		gql_warn(schema, schema->last_line,
				 "the document may be cut short, since " GQL_NAME " has no body",
				 schema->open_definition->name->text);
	gql_make_buildable(schema);
	if (schema->needs_printing)
		text = gql_print(schema);
	gql_list_datasets(schema);

	return (SchemaDocument){
		.media_type = "application/graphql", .default_filename = "schema.graphql", .body = text};
}
