/*
 * body_plpgsql.c
 *		Parses a body in PL/pgSQL.
 *
 * The steps are a flat list, so the start of a branch or a loop, such as "IF a THEN", is read like
 * a statement of its own, and nothing recurses.  As in the server, an expression is whatever stands
 * before the next THEN, LOOP or semicolon outside brackets.
 */
#include "postgres.h"

#include "sqlparse/body_parser.h"

/* Common types that cannot be tables, so that the session need not be asked about them. */
#define BUILT_IN_TYPES                                                                             \
	"bigint|bool|boolean|bytea|char|character|date|decimal|double|float|int|int2|int4|int8|"       \
	"integer|interval|json|jsonb|name|numeric|oid|real|regclass|smallint|text|time|timestamp|"     \
	"timestamptz|uuid|varchar"

/* The blocks and CASE statements that are open.  In a block, WHEN starts an exception handler. */
typedef struct OpenBlocks
{
	bool is_case[MAX_NESTING];
	int count;
} OpenBlocks;

/* Parses a word, which need only be unreserved in PL/pgSQL, or a parameter such as $1. */
static SqlSymbol *
parse_word(SqlParser *p)
{
	const SqlToken *token = p->token;

	if (!is_label(token) && token->kind != TOKEN_PARAMETER)
		sql_expected(p, "a name");
	p->token++;
	return token->symbol != NULL
			   ? token->symbol
			   : symbol_of_bytes(p->work, p->sql + token->start, token->end - token->start);
}

static SqlName *
parse_name(SqlParser *p)
{
	const SqlToken *first = p->token;
	SqlName *name = NEW(p->work, SqlName);

	do
		add(p, &name->parts, parse_word(p));
	while (take(p, "."));
	name->span = sql_span_from(p, first);
	return name;
}

/* Parses the variables that a statement assigns to. */
static PointerVector
parse_targets(SqlParser *p)
{
	PointerVector targets = {0};

	do
		add(p, &targets, parse_name(p));
	while (take(p, ","));
	return targets;
}

/* Records that any variable from "first" to the last token consumed may get an unknown value. */
static void
note_set_elsewhere(BodyParser *b, const SqlToken *first)
{
	for (; first < b->p.token; first++)
	{
		if (is_label(first))
			add(&b->p, &b->set_elsewhere, first->symbol);
	}
}

/* Parses an expression that ends before the pattern, or else with the statement. */
static BodyStep *
parse_until(BodyParser *b, const char *pattern)
{
	return body_parse_expression(b, sql_find(b->p.token, pattern));
}

/* Parses what follows EXECUTE, up to a semicolon or LOOP. */
static void
parse_execute(BodyParser *b)
{
	SqlParser *p = &b->p;
	const SqlToken *first = p->token;

	parse_until(b, "into|using|loop");
	body_note_dynamic_sql(b, first, p->token);
	while (at(p, "into|using"))
	{
		first = p->token;
		if (take(p, "into strict|into"))
		{
			parse_targets(p);
			note_set_elsewhere(b, first);
		}
		else if (take(p, "using"))
			parse_until(b, "into|loop");
	}
}

/* Parses a query, or EXECUTE, before the pattern.  Returns a step without effect for EXECUTE. */
static BodyStep *
parse_query(BodyParser *b, const char *pattern)
{
	if (!take(&b->p, "execute"))
		return body_parse_statement(b, sql_find(b->p.token, pattern), NULL, NULL);
	parse_execute(b);
	return NEW(b->p.work, BodyStep);
}

/* Parses a SQL statement, with the INTO that may stand anywhere in it. */
static void
parse_sql(BodyParser *b)
{
	SqlParser *p = &b->p;
	const SqlToken *first = p->token;
	const SqlToken *end = sql_find(first, ";");
	const SqlToken *into = sql_find(first, "into");
	const SqlToken *into_end = NULL;
	PointerVector targets = {0};

	while (into > first && into < end && sql_match(into - 1, "insert|merge"))
		into = sql_find(into + 1, "into");
	if (into < end && !at(p, "import"))
	{
		p->token = into;
		take(p, "into strict|into");
		targets = parse_targets(p);
		into_end = p->token;
		p->token = first;
	}
	body_parse_statement(b, end, into_end != NULL ? into : NULL, into_end)->targets = targets;
}

/* Parses the values in parentheses for a cursor's parameters, if there are any. */
static void
parse_cursor_arguments(BodyParser *b)
{
	SqlParser *p = &b->p;

	if (!take(p, "("))
		return;
	do
	{
		if (is_label(p->token) && sql_match(p->token + 1, ":=|=>"))
			p->token += 2;
		parse_until(b, ",");
	} while (take(p, ","));
	sql_expect(p, ")");
}

