/*
 * body_sql.c
 *		Parses the body of a routine in SQL, and the definition of a rule.
 */
#include "postgres.h"

#include "sqlparse/body_parser.h"

/* Parses statements up to the end of the text, a closing parenthesis or END.  Returns the last. */
static BodyStep *
parse_statements(BodyParser *b)
{
	SqlParser *p = &b->p;
	BodyStep *last = NULL;

	while (p->token->kind != TOKEN_END && !at(p, ")|end"))
	{
		if (take(p, "return"))
			last = body_parse_expression(b, sql_find(p->token, ";"));
		else if (!take(p, ";"))
			last = body_parse_statement(b, sql_find(p->token, ";"), NULL, NULL);
	}
	return last;
}

static void
expect_end(SqlParser *p)
{
	while (take(p, ";"))
		;
	if (p->token->kind != TOKEN_END)
		sql_expected(p, "the end of the body");
}

void
body_parse_sql(BodyParser *b)
{
	bool is_atomic = take(&b->p, "begin atomic");
	BodyStep *last = parse_statements(b);

	if (last != NULL)
		last->is_returned = true;
	if (is_atomic)
		sql_expect(&b->p, "end");
	expect_end(&b->p);
}

void
body_parse_rule(BodyParser *b)
{
	SqlParser *p = &b->p;

	sql_expect(p, "create rule|create or replace rule");
	sql_parse_identifier(p);
	sql_expect(p, "as on");
	sql_expect(p, "select|insert|update|delete");
	sql_expect(p, "to");
	b->rule_table = sql_parse_table(p)->name;
	if (take(p, "where"))
		body_parse_expression(b, sql_find(p->token, "do"));
	sql_expect(p, "do");
	take(p, "also|instead");
	if (is_character(p->token, '(') && is_statement_end(after_brackets(p->token)))
	{
		p->token++;
		parse_statements(b);
		sql_expect(p, ")");
	}
	else if (!take(p, "nothing"))
		body_parse_statement(b, sql_find(p->token, ";"), NULL, NULL);
	expect_end(p);
}
