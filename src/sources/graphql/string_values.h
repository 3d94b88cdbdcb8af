/*
 * string_values.h
 *		Decodes GraphQL string tokens, for the lexer.
 */
#ifndef CATALOG_GRAPHQL_STRING_VALUES_H
#define CATALOG_GRAPHQL_STRING_VALUES_H

/*
 * Read the escape whose backslash is at *at, and advance *at past it.  Returns its code point,
 * or -1 if it is invalid.
 */
extern int32 gql_read_escape(const char **at);

/*
 * Write the value of a string token that the lexer has checked.  The token includes its
 * quotes.  "value" must be zeroed, and as long as the token.
 */
extern void gql_string_value(const char *start, const char *end, char *value);

#endif
