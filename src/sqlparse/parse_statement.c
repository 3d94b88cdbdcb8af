/*
 * parse_statement.c
 *		The parser's entry point, which decides what kind of statement a text is.
 *
 * A user who may only read is allowed to run any statement of the kind STATEMENT_QUERY.  So
 * that kind is never a fallback: a statement gets it only if all of its text was examined and
 * cannot write.
 */
#include "postgres.h"

#include "sqlparse/parser.h"
#include "sqlparse/quoting.h"

/* The first words of statements that we recognize but take no lineage from. */
#define OTHER_VERBS                                                                                \
	"abort|alter|analyse|analyze|begin|call|checkpoint|close|cluster|comment|commit|copy|"         \
	"deallocate|declare|deny|discard|do|drop|end|execute|fetch|grant|import|listen|load|lock|"     \
	"move|notify|prepare|reassign|refresh|reindex|release|reset|revoke|rollback|savepoint|"        \
	"security|set|start|truncate|unlisten|use|vacuum"

/* Commands that give no lineage, but whose first words are followed by a table's name. */
#define TABLE_COMMANDS                                                                             \
	"alter table|alter view|alter materialized view|analyze|comment on table|comment on view|"     \
	"desc|describe|drop table|drop view|drop materialized view|refresh materialized view|"         \
	"show columns from|show columns in|show create table|show create view|"                        \
	"show create materialized view|show stats for|truncate table|truncate"

static SqlStatement *parse_statement(SqlParser *p);
static SqlStatement *parse_text(SqlParser *p, const char *sql);

/* Returns a statement that has nothing but its kind. */
static SqlStatement *
bare_statement(SqlParser *p, StatementKind kind)
{
	SqlStatement *statement = NEW(p->work, SqlStatement);

	statement->kind = kind;
	return statement;
}

/*
 * Skips the rest of a statement without parsing it.  CREATE FUNCTION and the like are skipped
 * to the end of the text, because a routine's body has semicolons.  Any brackets make the kind
 * STATEMENT_OTHER, because they could hide a query that we have not examined.
 */
static SqlStatement *
skip_statement(SqlParser *p, StatementKind kind)
{
	bool is_routine = kind == STATEMENT_OTHER && at(p, "function|procedure");

	while (p->token->kind != TOKEN_END && (is_routine || !is_character(p->token, ';')))
	{
		if (p->token->to_closer > 0)
			kind = STATEMENT_OTHER;
		p->token += p->token->to_closer + 1;
	}
	return bare_statement(p, kind);
}

/*
 * Parses a table's name.  The result is empty if no name comes next, or if it has too many
 * parts.
 */
static SqlName
parse_table_name_if_any(SqlParser *p)
{
	SqlName name = is_identifier(p, p->token) ? sql_parse_name(p) : (SqlName){0};

	return name.parts.count <= p->dialect->name_parts ? name : (SqlName){0};
}

/* Records the table of a command such as DROP or DESCRIBE, and any new name.  Consumes nothing. */
static void
note_subject(SqlParser *p)
{
	const SqlToken *first = p->token;

	if (!(at(p, "describe input|describe output") && is_label(first + 2)) &&
		take(p, TABLE_COMMANDS))
	{
		take(p, "if exists");
		if (!is_identifier(p, p->token))
			take(p, "only|concurrently");
		p->tree.subject = parse_table_name_if_any(p);
		if (sql_match(first, "alter") && take(p, "rename to"))
			p->tree.new_name = parse_table_name_if_any(p);
	}
	p->token = first;
}

/* Parses the options of EXPLAIN.  Returns whether they make it run the statement. */
static bool
parse_explain_options(SqlParser *p)
{
	bool is_run = take(p, "analyze|analyse");

	take(p, "verbose");
	if (sql_opens_query(p, p->token) || !is_character(p->token, '(') || !is_label(p->token + 1))
		return is_run;
	for (const SqlToken *end = after_brackets(p->token); p->token < end; p->token++)
	{
		if (is_label(p->token) && sql_word_in(p->token->symbol->text, "analyze|analyse") &&
			!sql_match(p->token + 1, "false|off"))
			is_run = true;
	}
	return is_run;
}

