/*
 * parse_query.c
 *		Parses queries: WITH, set operations, SELECT, VALUES and TABLE.
 */
#include "postgres.h"

#include "sqlparse/parser.h"

/* Parses the SEARCH and CYCLE clauses of a recursive CTE. */
static void
parse_search_and_cycle(SqlParser *p, SqlCte *cte)
{
	while (take(p, "search depth first by|search breadth first by|cycle"))
	{
		do
			add(p, &cte->keys, sql_parse_identifier(p));
		while (take(p, ","));
		sql_expect(p, "set");
		add(p, &cte->added, sql_parse_identifier(p));
		if (take(p, "to"))
		{
			sql_parse_expression(p);
			sql_expect(p, "default");
			sql_parse_expression(p);
		}
		if (take(p, "using"))
			add(p, &cte->added, sql_parse_identifier(p));
	}
}

static SqlCte *
parse_cte(SqlParser *p)
{
	const SqlToken *first = p->token;
	SqlCte *cte = NEW(p->work, SqlCte);

	cte->name = sql_parse_identifier(p);
	cte->column_aliases = sql_parse_column_list(p);
	cte->span = sql_span_from(p, first);
	sql_expect(p, "as");
	take(p, "materialized|not materialized");
	sql_expect(p, "(");
	if (!p->dialect->has_writable_ctes && at(p, "insert|update|delete|merge"))
		sql_expected(p, "a query");
	cte->body = sql_parse_query_or_change(p);
	sql_expect(p, ")");
	if (p->dialect->has_search_and_cycle)
		parse_search_and_cycle(p, cte);
	return cte;
}

/* Parses a WITH clause.  The result has no CTEs if there is none. */
SqlWith
sql_parse_with(SqlParser *p)
{
	SqlWith with = {0};

	check_stack_depth();
	if (p->dialect->has_inline_functions)
		sql_parse_inline_functions(p);
	if (!take(p, "with"))
		return with;
	/* In "WITH recursive AS (...)", the word is the name of a CTE. */
	with.is_recursive = !at(p, "recursive as|recursive (") && take(p, "recursive");
	do
		add(p, &with.ctes, parse_cte(p));
	while (take(p, ","));
	return with;
}

static SqlItem *
parse_item(SqlParser *p)
{
	SqlItem *item = NEW(p->work, SqlItem);

	if (is_character(p->token, '*'))
	{
		item->expr = sql_begin_expression(p);
		item->expr->shape = SHAPE_STAR;
		p->token++;
		sql_end_expression(p, item->expr);
		return item;
	}
	item->expr = sql_parse_expression(p);
	if (take(p, "as"))
	{
		if (item->expr->shape >= SHAPE_STAR && is_character(p->token, '('))
			item->star_names = sql_parse_column_list(p);
		else
			item->name = sql_parse_label(p);
	}
	else if (sql_at_bare_alias(p) || (p->dialect->has_reserved_labels && is_label(p->token) &&
									  sql_match(p->token + 1, ",|from")))
		item->name = p->token++->symbol;
	return item;
}

/* Parses a select list or a RETURNING list. */
PointerVector
sql_parse_items(SqlParser *p)
{
	PointerVector items = {0};

	do
		add(p, &items, parse_item(p));
	while (take(p, ","));
	return items;
}

/* Parses GROUP BY into one flat list, however its grouping sets are nested. */
void
sql_parse_groups(SqlParser *p, PointerVector *groups)
{
	check_stack_depth();
	do
	{
		if (take(p, "( )|rollup ( )|cube ( )"))
			continue;
		if (take(p, "rollup (|cube (|grouping sets ("))
		{
			sql_parse_groups(p, groups);
			sql_expect(p, ")");
		}
		else
			add(p, groups, sql_parse_expression(p));
	} while (take(p, ","));
}

static void
parse_windows(SqlParser *p, PointerVector *windows)
{
	do
	{
		SqlItem *window = NEW(p->work, SqlItem);

		window->name = sql_parse_identifier(p);
		sql_expect(p, "as");
		window->expr = sql_parse_window(p);
		add(p, windows, window);
	} while (take(p, ","));
}

/* Parses the INTO of SELECT INTO.  A table may itself be named "temp" or "unlogged". */
static void
parse_into(SqlParser *p)
{
	if (p->into != NULL)
		sql_expected(p, "only one INTO");
	take(p, "into");
	if (!at(p, "temp from|temporary from|unlogged from|temp ."))
	{
		p->is_into_temporary = take(p, "temporary|temp|local temporary|local temp");
		take(p, "unlogged");
	}
	take(p, "table");
	p->into = sql_parse_table(p);
}

/* Whether the select list is empty, in a dialect that allows it. */
static bool
has_no_items(const SqlParser *p)
{
	return p->dialect->has_empty_column_lists &&
		   (p->token->kind == TOKEN_END ||
			at(p, "from|into|where|)|;|union|intersect|except|order|limit"));
}

