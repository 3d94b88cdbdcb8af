/*
 * lexer.h
 *		Splits a SQL statement into tokens.
 */
#ifndef CATALOG_SQLPARSE_LEXER_H
#define CATALOG_SQLPARSE_LEXER_H

#include "sqlparse/syntax_error.h"
#include "sqlparse/workspace.h"

/* Keep the operators and punctuation last: the parser tests for both with >= TOKEN_OPERATOR. */
typedef enum SqlTokenKind
{
	TOKEN_END,
	TOKEN_WORD, /* a keyword or an unquoted name */
	TOKEN_QUOTED_NAME,
	TOKEN_STRING,
	TOKEN_NUMBER,
	TOKEN_PARAMETER,
	TOKEN_OPERATOR,
	TOKEN_PUNCTUATION
} SqlTokenKind;

typedef struct SqlToken
{
	SqlSymbol *symbol; /* its text, case-folded; NULL for a literal, a parameter and the end */
	int start;		   /* byte offsets in the statement; "end" is just past the token */
	int end;
	/* For an opening bracket, how many tokens later its closing one comes; else 0. */
	int to_closer;
	uint8 kind;	 /* a SqlTokenKind */
	uint8 depth; /* how many brackets are open before it */
	char escape; /* the escape character of a U& string, or NUL */
} SqlToken;

/* A token array ends with this many TOKEN_END, so that looking ahead needs no bounds check. */
#define TOKEN_LOOKAHEAD 6

/* Returns the tokens, in the workspace's dialect.  Unbalanced brackets are a syntax error. */
extern SqlToken *sql_tokenize(SqlWorkspace *work, const char *sql);

/* words.c */

/* Whether the workspace's dialect reserves the word.  The answer is cached in the symbol. */
extern bool sql_is_reserved(const SqlWorkspace *work, SqlSymbol *word);

extern bool sql_word_in_sorted(const char *word, SortedWords list);

/* Whether the word is in a list such as "left|right|full". */
extern bool sql_word_in(const char *word, const char *list);

#endif