/* Parses what follows EXPLAIN.  With ANALYZE, the result is the explained statement itself. */
static SqlStatement *
parse_explain(SqlParser *p)
{
	bool is_run = parse_explain_options(p);
	bool may_write = at(p, "explain|execute");
	SqlStatement *statement;

	sql_enter_nesting(p);
	statement = parse_statement(p);
	sql_leave_nesting(p);
	if (is_run)
		return statement;
	p->into = NULL;
	p->tree.new_name = (SqlName){0};
	if (p->tree.planned == NULL)
		p->tree.planned = statement;

	/*
	 * In some dialects EXPLAIN of a write has effects: Trino can create the table while it
	 * plans CREATE TABLE AS.  There, only EXPLAIN of a query counts as read-only.
	 */
	may_write = may_write || (p->dialect->explain_may_write && statement->kind != STATEMENT_QUERY);
	return bare_statement(p, may_write ? STATEMENT_OTHER : STATEMENT_QUERY);
}

/* Parses the statement inside the string of EXECUTE IMMEDIATE, and returns it. */
static SqlStatement *
parse_execute_immediate(SqlParser *p)
{
	const SqlToken *string = p->token++;
	/* Only a U&'...' string has an escape character.  Skip its two-character prefix. */
	const char *quote = p->sql + string->start + (string->escape != '\0' ? 2 : 0);
	SqlParser outer;
	SqlStatement *statement;

	if (*quote != '\'')
		sql_syntax_error(p->sql, quote, "expected a string");
	if (take(p, "using"))
		sql_parse_expressions(p, NULL);
	outer = *p;
	sql_enter_nesting(p);
	statement = parse_text(p, sql_unquote(p->sql, quote, '\'', string->escape));
	sql_leave_nesting(p);
	p->sql = outer.sql;
	p->token = outer.token;
	return statement;
}

static SqlStatement *
parse_statement(SqlParser *p)
{
	SqlStatement *statement;

	if (at(p, "select|with|insert into|merge into|update|delete from|values|table|("))
		return sql_parse_query_or_change(p);
	if (take(p, "create"))
	{
		statement = sql_parse_create(p);
		return statement != NULL ? statement : skip_statement(p, STATEMENT_OTHER);
	}
	if (take(p, "explain"))
		return parse_explain(p);
	if (p->dialect->has_execute_immediate && at(p, "execute immediate") &&
		p->token[2].kind == TOKEN_STRING)
	{
		p->token += 2;
		return parse_execute_immediate(p);
	}
	if (p->dialect->has_show_stats && at(p, "show stats for ("))
	{
		/* The server plans this query, so we must see whether it calls a table function. */
		p->token += 3;
		p->tree.planned = bare_statement(p, STATEMENT_QUERY);
		p->tree.planned->query = sql_parse_subquery(p);
		return bare_statement(p, STATEMENT_QUERY);
	}
	note_subject(p);
	if (take_optional(p, p->dialect->describe_verbs))
	{
		if (!is_label(p->token))
			sql_expected(p, "a name");
		return skip_statement(p, STATEMENT_QUERY);
	}
	if (!at(p, OTHER_VERBS))
		sql_expected(p, "a statement");
	p->token++;
	return skip_statement(p, STATEMENT_OTHER);
}

/* Tokenizes and parses a text, which must hold exactly one statement. */
static SqlStatement *
parse_text(SqlParser *p, const char *sql)
{
	SqlStatement *statement;

	p->sql = sql;
	p->token = sql_tokenize(p->work, sql);
	statement = parse_statement(p);
	p->tree.length = p->token->start;
	while (take(p, ";"))
		;
	if (p->token->kind != TOKEN_END)
		sql_expected(p, is_character(p->token - 1, ';') ? "only one statement"
														: "the end of the statement");
	return statement;
}

SqlTree
sql_parse(SqlWorkspace *work, const char *sql)
{
	SqlParser p = {.work = work, .dialect = work->dialect};
	SqlStatement *statement = parse_text(&p, sql);

	/* SELECT INTO is another spelling of CREATE TABLE AS. */
	if (p.into != NULL && statement->kind == STATEMENT_QUERY)
	{
		statement->kind = STATEMENT_CREATE_TABLE;
		statement->target = p.into;
		statement->is_temporary = p.is_into_temporary;
	}
	Assert(p.depth == 0);
	p.tree.statement = statement;
	return p.tree;
}
