/*
 * lexer.h
 *		The tokens of GraphQL, and the constant values made of them.
 */
#ifndef CATALOG_GRAPHQL_LEXER_H
#define CATALOG_GRAPHQL_LEXER_H

#include "sources/graphql/schema.h"

/* A punctuator's kind is its first character. */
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

	int end_line;
	int depth; /* of open brackets: the lexer bounds it, and so every parser's recursion */

	/* A forgiving lexer raises no syntax error: it sets "failed" and jumps to the end. */
	bool forgiving;
	bool failed;
} GqlLexer;

/* lexer.c; the text is well-formed UTF-8 and ends at its NUL. */
extern void gql_start_lexer(GqlLexer *lexer, GqlSchema *schema, const char *text, bool forgiving);
extern void gql_advance(GqlLexer *lexer);
extern bool gql_at_word(const GqlLexer *lexer, const char *word);
extern bool gql_is_name(const char *text);
extern bool gql_is_enum_value(const char *text);

/* These pass over the current token if it is the one asked for. */
extern bool gql_accept(GqlLexer *lexer, char kind);
extern bool gql_accept_word(GqlLexer *lexer, const char *word);
extern void gql_expect(GqlLexer *lexer, char kind);
extern GqlName *gql_expect_name(GqlLexer *lexer, const char *expected);
extern void gql_unexpected(GqlLexer *lexer, const char *expected);

/* strings.c */

/* Read the escape whose backslash is at *at and pass over it.  Returns -1 if it is invalid. */
extern int32 gql_read_escape(const char **at);

/* The value of the current token if it is a string, which is passed over; else NULL. */
extern const char *gql_accept_string(GqlLexer *lexer);

/* values.c */
extern GqlValue *gql_parse_value(GqlLexer *lexer);

/* "name: value" any number of times, and the closing punctuator. */
extern GqlValue *gql_parse_pairs(GqlLexer *lexer, char closer);

/* The value that a whole text spells, or NULL if it spells none. */
extern GqlValue *gql_value_from_text(GqlSchema *schema, const char *text);

#endif
