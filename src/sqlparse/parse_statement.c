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

/* Commands whose first words are followed by a list of tables. */
#define DROP_COMMANDS "drop table|drop view|drop materialized view|drop foreign table"
#define LIST_COMMANDS                                                                              \
	DROP_COMMANDS "|analyze|lock table|refresh materialized view|truncate table|truncate"

/* Commands that give no lineage, but whose first words are followed by a table's name. */
#define TABLE_COMMANDS                                                                             \
	"alter table|alter view|alter materialized view|comment on table|comment on view|"             \
	"desc|describe|show columns from|show columns in|show create table|show create view|"          \
	"show create materialized view|show stats for|" LIST_COMMANDS

static SqlStatement *parse_statement(SqlParser *p);
static SqlStatement *parse_text(SqlParser *p, const char *sql, const SqlToken *tokens);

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

/* Records the tables of a command such as DROP or DESCRIBE, and any new name.  Consumes nothing. */
static void
note_subjects(SqlParser *p)
{
	const SqlToken *first = p->token;
	bool is_list = at(p, LIST_COMMANDS);

	p->tree.drops = at(p, DROP_COMMANDS);
	p->tree.has_unread_names = !is_list;
	if (!(at(p, "describe input|describe output") && is_label(first + 2)) &&
		take(p, TABLE_COMMANDS))
	{
		take(p, "if exists");
		do
		{
			SqlName *name = NEW(p->work, SqlName);

			if (!is_identifier(p, p->token))
				take(p, "only|concurrently");
			*name = parse_table_name_if_any(p);
			if (name->parts.count > 0)
				add(p, &p->tree.subjects, name);
			else
				p->tree.has_unread_names = true;
		} while (is_list && take(p, ",|* ,"));
		p->tree.has_unread_names |= is_character(p->token, '(');
		if (sql_match(first, "alter") && take(p, "rename to"))
			p->tree.new_name = parse_table_name_if_any(p);
	}
	p->token = first;
}

/* Whether CALL and a name with arguments come next. */
static bool
at_call(const SqlParser *p)
{
	const SqlToken *token = p->token + 1;

	if (!p->dialect->has_procedures || !at(p, "call") || !is_identifier(p, token))
		return false;
	while (is_character(token + 1, '.') && is_label(token + 2))
		token += 2;
	return is_character(token + 1, '(');
}

/* Parses what follows CALL.  It skips the arguments if one is a driver's placeholder. */
static SqlStatement *
parse_call(SqlParser *p)
{
	SqlStatement *statement = bare_statement(p, STATEMENT_OTHER);
	SqlExpr *call = sql_begin_expression(p);
	SqlName name = sql_parse_name(p);

	if (is_character(sql_find(p->token + 1, "?"), '?'))
	{
		sql_add_call(p, &name);
		sql_skip_parentheses(p);
	}
	else
		sql_parse_call(p, &name, call);
	call->shape = SHAPE_OTHER;
	add(p, &statement->conditions, sql_end_expression(p, call));
	return statement;
}

/* Parses what follows DO.  The block itself stays a text. */
static SqlStatement *
parse_do(SqlParser *p)
{
	p->tree.block_language = "plpgsql";
	p->tree.has_unread_names = true;
	while (!is_statement_end(p->token) || p->tree.block == NULL)
	{
		if (!take(p, "language"))
		{
			sql_expect_string(p);
			p->tree.block = sql_token_string(p, p->token - 1);
		}
		else if (p->token->kind == TOKEN_STRING)
			p->tree.block_language = sql_token_string(p, p->token++);
		else
			p->tree.block_language = sql_parse_identifier(p)->text;
	}
	return bare_statement(p, STATEMENT_OTHER);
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
	p->tree.drops = false;
	p->tree.block = p->tree.block_language = NULL;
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
	const char *text;
	SqlStatement *statement;

	if (*quote != '\'')
		sql_syntax_error(p->sql, quote, "expected a string");
	if (take(p, "using"))
		sql_parse_expressions(p, NULL);
	outer = *p;
	sql_enter_nesting(p);
	text = sql_unquote(p->sql, quote, '\'', string->escape);
	statement = parse_text(p, text, sql_tokenize(p->work, text));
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
		p->tree.has_unread_names |= statement == NULL;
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
	if (at_call(p) && take(p, "call"))
		return parse_call(p);
	if (p->dialect->has_copy && take(p, "copy"))
		return sql_parse_copy(p);
	if (p->dialect->has_do_blocks && take(p, "do"))
		return parse_do(p);
	note_subjects(p);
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

/* Parses the tokens of a text, which must hold exactly one statement. */
static SqlStatement *
parse_text(SqlParser *p, const char *sql, const SqlToken *tokens)
{
	SqlStatement *statement;

	p->sql = sql;
	p->token = tokens;
	statement = parse_statement(p);
	p->tree.length = p->token->start;
	while (take(p, ";"))
		;
	if (p->token->kind != TOKEN_END)
		sql_expected(p, is_character(p->token - 1, ';') ? "only one statement"
														: "the end of the statement");
	return statement;
}

static SqlTree
parse_tree(SqlParser p, const char *sql, const SqlToken *tokens)
{
	SqlStatement *statement = parse_text(&p, sql, tokens);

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

SqlTree
sql_parse(SqlWorkspace *work, const char *sql)
{
	return parse_tree((SqlParser){.work = work, .dialect = work->dialect}, sql,
					  sql_tokenize(work, sql));
}

/* Parses one statement of the body that another parser is reading, from a copy of its tokens. */
SqlTree
sql_parse_in_body(const SqlParser *body, const SqlToken *tokens)
{
	return parse_tree((SqlParser){.work = body->work, .dialect = body->dialect, .is_in_body = true},
					  body->sql, tokens);
}
