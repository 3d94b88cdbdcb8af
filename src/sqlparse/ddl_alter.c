/*
 * ddl_alter.c
 *		Reads the changes of an ALTER statement.
 */
#include "postgres.h"

#include "sqlparse/ddl_reader.h"

/* The actions on a table, and on a column, that change nothing that others can depend on. */
#define HARMLESS_TABLE_ACTIONS                                                                     \
	"alter constraint|cluster on|disable|enable|execute|force row|no force row|"                   \
	"options|owner to|replica identity|reset|set (|set access method|set authorization|"           \
	"set logged|set properties|set tablespace|set unlogged|set without|validate constraint|refresh"
#define HARMLESS_COLUMN_ACTIONS                                                                    \
	"add generated|options|reset|restart|set (|set cache|set compression|set cycle|set generated|" \
	"set increment|set maxvalue|set minvalue|set no|set start|set statistics|set storage"

/* Kinds of object that the catalog does not hold, and that only some actions can harm. */
#define OTHER_OBJECTS                                                                              \
	"collation|conversion|database|domain|event trigger|extension|foreign data wrapper|group|"     \
	"language|large object|operator|procedural language|publication|role|sequence|server|"         \
	"statistics|subscription|system|tablespace|text search|type|user"
#define HARMFUL_OTHER_ACTIONS                                                                      \
	"rename|drop|alter|update|search_path|set schema|set not null|set table|owned by none"

static DdlChange *
add_for_part(DdlReader *r, DdlAction action, DdlObject object, NamePath table, const char *part)
{
	DdlChange *change = ddl_add(r, action, object, table);

	change->part = part;
	return change;
}

/* Parses a column's name.  Returns NULL for a field inside a column, after adding DDL_UNREAD. */
static const char *
parse_column_name(DdlReader *r)
{
	const char *name = sql_parse_identifier(&r->parser)->text;

	if (!is_character(r->parser.token, '.'))
		return name;
	ddl_add_unread(r, "A change of a field inside a column is not judged.");
	return NULL;
}

/* Parses RENAME TO or SET SCHEMA, and returns whether one came next. */
static bool
parse_new_name(DdlReader *r, const DdlChange *subject)
{
	SqlParser *p = &r->parser;
	bool is_move = at(p, "set schema");
	DdlChange *rename;
	NamePath name;

	if (!take(p, "rename to|set schema"))
		return false;
	name = ddl_parse_name(p, p->dialect->name_parts - (is_move ? 1 : 0));
	rename = ddl_add(r, DDL_RENAME, subject->object, subject->name);
	*rename = *subject;
	rename->new_name = is_move ? NULL : name.parts[name.length - 1];
	rename->new_space = (NamePath){name.length - (is_move ? 0 : 1), name.parts};
	return true;
}

/* Parses what follows RENAME, for a column or a constraint. */
static void
parse_rename_part(DdlReader *r, NamePath table)
{
	SqlParser *p = &r->parser;
	DdlObject object = take(p, "constraint") ? DDL_CONSTRAINT : DDL_COLUMN;
	const char *name;

	take(p, "column if exists|column");
	name = parse_column_name(r);
	if (name == NULL)
		return;
	sql_expect(p, "to");
	add_for_part(r, DDL_RENAME, object, table, name)->new_name = sql_parse_identifier(p)->text;
}

static void
parse_drop_part(DdlReader *r, NamePath table)
{
	SqlParser *p = &r->parser;
	DdlObject object = take(p, "constraint") ? DDL_CONSTRAINT : DDL_COLUMN;
	bool is_conditional;
	const char *name;
	DdlChange *drop;

	take(p, "column");
	is_conditional = take(p, "if exists");
	name = parse_column_name(r);
	if (name == NULL)
		return;
	drop = add_for_part(r, DDL_DROP, object, table, name);
	drop->is_conditional = is_conditional;
	drop->cascades = take(p, "cascade");
	take(p, "restrict");
}

static void
parse_alter_column(DdlReader *r, NamePath table)
{
	SqlParser *p = &r->parser;
	const char *name = parse_column_name(r);

	if (name == NULL)
		return;
	if (take(p, "set data type|type"))
		add_for_part(r, DDL_SET_TYPE, DDL_COLUMN, table, name)->type = ddl_parse_type(p);
	else if (take(p, "set not null"))
		add_for_part(r, DDL_SET_NOT_NULL, DDL_COLUMN, table, name);
	else if (take(p, "drop not null"))
		add_for_part(r, DDL_DROP_NOT_NULL, DDL_COLUMN, table, name);
	else if (take(p, "drop default|drop identity"))
		add_for_part(r, DDL_DROP, DDL_DEFAULT, table, name);
	else if (take(p, "drop expression"))
		add_for_part(r, DDL_DROP, DDL_EXPRESSION, table, name);
	else if (at(p, "set default|set expression"))
	{
		bool is_default = at(p, "set default");
		DdlChange *part =
			add_for_part(r, DDL_CREATE, is_default ? DDL_DEFAULT : DDL_EXPRESSION, table, name);
		const SqlToken *first = p->token + 2;

		ddl_skip_item(p);
		ddl_note_mentions(p, part, first);
		part->or_replace = true;
		part->holds_columns = !is_default;
	}
	else if (at(p, "set generated always"))
		ddl_add_unread(r, "What writes to the column may give it a value, which would be refused.");
	else if (!at(p, HARMLESS_COLUMN_ACTIONS))
		sql_expected(p, "a change of the column");
	ddl_skip_item(p);
}

