/*
 * parser.h
 *		The parser's state, and the functions that its files share.
 *
 * This is a recursive-descent parser that never backtracks.  Where the next few tokens do
 * not decide between two constructs, it looks at what follows a closing bracket; the lexer
 * has already paired the brackets.
 *
 * Keywords are matched with patterns such as "nulls first|nulls last": lower-case phrases
 * with | between them, and one space between tokens.  The first phrase that matches wins.
 * Quoted names and literals never match.
 *
 * The parser builds the tree of syntax.h, which explains an expression's "uses", "shape" and
 * "label".
 */
#ifndef CATALOG_SQLPARSE_PARSER_H
#define CATALOG_SQLPARSE_PARSER_H

#include "sqlparse/lexer.h"
#include "sqlparse/syntax.h"

typedef struct SqlParser
{
	SqlWorkspace *work;
	const Dialect *dialect;
	const char *sql;
	const SqlToken *token; /* the next token to consume */
	int depth;			   /* levels entered with sql_enter_nesting */
	SqlTree tree;
	SqlFrom *into; /* the table of SELECT INTO, or NULL */
	bool is_into_temporary;
	bool is_in_body;		   /* $1 names a parameter of the routine */
	const SqlToken *not_alias; /* an unreserved word that is known to start a clause, or NULL */
} SqlParser;

/* cursor.c */

/* Returns how many tokens match the pattern, starting at this one, or 0. */
extern int sql_match(const SqlToken *token, const char *pattern);

/* Whether the token is this one character of punctuation, or this one-character operator. */
static inline bool
is_character(const SqlToken *token, char sign)
{
	return token->kind >= TOKEN_OPERATOR && token->symbol->text[0] == sign &&
		   token->symbol->length == 1;
}

/* Given an opening bracket, returns the token after its closing one. */
static inline const SqlToken *
after_brackets(const SqlToken *opener)
{
	Assert(opener->to_closer > 0);
	return opener + opener->to_closer + 1;
}

/* Whether the token ends a statement. */
static inline bool
is_statement_end(const SqlToken *token)
{
	return token->kind == TOKEN_END || is_character(token, ';');
}

/* Whether the next tokens match the pattern. */
static inline bool
at(const SqlParser *p, const char *pattern)
{
	return sql_match(p->token, pattern) > 0;
}

/* Consumes the next tokens if they match the pattern, and returns whether they did. */
static inline bool
take(SqlParser *p, const char *pattern)
{
	int length = sql_match(p->token, pattern);

	p->token += length;
	return length > 0;
}

/* Like at and take, for a pattern from the dialect, which may be NULL. */
static inline bool
at_optional(const SqlParser *p, const char *pattern)
{
	return pattern != NULL && at(p, pattern);
}

static inline bool
take_optional(SqlParser *p, const char *pattern)
{
	return pattern != NULL && take(p, pattern);
}

/*
 * Whether the token is a quoted name or any word, reserved or not.  Like ColLabel in
 * PostgreSQL's grammar, that is what may follow AS or a dot.
 */
static inline bool
is_label(const SqlToken *token)
{
	return token->kind == TOKEN_WORD || token->kind == TOKEN_QUOTED_NAME;
}

/* Whether the token is a quoted name or a word that is not reserved. */
static inline bool
is_identifier(const SqlParser *p, const SqlToken *token)
{
	return token->kind == TOKEN_QUOTED_NAME ||
		   (token->kind == TOKEN_WORD && !sql_is_reserved(p->work, token->symbol));
}

static inline void
add(SqlParser *p, PointerVector *vector, void *item)
{
	vector_add(p->work, vector, item);
}

/*
 * Returns the first token from this one on that matches the pattern and is not in deeper brackets.
 * If there is none, returns the end of the statement or of the enclosing brackets.
 */
extern const SqlToken *sql_find(const SqlToken *token, const char *pattern);

/* Returns the value of a string literal. */
extern char *sql_token_string(const SqlParser *p, const SqlToken *string);

/* Raises the syntax error "expected <what>" at the next token. */
extern COMPAT_NORETURN void sql_expected(const SqlParser *p, const char *what);

/* These consume the pattern or a string literal, or else raise a syntax error. */
extern void sql_expect(SqlParser *p, const char *pattern);
extern void sql_expect_string(SqlParser *p);

