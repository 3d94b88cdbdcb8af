/*
 * cursor.c
 *		The parser's basic steps: matching the next tokens, and reading names.
 *
 * The functions that other files call are described in parser.h, as is the syntax of patterns.
 */
#include "postgres.h"

#include "sqlparse/parser.h"
#include "sqlparse/quoting.h"

int
sql_match(const SqlToken *token, const char *pattern)
{
	const SqlToken *next = token;

	if (token->symbol == NULL || token->kind == TOKEN_QUOTED_NAME)
		return 0;
	for (;; pattern++)
	{
		/* A token that cannot be a keyword is compared as "|", which matches nothing. */
		const char *c =
			next->symbol == NULL || next->kind == TOKEN_QUOTED_NAME ? "|" : next->symbol->text;

		for (; *c == *pattern && *c != '\0' && *c != '|'; c++)
			pattern++;
		if (*c == '\0' && (*pattern == '\0' || *pattern == '|'))
			return (int) (next - token) + 1;
		if (*c == '\0' && *pattern == ' ')
		{
			next++;
			continue;
		}

		/* This phrase does not match, so go on to the next one. */
		while (*pattern != '|')
		{
			if (*pattern++ == '\0')
				return 0;
		}
		next = token;
	}
}

const SqlToken *
sql_find(const SqlToken *token, const char *pattern)
{
	while (!is_statement_end(token) && !is_character(token, ')') && !is_character(token, ']') &&
		   !sql_match(token, pattern))
		token += token->to_closer + 1;
	return token;
}

char *
sql_token_string(const SqlParser *p, const SqlToken *string)
{
	Assert(string->kind == TOKEN_STRING);
	return sql_string_value(p->sql, p->sql + string->start, p->sql + string->end, string->escape);
}

void
sql_expected(const SqlParser *p, const char *what)
{
	sql_syntax_error(p->sql, p->sql + p->token->start, psprintf("expected %s", what));
}

void
sql_expect(SqlParser *p, const char *pattern)
{
	StringInfoData what;

	if (take(p, pattern))
		return;
	initStringInfo(&what);
	for (const char *c = pattern; *c != '\0'; c++)
	{
		if (*c == '|')
			appendStringInfoString(&what, "\" or \"");
		else
			appendStringInfoChar(&what, (char) pg_ascii_toupper(*c));
	}
	sql_expected(p, psprintf("\"%s\"", what.data));
}

void
sql_expect_string(SqlParser *p)
{
	if (p->token->kind != TOKEN_STRING)
		sql_expected(p, "a string");
	p->token++;
}

bool
sql_skip_parentheses(SqlParser *p)
{
	if (!is_character(p->token, '('))
		return false;
	p->token = after_brackets(p->token);
	return true;
}

void
sql_enter_nesting(SqlParser *p)
{
	check_stack_depth();
	if (++p->depth + p->token->depth > MAX_NESTING)
		workspace_limit_error("levels of nesting", MAX_NESTING);
}

void
sql_leave_nesting(SqlParser *p)
{
	Assert(p->depth > 0);
	p->depth--;
}

SqlSpan
sql_span_from(const SqlParser *p, const SqlToken *first)
{
	Assert(first < p->token);
	return (SqlSpan){p->sql + first->start, p->token[-1].end - first->start};
}

SqlSymbol *
sql_parse_identifier(SqlParser *p)
{
	if (!is_identifier(p, p->token))
		sql_expected(p, "a name");
	return p->token++->symbol;
}

SqlSymbol *
sql_parse_label(SqlParser *p)
{
	return p->dialect->has_reserved_labels && is_label(p->token) ? p->token++->symbol
																 : sql_parse_identifier(p);
}

SqlName
sql_parse_name(SqlParser *p)
{
	const SqlToken *first = p->token;
	SqlName name = {0};

	add(p, &name.parts, sql_parse_identifier(p));
	while (is_character(p->token, '.') && !is_character(p->token + 1, '*'))
	{
		p->token++;
		add(p, &name.parts, sql_parse_label(p));
	}
	name.span = sql_span_from(p, first);
	return name;
}

PointerVector
sql_parse_identifiers(SqlParser *p)
{
	PointerVector names = {0};

	do
		add(p, &names, sql_parse_identifier(p));
	while (take(p, ","));
	return names;
}

PointerVector
sql_parse_column_list(SqlParser *p)
{
	PointerVector names = {0};

	if (take(p, "("))
	{
		names = sql_parse_identifiers(p);
		sql_expect(p, ")");
	}
	return names;
}

/* Whether the next word starts a clause, in a dialect that does not reserve such words. */
static bool
at_unreserved_clause(const SqlParser *p)
{
	const SqlToken *next = p->token + 1;

	if (p->dialect->unreserved_clauses == NULL)
		return false;

	/* No alias is followed by a number, so this is LIMIT 10, OFFSET ? or the like. */
	if (next->kind == TOKEN_NUMBER || next->kind == TOKEN_PARAMETER)
		return true;
	return at(p, p->dialect->unreserved_clauses) ||
		   (at(p, "window") && is_label(next) && sql_match(next + 1, "as ("));
}

bool
sql_at_bare_alias(const SqlParser *p)
{
	return is_identifier(p, p->token) && p->token != p->not_alias && !at_unreserved_clause(p);
}

bool
sql_opens_query(const SqlParser *p, const SqlToken *token)
{
	if (!is_character(token, '('))
		return false;

	/* What follows inner parentheses tells "((SELECT 1) UNION ...)" from "((SELECT 1) + 1)". */
	for (token++; is_character(token, '('); token++)
	{
		if (!sql_match(after_brackets(token),
					   ")|union|intersect|except|order by|limit|offset|fetch|for"))
			return false;
	}
	if (sql_match(token, "table"))
		return !is_character(token + 1, '(');
	return sql_match(token, p->dialect->has_bare_values ? "select|with|values"
														: "select|with|values (") > 0;
}
