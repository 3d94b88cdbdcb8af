/*
 * parse_from.c
 *		Parses FROM: tables, subqueries, joins, PIVOT and their aliases.
 */
#include "postgres.h"

#include "sqlparse/parser.h"

#define JOIN_WORDS                                                                                 \
	"join|inner join|left join|right join|full join|left outer join|right outer join|"             \
	"full outer join"

/* Parses a table's name, without any alias. */
SqlFrom *
sql_parse_table(SqlParser *p)
{
	static const char *const numbers[MAX_TABLE_NAME_PARTS + 1] = {[2] = "two", "three", "four"};
	SqlFrom *table = NEW(p->work, SqlFrom);
	bool is_enclosed = p->dialect->has_table_inheritance && take(p, "only") && take(p, "(");
	const SqlToken *first = p->token;

	table->name = sql_parse_name(p);
	if (table->name.parts.count > p->dialect->name_parts)
		sql_syntax_error(
			p->sql, p->sql + first->start,
			psprintf("a table's name has at most %s parts", numbers[p->dialect->name_parts]));
	if (is_enclosed)
		sql_expect(p, ")");
	else if (p->dialect->has_table_inheritance)
		take(p, "*");
	return table;
}

/* Parses column aliases after their opening parenthesis.  Those of a function may have types. */
static void
parse_column_aliases(SqlParser *p, SqlFrom *from)
{
	do
	{
		add(p, &from->column_aliases, sql_parse_identifier(p));
		if (from->kind == FROM_FUNCTION && is_label(p->token))
		{
			sql_parse_type(p);
			if (take(p, "collate"))
				sql_parse_name(p);
		}
	} while (take(p, ","));
	sql_expect(p, ")");
}

/* Whether PIVOT comes next, rather than an alias of that name with a list of columns. */
static bool
at_pivot(const SqlParser *p)
{
	return p->dialect->has_pivot && at(p, "pivot (") &&
		   sql_match(sql_find(p->token + 2, "for"), "for");
}

/* Parses an alias and its column aliases, if there are any. */
void
sql_parse_alias(SqlParser *p, SqlFrom *from)
{
	const SqlToken *first = p->token + at(p, "as");

	if (from->kind == FROM_FUNCTION && take(p, "as ("))
		parse_column_aliases(p, from);
	else if (take(p, "as") || (sql_at_bare_alias(p) && !at_pivot(p)))
	{
		from->alias = sql_parse_identifier(p);
		if (take(p, "("))
			parse_column_aliases(p, from);
	}
	if (from->column_aliases.count > 0)
		from->span = sql_span_from(p, first);
}

/* Parses what follows "NEAREST ( FROM". */
static void
parse_nearest(SqlParser *p, SqlFrom *from)
{
	const SqlToken *outer = p->not_alias;

	from->kind = FROM_NEAREST;
	p->not_alias = sql_find(p->token + (p->token->to_closer + 1), "match");
	from->input = sql_parse_joins(p);
	p->not_alias = outer;
	if (take(p, "where"))
		add(p, &from->conditions, sql_parse_expression(p));
	sql_expect(p, "match");
	add(p, &from->conditions, sql_parse_expression(p));
	sql_expect(p, ")");
}

/* Parses "PIVOT (...)" and its alias. */
static SqlFrom *
parse_pivot(SqlParser *p, SqlFrom *input)
{
	SqlFrom *pivot = NEW(p->work, SqlFrom);

	pivot->kind = FROM_PIVOT;
	pivot->input = input;
	sql_expect(p, "pivot (");
	pivot->measures = sql_parse_items(p);
	sql_expect(p, "for");
	add(p, &pivot->conditions, sql_parse_position_operand(p));
	sql_expect(p, "in (");
	pivot->pivot_values = sql_parse_items(p);
	sql_expect(p, ")");
	if (take(p, "group by"))
	{
		take(p, "all|distinct");
		sql_parse_groups(p, &pivot->partition);
	}
	sql_expect(p, ")");
	sql_parse_alias(p, pivot);
	return pivot;
}

