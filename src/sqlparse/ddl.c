/*
 * ddl.c
 *		Decides what kind of statement of a migration a text is, and reads DROP, SET and DO.
 *
 * This parser is separate from the one in parse_*.c, which keeps only what moves data.
 */
#include "postgres.h"

#include "sqlparse/ddl_reader.h"

/* The first words of statements that change no table, view or routine. */
#define HARMLESS_VERBS                                                                             \
	"analyse|analyze|checkpoint|close|cluster|comment on|deallocate|deny|describe|grant|"          \
	"import foreign schema|listen|load|lock|notify|reassign owned|refresh materialized view|"      \
	"reindex|release|revoke|savepoint|security label|show|start transaction|truncate|unlisten|"    \
	"vacuum"

#define TRANSACTION_MODES "isolation|read|deferrable|not deferrable"

static void
parse_drop_list(DdlReader *r, DdlObject object)
{
	SqlParser *p = &r->parser;
	bool is_conditional = take(p, "if exists");
	int first = r->changes.count;
	bool cascades;

	do
	{
		int max_parts = p->dialect->name_parts - (object == DDL_SCHEMA ? 1 : 0);
		DdlChange *drop = ddl_add(r, DDL_DROP, object, ddl_parse_name(p, max_parts));

		drop->is_conditional = is_conditional;
		if (object == DDL_ROUTINE)
			ddl_parse_parameters(p, drop);
	} while (take(p, ","));
	cascades = take(p, "cascade");
	take(p, "restrict");
	for (int i = first; i < r->changes.count; i++)
		((DdlChange *) r->changes.items[i])->cascades = cascades;
}

/* Parses DROP of a trigger, a policy or a rule. */
static void
parse_drop_on_table(DdlReader *r, DdlObject object)
{
	SqlParser *p = &r->parser;
	DdlChange *drop = ddl_add(r, DDL_DROP, object, EMPTY_PATH);

	drop->is_conditional = take(p, "if exists");
	drop->part = sql_parse_identifier(p)->text;
	sql_expect(p, "on");
	drop->name = ddl_parse_table_name(p);
	take(p, "cascade|restrict");
}

static void
parse_drop(DdlReader *r)
{
	SqlParser *p = &r->parser;

	if (take(p, DDL_TABLE_WORDS))
		parse_drop_list(r, DDL_TABLE);
	else if (take(p, DDL_VIEW_WORDS))
		parse_drop_list(r, DDL_VIEW);
	else if (take(p, DDL_ROUTINE_WORDS))
		parse_drop_list(r, DDL_ROUTINE);
	else if (take(p, "schema"))
		parse_drop_list(r, DDL_SCHEMA);
	else if (take(p, "index concurrently|index"))
		parse_drop_list(r, DDL_INDEX);
	else if (take(p, "trigger"))
		parse_drop_on_table(r, DDL_TRIGGER);
	else if (take(p, "policy"))
		parse_drop_on_table(r, DDL_POLICY);
	else if (take(p, "rule"))
		parse_drop_on_table(r, DDL_RULE);
	else if (take(p, "statistics|event trigger"))
		ddl_skip_statement(p);
	else
		ddl_add_unread(r, "The catalog does not know what depends on this kind of object.");
}

/* Parses a list of schemas, each of which is a name or a string. */
static void
parse_schemas(SqlParser *p, DdlChange *set)
{
	do
	{
		const char *schema =
			p->token->kind == TOKEN_STRING ? ddl_parse_string(p) : sql_parse_identifier(p)->text;

		add(p, &set->names, unconstify(char *, schema));
	} while (take(p, ","));
}

/* Refuses to turn standard_conforming_strings off, since that moves the ends of later strings. */
static void
check_string_setting(SqlParser *p)
{
	const SqlToken *name = p->token;

	if (is_label(name) && pg_strcasecmp(name->symbol->text, "standard_conforming_strings") == 0 &&
		!sql_match(name + 1, "= on|to on|= true|to true|= default|to default"))
		sql_expected(p, "a setting that does not change how strings are read");
}

static void
parse_set(DdlReader *r)
{
	SqlParser *p = &r->parser;
	bool is_local = take(p, "local");
	DdlChange *set;

	take(p, "session");
	check_string_setting(p);
	if (is_label(p->token) && pg_strcasecmp(p->token->symbol->text, "search_path") == 0)
	{
		p->token++;
		sql_expect(p, "to|=");
	}
	else if (!take(p, "schema"))
	{
		ddl_skip_statement(p);
		return;
	}
	set = ddl_add(r, DDL_SET_SEARCH_PATH, DDL_SCHEMA, EMPTY_PATH);
	set->is_temporary = is_local;
	if (!take(p, "default"))
		parse_schemas(p, set);
}