/* Parses what follows SELECT, up to any set operation or ORDER BY. */
static void
parse_select(SqlParser *p, SqlTerm *term)
{
	if (p->dialect->has_distinct_on && take(p, "distinct on ("))
	{
		sql_parse_expressions(p, &term->distinct_on);
		sql_expect(p, ")");
	}
	else if (take(p, "distinct"))
		term->compares_rows = true;
	else if (!(at(p, "all ,|all .|all from|all as") && is_identifier(p, p->token)))
		take(p, "all");
	if (!has_no_items(p))
		term->items = sql_parse_items(p);
	if (p->dialect->has_select_into && at(p, "into"))
		parse_into(p);
	if (take(p, "from"))
		term->from = sql_parse_from_list(p);
	if (take(p, "where"))
		add(p, &term->conditions, sql_parse_expression(p));
	if (take(p, "group by"))
	{
		take(p, "all|distinct");
		sql_parse_groups(p, &term->groups);
	}
	if (take(p, "having"))
		add(p, &term->conditions, sql_parse_expression(p));
	if (take(p, "window"))
		parse_windows(p, &term->windows);
}

/* Fills in the term as "SELECT * FROM table", which is what "TABLE table" means. */
static void
select_all(SqlParser *p, SqlTerm *term, SqlFrom *table)
{
	SqlItem *item = NEW(p->work, SqlItem);

	item->expr = NEW(p->work, SqlExpr);
	item->expr->shape = SHAPE_STAR;
	item->expr->span = table->name.span;
	add(p, &term->items, item);
	add(p, &term->from, table);
}

/* Builds the query "SELECT * FROM name", without consuming any token. */
SqlQuery *
sql_query_of_table(SqlParser *p, SqlName name)
{
	SqlQuery *query = NEW(p->work, SqlQuery);
	SqlTerm *term = NEW(p->work, SqlTerm);
	SqlFrom *table = NEW(p->work, SqlFrom);

	table->name = name;
	select_all(p, term, table);
	add(p, &query->terms, term);
	return query;
}

static void
parse_term(SqlParser *p, SqlTerm *term)
{
	term->span = (SqlSpan){p->sql + p->token->start, p->token->end - p->token->start};
	if (take(p, "select"))
		parse_select(p, term);
	else if (take(p, "table"))
		select_all(p, term, sql_parse_table(p));
	else if (take(p, "values"))
	{
		term->kind = TERM_VALUES;
		sql_parse_expressions(p, &term->items);
	}
	else if (is_character(p->token, '('))
	{
		term->kind = TERM_QUERY;
		term->query = sql_parse_subquery(p);
	}
	else
		sql_expected(p, "a query");
}

/* Parses what follows FOR UPDATE or FOR SHARE.  Taking row locks counts as a side effect. */
static void
parse_locking(SqlParser *p)
{
	p->tree.has_side_effects = true;
	if (take(p, "of"))
	{
		do
			sql_parse_name(p);
		while (take(p, ","));
	}
	take(p, "nowait|skip locked");
}

/* Parses LIMIT, OFFSET, FETCH and locking clauses, in any order. */
static void
parse_limits(SqlParser *p, SqlQuery *query)
{
	for (;;)
	{
		if (take(p, "limit all|for read only"))
			continue;
		if (take(p, "limit|offset"))
		{
			add(p, &query->limits, sql_parse_expression(p));
			take(p, "row|rows");
		}
		else if (take(p, "fetch first|fetch next"))
		{
			if (!at(p, "row|rows"))
				add(p, &query->limits, sql_parse_expression(p));
			sql_expect(p, "row|rows");
			sql_expect(p, "only|with ties");
		}
		else if (p->dialect->has_row_locking &&
				 take(p, "for update|for no key update|for share|for key share"))
			parse_locking(p);
		else
			return;
	}
}

/* Parses the rest of a query whose WITH clause has been parsed. */
SqlQuery *
sql_parse_query_after(SqlParser *p, SqlWith with)
{
	SqlQuery *query = NEW(p->work, SqlQuery);
	SqlTerm *term = NEW(p->work, SqlTerm);

	query->with = with;
	for (;;)
	{
		parse_term(p, term);
		add(p, &query->terms, term);
		if (!take(p, "union all"))
		{
			if (!take(p, "union|intersect|except"))
				break;
			take(p, "all|distinct");
			query->compares_rows = true;
		}
		term = NEW(p->work, SqlTerm);
		term->is_corresponding = take(p, "corresponding");
		if (term->is_corresponding && take(p, "by"))
			term->corresponding = sql_parse_column_list(p);
	}

	/* In some dialects, ORDER BY after a query in parentheses is part of that query. */
	if (p->dialect->sorts_inside_parentheses && query->terms.count == 1 &&
		term->kind == TERM_QUERY && with.ctes.count == 0)
		query = term->query;
	if (take(p, "order by"))
		sql_parse_sort_keys(p, &query->order);
	if (p->token->kind == TOKEN_WORD)
		parse_limits(p, query);
	return query;
}

SqlQuery *
sql_parse_query(SqlParser *p)
{
	return sql_parse_query_after(p, sql_parse_with(p));
}

/* Parses a query with the parentheses around it. */
SqlQuery *
sql_parse_subquery(SqlParser *p)
{
	SqlQuery *query;

	sql_expect(p, "(");
	query = sql_parse_query(p);
	sql_expect(p, ")");
	return query;
}
