/*
 * parse_routine.c
 *		Parses WITH SESSION and WITH FUNCTION, which may precede a query in Trino.
 *
 * An inline function can name only its parameters and cannot contain a query.  So its body is
 * parsed only to find where it ends, and the names in it are never resolved.
 */
#include "postgres.h"

#include "sqlparse/parser.h"

static void parse_routine_statement(SqlParser *p);

static void
parse_routine_statements(SqlParser *p)
{
	while (!at(p, "end|else|elseif|when|until"))
	{
		parse_routine_statement(p);
		sql_expect(p, ";");
	}
}

/* Parses the branches of IF or CASE, with any ELSE.  "word" starts each branch but the first. */
static void
parse_branches(SqlParser *p, const char *word)
{
	do
	{
		sql_parse_expression(p);
		sql_expect(p, "then");
		parse_routine_statements(p);
	} while (take(p, word));
	if (take(p, "else"))
		parse_routine_statements(p);
}

/* Parses what follows BEGIN. */
static void
parse_block(SqlParser *p)
{
	while (take(p, "declare"))
	{
		sql_parse_identifiers(p);
		sql_parse_type(p);
		if (take(p, "default"))
			sql_parse_expression(p);
		sql_expect(p, ";");
	}
	parse_routine_statements(p);
	sql_expect(p, "end");
}

static void
parse_loop(SqlParser *p)
{
	if (take(p, "while"))
	{
		sql_parse_expression(p);
		sql_expect(p, "do");
		parse_routine_statements(p);
		sql_expect(p, "end while");
	}
	else if (take(p, "repeat"))
	{
		parse_routine_statements(p);
		sql_expect(p, "until");
		sql_parse_expression(p);
		sql_expect(p, "end repeat");
	}
	else if (take(p, "loop"))
	{
		parse_routine_statements(p);
		sql_expect(p, "end loop");
	}
	else
		sql_expected(p, "a statement of a routine");
}

static void
parse_routine_statement(SqlParser *p)
{
	sql_enter_nesting(p);
	if (is_label(p->token) && is_character(p->token + 1, ':'))
		p->token += 2; /* a loop's label */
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
	sql_leave_nesting(p);
}

static void
parse_function(SqlParser *p)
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
		parse_routine_statement(p);
}

/* Parses WITH SESSION and WITH FUNCTION, if they come next.  It leaves an ordinary WITH alone. */
void
sql_parse_inline_functions(SqlParser *p)
{
	if (!at(p, "with"))
		return;

	/* The third token tells these from a CTE that is named "session" or "function". */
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