/* Skips parentheses whose contents cannot name a column.  Returns false if none come next. */
extern bool sql_skip_parentheses(SqlParser *p);

/* Call these around any recursion without brackets, such as CASE, so that its depth is limited. */
extern void sql_enter_nesting(SqlParser *p);
extern void sql_leave_nesting(SqlParser *p);

/* Returns the text from "first" to the last token consumed. */
extern SqlSpan sql_span_from(const SqlParser *p, const SqlToken *first);

extern SqlSymbol *sql_parse_identifier(SqlParser *p);

/* Parses a name after AS or a dot, where some dialects allow reserved words. */
extern SqlSymbol *sql_parse_label(SqlParser *p);

/* Parses a dotted name, and stops before a final ".*". */
extern SqlName sql_parse_name(SqlParser *p);

/* The first parses "a, b".  The second parses "(a, b)", or nothing if no parenthesis comes next. */
extern PointerVector sql_parse_identifiers(SqlParser *p);
extern PointerVector sql_parse_column_list(SqlParser *p);

/* Whether the next token is an alias without AS. */
extern bool sql_at_bare_alias(const SqlParser *p);

/* Whether the token is a parenthesis that opens a query, rather than an expression or a join. */
extern bool sql_opens_query(const SqlParser *p, const SqlToken *token);

/* The functions below are described where they are defined. */

/* parse_operator.c */
extern SqlExpr *sql_parse_expression(SqlParser *p);
extern SqlExpr *sql_parse_position_operand(SqlParser *p);
extern void sql_parse_case_condition(SqlParser *p);

/* parse_value.c */
extern void sql_parse_value(SqlParser *p, SqlExpr *expr);
extern void sql_parse_expressions(SqlParser *p, PointerVector *into);
extern SqlUse *sql_add_use(SqlParser *p, SqlUseKind kind);
extern SqlExpr *sql_begin_expression(SqlParser *p);
extern SqlExpr *sql_end_expression(SqlParser *p, SqlExpr *expr);

/* parse_type.c */
extern SqlSymbol *sql_parse_type(SqlParser *p);
extern SqlSymbol *sql_parse_typed_literal(SqlParser *p);

/* parse_call.c */
extern void sql_parse_call(SqlParser *p, const SqlName *name, SqlExpr *expr);
extern void sql_add_call(SqlParser *p, const SqlName *name);
extern void sql_parse_document_clauses(SqlParser *p);

/* parse_window.c */
extern void sql_parse_sort_keys(SqlParser *p, PointerVector *into);
extern void sql_parse_over(SqlParser *p);
extern SqlExpr *sql_parse_window(SqlParser *p);
extern void sql_parse_match_recognize(SqlParser *p, SqlFrom *from);

/* parse_query.c */
extern SqlWith sql_parse_with(SqlParser *p);
extern SqlQuery *sql_parse_query(SqlParser *p);
extern SqlQuery *sql_parse_query_after(SqlParser *p, SqlWith with);
extern SqlQuery *sql_parse_subquery(SqlParser *p);
extern SqlQuery *sql_query_of_table(SqlParser *p, SqlName name);
extern PointerVector sql_parse_items(SqlParser *p);
extern void sql_parse_groups(SqlParser *p, PointerVector *groups);

/* parse_from.c */
extern PointerVector sql_parse_from_list(SqlParser *p);
extern SqlFrom *sql_parse_joins(SqlParser *p);
extern SqlFrom *sql_parse_table(SqlParser *p);
extern void sql_parse_alias(SqlParser *p, SqlFrom *from);

/* parse_table_function.c */
extern bool sql_parse_from_function(SqlParser *p, SqlFrom *from);

/* parse_change.c */
extern SqlStatement *sql_parse_query_or_change(SqlParser *p);

/* parse_create.c */
extern SqlStatement *sql_parse_create(SqlParser *p);

/* parse_copy.c */
extern SqlStatement *sql_parse_copy(SqlParser *p);

/* parse_statement.c */
extern SqlTree sql_parse_in_body(const SqlParser *body, const SqlToken *tokens);

/* parse_routine.c */
extern void sql_parse_inline_functions(SqlParser *p);

#endif
