/*
 * parse_create.c
 *		Parses CREATE TABLE, CREATE VIEW and CREATE MATERIALIZED VIEW.
 */
#include "postgres.h"

#include "sqlparse/parser.h"

/* Skips a column's type, default and constraints, none of which affect lineage. */
static void
skip_to_next_element(SqlParser *p)
{
	int angles = 0; /* how many < are open, as in MAP<k, v> */

	while (!is_character(p->token, ')') && (angles > 0 || !is_character(p->token, ',')))
	{
		if (p->dialect->has_angle_bracket_types)
			angles += at(p, "array <|map <") - (angles > 0 && is_character(p->token, '>'));
		p->tree.has_unread_names |= at(p, "references");
		/* Step over one token, or over a pair of brackets and their contents. */
		p->token += p->token->to_closer + 1;
	}
}

/*
 * Parses the list after the table's name, from after its opening parenthesis.  The list
 * has column definitions, constraints and LIKE, or just the column names of CREATE ...
 * AS.
 */
static void
parse_elements(SqlParser *p, SqlStatement *create)
{
	if (p->dialect->has_empty_column_lists && take(p, ")"))
		return;
	do
	{
		SqlItem *item = NEW(p->work, SqlItem);

		if (take(p, "like"))
			item->like = sql_parse_table(p)->name;
		else if (!at_optional(p, p->dialect->table_constraints))
		{
			item->name = sql_parse_identifier(p);
			add(p, &create->columns, item->name);
		}
		if (item->name != NULL || item->like.parts.count > 0)
			add(p, &create->definitions, item);
		skip_to_next_element(p);
	} while (take(p, ","));
	sql_expect(p, ")");
}

/* Skips the options before AS.  Those of all dialects are accepted, in any order. */
static void
parse_options(SqlParser *p)
{
	for (;;)
	{
		if (take(p, "comment"))
			sql_expect_string(p);
		else if (take(p, "grace period"))
			sql_parse_expression(p);
		else if (take(p, "using|tablespace|server"))
			sql_parse_identifier(p);
		else if (take(p, "partition of|of"))
		{
			p->tree.has_unread_names = true;
			sql_parse_name(p);
			sql_skip_parentheses(p);
		}
		else if (at(p, "with (|inherits (|options (|to ("))
		{
			p->tree.has_unread_names |= at(p, "inherits");
			p->token = after_brackets(p->token + 1);
		}
		else if (take(p, "partition by range|partition by list|partition by hash|for values in|"
						 "for values from|for values with"))
			sql_skip_parentheses(p);
		else if (!take(p, "security definer|security invoker|when stale inline|when stale fail|"
						  "without oids|on commit drop|on commit delete rows|"
						  "on commit preserve rows|default"))
			return;
	}
}

/* Rewrites the query q of CREATE RECURSIVE VIEW v (a) as WITH RECURSIVE v (a) AS (q) TABLE v. */
static SqlQuery *
make_recursive(SqlParser *p, const SqlStatement *create)
{
	const SqlName *view = &create->target->name;
	SqlCte *cte = NEW(p->work, SqlCte);
	SqlName name = {.span = view->span};
	SqlQuery *query;

	cte->name = view->parts.items[view->parts.count - 1];
	cte->column_aliases = create->columns;
	cte->span = view->span;
	cte->body = NEW(p->work, SqlStatement);
	cte->body->query = create->query;
	add(p, &name.parts, cte->name);
	query = sql_query_of_table(p, name);
	query->with.is_recursive = true;
	add(p, &query->with.ctes, cte);
	return query;
}

/*
 * Parses what follows CREATE.  Returns NULL if it creates neither a table nor a view, or
 * does so with AS EXECUTE; the caller then skips the rest.
 */
SqlStatement *
sql_parse_create(SqlParser *p)
{
	SqlStatement *create = NEW(p->work, SqlStatement);
	bool is_recursive;

	create->or_replace = take(p, "or replace");
	take(p, "global|local");
	create->is_temporary = take(p, "temporary|temp");
	take(p, "unlogged|foreign");
	is_recursive = take(p, "recursive");
	if (take(p, "table"))
		create->kind = STATEMENT_CREATE_TABLE;
	else if (take(p, "view"))
		create->kind = STATEMENT_CREATE_VIEW;
	else if (take(p, "materialized view"))
		create->kind = STATEMENT_CREATE_MATERIALIZED_VIEW;
	else
		return NULL;
	create->if_not_exists = take(p, "if not exists");
	create->target = sql_parse_table(p);
	if (take(p, "("))
		parse_elements(p, create);
	else if (p->dialect->create_clauses != NULL && !at(p, p->dialect->create_clauses))
		sql_expect(p, "as");
	parse_options(p);
	if (create->kind == STATEMENT_CREATE_TABLE && !at(p, "as"))
		return create;
	if (at(p, "as execute"))
		return NULL;
	sql_expect(p, "as");
	create->query = sql_parse_query(p);
	if (is_recursive)
		create->query = make_recursive(p, create);
	take(p, "with data|with no data|with check option|with local check option|"
			"with cascaded check option");
	return create;
}