/* Parses a table, a subquery, a function or joins in parentheses, with its alias. */
static SqlFrom *
parse_primary(SqlParser *p)
{
	SqlFrom *from = NEW(p->work, SqlFrom);

	check_stack_depth();
	if (p->dialect->has_functions_in_from || at(p, "lateral ("))
		from->is_lateral = take(p, "lateral");
	if (sql_opens_query(p, p->token))
	{
		from->kind = FROM_QUERY;
		from->query = sql_parse_subquery(p);
	}
	else if (take(p, "("))
	{
		from->kind = FROM_JOINS;
		from->input = sql_parse_joins(p);
		sql_expect(p, ")");
	}
	else if (p->dialect->has_nearest_joins && take(p, "nearest ( from"))
		parse_nearest(p, from);
	else if (!sql_parse_from_function(p, from))
	{
		pfree(from);
		from = sql_parse_table(p);
		if (take(p, "for version as of|for timestamp as of"))
			add(p, &from->modifiers, sql_parse_expression(p));
	}
	sql_parse_alias(p, from);
	return from;
}

/* Parses one side of a join, with any MATCH_RECOGNIZE, PIVOT and TABLESAMPLE. */
static SqlFrom *
parse_relation(SqlParser *p)
{
	SqlFrom *from = parse_primary(p);
	int depth = p->depth;

	if (p->dialect->has_row_patterns && take(p, "match_recognize ("))
	{
		SqlFrom *pattern = NEW(p->work, SqlFrom);

		pattern->kind = FROM_PATTERN;
		pattern->input = from;
		sql_parse_match_recognize(p, pattern);
		sql_parse_alias(p, pattern);
		from = pattern;
	}
	while (at_pivot(p))
	{
		sql_enter_nesting(p);
		from = parse_pivot(p, from);
	}
	p->depth = depth;
	if (take(p, "tablesample"))
	{
		sql_parse_name(p);
		do
		{
			sql_expect(p, "(");
			sql_parse_expressions(p, &from->modifiers);
			sql_expect(p, ")");
		} while (p->dialect->has_repeatable_samples && take(p, "repeatable"));
	}
	return from;
}

/* Parses what follows "USING (". */
static void
parse_join_keys(SqlParser *p, SqlJoin *join)
{
	do
	{
		const SqlToken *first = p->token;
		SqlName *key = NEW(p->work, SqlName);

		add(p, &key->parts, sql_parse_identifier(p));
		key->span = sql_span_from(p, first);
		add(p, &join->keys, key);
	} while (take(p, ","));
	sql_expect(p, ")");
	if (p->dialect->has_using_aliases && take(p, "as"))
		join->keys_alias = sql_parse_identifier(p);
}

static bool
at_join(const SqlParser *p)
{
	return at(p, "join|inner|left|right|full|cross|natural");
}

/* Parses the chain of joins that follows "first".  Returns "first" if there is no join. */
static SqlFrom *
parse_joins_after(SqlParser *p, SqlFrom *first)
{
	SqlFrom *from;

	if (!at_join(p))
		return first;
	from = NEW(p->work, SqlFrom);
	from->kind = FROM_JOINS;
	from->input = first;
	while (at_join(p))
	{
		SqlJoin *join = NEW(p->work, SqlJoin);
		const SqlToken *words = p->token;
		bool is_cross = take(p, "cross join");

		if (!is_cross)
		{
			join->is_natural = take(p, "natural");
			if (!take(p, JOIN_WORDS))
				sql_expected(p, "\"JOIN\"");
		}
		join->span = sql_span_from(p, words);
		join->right = parse_relation(p);
		add(p, &from->joins, join);
		if (is_cross || join->is_natural)
			continue;
		if (at_join(p))
		{
			/* The right side is itself a join: a JOIN b JOIN c ON x ON y. */
			sql_enter_nesting(p);
			join->right = parse_joins_after(p, join->right);
			sql_leave_nesting(p);
		}
		if (take(p, "using ("))
			parse_join_keys(p, join);
		else
		{
			sql_expect(p, "on");
			join->condition = sql_parse_expression(p);
		}
	}
	return from;
}

/* Parses one item of a FROM list, with its joins. */
SqlFrom *
sql_parse_joins(SqlParser *p)
{
	return parse_joins_after(p, parse_relation(p));
}

PointerVector
sql_parse_from_list(SqlParser *p)
{
	PointerVector list = {0};

	do
		add(p, &list, sql_parse_joins(p));
	while (take(p, ","));
	return list;
}
