/*
 * ddl_elements.c
 *		Parses what several kinds of DDL have in common: names, types, parameters, and the
 *		definitions of columns and constraints.
 *
 * The functions that other files call are described in ddl_reader.h.
 */
#include "postgres.h"

#include "sqlparse/ddl_reader.h"
#include "sqlparse/quoting.h"

/* Text that is skipped must not hide one of these, as it would after a missing semicolon. */
#define DESTRUCTIVE_WORDS                                                                          \
	"alter table|alter view|alter column|drop table|drop view|drop materialized|drop column|"      \
	"drop function|drop procedure|drop schema|rename to|rename column"

/* Types whose first word could be taken for the name of a parameter. */
#define TYPES_OF_SEVERAL_WORDS                                                                     \
	"double precision|character varying|char varying|bit varying|national character|"              \
	"time with|time without|timestamp with|timestamp without|interval year|interval month|"        \
	"interval day|interval hour|interval minute|interval second"

/* The words that may follow a column's default. */
#define COLUMN_CONSTRAINTS "check|constraint|generated|not null|primary key|references|unique"

DdlChange *
ddl_add(DdlReader *r, DdlAction action, DdlObject object, NamePath name)
{
	DdlChange *change = NEW(r->parser.work, DdlChange);

	*change = (DdlChange){.action = action, .object = object, .name = name};
	add(&r->parser, &r->changes, change);
	return change;
}

void
ddl_add_unread(DdlReader *r, const char *reason)
{
	ddl_add(r, DDL_UNREAD, DDL_TABLE, EMPTY_PATH)->reason = reason;
	while (!ddl_at_end(&r->parser))
		r->parser.token += r->parser.token->to_closer + 1;
}

bool
ddl_at_end(const SqlParser *p)
{
	return p->token->kind == TOKEN_END || is_character(p->token, ';');
}

static bool
at_end_of_item(const SqlParser *p)
{
	return ddl_at_end(p) || is_character(p->token, ',') || is_character(p->token, ')');
}

/* Steps over one token, or over a pair of brackets and their contents. */
static void
skip_token(SqlParser *p)
{
	if (at(p, DESTRUCTIVE_WORDS))
		sql_expected(p, "the end of the statement");
	p->token += p->token->to_closer + 1;
}

void
ddl_skip_statement(SqlParser *p)
{
	while (!ddl_at_end(p))
		skip_token(p);
}

void
ddl_skip_item(SqlParser *p)
{
	while (!at_end_of_item(p))
		skip_token(p);
}

NamePath
ddl_parse_name(SqlParser *p, int max_parts)
{
	const SqlToken *first = p->token;
	SqlName name = sql_parse_name(p);
	NamePath path = {name.parts.count, workspace_alloc(p->work, name.parts.count * sizeof(char *))};

	if (path.length > max_parts)
		sql_syntax_error(p->sql, p->sql + first->start, "the name has too many parts");
	for (int i = 0; i < path.length; i++)
		path.parts[i] = ((const SqlSymbol *) name.parts.items[i])->text;
	return path;
}

NamePath
ddl_parse_table_name(SqlParser *p)
{
	return ddl_parse_name(p, p->dialect->name_parts);
}

const char *
ddl_parse_type(SqlParser *p)
{
	const SqlToken *first = p->token;
	SqlSpan span;

	sql_parse_type(p);
	take(p, "% type");
	span = sql_span_from(p, first);
	return symbol_of_bytes(p->work, span.start, span.length)->text;
}

const char *
ddl_parse_used_type(SqlParser *p, DdlChange *change)
{
	const SqlToken *first = p->token;
	const char *type = ddl_parse_type(p);

	ddl_note_mentions(p, change, first);
	return type;
}

const char *
ddl_parse_string(SqlParser *p)
{
	const SqlToken *string = p->token;

	sql_expect_string(p);
	return sql_string_value(p->sql, p->sql + string->start, p->sql + string->end, string->escape);
}

void
ddl_note_mentions(SqlParser *p, DdlChange *change, const SqlToken *first)
{
	const SqlToken *end = p->token;

	for (p->token = first; p->token < end;)
	{
		DdlMention *mention;

		if (!is_identifier(p, p->token))
		{
			p->token++;
			continue;
		}
		mention = NEW(p->work, DdlMention);
		mention->name = ddl_parse_name(p, PG_INT32_MAX);
		mention->is_call = is_character(p->token, '(');
		add(p, &change->mentions, mention);
	}
	p->token = end;
}

/* Returns the DdlMentions of the calls from "first" up to the next token. */
static PointerVector
calls_since(SqlParser *p, const SqlToken *first)
{
	DdlChange all = {0};
	PointerVector calls = {0};

	ddl_note_mentions(p, &all, first);
	for (int i = 0; i < all.mentions.count; i++)
	{
		if (((const DdlMention *) all.mentions.items[i])->is_call)
			add(p, &calls, all.mentions.items[i]);
	}
	return calls;
}

