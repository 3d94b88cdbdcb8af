/*
 * parse_operator.c
 *		Parses expressions that are made of operands and operators.
 *
 * Precedence does not change which columns an expression uses.  So one loop reads operands
 * and the operators between them, without building a tree.
 */
#include "postgres.h"

#include "sqlparse/parser.h"

/* Consumes a symbolic operator or OPERATOR(...), if one comes next. */
static bool
take_operator(SqlParser *p)
{
	if (p->token->kind == TOKEN_OPERATOR)
	{
		p->token++;
		return true;
	}
	return p->dialect->has_custom_operators && at(p, "operator (") && take(p, "operator") &&
		   sql_skip_parentheses(p);
}

/* Parses an operand with its prefix operators.  Returns whether it had any. */
static bool
parse_operand(SqlParser *p, SqlExpr *expr)
{
	const SqlToken *first = p->token;
	bool has_prefix;

	while (take(p, "not|+|-") || (p->dialect->has_custom_operators &&
								  !at(p, "*|/|%|^|<|>|=|<=|>=|<>|!=") && take_operator(p)))
		;
	has_prefix = p->token != first;
	sql_parse_value(p, expr);
	return has_prefix;
}

/* Parses what follows IS.  Returns whether an operand must follow, as after IS DISTINCT FROM. */
static bool
parse_test(SqlParser *p)
{
	take(p, "not");
	if (take(p, "distinct from"))
		return true;
	if (take(p, "json"))
	{
		take(p, "value|scalar|array|object");
		take(p, "with unique keys|without unique keys|with unique|without unique");
	}
	else if (take(p, "nfc|nfd|nfkc|nfkd"))
		sql_expect(p, "normalized");
	else if (!take(p, "null|true|false|unknown|document|normalized"))
		sql_expected(p, "\"NULL\" or \"DISTINCT FROM\"");
	return false;
}

/*
 * Consumes any postfix operators and then one infix operator.  Returns false if there is
 * no infix operator, which ends the expression.  "betweens" counts each BETWEEN that still
 * needs its AND.
 */
static bool
parse_operators(SqlParser *p, int *betweens, bool stops_at_in)
{
	for (;;)
	{
		if (take_operator(p))
			return true;
		if (p->token->kind != TOKEN_WORD)
			return false;
		if (take(p, "and"))
		{
			*betweens -= *betweens > 0;
			return true;
		}
		if (take(p, "between|not between"))
		{
			if (p->dialect->has_symmetric_between && !sql_match(p->token + 1, "and|."))
				take(p, "symmetric|asymmetric");
			++*betweens;
			return true;
		}
		if (!stops_at_in && take(p, "in|not in"))
		{
			if (!is_character(p->token, '('))
				sql_expected(p, "\"(\"");
			return true;
		}
		if (take(p, "or|like|not like|escape|at time zone") ||
			take_optional(p, p->dialect->extra_infix_operators))
			return true;
		if (take(p, "is"))
		{
			if (parse_test(p))
				return true;
		}
		else if (!take(p, "at local") && !take_optional(p, p->dialect->extra_postfix_operators))
			return false;
	}
}

/* Parses all that follows the first operand of an expression. */
static void
parse_other_operands(SqlParser *p, bool stops_at_in)
{
	int betweens = 0;

	while (parse_operators(p, &betweens, stops_at_in))
	{
		SqlExpr operand = {.first = p->tree.uses.count};

		CHECK_FOR_INTERRUPTS();
		parse_operand(p, &operand);
	}
	if (betweens > 0)
		sql_expected(p, "\"AND\"");
}

static SqlExpr *
parse_expression(SqlParser *p, bool stops_at_in)
{
	SqlExpr *expr = sql_begin_expression(p);
	bool has_prefix = parse_operand(p, expr);
	const SqlToken *after_operand = p->token;

	parse_other_operands(p, stops_at_in);

	/* "a" is a plain column whose output is named a, but "a + 1" and "-a" are neither. */
	if (has_prefix || p->token != after_operand)
	{
		expr->shape = SHAPE_OTHER;
		expr->label = NULL;
	}
	return sql_end_expression(p, expr);
}

SqlExpr *
sql_parse_expression(SqlParser *p)
{
	return parse_expression(p, false);
}

/* Parses an expression that ends at IN, for POSITION(a IN b). */
SqlExpr *
sql_parse_position_operand(SqlParser *p)
{
	return parse_expression(p, true);
}

/* Parses what follows the WHEN of a CASE.  Some dialects let it start with an operator. */
void
sql_parse_case_condition(SqlParser *p)
{
	if (p->dialect->has_partial_case_conditions &&
		at(p, "<|>|=|<=|>=|<>|!=|between|not between|in|not in|like|not like|is"))
		parse_other_operands(p, false);
	else
		sql_parse_expression(p);
}
