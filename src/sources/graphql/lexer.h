/*
 * lexer.h
 *		The GraphQL lexer (lexer.c), and the parser of constant values (values.c).
 */
#ifndef CATALOG_GRAPHQL_LEXER_H
#define CATALOG_GRAPHQL_LEXER_H

#include "sources/graphql/schema.h"

/* Token kinds.  The kind of a punctuator, such as "{", is its first character. */
#define GQL_TOKEN_END 0
#define GQL_TOKEN_NAME 'a'
#define GQL_TOKEN_NUMBER '0'
#define GQL_TOKEN_STRING '"'

typedef struct GqlLexer
{
	GqlSchema *schema;

	/* The current token. */
	char kind;
	const char *start;
	const char *end;
	int line;

	int end_line; /* the line on which the current token ends */
	int depth;	  /* open brackets; limiting them also limits the parsers' recursion */

	/* At a syntax error, a lenient lexer sets "failed" and skips to the end, instead of raising. */
	bool lenient;
	bool failed;
} GqlLexer;

/* Read the first token of a text, which must be well-formed UTF-8 and NUL-terminated. */
extern void gql_start_lexer(GqlLexer *lexer, GqlSchema *schema, const char *text, bool lenient);
extern void gql_advance(GqlLexer *lexer);

/* Whether the current token is this name. */
extern bool gql_at_word(const GqlLexer *lexer, const char *word);

/* Whether a whole text is a valid name, or a valid name for an enum value. */
extern bool gql_is_name(const char *text);
extern bool gql_is_enum_value(const char *text);

/*
 * These consume the current token if it is the one asked for.  Otherwise gql_accept*
 * return false, and gql_expect* report a syntax error.  "expected" is a phrase for its
 * message.
 */
extern bool gql_accept(GqlLexer *lexer, char kind);
extern bool gql_accept_word(GqlLexer *lexer, const char *word);
extern void gql_expect(GqlLexer *lexer, char kind);
extern GqlName *gql_expect_name(GqlLexer *lexer, const char *expected);
extern void gql_unexpected(GqlLexer *lexer, const char *expected);

/* Consume the current token and return its value if it is a string.  Otherwise return NULL. */
extern const char *gql_accept_string(GqlLexer *lexer);

/* Parse one constant value. */
extern GqlValue *gql_parse_value(GqlLexer *lexer);

/* Parse any number of "name: value" pairs, and then the closing bracket. */
extern GqlValue *gql_parse_pairs(GqlLexer *lexer, char closer);

/* Parse a whole text as one value.  Returns NULL, and raises no error, if its syntax is wrong. */
extern GqlValue *gql_value_from_text(GqlSchema *schema, const char *text);

#endif
