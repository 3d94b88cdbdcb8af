/*
 * parse_window.c
 *		Sort keys, windows and row patterns.
 */
#include "postgres.h"

#include "sqlparse/parser.h"

void
sql_parse_sort_keys(Parser *p, Vector *into)
{
	do
	{
		SqlExpr *key = sql_parse_expression(p);

		if (into != NULL)
			add(p, into, key);
		if (p->dialect->has_custom_operators && take(p, "using"))
		{
			if (p->token->kind == TOKEN_OPERATOR)
				p->token++;
			else if (!take(p, "operator") || !sql_skip_parentheses(p))
				sql_expected(p, "an operator");
		}
		else
			take(p, "asc|desc");
		take(p, "nulls first|nulls last");
	} while (take(p, ","));
}

static void
parse_measures(Parser *p, Vector *into)
{
	do
	{
		SqlItem *measure = NEW(p->work, SqlItem);

		measure->expr = sql_parse_expression(p);
		sql_expect(p, "as");
		measure->name = sql_parse_identifier(p);
		add(p, into, measure);
	} while (take(p, ","));
}

/* From AFTER MATCH to DEFINE.  Of the pattern itself, only its variables matter. */
static void
parse_pattern(Parser *p, SqlUse *variables, Vector *conditions)
{
	if (take(p, "after match skip") && !take(p, "to next row|past last row"))
	{
		sql_expect(p, "to");
		if (!sql_match(p->token + 1, "pattern (|initial|seek"))
			take(p, "first|last");
		sql_parse_identifier(p);
	}
	take(p, "initial|seek");
	sql_expect(p, "pattern (");
	for (const Token *end = after_brackets(p->token - 1); p->token < end; p->token++)
	{
		if (is_label(p->token))
			add(p, &variables->name.parts, p->token->symbol);
	}
	if (take(p, "subset"))
	{
		do
		{
			add(p, &variables->name.parts, sql_parse_identifier(p));
			sql_expect(p, "=");
			sql_parse_column_list(p);
		} while (take(p, ","));
	}
	sql_expect(p, "define");
	do
	{
		sql_parse_identifier(p);
		sql_expect(p, "as");
		add(p, conditions, sql_parse_expression(p));
	} while (take(p, ","));
}

void
sql_parse_match_recognize(Parser *p, SqlFrom *from)
{
	from->variables = NEW(p->work, SqlUse);
	from->variables->kind = USE_PATTERN;
	if (take(p, "partition by"))
		sql_parse_expressions(p, &from->partition);
	if (take(p, "order by"))
		sql_parse_sort_keys(p, &from->order);
	if (take(p, "measures"))
		parse_measures(p, &from->measures);
	if (!take(p, "one row per match") && take(p, "all rows per match"))
	{
		from->has_all_rows = true;
		take(p, "show empty matches|omit empty matches|with unmatched rows");
	}
	parse_pattern(p, from->variables, &from->conditions);
	sql_expect(p, ")");
}

static void
parse_bound(Parser *p)
{
	if (take(p, "unbounded preceding|unbounded following|current row"))
		return;
	sql_parse_expression(p);
	sql_expect(p, "preceding|following");
}

static void
parse_frame(Parser *p)
{
	SqlUse *variables = sql_add_use(p, USE_PATTERN);
	Vector parts = {0};

	if (take(p, "measures"))
		parse_measures(p, &parts);
	sql_expect(p, "rows|range|groups");
	if (take(p, "between"))
	{
		parse_bound(p);
		sql_expect(p, "and");
	}
	parse_bound(p);
	take(p, "exclude current row|exclude group|exclude ties|exclude no others");
	if (at(p, "after|initial|seek|pattern"))
		parse_pattern(p, variables, &parts);
	variables->end = p->tree.uses.count;
}

static void
parse_window_name(Parser *p)
{
	const Token *first = p->token;
	SqlUse *use = sql_add_use(p, USE_WINDOW);

	add(p, &use->name.parts, sql_parse_identifier(p));
	use->name.span = sql_span_from(p, first);
}

SqlExpr *
sql_parse_window(Parser *p)
{
	SqlExpr *window = sql_begin_expression(p);

	sql_expect(p, "(");
	if (is_identifier(p, p->token) && !at(p, "partition by|rows|range|groups|measures"))
		parse_window_name(p);
	if (take(p, "partition by"))
		sql_parse_expressions(p, NULL);
	if (take(p, "order by"))
		sql_parse_sort_keys(p, NULL);
	if (!at(p, ")"))
		parse_frame(p);
	sql_expect(p, ")");
	return sql_end_expression(p, window);
}

void
sql_parse_over(Parser *p)
{
	sql_expect(p, "over");
	if (is_sign(p->token, '('))
		sql_parse_window(p);
	else
		parse_window_name(p);
}