/* Parses a variable's name and type, and adds the step that declares it. */
static void
parse_variable(BodyParser *b)
{
	SqlParser *p = &b->p;
	const SqlToken *first = p->token;
	SqlSymbol *variable = parse_word(p);
	BodyStepKind kind = take(p, "alias for") ? STEP_ALIAS : STEP_NAMED_TYPE;
	const SqlToken *type;
	const SqlName *name;
	BodyStep *step;

	take(p, "constant");
	type = p->token;
	name = parse_name(p);
	if (take(p, "% type"))
		kind = STEP_COLUMN_TYPE;
	else if (take(p, "% rowtype"))
		kind = STEP_ROW_TYPE;
	else if (kind != STEP_ALIAS && name->parts.count == 1 && sql_match(type, "record|refcursor"))
		kind = STEP_RECORD;
	else if (kind != STEP_ALIAS && name->parts.count == 1 && sql_match(type, BUILT_IN_TYPES))
		kind = STEP_VARIABLE;
	step = body_add_step(b, kind, first);
	step->variable = variable;
	step->name = *name;
	if (kind == STEP_ALIAS)
		note_set_elsewhere(b, first);
	p->token = sql_find(p->token, ",|:=|=|default");
}

/* Parses one declaration.  A cursor counts as a record that its query is assigned to. */
static void
parse_declaration(BodyParser *b)
{
	SqlParser *p = &b->p;
	const SqlToken *first = p->token;
	SqlName *name = parse_name(p);

	if (take(p, "cursor|scroll cursor|no scroll cursor"))
	{
		body_add_step(b, STEP_RECORD, first)->variable = name->parts.items[0];
		if (take(p, "("))
		{
			do
				parse_variable(b);
			while (take(p, ","));
			sql_expect(p, ")");
			note_set_elsewhere(b, first);
		}
		sql_expect(p, "for|is");
		add(p, &parse_query(b, ";")->targets, name);
	}
	else
	{
		p->token = first;
		parse_variable(b);
		if (take(p, ":=|=|default"))
			add(p, &parse_until(b, ";")->targets, name);
	}
	sql_expect(p, ";");
}

/* Parses what follows FOR, up to LOOP. */
static void
parse_for(BodyParser *b)
{
	SqlParser *p = &b->p;
	const SqlToken *first = p->token;
	PointerVector targets = parse_targets(p);

	note_set_elsewhere(b, first);
	sql_expect(p, "in");
	if (sql_match(sql_find(p->token, "..|loop"), ".."))
	{
		take(p, "reverse");
		do
			parse_until(b, "..|by|loop")->targets = targets;
		while (take(p, "..|by"));
	}
	else if (is_identifier(p, p->token) && !at(p, "execute|values") &&
			 sql_match(p->token + 1, "loop|("))
	{
		const SqlToken *cursor = p->token++;

		parse_cursor_arguments(b);
		body_add_cursor_row(b, cursor)->targets = targets;
	}
	else
		parse_query(b, "loop")->targets = targets;
}

/* Parses what follows FOREACH, up to LOOP. */
static void
parse_foreach(BodyParser *b)
{
	SqlParser *p = &b->p;
	PointerVector targets = parse_targets(p);

	p->token = sql_find(p->token, "in");
	sql_expect(p, "in array");
	parse_until(b, "loop")->targets = targets;
}

static void
parse_return(BodyParser *b)
{
	SqlParser *p = &b->p;

	if (!at(p, "query ;") && take(p, "query"))
	{
		parse_query(b, ";")->is_returned = true;
		return;
	}
	take(p, "next");

	/* A trigger that passes its row on uses none of the columns. */
	if (!at(p, ";|new ;|old ;"))
		parse_until(b, ";")->is_returned = true;
	take(p, "new|old");
}

static void
parse_raise(BodyParser *b)
{
	SqlParser *p = &b->p;

	take(p, "debug|log|info|notice|warning|exception");
	if (p->token->kind == TOKEN_STRING && is_character(p->token + 1, ','))
	{
		p->token += 2;
		parse_until(b, "using");
	}
	p->token = sql_find(p->token, "using");
	while (take(p, "using|,"))
	{
		parse_word(p);
		sql_expect(p, "=|:=");
		parse_until(b, ",");
	}
}

static void
parse_open(BodyParser *b)
{
	SqlParser *p = &b->p;
	SqlName *cursor = parse_name(p);

	if (take(p, "for|scroll for|no scroll for"))
		add(p, &parse_query(b, ";")->targets, cursor);
	else
		parse_cursor_arguments(b);
}

/* Parses what follows FETCH.  The cursor is the last word before INTO. */
static void
parse_fetch(BodyParser *b)
{
	SqlParser *p = &b->p;
	const SqlToken *into = sql_find(p->token, "into");
	PointerVector targets;

	p->token = into;
	sql_expect(p, "into");
	targets = parse_targets(p);
	body_add_cursor_row(b, into - 1)->targets = targets;
}