static void
parse_parameter(SqlParser *p, DdlChange *routine)
{
	bool is_output = take(p, "out");
	const char *type;

	take(p, "in out|inout|in|variadic");
	if (is_label(p->token) && is_label(p->token + 1) && !at(p, TYPES_OF_SEVERAL_WORDS) &&
		!sql_match(p->token + 1, "default|array|order by"))
	{
		add(p, &routine->parameters, p->token++->symbol->text);
		is_output = take(p, "out") || is_output;
		take(p, "in out|inout|in|variadic");
	}
	type = ddl_parse_used_type(p, routine);
	if (!is_output)
		add(p, &routine->arguments, unconstify(char *, type));
	if (!is_output && at(p, "default|="))
		routine->optional_count++;
	ddl_skip_item(p);
}

void
ddl_parse_parameters(SqlParser *p, DdlChange *routine)
{
	if (!take(p, "("))
		return;
	routine->has_arguments = true;
	if (take(p, ")|* )"))
		return;
	do
		parse_parameter(p, routine);
	while (take(p, ","));
	sql_expect(p, ")");
}

void
ddl_parse_column_names(SqlParser *p, DdlChange *change)
{
	if (!take(p, "("))
		return;
	do
	{
		add(p, &change->names, sql_parse_identifier(p)->text);
		ddl_skip_item(p);
	} while (take(p, ","));
	sql_expect(p, ")");
}

/* Parses what follows REFERENCES. */
static void
parse_references(SqlParser *p, DdlChange *key)
{
	PointerVector columns;

	key->source = ddl_parse_table_name(p);
	if (!is_character(p->token, '('))
		return;
	columns = sql_parse_column_list(p);
	for (int i = 0; i < columns.count; i++)
		add(p, &key->names, ((SqlSymbol *) columns.items[i])->text);
}

static DdlChange *
add_constraint(DdlReader *r, NamePath table, const char *name)
{
	DdlChange *constraint = ddl_add(r, DDL_CREATE, DDL_CONSTRAINT, table);

	constraint->part = name;
	return constraint;
}

/* Parses what follows CHECK, and returns its calls. */
static PointerVector
parse_check(SqlParser *p)
{
	const SqlToken *first = p->token;

	sql_skip_parentheses(p);
	return calls_since(p, first);
}

/* Parses what follows DEFAULT in a column's definition.  It is a change only if it has calls. */
static void
parse_default(DdlReader *r, DdlChange *column)
{
	SqlParser *p = &r->parser;
	const SqlToken *first = p->token;
	PointerVector calls;

	while (!at_end_of_item(p) && !at(p, COLUMN_CONSTRAINTS))
		skip_token(p);
	column->has_default = true;
	calls = calls_since(p, first);
	if (calls.count > 0)
	{
		DdlChange *part = ddl_add(r, DDL_CREATE, DDL_DEFAULT, column->name);

		part->part = column->part;
		part->mentions = calls;
	}
}

static void
parse_constraint(DdlReader *r, NamePath table)
{
	SqlParser *p = &r->parser;
	DdlChange *constraint =
		add_constraint(r, table, take(p, "constraint") ? sql_parse_identifier(p)->text : NULL);

	if (take(p, "foreign key") && sql_skip_parentheses(p))
	{
		sql_expect(p, "references");
		parse_references(p, constraint);
	}
	else if (take(p, "check"))
		constraint->mentions = parse_check(p);
	else if (take(p, "primary key"))
	{
		constraint->is_primary_key = true;
		ddl_parse_column_names(p, constraint);
	}
	ddl_skip_item(p);
}

static void
parse_column(DdlReader *r, NamePath table)
{
	SqlParser *p = &r->parser;
	DdlChange *column = ddl_add(r, DDL_CREATE, DDL_COLUMN, table);
	const char *constraint_name = NULL;

	column->is_conditional = take(p, "if not exists");
	column->part = sql_parse_identifier(p)->text;
	column->has_default = at(p, "serial|smallserial|bigserial|serial2|serial4|serial8");
	column->type = ddl_parse_used_type(p, column);
	while (!at_end_of_item(p))
	{
		const SqlToken *first = p->token;

		if (take(p, "constraint"))
			constraint_name = sql_parse_identifier(p)->text;
		else if (take(p, "references"))
			parse_references(p, add_constraint(r, table, constraint_name));
		else if (take(p, "not null|primary key"))
			column->is_not_null = true;
		else if (take(p, "generated always as") && sql_skip_parentheses(p))
		{
			column->has_default = column->holds_columns = true;
			ddl_note_mentions(p, column, first + 3);
		}
		else if (take(p, "check"))
			add_constraint(r, table, constraint_name)->mentions = parse_check(p);
		else if (take(p, "by default|identity"))
			column->has_default = true;
		else if (take(p, "default"))
			parse_default(r, column);
		else if (!take(p, "set default") && !at_end_of_item(p)) /* as in ON DELETE SET DEFAULT */
			skip_token(p);
	}
}

void
ddl_parse_element(DdlReader *r, NamePath table)
{
	if (at_optional(&r->parser, r->parser.dialect->table_constraints))
		parse_constraint(r, table);
	else
		parse_column(r, table);
}
