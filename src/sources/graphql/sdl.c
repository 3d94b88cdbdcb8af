/*
 * sdl.c
 *		Parses the schema definition language (SDL) into the model.
 *
 * The model is the GqlSchema of schema.h. Besides GraphQL's standard grammar, this accepts what
 * older tools wrote: interfaces listed without "&", and empty braces or parentheses. Operations
 * and fragments are skipped. Each of these sets needs_printing, so that standard SDL is stored
 * instead of the original text.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "sources/graphql/lexer.h"

/* The text after a type's name: "!" for the name, and "]" or "]!" for each list around it. */
typedef struct TypeSuffix
{
	char text[2 * MAX_NESTING + 1];
	int length;
} TypeSuffix;

/* Parse a type such as [Order!]!, return its name, and append the rest to the suffix. */
static GqlName *
parse_wrapped_name(GqlLexer *lexer, TypeSuffix *suffix)
{
	GqlName *name;

	check_stack_depth();
	if (gql_accept(lexer, '['))
	{
		name = parse_wrapped_name(lexer, suffix);
		gql_expect(lexer, ']');
		suffix->text[suffix->length++] = ']';
	}
	else
		name = gql_expect_name(lexer, "a type");
	if (gql_accept(lexer, '!'))
		suffix->text[suffix->length++] = '!';
	Assert(suffix->length <= (int) sizeof(suffix->text)); /* the lexer limits nesting */
	return name;
}

static GqlTypeRef
parse_type_ref(GqlLexer *lexer)
{
	TypeSuffix suffix;
	GqlName *name;

	suffix.length = 0;
	name = parse_wrapped_name(lexer, &suffix);
	return gql_type_ref(lexer->schema, name, suffix.text, suffix.length);
}

/* Parse any directives, append them at a list's end, and return its new end. */
static GqlDirectiveUse **
parse_uses(GqlLexer *lexer, GqlDirectiveUse **end)
{
	while (gql_accept(lexer, '@'))
	{
		GqlDirectiveUse *use = gql_alloc(lexer->schema, sizeof(GqlDirectiveUse));

		use->name = gql_expect_name(lexer, "the name of a directive");
		if (gql_accept(lexer, '('))
		{
			use->arguments = gql_parse_pairs(lexer, ')');
			lexer->schema->needs_printing |= use->arguments == NULL;
		}
		*end = use;
		end = &use->next;
	}
	return end;
}

static const char *
expected_in_list(GqlLocation location)
{
	if (location == GQL_ON_ARGUMENT)
		return "an argument or \")\"";
	return location == GQL_ON_ENUM_VALUE ? "an enum value or \"}\"" : "a field or \"}\"";
}

/*
 * Parse a bracketed list of fields, arguments or enum values, if one comes next.  Appends
 * them at a list's end, and returns its new end.
 */
static GqlField **
parse_fields(GqlLexer *lexer, GqlField **end, GqlLocation location, bool extension)
{
	const char *brackets = location == GQL_ON_ARGUMENT ? "()" : "{}";

	if (!gql_accept(lexer, brackets[0]))
		return end;
	lexer->schema->needs_printing |= lexer->kind == brackets[1];

	while (!gql_accept(lexer, brackets[1]))
	{
		GqlField *field = gql_alloc(lexer->schema, sizeof(GqlField));

		field->description = gql_accept_string(lexer);
		field->line = lexer->line;
		field->in_extension = extension;
		field->name = gql_expect_name(
			lexer, field->description != NULL ? "a name" : expected_in_list(location));
		if (location == GQL_ON_FIELD)
			parse_fields(lexer, &field->arguments, GQL_ON_ARGUMENT, extension);
		if (location != GQL_ON_ENUM_VALUE)
		{
			gql_expect(lexer, ':');
			field->type = parse_type_ref(lexer);
			if (location != GQL_ON_FIELD && gql_accept(lexer, '='))
				field->default_value = gql_parse_value(lexer);
		}
		else if (!gql_is_enum_value(field->name->text))
			gql_fail(field->line, "an enum value cannot be named " GQL_NAME, field->name->text);
		parse_uses(lexer, &field->uses);
		*end = field;
		end = &field->next;
	}
	return end;
}