/* Parses an assignment.  Returns false, and consumes nothing, if none comes next. */
static bool
parse_assignment(BodyParser *b)
{
	SqlParser *p = &b->p;
	const SqlToken *first = p->token;
	const SqlToken *sign = first + 1;
	SqlName *target;

	if (!is_label(first) && first->kind != TOKEN_PARAMETER)
		return false;
	while (is_character(sign, '[') || (is_character(sign, '.') && is_label(sign + 1)))
		sign = is_character(sign, '[') ? after_brackets(sign) : sign + 2;
	if (!sql_match(sign, ":=|="))
		return false;
	target = parse_name(p);
	if (p->token != sign)
	{
		/* Its subscripts are expressions too. */
		p->token = first;
		body_parse_expression(b, sign);
	}
	p->token++;
	add(p, &parse_until(b, ";")->targets, target);
	return true;
}

/* Parses a statement that holds no other, without its semicolon. */
static void
parse_simple_statement(BodyParser *b)
{
	SqlParser *p = &b->p;
	const SqlToken *first = p->token;

	if (take(p, "return"))
		parse_return(b);
	else if (take(p, "raise"))
		parse_raise(b);
	else if (take(p, "perform"))
		parse_until(b, ";")->kind = STEP_STATEMENT;
	else if (take(p, "assert"))
		parse_until(b, ";");
	else if (take(p, "execute"))
		parse_execute(b);
	else if (take(p, "open"))
		parse_open(b);
	else if (take(p, "fetch"))
		parse_fetch(b);
	else if (take(p, "exit|continue"))
	{
		p->token = sql_find(p->token, "when");
		if (take(p, "when"))
			parse_until(b, ";");
	}
	else if (at(p, "null|get|move|close|commit|rollback"))
		p->token = sql_find(p->token, ";");
	else
		parse_sql(b);

	/* A procedure assigns to its OUT arguments. */
	if (sql_match(first, "call|get"))
		note_set_elsewhere(b, first);
}

static void
open_block(OpenBlocks *blocks, bool is_case)
{
	if (blocks->count == MAX_NESTING)
		workspace_limit_error("levels of nesting", MAX_NESTING);
	blocks->is_case[blocks->count++] = is_case;
}

/* Parses the start of a block, with its label and declarations.  Returns false if none is next. */
static bool
parse_block_start(BodyParser *b, OpenBlocks *blocks)
{
	SqlParser *p = &b->p;

	if (take(p, "<<"))
	{
		add(p, &b->labels, parse_word(p));
		sql_expect(p, ">>");
	}
	if (!at(p, "declare|begin"))
		return false;
	while (!take(p, "begin"))
	{
		if (!take(p, "declare"))
			parse_declaration(b);
	}
	open_block(blocks, false);
	return true;
}

/* Parses the words that start a branch or a loop.  Returns false if none come next. */
static bool
parse_control(BodyParser *b, OpenBlocks *blocks)
{
	SqlParser *p = &b->p;

	if (take(p, "case"))
	{
		open_block(blocks, true);
		if (!at(p, "when"))
			parse_until(b, "when");
		return true;
	}
	if (at(p, "if|elsif|elseif|when"))
	{
		if (sql_match(p->token++, "when") && !blocks->is_case[blocks->count - 1])
			p->token = sql_find(p->token, "then");
		else
			parse_until(b, "then");
		sql_expect(p, "then");
		return true;
	}
	if (take(p, "while"))
		parse_until(b, "loop");
	else if (take(p, "for"))
		parse_for(b);
	else if (take(p, "foreach"))
		parse_foreach(b);
	else
		return take(p, "loop|else|exception");
	sql_expect(p, "loop");
	return true;
}

void
body_parse_plpgsql(BodyParser *b)
{
	SqlParser *p = &b->p;
	OpenBlocks blocks = {0};

	/* Options such as "#variable_conflict use_column" come first. */
	while (take(p, "#"))
	{
		parse_word(p);
		parse_word(p);
	}
	if (!parse_block_start(b, &blocks))
		sql_expected(p, "\"BEGIN\"");
	while (blocks.count > 0)
	{
		if (take(p, "end"))
		{
			blocks.count -= !take(p, "if|loop");
			p->token += is_label(p->token); /* CASE, or a label */
		}
		else if (parse_assignment(b))
			;
		else if (parse_block_start(b, &blocks) || parse_control(b, &blocks))
			continue;
		else
			parse_simple_statement(b);
		if (blocks.count > 0 || p->token->kind != TOKEN_END)
			sql_expect(p, ";");
	}
	if (p->token->kind != TOKEN_END)
		sql_expected(p, "the end of the body");
}
