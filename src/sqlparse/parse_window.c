/*
 * parse_window.c
 *		Parses sort keys, windows and row patterns.
 *
 * A row pattern is the regular expression over rows in MATCH_RECOGNIZE or in a window's frame.
 * Its "variables" are the names in it, such as a and b in PATTERN (a b+).
 */
#include "postgres.h"

#include "sqlparse/parser.h"

/* Parses what follows ORDER BY, and appends the keys to "into" unless it is NULL. */
void
sql_parse_sort_keys(SqlParser *p, PointerVector *into)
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
parse_measures(SqlParser *p, PointerVector *into)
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

/*
 * Parses a row pattern, from AFTER MATCH to the end of DEFINE.  Of PATTERN itself only the
 * variables are kept, because they can qualify columns.
 */
static void
parse_pattern(SqlParser *p, SqlUse *variables, PointerVector *conditions)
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
	for (const SqlToken *end = after_brackets(p->token - 1); p->token < end; p->token++)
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

/* Parses what follows "MATCH_RECOGNIZE (". */
void
sql_parse_match_recognize(SqlParser *p, SqlFrom *from)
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
parse_bound(SqlParser *p)
{
	if (take(p, "unbounded preceding|unbounded following|current row"))
		return;
	sql_parse_expression(p);
	sql_expect(p, "preceding|following");
}

/* Parses a window's frame.  It is nested in a USE_PATTERN, since it may have a row pattern. */
static void
parse_frame(SqlParser *p)
{
	SqlUse *variables = sql_add_use(p, USE_PATTERN);
	PointerVector parts = {0};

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
parse_window_name(SqlParser *p)
{
	const SqlToken *first = p->token;
	SqlUse *use = sql_add_use(p, USE_WINDOW);

	add(p, &use->name.parts, sql_parse_identifier(p));
	use->name.span = sql_span_from(p, first);
}

/* Parses a window in parentheses, as one expression that uses all of its keys. */
SqlExpr *
sql_parse_window(SqlParser *p)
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

/* Parses OVER with a window or a window's name. */
void
sql_parse_over(SqlParser *p)
{
	sql_expect(p, "over");
	if (is_character(p->token, '('))
		sql_parse_window(p);
	else
		parse_window_name(p);
}