/* Return the kind of definition that the current keyword begins, or GQL_UNDEFINED. */
static GqlKind
kind_at(const GqlLexer *lexer)
{
	for (GqlKind kind = GQL_SCALAR; kind <= GQL_DIRECTIVE; kind++)
	{
		if (gql_at_word(lexer, gql_kinds[kind].keyword))
			return kind;
	}
	return GQL_UNDEFINED;
}

/* Return the operation that the current token names, or GQL_OPERATION_COUNT. */
static GqlOperation
operation_at(const GqlLexer *lexer)
{
	GqlOperation operation = GQL_QUERY;

	while (operation < GQL_OPERATION_COUNT && !gql_at_word(lexer, gql_operations[operation]))
		operation++;
	return operation;
}

/* Whether an operation or a fragment begins here. */
static bool
at_executable(const GqlLexer *lexer)
{
	return lexer->kind == '{' || operation_at(lexer) < GQL_OPERATION_COUNT ||
		   gql_at_word(lexer, "fragment");
}

/*
 * Whether the current token is another interface in the old syntax "implements A, B".  A
 * keyword is not: it begins the next definition, after a type that has no fields.
 */
static bool
accept_legacy_interface(GqlLexer *lexer)
{
	if (lexer->kind != GQL_TOKEN_NAME || kind_at(lexer) != GQL_UNDEFINED || at_executable(lexer) ||
		gql_at_word(lexer, "extend") || gql_at_word(lexer, "schema"))
		return false;
	lexer->schema->needs_printing = true;
	return true;
}

/* Parse the interfaces of a type, separated by "&", or the members of a union. */
static void
parse_members(GqlLexer *lexer, GqlDefinition *type, char separator)
{
	gql_accept(lexer, separator);
	do
	{
		int line = lexer->line;

		gql_add_member(lexer->schema, type, gql_expect_name(lexer, "a type"), line);
	} while (gql_accept(lexer, separator) || (separator == '&' && accept_legacy_interface(lexer)));
}

/* Parse a type's definition or extension, from after its name. */
static void
parse_type(GqlLexer *lexer, GqlDefinition *type, bool extension)
{
	const char *after_name = lexer->start;
	GqlKind kind = type->kind;

	if ((kind == GQL_OBJECT || kind == GQL_INTERFACE) && gql_accept_word(lexer, "implements"))
		parse_members(lexer, type, '&');
	type->uses_end = parse_uses(lexer, type->uses_end);

	if (lexer->kind == GQL_TOKEN_END && kind != GQL_SCALAR)
		lexer->schema->lacks_last_body = !extension;
	lexer->schema->open_definition = lexer->kind != '{' ? type : NULL;

	if (kind == GQL_UNION && gql_accept(lexer, '='))
		parse_members(lexer, type, '|');
	else if (kind != GQL_UNION && kind != GQL_SCALAR)
		type->fields_end =
			parse_fields(lexer, type->fields_end, gql_kinds[kind].field_location, extension);

	if (extension && lexer->start == after_name)
		gql_unexpected(lexer, psprintf("something to add to " GQL_NAME, type->name->text));
}

/* Parse a directive's definition, from after its name. */
static void
parse_directive(GqlLexer *lexer, GqlDefinition *directive)
{
	lexer->schema->open_definition = directive;
	parse_fields(lexer, &directive->fields, GQL_ON_ARGUMENT, false);
	directive->repeatable = gql_accept_word(lexer, "repeatable");
	if (!gql_accept_word(lexer, "on"))
		gql_unexpected(lexer, "\"on\"");
	gql_accept(lexer, '|');
	do
	{
		int line = lexer->line;
		const char *location = gql_expect_name(lexer, "a directive location")->text;
		uint32 bit = gql_location_bit(location);

		if (bit == 0)
			gql_fail(line, "there is no directive location " GQL_NAME, location);
		directive->locations |= bit;
	} while (gql_accept(lexer, '|'));
}

