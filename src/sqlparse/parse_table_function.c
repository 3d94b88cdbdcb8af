/*
 * parse_table_function.c
 *		Parses functions in FROM: UNNEST, JSON_TABLE, XMLTABLE, TABLE(f(...)), ROWS FROM and
 *		plain calls.
 */
#include "postgres.h"

#include "sqlparse/parser.h"

/* Parses the COLUMNS of JSON_TABLE or XMLTABLE.  Nested columns go in the same flat list. */
static void
parse_document_columns(SqlParser *p, SqlFrom *from)
{
	check_stack_depth();
	do
	{
		if (at(p, "nested") &&
			(sql_match(p->token + 1, "path") || p->token[1].kind == TOKEN_STRING))
		{
			take(p, "nested path|nested");
			sql_expect_string(p);
			sql_parse_document_clauses(p);
			sql_expect(p, "columns (");
			parse_document_columns(p, from);
			sql_expect(p, ")");
			continue;
		}
		add(p, &from->columns, sql_parse_identifier(p));
		if (!take(p, "for ordinality"))
			sql_parse_type(p);
		sql_parse_document_clauses(p);
	} while (take(p, ","));
}

/*
 * Parses JSON_TABLE or XMLTABLE after its opening parenthesis.  Every expression inside it
 * becomes part of one argument.
 */
static void
parse_document_table(SqlParser *p, SqlFrom *from)
{
	SqlExpr *arguments = sql_begin_expression(p);
	bool is_enclosed;

	if (take(p, "xmlnamespaces") && sql_skip_parentheses(p))
		sql_expect(p, ",");
	do
	{
		sql_parse_expression(p);
		sql_parse_document_clauses(p);
	} while (take(p, ","));
	sql_expect(p, "columns");
	is_enclosed = take(p, "(");
	parse_document_columns(p, from);
	if (is_enclosed)
		sql_expect(p, ")");
	if (take(p, "plan default|plan"))
		sql_skip_parentheses(p);
	sql_parse_document_clauses(p);
	sql_expect(p, ")");
	add(p, &from->arguments, sql_end_expression(p, arguments));
}

/* Parses a table function's argument after the word TABLE. */
static SqlFrom *
parse_table_argument(SqlParser *p)
{
	SqlFrom *table;

	if (sql_opens_query(p, p->token))
	{
		table = NEW(p->work, SqlFrom);
		table->kind = FROM_QUERY;
		table->query = sql_parse_subquery(p);
	}
	else
	{
		sql_expect(p, "(");
		table = sql_parse_table(p);
		sql_expect(p, ")");
	}
	sql_parse_alias(p, table);
	if (take(p, "partition by") && !take(p, "( )"))
		add(p, &table->partition, sql_parse_expression(p));
	take(p, "prune when empty|keep when empty");
	if (take(p, "order by"))
	{
		if (take(p, "("))
		{
			sql_parse_sort_keys(p, &table->order);
			sql_expect(p, ")");
		}
		else
		{
			add(p, &table->order, sql_parse_expression(p));
			take(p, "asc|desc");
			take(p, "nulls first|nulls last");
		}
	}
	return table;
}

/* Parses what follows "DESCRIPTOR (". */
static void
parse_descriptor(SqlParser *p, SqlFrom *from)
{
	do
	{
		add(p, &from->columns, sql_parse_identifier(p));
		if (is_label(p->token))
			sql_parse_type(p);
	} while (take(p, ","));
	sql_expect(p, ")");
}

/* Whether this is a table function whose result resolve_function.c can work out. */
static bool
is_built_in(const SqlName *name)
{
	SqlSymbol *const *parts = (SqlSymbol *const *) name->parts.items;
	int count = name->parts.count;

	return sql_word_in(parts[count - 1]->text, "exclude_columns|sequence") &&
		   (count == 1 || (count == 3 && strcmp(parts[0]->text, "system") == 0 &&
						   strcmp(parts[1]->text, "builtin") == 0));
}

/* Parses what follows "TABLE (". */
static void
parse_table_function(SqlParser *p, SqlFrom *from)
{
	from->kind = FROM_TABLE_FUNCTION;
	from->name = sql_parse_name(p);
	from->is_built_in = is_built_in(&from->name);
	p->tree.calls_table_function |= !from->is_built_in;
	sql_expect(p, "(");
	if (!at(p, ")"))
	{
		do
		{
			if (is_label(p->token) && sql_match(p->token + 1, "=>"))
				p->token += 2;
			if (take(p, "table"))
				add(p, &from->tables, parse_table_argument(p));
			else if (take(p, "descriptor ("))
				parse_descriptor(p, from);
			else
				add(p, &from->arguments, sql_parse_expression(p));
		} while (take(p, ","));
	}
	if (take(p, "copartition"))
	{
		while (sql_skip_parentheses(p) && take(p, ","))
			;
	}
	sql_expect(p, ") )");
}

/* Parses what follows "ROWS FROM (".  Each call is treated like one argument of UNNEST. */
static void
parse_rows_from(SqlParser *p, SqlFrom *from)
{
	from->kind = FROM_UNNEST;
	do
	{
		add(p, &from->arguments, sql_parse_expression(p));
		if (take(p, "as"))
			sql_skip_parentheses(p);
	} while (take(p, ","));
	sql_expect(p, ")");
}

/* Whether the next item of FROM is a call, rather than a table's name. */
static bool
at_function_call(const SqlParser *p)
{
	const SqlToken *token = p->token;

	while (is_label(token) && is_character(token + 1, '.'))
		token += 2;
	if (at(p, "current_date|current_timestamp|current_user|current_schema|session_user|user"))
		return true;
	return is_label(token) && is_character(token + 1, '(') && !at(p, "only");
}

/* Parses a function into "from".  Returns false, and consumes nothing, if none comes next. */
bool
sql_parse_from_function(SqlParser *p, SqlFrom *from)
{
	const SqlToken *first = p->token;

	from->kind = FROM_FUNCTION;
	if (take(p, "unnest ("))
	{
		from->kind = FROM_UNNEST;
		add(p, &from->name.parts, first->symbol);
		sql_parse_expressions(p, &from->arguments);
		sql_expect(p, ")");
	}
	else if (take(p, p->dialect->has_xml_functions ? "json_table (|xmltable (" : "json_table ("))
	{
		add(p, &from->name.parts, first->symbol);
		parse_document_table(p, from);
	}
	else if (p->dialect->has_table_functions && take(p, "table ("))
		parse_table_function(p, from);
	else if (p->dialect->has_functions_in_from && take(p, "rows from ("))
		parse_rows_from(p, from);
	else if (p->dialect->has_functions_in_from && at_function_call(p))
	{
		SqlExpr *call = sql_parse_expression(p);

		add(p, &from->arguments, call);
		add(p, &from->name.parts, call->label != NULL ? call->label : first->symbol);
	}
	else
		return false;
	from->has_ordinality = take(p, "with ordinality");
	return true;
}