/* Parses the arguments of set_config, with which pg_dump sets the search path. */
static void
parse_set_config(DdlReader *r)
{
	SqlParser *p = &r->parser;
	SqlParser inner = *p;
	const char *setting = ddl_parse_string(p);
	DdlChange *set;

	if (pg_strcasecmp(setting, "search_path") != 0)
	{
		ddl_add(r, DDL_RUN, DDL_TABLE, EMPTY_PATH);
		ddl_skip_statement(p);
		return;
	}
	set = ddl_add(r, DDL_SET_SEARCH_PATH, DDL_SCHEMA, EMPTY_PATH);
	sql_expect(p, ",");
	inner.sql = ddl_parse_string(p);
	inner.token = sql_tokenize(p->work, inner.sql);
	if (inner.token->kind == TOKEN_END)
		add(p, &set->names, pstrdup(""));
	else
		parse_schemas(&inner, set);
	if (inner.token->kind != TOKEN_END)
		sql_expected(&inner, "the end of the search path");
	set->is_temporary = at(p, ", true");
	sql_expect(p, ", true )|, false )");
}

/*
 * Reads the DDL in a block of PL/pgSQL, and returns whether the block only adds things.  No other
 * change can be judged, because we do not know which of its statements will run.
 */
static bool
block_only_adds(DdlReader *r, const char *block)
{
	DdlReader inner = {.parser = r->parser};
	SqlParser *p = &inner.parser;

	p->sql = block;
	for (p->token = sql_tokenize(p->work, block); p->token->kind != TOKEN_END;)
	{
		const SqlToken *next = p->token + 1;

		if (at(p, "drop|execute|call|perform|rollback|search_path|set_config|set schema") ||
			(at(p, "do") && !sql_match(next, "nothing|update")))
			return false;
		if (take(p, "create"))
			ddl_parse_create(&inner);
		else if (take(p, "alter"))
			ddl_parse_alter(&inner);
		else
			p->token = next;
	}
	for (int i = 0; i < inner.changes.count; i++)
	{
		DdlChange *change = inner.changes.items[i];
		bool adds = change->action == DDL_CREATE || change->action == DDL_COPY_COLUMNS ||
					change->action == DDL_ATTACH;

		if (!adds || change->or_replace || change->has_query || change->is_atomic)
			return false;
		change->is_conditional = true;
	}
	r->changes = inner.changes;
	return true;
}

static void
parse_do(DdlReader *r)
{
	SqlParser *p = &r->parser;

	take(p, "language plpgsql");
	if (p->token->kind == TOKEN_STRING)
	{
		const char *block = ddl_parse_string(p);

		take(p, "language plpgsql");
		if (ddl_at_end(p) && block_only_adds(r, block))
		{
			ddl_add(r, DDL_RUN, DDL_TABLE, EMPTY_PATH)->body = block;
			return;
		}
	}
	ddl_add_unread(r, "What this block changes is only known when it runs.");
}

static void
parse_statement(DdlReader *r)
{
	SqlParser *p = &r->parser;

	if (take(p, "create"))
		ddl_parse_create(r);
	else if (take(p, "alter"))
		ddl_parse_alter(r);
	else if (take(p, "drop"))
		parse_drop(r);
	else if (take(p, "set"))
		parse_set(r);
	else if (take(p, "select set_config (|select pg_catalog . set_config ("))
		parse_set_config(r);
	else if (take(p, "reset search_path|reset all|discard all"))
		ddl_add(r, DDL_SET_SEARCH_PATH, DDL_SCHEMA, EMPTY_PATH);
	else if (take(p, "use"))
		ddl_add(r, DDL_USE, DDL_SCHEMA, ddl_parse_name(p, p->dialect->name_parts - 1));
	else if (take(p, "commit work|commit transaction|commit|end work|end transaction|end"))
		ddl_add(r, DDL_COMMIT, DDL_SCHEMA, EMPTY_PATH);
	else if (take(p, "begin work|begin transaction|begin"))
	{
		if (at(p, TRANSACTION_MODES))
			ddl_skip_statement(p);
	}
	else if (p->dialect->has_do_blocks && take(p, "do"))
		parse_do(r);
	else if (at(p, "rollback|abort"))
		ddl_add_unread(r, "The statements that it undoes were judged as if they were kept.");
	else if (at(p, "call|execute|prepare|explain|declare|discard"))
		ddl_add_unread(r, "What this statement changes is only known when it runs.");
	else if (at(p, "select|with|insert|update|delete|merge|values|table|copy|("))
	{
		ddl_add(r, DDL_RUN, DDL_TABLE, EMPTY_PATH);
		ddl_skip_statement(p);
	}
	else if (take(p, HARMLESS_VERBS "|reset"))
		ddl_skip_statement(p);
	else
		sql_expected(p, "a statement");
}

PointerVector
ddl_read(const char *sql, const Dialect *dialect)
{
	SqlWorkspace work;
	DdlReader r = {.parser = {.work = &work, .dialect = dialect, .sql = sql}};

	workspace_init(&work, dialect);
	r.parser.token = sql_tokenize(&work, sql);
	parse_statement(&r);
	take(&r.parser, ";");
	if (r.parser.token->kind != TOKEN_END)
		sql_expected(&r.parser, "the end of the statement");
	return r.changes;
}
