/*
 * parser.h
 *		What the files of the grammar share.
 *
 * The parser descends and never goes back.  Where the next few tokens do not
 * decide, it looks at what follows a closing bracket, which the lexer found.
 *
 * A pattern is phrases between bars, as in "nulls first|nulls last".  The first
 * phrase that fits is taken.  Quoted names and strings fit none.
 */
#ifndef CATALOG_SQLPARSE_PARSER_H
#define CATALOG_SQLPARSE_PARSER_H

#include "sqlparse/lexer.h"
#include "sqlparse/syntax.h"

typedef struct Parser
{
	Workspace *work;
	const SqlDialect *dialect;
	const char *sql;
	const Token *token; /* the next */
	int depth;			/* of the nesting that has no brackets */
	SqlTree tree;
	SqlFrom *into; /* SELECT INTO's table */
	bool is_into_temporary;
} Parser;

/* cursor.c */

/* How many tokens the pattern takes from there on, or 0. */
extern int sql_match(const Token *token, const char *pattern);

static inline bool
is_sign(const Token *token, char sign)
{
	return token->kind >= TOKEN_OPERATOR && token->symbol->text[0] == sign &&
		   token->symbol->length == 1;
}

static inline const Token *
after_brackets(const Token *opener)
{
	return opener + opener->to_partner + 1;
}

static inline bool
at(const Parser *p, const char *pattern)
{
	return sql_match(p->token, pattern) > 0;
}

static inline bool
take(Parser *p, const char *pattern)
{
	int length = sql_match(p->token, pattern);

	p->token += length;
	return length > 0;
}

/* The same two for a pattern from the dialect, which is NULL if the dialect has no such syntax. */
static inline bool
at_optional(const Parser *p, const char *pattern)
{
	return pattern != NULL && at(p, pattern);
}

static inline bool
take_optional(Parser *p, const char *pattern)
{
	return pattern != NULL && take(p, pattern);
}

static inline bool
is_label(const Token *token)
{
	return token->kind == TOKEN_WORD || token->kind == TOKEN_QUOTED_NAME;
}

static inline bool
is_identifier(const Parser *p, const Token *token)
{
	return token->kind == TOKEN_QUOTED_NAME ||
		   (token->kind == TOKEN_WORD && !sql_is_reserved(p->work, token->symbol));
}

static inline void
add(Parser *p, Vector *vector, void *item)
{
	vector_add(p->work, vector, item);
}

extern COMPAT_NORETURN void sql_expected(const Parser *p, const char *what);
extern void sql_expect(Parser *p, const char *pattern);
extern void sql_expect_string(Parser *p);

/* For parentheses in which no column can be named.  False if there are none. */
extern bool sql_skip_parentheses(Parser *p);

/* Around each recursion that no bracket marks. */
extern void sql_descend(Parser *p);
extern void sql_ascend(Parser *p);

extern Span sql_span_from(const Parser *p, const Token *first);
extern Symbol *sql_parse_identifier(Parser *p);
extern Symbol *sql_parse_label(Parser *p); /* PostgreSQL allows any word after AS or a dot */
extern SqlName sql_parse_name(Parser *p);
extern Vector sql_parse_identifiers(Parser *p);
extern Vector sql_parse_column_list(Parser *p); /* the same in parentheses, if there are any */
extern bool sql_at_bare_alias(const Parser *p);
extern bool sql_opens_query(const Parser *p, const Token *token);

/* parse_operator.c */
extern SqlExpr *sql_parse_expression(Parser *p);
extern SqlExpr *sql_parse_position_operand(Parser *p); /* stops at IN */

/* parse_value.c */
extern void sql_parse_value(Parser *p, SqlExpr *expr); /* with its fields, subscripts and casts */
extern void sql_parse_expressions(Parser *p, Vector *into); /* which may be NULL */
extern SqlUse *sql_add_use(Parser *p, UseKind kind);
extern SqlExpr *sql_begin_expression(Parser *p);
extern SqlExpr *sql_end_expression(Parser *p, SqlExpr *expr);

/* parse_type.c */
extern Symbol *sql_parse_type(Parser *p);		   /* returns what PostgreSQL calls a cast to it */
extern Symbol *sql_parse_typed_literal(Parser *p); /* the same, or NULL if there is none */

/* parse_call.c */
extern void sql_parse_call(Parser *p, const SqlName *name, SqlExpr *expr);
extern void sql_parse_document_clauses(Parser *p);

/* parse_window.c */
extern void sql_parse_sort_keys(Parser *p, Vector *into);
extern void sql_parse_over(Parser *p);
extern SqlExpr *sql_parse_window(Parser *p);
extern void sql_parse_match_recognize(Parser *p, SqlFrom *from);

/* parse_query.c */
extern SqlWith sql_parse_with(Parser *p);
extern SqlQuery *sql_parse_query(Parser *p);
extern SqlQuery *sql_parse_query_after(Parser *p, SqlWith with);
extern SqlQuery *sql_parse_subquery(Parser *p); /* with its parentheses */
extern SqlQuery *sql_query_of_table(Parser *p, SqlName name);
extern Vector sql_parse_items(Parser *p);

/* parse_from.c */
extern Vector sql_parse_from_list(Parser *p);
extern SqlFrom *sql_parse_joins(Parser *p);
extern SqlFrom *sql_parse_table(Parser *p); /* the name alone */
extern void sql_parse_alias(Parser *p, SqlFrom *from);

/* parse_table_function.c */
extern bool sql_parse_from_function(Parser *p, SqlFrom *from);

/* parse_change.c */
extern SqlStatement *sql_parse_query_or_change(Parser *p);

/* parse_create.c */
extern SqlStatement *sql_parse_create(Parser *p); /* NULL, unless of a table or a view */

/* parse_routine.c */
extern void sql_parse_inline_functions(Parser *p);

#endif
