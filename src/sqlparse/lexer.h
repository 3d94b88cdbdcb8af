/*
 * lexer.h
 *		Splits a SQL statement into tokens.
 */
#ifndef CATALOG_SQLPARSE_LEXER_H
#define CATALOG_SQLPARSE_LEXER_H

#include "sqlparse/workspace.h"

typedef enum TokenKind
{
	TOKEN_END,
	TOKEN_WORD,
	TOKEN_QUOTED_NAME,
	TOKEN_STRING,
	TOKEN_NUMBER,
	TOKEN_PARAMETER,
	TOKEN_OPERATOR,
	TOKEN_PUNCTUATION
} TokenKind;

typedef struct Token
{
	Symbol *symbol; /* of a name, folded; of an operator or punctuation, as it is */
	int start;
	int end;
	int to_partner; /* from an opening bracket, how many tokens on its closing one is */
	uint8 kind;
	uint8 depth; /* of the brackets around it */
	char escape; /* of a U& string */
} Token;

/* The array ends with this many TOKEN_END, so that looking ahead needs no check. */
#define LOOKAHEAD 6

/* Brackets are balanced in the result. */
extern Token *sql_tokenize(Workspace *work, const char *sql);

/* The message has the position alone, since it may be stored where the statement may not. */
extern COMPAT_NORETURN void sql_syntax_error(const char *sql, const char *at, const char *cause);

/* quoting.c */

/* Each is given the first quote or dollar, and returns what follows the last. */
extern const char *sql_skip_quoted(const char *sql, const char *at, char closer,
								   bool has_backslashes);
extern const char *sql_skip_dollar_string(const char *sql, const char *at); /* or NULL if none */

/* What is between the quotes.  "escape" is that of a U& literal, or NUL. */
extern char *sql_unquote(const char *sql, const char *quote, char closer, char escape);

/* words.c */

extern bool sql_is_reserved(const Workspace *work, Symbol *word);

extern bool sql_word_in_sorted(const char *word, SortedWords list);

/* Whether the word is among those of a list such as "left|right|full". */
extern bool sql_word_in(const char *word, const char *list);

#endif
