/*
 * ddl_create.c
 *		Reads the changes of a CREATE statement.
 */
#include "postgres.h"

#include "sqlparse/ddl_reader.h"

/* Kinds of object whose creation changes nothing that exists. */
#define OTHER_OBJECTS                                                                              \
	"access method|branch|cast|catalog|collation|conversion|database|domain|"                      \
	"event trigger|extension|foreign data wrapper|group|language|operator|procedural language|"    \
	"publication|role|sequence|server|statistics|subscription|tablespace|text search|transform|"   \
	"trusted|type|user"

/* Whether the statement has AS outside any brackets. */
static bool
has_query(const SqlParser *p)
{
	for (SqlParser ahead = *p; !ddl_at_end(&ahead); ahead.token += ahead.token->to_closer + 1)
	{
		if (at(&ahead, "as"))
			return true;
	}
	return false;
}

static DdlChange *
parse_copied_table(DdlReader *r, NamePath table)
{
	DdlChange *copy = ddl_add(r, DDL_COPY_COLUMNS, DDL_TABLE, table);

	copy->source = ddl_parse_table_name(&r->parser);
	return copy;
}

/* Parses what follows the name in a CREATE TABLE without a query. */
static void
parse_table_definition(DdlReader *r, NamePath table)
{
	SqlParser *p = &r->parser;

	if (take(p, "partition of|of"))
		parse_copied_table(r, table);
	else if (!take(p, "( )"))
	{
		sql_expect(p, "(");
		do
		{
			if (take(p, "like"))
				parse_copied_table(r, table);
			else
				ddl_parse_element(r, table);
			ddl_skip_item(p);
		} while (take(p, ","));
		sql_expect(p, ")");
	}
	if (take(p, "inherits ("))
	{
		do
			parse_copied_table(r, table)->inherits = true;
		while (take(p, ","));
		sql_expect(p, ")");
	}
}

static DdlChange *
parse_relation(DdlReader *r, DdlObject object)
{
	SqlParser *p = &r->parser;
	bool is_conditional = take(p, "if not exists");
	DdlChange *create = ddl_add(r, DDL_CREATE, object, ddl_parse_table_name(p));

	create->is_conditional = is_conditional;
	create->has_query = object == DDL_VIEW || has_query(p);
	if (!create->has_query)
		parse_table_definition(r, create->name);
	ddl_skip_statement(p);
	return create;
}

/* Parses a body that is not a string.  It may have semicolons, and lasts to the end of the text. */
static void
parse_atomic_body(SqlParser *p, DdlChange *routine)
{
	const SqlToken *first = p->token;
	SqlSpan span;

	while (p->token->kind != TOKEN_END)
		p->token++;
	span = sql_span_from(p, first);
	routine->body = pnstrdup(span.start, span.length);
	routine->is_atomic = true;
}

static DdlChange *
parse_routine(DdlReader *r)
{
	SqlParser *p = &r->parser;
	DdlChange *routine = ddl_add(r, DDL_CREATE, DDL_ROUTINE, ddl_parse_table_name(p));

	ddl_parse_parameters(p, routine);
	if (!routine->has_arguments)
		sql_expect(p, "(");
	routine->language = "sql";
	while (!ddl_at_end(p))
	{
		if (take(p, "returns trigger"))
			routine->returns_trigger = true;
		else if (take(p, "returns table"))
			ddl_parse_column_names(p, routine);
		else if (!at(p, "returns null") && take(p, "returns setof|returns"))
			ddl_parse_used_type(p, routine);
		else if (take(p, "language"))
			routine->language = p->token->kind == TOKEN_STRING ? ddl_parse_string(p)
															   : sql_parse_identifier(p)->text;
		else if (take(p, "as"))
			routine->body = ddl_parse_string(p);
		else if (at(p, "begin|return"))
			parse_atomic_body(p, routine);
		else if (at(p, "drop|alter"))
			sql_expected(p, "the end of the statement");
		else
			p->token += p->token->to_closer + 1;
	}
	if (routine->body == NULL)
		sql_expected(p, "the routine's body");
	return routine;
}

/* An aggregate is a routine without code of its own. */
static DdlChange *
parse_aggregate(DdlReader *r)
{
	SqlParser *p = &r->parser;
	DdlChange *aggregate = ddl_add(r, DDL_CREATE, DDL_ROUTINE, ddl_parse_table_name(p));

	ddl_parse_parameters(p, aggregate);
	aggregate->language = "internal";
	aggregate->body = "";
	ddl_skip_statement(p);
	return aggregate;
}

/* Parses an index, a trigger, a policy or a rule, whose table follows the word "preposition". */
static DdlChange *
parse_part(DdlReader *r, DdlObject object, const char *preposition)
{
	SqlParser *p = &r->parser;
	DdlChange *part = ddl_add(r, DDL_CREATE, object, EMPTY_PATH);
	const SqlToken *first;

	take(p, "concurrently");
	part->is_conditional = take(p, "if not exists");
	if (object != DDL_INDEX || !at(p, "on"))
		part->part = sql_parse_identifier(p)->text;
	first = p->token;
	while (!ddl_at_end(p) && !at(p, preposition))
		p->token += p->token->to_closer + 1;
	sql_expect(p, preposition);
	take(p, "only");
	part->name = ddl_parse_table_name(p);
	ddl_skip_statement(p);
	ddl_note_mentions(p, part, first);
	part->holds_columns = object != DDL_INDEX;
	return part;
}

static DdlChange *
parse_schema(DdlReader *r)
{
	SqlParser *p = &r->parser;
	DdlChange *schema;

	take(p, "if not exists");
	take(p, "authorization");
	schema = ddl_add(r, DDL_CREATE, DDL_SCHEMA, ddl_parse_name(p, p->dialect->name_parts - 1));
	if (take(p, "authorization"))
		take(p, "user|role");
	while (!ddl_at_end(p) && !at(p, "create|drop|alter"))
		p->token += p->token->to_closer + 1;
	if (!ddl_at_end(p))
		ddl_add_unread(r, "The statements inside CREATE SCHEMA are not read.");
	return schema;
}

void
ddl_parse_create(DdlReader *r)
{
	SqlParser *p = &r->parser;
	bool or_replace = take(p, "or replace");
	bool is_temporary = take(p, "global temporary|global temp|local temporary|local temp|"
								"temporary|temp");
	DdlChange *create;

	take(p, "unlogged|recursive|unique|constraint|default");
	if (take(p, DDL_TABLE_WORDS))
		create = parse_relation(r, DDL_TABLE);
	else if (take(p, DDL_VIEW_WORDS))
		create = parse_relation(r, DDL_VIEW);
	else if (take(p, "function|procedure"))
		create = parse_routine(r);
	else if (take(p, "aggregate"))
		create = parse_aggregate(r);
	else if (take(p, "index"))
		create = parse_part(r, DDL_INDEX, "on");
	else if (take(p, "trigger"))
		create = parse_part(r, DDL_TRIGGER, "on");
	else if (take(p, "policy"))
		create = parse_part(r, DDL_POLICY, "on");
	else if (take(p, "rule"))
		create = parse_part(r, DDL_RULE, "to");
	else if (take(p, "schema"))
		create = parse_schema(r);
	else
	{
		if (!take(p, OTHER_OBJECTS))
			sql_expected(p, "a kind of object, such as TABLE");
		ddl_skip_statement(p);
		return;
	}
	create->or_replace = or_replace;
	create->is_temporary = is_temporary;
}
