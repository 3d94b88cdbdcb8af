/*
 * parse_change.c
 *		Parses INSERT, UPDATE, DELETE and MERGE.
 */
#include "postgres.h"

#include "sqlparse/parser.h"

#define OVERRIDING "overriding system value|overriding user value"

/* Parses the table to be written, with its alias. */
static void
parse_target(SqlParser *p, SqlStatement *change, StatementKind kind)
{
	change->kind = kind;
	change->target = sql_parse_table(p);
	if (p->dialect->has_table_branches && take(p, "@"))
		sql_parse_identifier(p); /* the name of a branch of the table */
	if (take(p, "as") || (kind != STATEMENT_INSERT && !at(p, "set") && is_identifier(p, p->token)))
		change->target->alias = sql_parse_identifier(p);
}

/* Parses a column to be assigned, with any fields and subscripts after it. */
static void
parse_assigned_column(SqlParser *p, SqlAssignment *assignment)
{
	add(p, &assignment->columns, sql_parse_identifier(p));
	while (p->dialect->has_partial_assignments && at(p, ".|["))
	{
		assignment->is_partial = true;
		if (take(p, "."))
		{
			sql_parse_label(p);
			continue;
		}
		do
		{
			p->token++;
			if (!at(p, ":|]"))
				add(p, &assignment->subscripts, sql_parse_expression(p));
		} while (at(p, ":"));
		sql_expect(p, "]");
	}
}

/* Parses a list of columns to be assigned, after its opening parenthesis. */
static void
parse_assigned_columns(SqlParser *p, SqlAssignment *assignment)
{
	do
		parse_assigned_column(p, assignment);
	while (take(p, ","));
	sql_expect(p, ")");
}

static void
parse_assignments(SqlParser *p, SqlAction *action)
{
	sql_expect(p, "set");
	do
	{
		SqlAssignment *assignment = NEW(p->work, SqlAssignment);

		assignment->is_row = take(p, "(");
		if (assignment->is_row)
			parse_assigned_columns(p, assignment);
		else
			parse_assigned_column(p, assignment);
		sql_expect(p, "=");
		assignment->value = sql_parse_expression(p);
		add(p, &action->assignments, assignment);
	} while (take(p, ","));
}

static SqlAction *
add_action(SqlParser *p, SqlStatement *change)
{
	SqlAction *action = NEW(p->work, SqlAction);

	add(p, &change->actions, action);
	return action;
}

static void
parse_where(SqlParser *p, PointerVector *conditions)
{
	if (take(p, "where current of"))
		sql_parse_identifier(p);
	else if (take(p, "where"))
		add(p, conditions, sql_parse_expression(p));
}

static void
parse_on_conflict(SqlParser *p, SqlAction *action)
{
	if (take(p, "on constraint"))
		sql_parse_identifier(p);
	else if (take(p, "("))
	{
		do
		{
			add(p, &action->keys, sql_parse_expression(p));
			if (is_identifier(p, p->token))
				sql_parse_name(p); /* an operator class */
		} while (take(p, ","));
		sql_expect(p, ")");
		parse_where(p, &action->keys);
	}
	if (take(p, "do nothing"))
		return;
	sql_expect(p, "do update");
	parse_assignments(p, action);
	parse_where(p, &action->conditions);
}

static void
parse_insert(SqlParser *p, SqlStatement *change)
{
	SqlAssignment listed = {0};

	parse_target(p, change, STATEMENT_INSERT);
	/* A parenthesis here opens either the list of columns or the query. */
	if (!sql_opens_query(p, p->token) && take(p, "("))
		parse_assigned_columns(p, &listed);
	change->columns = listed.columns;
	take(p, OVERRIDING);
	if (!take(p, "default values"))
		change->query = sql_parse_query(p);
	if (p->dialect->has_on_conflict && take(p, "on conflict"))
		parse_on_conflict(p, add_action(p, change));
}

/* Parses the INSERT of a MERGE, as one assignment of a row. */
static void
parse_merge_insert(SqlParser *p, SqlAction *action)
{
	SqlAssignment *assignment = NEW(p->work, SqlAssignment);

	if (take(p, "("))
		parse_assigned_columns(p, assignment);
	take(p, OVERRIDING);
	if (take(p, "default values"))
		return;
	sql_expect(p, "values (");
	assignment->is_row = true;
	assignment->is_partial = false;
	assignment->value = sql_begin_expression(p);
	assignment->value->shape = SHAPE_ROW;
	sql_parse_expressions(p, &assignment->value->elements);
	sql_end_expression(p, assignment->value);
	sql_expect(p, ")");
	add(p, &action->assignments, assignment);
}

static void
parse_merge(SqlParser *p, SqlStatement *change)
{
	parse_target(p, change, STATEMENT_MERGE);
	sql_expect(p, "using");
	add(p, &change->from, sql_parse_joins(p));
	sql_expect(p, "on");
	add(p, &change->conditions, sql_parse_expression(p));
	sql_expect(p, "when");
	do
	{
		SqlAction *action = add_action(p, change);

		if (take(p, "not matched by source"))
			action->names_only_target = true;
		else if (take(p, "not matched by target|not matched"))
			action->names_only_source = p->dialect->merge_insert_hides_target;
		else
			sql_expect(p, "matched|not matched");
		if (take(p, "and"))
			add(p, &action->conditions, sql_parse_expression(p));
		sql_expect(p, "then");
		if (take(p, "update"))
			parse_assignments(p, action);
		else if (take(p, "insert"))
			parse_merge_insert(p, action);
		else if (!take(p, "do nothing|delete"))
			sql_expected(p, "\"UPDATE\", \"INSERT\" or \"DELETE\"");
	} while (take(p, "when"));
}

/*
 * Parses a statement that changes rows.  Returns false, and consumes nothing, if none
 * comes next.
 */
static bool
parse_change(SqlParser *p, SqlStatement *change)
{
	if (take(p, "insert into"))
		parse_insert(p, change);
	else if (take(p, "merge into"))
		parse_merge(p, change);
	else if (take(p, "update"))
	{
		parse_target(p, change, STATEMENT_UPDATE);
		parse_assignments(p, add_action(p, change));
		if (p->dialect->has_update_from && take(p, "from"))
			change->from = sql_parse_from_list(p);
		parse_where(p, &change->conditions);
	}
	else if (take(p, "delete from"))
	{
		parse_target(p, change, STATEMENT_DELETE);
		if (p->dialect->has_delete_using && take(p, "using"))
			change->from = sql_parse_from_list(p);
		parse_where(p, &change->conditions);
	}
	else
		return false;
	if (p->dialect->has_returning && take(p, "returning"))
		change->returning = sql_parse_items(p);
	return true;
}

/* Parses a query or a statement that changes rows.  Either may start with WITH. */
SqlStatement *
sql_parse_query_or_change(SqlParser *p)
{
	SqlStatement *statement = NEW(p->work, SqlStatement);
	SqlWith with = sql_parse_with(p);

	if (parse_change(p, statement))
		statement->with = with;
	else
		statement->query = sql_parse_query_after(p, with);
	return statement;
}
