/*
 * parse_routine.c
 *		Trino's WITH SESSION and WITH FUNCTION.
 *
 * A routine sees only its parameters and can hold no query, so it is read only
 * to find where it ends.  Its uses belong to no expression of the query.
 */
#include "postgres.h"

#include "sqlparse/parser.h"

static void parse_control(Parser *p);

static void
parse_controls(Parser *p)
{
	while (!at(p, "end|else|elseif|when|until"))
	{
		parse_control(p);
		sql_expect(p, ";");
	}
}

/* Any number of a word, an expression, THEN and statements; and perhaps an ELSE. */
static void
parse_branches(Parser *p, const char *word)
{
	do
	{
		sql_parse_expression(p);
		sql_expect(p, "then");
		parse_controls(p);
	} while (take(p, word));
	if (take(p, "else"))
		parse_controls(p);
}

static void
parse_block(Parser *p)
{
	while (take(p, "declare"))
	{
		sql_parse_identifiers(p);
		sql_parse_type(p);
		if (take(p, "default"))
			sql_parse_expression(p);
		sql_expect(p, ";");
	}
	parse_controls(p);
	sql_expect(p, "end");
}

static void
parse_loop(Parser *p)
{
	if (take(p, "while"))
	{
		sql_parse_expression(p);
		sql_expect(p, "do");
		parse_controls(p);
		sql_expect(p, "end while");
	}
	else if (take(p, "repeat"))
	{
		parse_controls(p);
		sql_expect(p, "until");
		sql_parse_expression(p);
		sql_expect(p, "end repeat");
	}
	else if (take(p, "loop"))
	{
		parse_controls(p);
		sql_expect(p, "end loop");
	}
	else
		sql_expected(p, "a statement of a routine");
}

static void
parse_control(Parser *p)
{
	sql_descend(p);
	if (is_label(p->token) && is_sign(p->token + 1, ':'))
		p->token += 2;
	if (take(p, "return|set"))
		sql_parse_expression(p);
	else if (take(p, "iterate|leave"))
		sql_parse_identifier(p);
	else if (take(p, "begin"))
		parse_block(p);
	else if (take(p, "if"))
	{
		parse_branches(p, "elseif");
		sql_expect(p, "end if");
	}
	else if (take(p, "case"))
	{
		if (!at(p, "when"))
			sql_parse_expression(p);
		sql_expect(p, "when");
		parse_branches(p, "when");
		sql_expect(p, "end case");
	}
	else
		parse_loop(p);
	sql_ascend(p);
}

static void
parse_function(Parser *p)
{
	sql_expect(p, "function");
	sql_parse_name(p);
	sql_skip_parentheses(p);
	sql_expect(p, "returns");
	sql_parse_type(p);
	for (;;)
	{
		if (take(p, "language"))
			sql_parse_identifier(p);
		else if (take(p, "comment"))
			sql_expect_string(p);
		else if (take(p, "with"))
			sql_skip_parentheses(p);
		else if (!take(p, "deterministic|not deterministic|returns null on null input|"
						  "called on null input|security definer|security invoker"))
			break;
	}
	if (take(p, "as"))
		sql_expect_string(p);
	else
		parse_control(p);
}

void
sql_parse_inline_functions(Parser *p)
{
	/* A CTE may have either name. */
	if (!at(p, "with"))
		return;
	if (at(p, "with session") && is_identifier(p, p->token + 2))
	{
		p->token += 2;
		sql_parse_expressions(p, NULL);
	}
	if (at(p, "with function") && is_identifier(p, p->token + 2))
	{
		p->token++;
		do
			parse_function(p);
		while (take(p, ","));
	}
}
