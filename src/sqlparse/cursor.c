/*
 * cursor.c
 *		Looking at the next tokens, and reading names from them.
 */
#include "postgres.h"

#include "sqlparse/parser.h"

int
sql_match(const Token *token, const char *pattern)
{
	const Token *next = token;

	if (token->symbol == NULL || token->kind == TOKEN_QUOTED_NAME)
		return 0;
	for (;; pattern++)
	{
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
		while (*pattern != '|')
		{
			if (*pattern++ == '\0')
				return 0;
		}
		next = token;
	}
}

void
sql_expected(const Parser *p, const char *what)
{
	sql_syntax_error(p->sql, p->sql + p->token->start, psprintf("expected %s", what));
}

void
sql_expect(Parser *p, const char *pattern)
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
sql_expect_string(Parser *p)
{
	if (p->token->kind != TOKEN_STRING)
		sql_expected(p, "a string");
	p->token++;
}

bool
sql_skip_parentheses(Parser *p)
{
	if (!is_sign(p->token, '('))
		return false;
	p->token = after_brackets(p->token);
	return true;
}

void
sql_descend(Parser *p)
{
	check_stack_depth();
	if (++p->depth + p->token->depth > MAX_NESTING)
		workspace_refuse("levels of nesting", MAX_NESTING);
}

void
sql_ascend(Parser *p)
{
	p->depth--;
}

Span
sql_span_from(const Parser *p, const Token *first)
{
	return (Span){p->sql + first->start, p->token[-1].end - first->start};
}

Symbol *
sql_parse_identifier(Parser *p)
{
	if (!is_identifier(p, p->token))
		sql_expected(p, "a name");
	return p->token++->symbol;
}

Symbol *
sql_parse_label(Parser *p)
{
	return p->dialect->has_reserved_labels && is_label(p->token) ? p->token++->symbol
																 : sql_parse_identifier(p);
}

SqlName
sql_parse_name(Parser *p)
{
	const Token *first = p->token;
	SqlName name = {0};

	add(p, &name.parts, sql_parse_identifier(p));
	while (is_sign(p->token, '.') && !is_sign(p->token + 1, '*'))
	{
		p->token++;
		add(p, &name.parts, sql_parse_label(p));
	}
	name.span = sql_span_from(p, first);
	return name;
}

Vector
sql_parse_identifiers(Parser *p)
{
	Vector names = {0};

	do
		add(p, &names, sql_parse_identifier(p));
	while (take(p, ","));
	return names;
}

Vector
sql_parse_column_list(Parser *p)
{
	Vector names = {0};

	if (take(p, "("))
	{
		names = sql_parse_identifiers(p);
		sql_expect(p, ")");
	}
	return names;
}

/* Whether the next word starts a clause, in a dialect that does not reserve such words. */
static bool
at_unreserved_clause(const Parser *p)
{
	const Token *next = p->token + 1;

	if (p->dialect->unreserved_clauses == NULL)
		return false;
	if (next->kind == TOKEN_NUMBER || next->kind == TOKEN_PARAMETER)
		return true;
	return at(p, p->dialect->unreserved_clauses) ||
		   (at(p, "window") && is_label(next) && sql_match(next + 1, "as ("));
}

bool
sql_at_bare_alias(const Parser *p)
{
	return is_identifier(p, p->token) && !at_unreserved_clause(p);
}

/* Tells "((SELECT 1) UNION ...)" from "((SELECT 1) + 1)" and "((SELECT 1) a JOIN ...)". */
bool
sql_opens_query(const Parser *p, const Token *token)
{
	if (!is_sign(token, '('))
		return false;
	for (token++; is_sign(token, '('); token++)
	{
		if (!sql_match(after_brackets(token),
					   ")|union|intersect|except|order by|limit|offset|fetch|for"))
			return false;
	}
	if (sql_match(token, "table"))
		return !is_sign(token + 1, '(');
	return sql_match(token, p->dialect->has_bare_values ? "select|with|values"
														: "select|with|values (") > 0;
}
