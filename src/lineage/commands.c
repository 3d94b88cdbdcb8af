/*
 * commands.c
 *		Statements that move no data, but change what the later statements of a script do.
 *
 * If we cannot tell what a default is set to, it becomes unknown.  The names that need it are then
 * reported as unresolved, and not placed in a wrong schema.
 */
#include "postgres.h"

#include "lineage/commands.h"
#include "sqlparse/parser.h"

/* Read names with a sign between them, up to the statement's end; or else return NIL. */
static List *
take_names(SqlParser *p, const char *sign, MemoryContext context)
{
	List *names = NIL;

	do
	{
		if (!is_label(p->token))
			return NIL;
		names = lappend(names, MemoryContextStrdup(context, p->token->symbol->text));
		p->token++;
	} while (take(p, sign));
	return p->token->kind == TOKEN_END || at(p, ";") ? names : NIL;
}

static NameDefaults
after_search_path(SqlParser *p, const char *catalog, MemoryContext context)
{
	List *schemas = take_names(p, ",", context);
	NameDefaults names = {.defaults.catalog = catalog};

	names.search_path = MemoryContextAlloc(context, list_length(schemas) * sizeof(char *));
	for (int i = 0; i < list_length(schemas); i++)
	{
		const char *schema = list_nth(schemas, i);

		if (!sql_word_in(schema, "$user|pg_temp|pg_catalog"))
			names.search_path[names.search_path_count++] = schema;
	}
	if (names.search_path_count > 0)
		names.defaults.schema = names.search_path[0];
	return names;
}

static NameDefaults
after_use(SqlParser *p, const char *catalog, MemoryContext context)
{
	List *parts = take_names(p, ".", context);

	if (list_length(parts) == 1)
		return (NameDefaults){.defaults = {catalog, linitial(parts)}};
	if (list_length(parts) == 2)
		return (NameDefaults){.defaults = {linitial(parts), lsecond(parts)}};
	return (NameDefaults){0};
}

/* Whether the statement calls set_config for the search path. */
static bool
configures_search_path(const SqlParser *p)
{
	for (const SqlToken *token = p->token; token->kind != TOKEN_END; token++)
	{
		if (sql_match(token, "set_config (") > 0 && strstr(p->sql, "search_path") != NULL)
			return true;
	}
	return false;
}

SqlCommand
command_read(const char *sql, const Dialect *dialect, NameDefaults *names, SqlDefaults initial,
			 MemoryContext context)
{
	const char *catalog = names->defaults.catalog;
	SqlWorkspace work;
	SqlParser p = {.work = &work, .dialect = dialect, .sql = sql};

	workspace_init(&work, dialect);
	p.token = sql_tokenize(&work, sql);
	if (at(&p, "alter"))
		return COMMAND_ALTER;
	if (at(&p, "truncate"))
		return COMMAND_TRUNCATE;
	if (at(&p, "rollback|abort"))
		return COMMAND_ROLLBACK;

	if (take(&p, "use"))
		*names = after_use(&p, catalog, context);
	else if (at(&p, "reset search_path|reset all|discard all"))
		*names = (NameDefaults){.defaults = {catalog, initial.schema}};
	else if (take(&p, "set session|set local|set"))
	{
		if (at(&p, "search_path to default|search_path = default"))
			*names = (NameDefaults){.defaults = {catalog, initial.schema}};
		else if (take(&p, "search_path to|search_path =|schema"))
			*names = after_search_path(&p, catalog, context);
	}
	else if (configures_search_path(&p))
		*names = (NameDefaults){.defaults.catalog = catalog};
	return COMMAND_OTHER;
}
