/*
 * parse_copy.c
 *		Parses COPY, which moves rows between a table and a file, a program or the client.
 *
 * COPY ... TO can write a file or run a program, so it never counts as only reading.
 */
#include "postgres.h"

#include "sqlparse/parser.h"

/* Parses what follows "COPY (". */
static SqlStatement *
parse_copied_statement(SqlParser *p)
{
	SqlStatement *statement = sql_parse_query_or_change(p);

	sql_expect(p, ") to");
	if (statement->kind == STATEMENT_QUERY)
		statement->kind = STATEMENT_OTHER;
	return statement;
}

/* Parses what follows the table in COPY t (a, b) TO, as SELECT a, b FROM t. */
static SqlQuery *
parse_copied_columns(SqlParser *p, const SqlFrom *table)
{
	SqlQuery *query = sql_query_of_table(p, table->name);

	if (take(p, "("))
	{
		((SqlTerm *) query->terms.items[0])->items = sql_parse_items(p);
		sql_expect(p, ")");
	}
	sql_expect(p, "to");
	return query;
}

static SqlStatement *
parse_copied_table(SqlParser *p)
{
	SqlStatement *copy = NEW(p->work, SqlStatement);
	SqlFrom *table;

	take(p, "binary");
	table = sql_parse_table(p);
	if (sql_match(sql_find(p->token, "from|to"), "to"))
	{
		copy->kind = STATEMENT_OTHER;
		copy->query = parse_copied_columns(p, table);
		return copy;
	}
	copy->kind = STATEMENT_INSERT;
	copy->target = table;
	copy->loads_rows = true;
	copy->columns = sql_parse_column_list(p);
	sql_expect(p, "from");
	return copy;
}

/* Parses what follows COPY. */
SqlStatement *
sql_parse_copy(SqlParser *p)
{
	SqlStatement *copy = take(p, "(") ? parse_copied_statement(p) : parse_copied_table(p);

	/* The file and the options do not affect lineage. */
	p->token = sql_find(p->token, "where");
	if (copy->loads_rows && take(p, "where"))
		add(p, &copy->conditions, sql_parse_expression(p));
	return copy;
}
