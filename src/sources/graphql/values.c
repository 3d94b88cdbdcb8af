/*
 * values.c
 *		Parses constant values: defaults, and the arguments of directives.
 *
 * Introspection gives defaults as text, which some servers get wrong. Those defaults are parsed
 * with a lenient lexer, which sets lexer->failed at a syntax error instead of raising it. So each
 * loop here must also stop when that flag is set.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "sources/graphql/lexer.h"

static GqlValue *
parse_items(GqlLexer *lexer)
{
	GqlValue *items = NULL;

	for (GqlValue **end = &items; !lexer->failed && !gql_accept(lexer, ']'); end = &(*end)->next)
		*end = gql_parse_value(lexer);
	return items;
}

GqlValue *
gql_parse_pairs(GqlLexer *lexer, char closer)
{
	GqlValue *pairs = NULL;

	for (GqlValue **end = &pairs; !lexer->failed && !gql_accept(lexer, closer); end = &(*end)->next)
	{
		GqlName *key = gql_expect_name(lexer, "a name");

		gql_expect(lexer, ':');
		*end = gql_parse_value(lexer);
		(*end)->key = key;
	}
	return pairs;
}

GqlValue *
gql_parse_value(GqlLexer *lexer)
{
	GqlValue *value = gql_alloc(lexer->schema, sizeof(GqlValue));

	check_stack_depth();
	if (gql_accept(lexer, '['))
	{
		value->kind = GQL_VALUE_LIST;
		value->items = parse_items(lexer);
	}
	else if (gql_accept(lexer, '{'))
	{
		value->kind = GQL_VALUE_OBJECT;
		value->items = gql_parse_pairs(lexer, '}');
	}
	else if (lexer->kind == GQL_TOKEN_STRING)
	{
		value->kind = GQL_VALUE_STRING;
		value->text = gql_accept_string(lexer);
	}
	else if (lexer->kind == GQL_TOKEN_NAME || lexer->kind == GQL_TOKEN_NUMBER)
	{
		value->kind = gql_at_word(lexer, "null") ? GQL_VALUE_NULL : GQL_VALUE_WORD;
		value->text = gql_intern(lexer->schema, lexer->start, lexer->end - lexer->start)->text;
		gql_advance(lexer);
	}
	else
		gql_unexpected(lexer, "a constant value");
	return value;
}

GqlValue *
gql_value_from_text(GqlSchema *schema, const char *text)
{
	GqlLexer lexer;
	GqlValue *value;

	gql_start_lexer(&lexer, schema, text, true);
	value = gql_parse_value(&lexer);
	return lexer.failed || lexer.kind != GQL_TOKEN_END ? NULL : value;
}
