/*
 * parse_type.c
 *		The names of types, and the literals that start with one.
 */
#include "postgres.h"

#include "sqlparse/parser.h"

#define INTERVAL_FIELDS "year|month|day|hour|minute|second"
#define LONG_TYPE_NAMES                                                                            \
	"double precision|character varying|char varying|bit varying|nchar varying|"                   \
	"national character varying|national char varying|national character|national char"

static void
parse_interval_fields(Parser *p)
{
	if (!take(p, INTERVAL_FIELDS))
		return;
	sql_skip_parentheses(p);
	if (take(p, "to"))
	{
		sql_expect(p, INTERVAL_FIELDS);
		sql_skip_parentheses(p);
	}
}

/* Trino's older ARRAY<t> and MAP<k, v>. */
static void
parse_angled_types(Parser *p)
{
	sql_descend(p);
	do
		sql_parse_type(p);
	while (take(p, ","));
	sql_expect(p, ">");
	sql_ascend(p);
}

Symbol *
sql_parse_type(Parser *p)
{
	const Token *first = p->token;
	Symbol *label = first->symbol;

	if (take(p, "interval"))
		parse_interval_fields(p);
	else if (p->dialect->has_angle_bracket_types && take(p, "array <|map <"))
		parse_angled_types(p);
	else if (!take(p, LONG_TYPE_NAMES))
	{
		label = sql_parse_identifier(p);
		while (take(p, "."))
			label = sql_parse_label(p);
	}
	sql_skip_parentheses(p);
	take(p, "with time zone|without time zone");
	while (take(p, "array") || is_sign(p->token, '['))
	{
		if (is_sign(p->token, '['))
			p->token = after_brackets(p->token);
	}

	for (const TypeSynonym *synonym = p->dialect->type_synonyms;
		 synonym != NULL && synonym->written != NULL; synonym++)
	{
		if (sql_match(first, synonym->written))
			return symbol_of(p->work, synonym->internal);
	}
	return label;
}

static bool
at_typed_literal(const Parser *p)
{
	const Token *next = p->token + Max(1, sql_match(p->token, LONG_TYPE_NAMES));

	if (p->dialect->has_full_typed_literals)
	{
		if (is_sign(next, '.') && is_label(next + 1))
			next += 2;
		if (is_sign(next, '('))
			next = after_brackets(next);
		next += sql_match(next, "with time zone|without time zone");
	}
	return next->kind == TOKEN_STRING;
}

Symbol *
sql_parse_typed_literal(Parser *p)
{
	Symbol *label = p->token->symbol;
	bool is_interval = at(p, "interval");

	if (is_interval && p->dialect->has_signed_intervals && sql_match(p->token + 1, "+|-") &&
		p->token[2].kind == TOKEN_STRING)
		p->token += 2;
	else if (at_typed_literal(p))
		label = sql_parse_type(p);
	else
		return NULL;
	sql_expect_string(p);
	if (is_interval)
		parse_interval_fields(p);
	return label;
}
