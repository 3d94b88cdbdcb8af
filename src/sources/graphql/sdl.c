/*
 * sdl.c
 *		Parses the schema definition language into the model.
 *
 * Beyond the specification's grammar it takes what older tools wrote: interfaces
 * listed without "&", and empty braces or parentheses.  Operations and fragments
 * are skipped.  Each of these makes the document one that must be printed anew.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "sources/graphql/lexer.h"

/* What follows a type's name: "!" for the name, and "]!" for each list around it. */
typedef struct Closers
{
	char text[2 * MAX_NESTING + 1];
	int length;
} Closers;

static GqlName *
parse_wrapped_name(GqlLexer *lexer, Closers *closers)
{
	GqlName *name;

	check_stack_depth();
	if (gql_accept(lexer, '['))
	{
		name = parse_wrapped_name(lexer, closers);
		gql_expect(lexer, ']');
		closers->text[closers->length++] = ']';
	}
	else
		name = gql_expect_name(lexer, "a type");
	if (gql_accept(lexer, '!'))
		closers->text[closers->length++] = '!';
	return name;
}

static GqlTypeRef
parse_type_ref(GqlLexer *lexer)
{
	Closers closers;
	GqlName *name;

	closers.length = 0;
	name = parse_wrapped_name(lexer, &closers);
	return gql_type_ref(lexer->schema, name, closers.text, closers.length);
}

/* Append the directives that come next to a list, and return its new end. */
static GqlUse **
parse_uses(GqlLexer *lexer, GqlUse **end)
{
	while (gql_accept(lexer, '@'))
	{
		GqlUse *use = gql_alloc(lexer->schema, sizeof(GqlUse));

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

/* Append the bracketed fields that come next, if any, to a list, and return its new end. */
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

/* Returns GQL_OPERATION_COUNT if the token names no operation. */
static GqlOperation
operation_at(const GqlLexer *lexer)
{
	GqlOperation operation = GQL_QUERY;

	while (operation < GQL_OPERATION_COUNT && !gql_at_word(lexer, gql_operations[operation]))
		operation++;
	return operation;
}

static bool
at_executable(const GqlLexer *lexer)
{
	return lexer->kind == '{' || operation_at(lexer) < GQL_OPERATION_COUNT ||
		   gql_at_word(lexer, "fragment");
}

/* True at the B of "implements A, B".  Where a type has no fields, a keyword may stand there. */
static bool
accept_legacy_interface(GqlLexer *lexer)
{
	if (lexer->kind != GQL_TOKEN_NAME || kind_at(lexer) != GQL_UNDEFINED || at_executable(lexer) ||
		gql_at_word(lexer, "extend") || gql_at_word(lexer, "schema"))
		return false;
	lexer->schema->needs_printing = true;
	return true;
}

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

/* Pass over a pair of brackets with all that it holds. */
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

/* The head is parsed in earnest, or a stray "mutation" would swallow the type after it. */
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
