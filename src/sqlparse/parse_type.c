/*
 * parse_type.c
 *		Parses the names of types, and literals that start with one, such as DATE '2020-01-31'.
 */
#include "postgres.h"

#include "sqlparse/parser.h"

#define INTERVAL_FIELDS "year|month|day|hour|minute|second"
#define LONG_TYPE_NAMES                                                                            \
	"double precision|character varying|char varying|bit varying|nchar varying|"                   \
	"national character varying|national char varying|national character|national char"

/* Parses the optional fields of an interval, such as DAY TO SECOND(3). */
static void
parse_interval_fields(SqlParser *p)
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

/* Parses what follows "ARRAY <" or "MAP <". */
static void
parse_angled_types(SqlParser *p)
{
	sql_enter_nesting(p);
	do
		sql_parse_type(p);
	while (take(p, ","));
	sql_expect(p, ">");
	sql_leave_nesting(p);
}

/* Parses a type.  Returns the name that a cast to this type gives an output column. */
SqlSymbol *
sql_parse_type(SqlParser *p)
{
	const SqlToken *first = p->token;
	SqlSymbol *label = first->symbol;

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
	while (take(p, "array") || is_character(p->token, '['))
	{
		if (is_character(p->token, '['))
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

/* Whether a type's name and then a string come next. */
static bool
at_typed_literal(const SqlParser *p)
{
	const SqlToken *next = p->token + Max(1, sql_match(p->token, LONG_TYPE_NAMES));

	if (p->dialect->has_full_typed_literals)
	{
		if (is_character(next, '.') && is_label(next + 1))
			next += 2;
		if (is_character(next, '('))
			next = after_brackets(next);
		next += sql_match(next, "with time zone|without time zone");
	}
	return next->kind == TOKEN_STRING;
}

/*
 * Parses a typed literal, and returns the name that it gives an output column.  Returns NULL
 * if none comes next.
 */
SqlSymbol *
sql_parse_typed_literal(SqlParser *p)
{
	SqlSymbol *label = p->token->symbol;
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