static void
parse_table_action(DdlReader *r, NamePath table)
{
	SqlParser *p = &r->parser;

	if (at(p, "set properties"))
		ddl_skip_statement(p);
	else if (at(p, HARMLESS_TABLE_ACTIONS))
		ddl_skip_item(p);
	else if (at(p, "detach partition|inherit|no inherit|of|not of"))
		ddl_add_unread(r, "A change of a table's parent or type is not judged.");
	else if (take(p, "attach partition"))
	{
		ddl_add(r, DDL_ATTACH, DDL_TABLE, table)->source = ddl_parse_table_name(p);
		ddl_skip_item(p);
	}
	else if (take(p, "add column|add"))
		ddl_parse_element(r, table);
	else if (take(p, "drop"))
		parse_drop_part(r, table);
	else if (take(p, "rename"))
		parse_rename_part(r, table);
	else if (take(p, "alter column|alter"))
		parse_alter_column(r, table);
	else
		sql_expected(p, "a change of the table");
}

static void
parse_alter_relation(DdlReader *r, DdlObject object)
{
	SqlParser *p = &r->parser;
	DdlChange subject = {.action = DDL_RENAME, .object = object};

	take(p, "if exists");
	take(p, "only");
	subject.name = ddl_parse_table_name(p);
	take(p, "*");
	if (parse_new_name(r, &subject))
		return;
	do
		parse_table_action(r, subject.name);
	while (take(p, ","));
}

/* Parses the rest of an ALTER in which only a new name matters. */
static void
parse_new_name_or_skip(DdlReader *r, const DdlChange *subject)
{
	SqlParser *p = &r->parser;

	if (parse_new_name(r, subject))
		return;
	if (ddl_at_end(p))
		sql_expected(p, "a change");
	if (at(p, "set search_path|reset search_path|reset all"))
		ddl_add_unread(r, "A change of a routine's search path is not judged.");
	ddl_skip_statement(p);
}

/* Parses ALTER of a trigger, a policy or a rule.  A policy's new condition adds to the old one. */
static void
parse_alter_part(DdlReader *r, DdlObject object)
{
	SqlParser *p = &r->parser;
	DdlChange subject = {.action = DDL_RENAME, .object = object};
	const SqlToken *first;
	DdlChange *part;

	subject.part = sql_parse_identifier(p)->text;
	sql_expect(p, "on");
	subject.name = ddl_parse_table_name(p);
	if (parse_new_name(r, &subject))
		return;
	first = p->token;
	ddl_skip_statement(p);
	part = add_for_part(r, DDL_CREATE, object, subject.name, subject.part);
	part->holds_columns = true;
	ddl_note_mentions(p, part, first);
}

static void
parse_alter_other(DdlReader *r)
{
	SqlParser *p = &r->parser;

	while (!ddl_at_end(p) && !at(p, HARMFUL_OTHER_ACTIONS))
		p->token += p->token->to_closer + 1;
	if (!ddl_at_end(p))
		ddl_add_unread(r, "The catalog does not know what depends on this kind of object.");
}

void
ddl_parse_alter(DdlReader *r)
{
	SqlParser *p = &r->parser;
	DdlChange subject = {.action = DDL_RENAME};

	if (take(p, DDL_TABLE_WORDS))
		parse_alter_relation(r, DDL_TABLE);
	else if (take(p, DDL_VIEW_WORDS))
		parse_alter_relation(r, DDL_VIEW);
	else if (take(p, DDL_ROUTINE_WORDS))
	{
		subject.object = DDL_ROUTINE;
		subject.name = ddl_parse_table_name(p);
		ddl_parse_parameters(p, &subject);
		parse_new_name_or_skip(r, &subject);
	}
	else if (take(p, "schema"))
	{
		subject.object = DDL_SCHEMA;
		subject.name = ddl_parse_name(p, p->dialect->name_parts - 1);
		parse_new_name_or_skip(r, &subject);
	}
	else if (take(p, "index if exists|index"))
	{
		subject.object = DDL_INDEX;
		subject.name = ddl_parse_table_name(p);
		parse_new_name_or_skip(r, &subject);
	}
	else if (take(p, "trigger"))
		parse_alter_part(r, DDL_TRIGGER);
	else if (take(p, "policy"))
		parse_alter_part(r, DDL_POLICY);
	else if (take(p, "rule"))
		parse_alter_part(r, DDL_RULE);
	else if (take(p, "default privileges"))
		ddl_skip_statement(p);
	else if (take(p, OTHER_OBJECTS))
		parse_alter_other(r);
	else
		sql_expected(p, "a kind of object, such as TABLE");
}
