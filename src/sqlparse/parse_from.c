/*
 * parse_from.c
 *		FROM: tables, subqueries, joins and their aliases.
 */
#include "postgres.h"

#include "sqlparse/parser.h"

#define JOIN_WORDS                                                                                 \
	"join|inner join|left join|right join|full join|left outer join|right outer join|"             \
	"full outer join"

SqlFrom *
sql_parse_table(Parser *p)
{
	static const char *const numbers[MAX_TABLE_NAME_PARTS + 1] = {[2] = "two", "three", "four"};
	SqlFrom *table = NEW(p->work, SqlFrom);
	bool is_enclosed = p->dialect->has_table_inheritance && take(p, "only") && take(p, "(");
	const Token *first = p->token;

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

/* A function's alias in PostgreSQL may give each column a type. */
static void
parse_column_aliases(Parser *p, SqlFrom *from)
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

void
sql_parse_alias(Parser *p, SqlFrom *from)
{
	const Token *first = p->token + at(p, "as");

	if (from->kind == FROM_FUNCTION && take(p, "as ("))
		parse_column_aliases(p, from);
	else if (take(p, "as") || sql_at_bare_alias(p))
	{
		from->alias = sql_parse_identifier(p);
		if (take(p, "("))
			parse_column_aliases(p, from);
	}
	if (from->column_aliases.count > 0)
		from->span = sql_span_from(p, first);
}

static SqlFrom *
parse_primary(Parser *p)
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
	else if (!sql_parse_from_function(p, from))
	{
		pfree(from);
		from = sql_parse_table(p);
		if (take(p, "for version as of|for timestamp as of"))
			add(p, &from->samples, sql_parse_expression(p));
	}
	sql_parse_alias(p, from);
	return from;
}

static SqlFrom *
parse_relation(Parser *p)
{
	SqlFrom *from = parse_primary(p);

	if (p->dialect->has_row_patterns && take(p, "match_recognize ("))
	{
		SqlFrom *pattern = NEW(p->work, SqlFrom);

		pattern->kind = FROM_PATTERN;
		pattern->input = from;
		sql_parse_match_recognize(p, pattern);
		sql_parse_alias(p, pattern);
		from = pattern;
	}
	if (take(p, "tablesample"))
	{
		sql_parse_name(p);
		do
		{
			sql_expect(p, "(");
			sql_parse_expressions(p, &from->samples);
			sql_expect(p, ")");
		} while (p->dialect->has_repeatable_samples && take(p, "repeatable"));
	}
	return from;
}

static void
parse_join_keys(Parser *p, SqlJoin *join)
{
	do
	{
		const Token *first = p->token;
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
at_join(const Parser *p)
{
	return at(p, "join|inner|left|right|full|cross|natural");
}

static SqlFrom *
parse_joins_after(Parser *p, SqlFrom *first)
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
		const Token *words = p->token;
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
			/* a JOIN b JOIN c ON x ON y */
			sql_descend(p);
			join->right = parse_joins_after(p, join->right);
			sql_ascend(p);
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

SqlFrom *
sql_parse_joins(Parser *p)
{
	return parse_joins_after(p, parse_relation(p));
}

Vector
sql_parse_from_list(Parser *p)
{
	Vector list = {0};

	do
		add(p, &list, sql_parse_joins(p));
	while (take(p, ","));
	return list;
}