/* Parse one entry of a schema block, such as "query: Query". */
static void
parse_root(GqlLexer *lexer)
{
	GqlOperation operation = operation_at(lexer);
	int line = lexer->line;
	GqlMember *root = &lexer->schema->roots[operation];
	GqlName *name;

	if (operation == GQL_OPERATION_COUNT)
	{
		gql_unexpected(lexer, "\"query\", \"mutation\" or \"subscription\"");
		return;
	}
	gql_advance(lexer);
	gql_expect(lexer, ':');
	name = gql_expect_name(lexer, "a type");
	if (root->name != NULL && root->name != name)
		gql_fail(line, "the %s root is both " GQL_NAME " and " GQL_NAME, gql_operations[operation],
				 root->name->text, name->text);
	lexer->schema->needs_printing |= root->name != NULL;
	*root = (GqlMember){.name = name, .line = line};
}

static void
parse_schema_block(GqlLexer *lexer, const char *description, bool extension)
{
	GqlSchema *schema = lexer->schema;
	bool has_uses = lexer->kind == '@';

	if (!extension)
	{
		schema->needs_printing |= schema->has_block;
		schema->has_block = true;
		if (description != NULL)
			schema->description = description;
	}
	schema->uses_end = parse_uses(lexer, schema->uses_end);
	if (extension && has_uses && lexer->kind != '{')
		return;
	gql_expect(lexer, '{');
	do
		parse_root(lexer);
	while (!gql_accept(lexer, '}'));
}

/* Skip a pair of brackets and everything between them. */
static void
skip_brackets(GqlLexer *lexer, char opener)
{
	char closer = opener == '{' ? '}' : opener == '[' ? ']' : ')';

	check_stack_depth();
	gql_expect(lexer, opener);
	while (lexer->kind != GQL_TOKEN_END && strchr("}])", lexer->kind) == NULL)
	{
		if (strchr("{[(", lexer->kind) != NULL)
			skip_brackets(lexer, lexer->kind);
		else
			gql_advance(lexer);
	}
	gql_expect(lexer, closer);
}

/*
 * Skip an operation or a fragment.  Its head is parsed rather than skipped up to the first
 * brace, or a stray word "mutation" would swallow the type definition after it.
 */
static void
skip_executable(GqlLexer *lexer)
{
	bool fragment = gql_at_word(lexer, "fragment");

	lexer->schema->needs_printing = true;
	if (gql_accept(lexer, GQL_TOKEN_NAME))
		gql_accept(lexer, GQL_TOKEN_NAME);
	if (lexer->kind == '(')
		skip_brackets(lexer, '(');
	if (fragment && gql_accept_word(lexer, "on"))
		gql_expect_name(lexer, "a type");
	while (gql_accept(lexer, '@'))
	{
		gql_expect_name(lexer, "the name of a directive");
		if (lexer->kind == '(')
			skip_brackets(lexer, '(');
	}
	skip_brackets(lexer, '{');
}

static void
parse_definition(GqlLexer *lexer)
{
	const char *description = gql_accept_string(lexer);
	int line = lexer->line;
	bool extension = description == NULL && gql_accept_word(lexer, "extend");
	GqlKind kind = kind_at(lexer);
	GqlDefinition *definition;

	lexer->schema->open_definition = NULL;
	if (gql_accept_word(lexer, "schema"))
		parse_schema_block(lexer, description, extension);
	else if (extension && (kind == GQL_UNDEFINED || kind == GQL_DIRECTIVE))
		gql_unexpected(lexer, "\"schema\" or a kind of type to extend");
	else if (at_executable(lexer))
		skip_executable(lexer);
	else if (kind == GQL_UNDEFINED)
		gql_unexpected(lexer, description != NULL ? "a definition to describe" : "a definition");
	else
	{
		gql_advance(lexer);
		if (kind == GQL_DIRECTIVE)
			gql_expect(lexer, '@');
		definition =
			gql_define(lexer->schema, kind, gql_expect_name(lexer, "a name"), line, extension);
		if (description != NULL)
			definition->description = description;
		if (kind == GQL_DIRECTIVE)
			parse_directive(lexer, definition);
		else
			parse_type(lexer, definition, extension);
	}
}

void
gql_parse_sdl(GqlSchema *schema, const char *text)
{
	GqlLexer lexer;

	gql_start_lexer(&lexer, schema, text, false);
	while (lexer.kind != GQL_TOKEN_END)
		parse_definition(&lexer);
	schema->last_line = lexer.line;
}
