/*
 * parse_value.c
 *		The operands of expressions.
 */
#include "postgres.h"

#include "sqlparse/parser.h"

#define SESSION_VALUES                                                                             \
	"current_date|current_time|current_timestamp|localtime|localtimestamp|current_user|"           \
	"current_catalog|current_schema|current_path|current_role|session_user|system_user|user"

#define RESERVED_FUNCTIONS                                                                         \
	"cast|extract|trim|grouping|listagg|normalize|json_array|json_exists|json_object|"             \
	"json_query|json_value|left|right|any|some|all|collation"

SqlUse *
sql_add_use(Parser *p, UseKind kind)
{
	SqlUse *use = NEW(p->work, SqlUse);

	add(p, &p->tree.uses, use);
	use->kind = kind;
	use->end = p->tree.uses.count;
	return use;
}

SqlExpr *
sql_begin_expression(Parser *p)
{
	SqlExpr *expr = NEW(p->work, SqlExpr);

	check_stack_depth();
	if (p->depth + p->token->depth > MAX_NESTING)
		workspace_refuse("levels of nesting", MAX_NESTING);
	expr->first = p->tree.uses.count;
	expr->span.start = p->sql + p->token->start;
	return expr;
}

SqlExpr *
sql_end_expression(Parser *p, SqlExpr *expr)
{
	expr->end = p->tree.uses.count;
	expr->span.length = (int) (p->sql + p->token[-1].end - expr->span.start);
	return expr;
}

void
sql_parse_expressions(Parser *p, Vector *into)
{
	do
	{
		SqlExpr *expr = sql_parse_expression(p);

		if (into != NULL)
			add(p, into, expr);
	} while (take(p, ","));
}

static void
parse_subquery(Parser *p, UseKind kind)
{
	SqlUse *use = sql_add_use(p, kind);

	use->query = sql_parse_subquery(p);
	use->end = p->tree.uses.count;
}

static void
parse_parenthesized(Parser *p, SqlExpr *expr)
{
	if (sql_opens_query(p, p->token))
	{
		parse_subquery(p, USE_QUERY);
		expr->shape = SHAPE_QUERY;
		return;
	}
	p->token++;
	sql_parse_expressions(p, &expr->elements);
	sql_expect(p, ")");
	if (expr->elements.count == 1)
	{
		Span span = expr->span;

		*expr = *(SqlExpr *) expr->elements.items[0];
		expr->span = span;
		return;
	}
	expr->shape = SHAPE_ROW;
	if (p->dialect->names_columns_after_functions)
		expr->label = symbol_of(p->work, "row");
}

static void
parse_row(Parser *p, SqlExpr *expr)
{
	expr->shape = SHAPE_ROW;
	if (take(p, ")"))
		return;
	do
	{
		add(p, &expr->elements, sql_parse_expression(p));
		if (p->dialect->has_named_row_fields && (take(p, "as") || is_identifier(p, p->token)))
			sql_parse_identifier(p);
	} while (take(p, ","));
	sql_expect(p, ")");
}

static void
parse_array(Parser *p)
{
	check_stack_depth();
	sql_expect(p, "[");
	if (take(p, "]"))
		return;
	do
	{
		if (is_sign(p->token, '['))
			parse_array(p);
		else
			sql_parse_expression(p);
	} while (take(p, ","));
	sql_expect(p, "]");
}

static void
parse_case(Parser *p, SqlExpr *expr)
{
	expr->is_label_weak = true;
	sql_descend(p);
	if (!at(p, "when"))
		sql_parse_expression(p);
	sql_expect(p, "when");
	do
	{
		sql_parse_expression(p);
		sql_expect(p, "then");
		sql_parse_expression(p);
	} while (take(p, "when"));
	if (take(p, "else"))
	{
		const SqlExpr *otherwise = sql_parse_expression(p);

		if (otherwise->label != NULL && !otherwise->is_label_weak)
		{
			expr->label = otherwise->label;
			expr->is_label_weak = false;
		}
	}
	sql_expect(p, "end");
	sql_ascend(p);
}

static bool
at_lambda(const Parser *p)
{
	const Token *next = is_sign(p->token, '(') ? after_brackets(p->token) : p->token + 1;

	return p->dialect->has_lambdas && next->kind == TOKEN_PUNCTUATION && sql_match(next, "->");
}

static void
parse_lambda(Parser *p)
{
	SqlUse *use = sql_add_use(p, USE_LAMBDA);

	if (!is_sign(p->token, '('))
		add(p, &use->name.parts, sql_parse_identifier(p));
	else if (!take(p, "( )"))
		use->name.parts = sql_parse_column_list(p);
	sql_expect(p, "->");
	sql_descend(p);
	sql_parse_expression(p);
	sql_ascend(p);
	use->end = p->tree.uses.count;
}

/* False if the word starts none of the forms that SQL spells out. */
static bool
parse_keyword_form(Parser *p, SqlExpr *expr)
{
	const Token *word = p->token;
	bool is_reserved = sql_is_reserved(p->work, word->symbol);

	if (!is_reserved && !is_sign(word + 1, '(') && !is_sign(word + 1, '['))
		return false;
	expr->label = word->symbol;
	if (take(p, "null|true|false") || (is_reserved && take(p, "default")))
		expr->label = NULL;
	else if (take(p, "case"))
		parse_case(p, expr);
	else if (take(p, "row ("))
		parse_row(p, expr);
	else if (at(p, "array ["))
	{
		p->token++;
		parse_array(p);
	}
	else if (at(p, "exists|array|all|any|some") && sql_opens_query(p, word + 1))
	{
		p->token++;
		parse_subquery(p, sql_match(word, "exists") ? USE_EXISTS : USE_QUERY);
	}
	else if (is_reserved && take(p, SESSION_VALUES))
		sql_skip_parentheses(p);
	else if (is_reserved && at(p, RESERVED_FUNCTIONS))
	{
		SqlName name = {0};

		add(p, &name.parts, p->token++->symbol);
		if (!take(p, "for") && !is_sign(p->token, '('))
			sql_expected(p, "\"(\"");
		sql_parse_call(p, &name, expr);
	}
	else
		return false;
	return true;
}

static void
parse_named(Parser *p, SqlExpr *expr)
{
	SqlName name;
	SqlUse *use;

	if (!is_identifier(p, p->token))
		sql_expected(p, "an expression");
	if ((expr->label = sql_parse_typed_literal(p)) != NULL)
	{
		expr->is_label_weak = true;
		return;
	}
	if (p->dialect->has_row_patterns && at(p, "running|final") && is_identifier(p, p->token + 1) &&
		is_sign(p->token + 2, '('))
		p->token++;
	name = sql_parse_name(p);
	expr->label = name.parts.items[name.parts.count - 1];
	if (is_sign(p->token, '('))
		sql_parse_call(p, &name, expr);
	else if (p->dialect->has_row_patterns && at(p, "over") &&
			 (is_sign(p->token + 1, '(') || is_identifier(p, p->token + 1)))
		sql_parse_over(p); /* a measure of the window's pattern */
	else
	{
		use = sql_add_use(p, USE_COLUMN);
		use->name = name;
		use->least_parts = p->dialect->has_bare_field_access ? 1 : name.parts.count;
		expr->shape = SHAPE_COLUMN;
	}
}

static void
parse_primary(Parser *p, SqlExpr *expr)
{
	const Token *token = p->token;

	if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_STRING ||
		token->kind == TOKEN_PARAMETER)
	{
		if (token->kind == TOKEN_NUMBER &&
			(int) strspn(p->sql + token->start, "0123456789") == token->end - token->start)
			expr->shape = SHAPE_INTEGER;
		p->token++;
	}
	else if (at_lambda(p))
		parse_lambda(p);
	else if (is_sign(token, '('))
		parse_parenthesized(p, expr);
	else if (token->kind != TOKEN_WORD || !parse_keyword_form(p, expr))
		parse_named(p, expr);

	/* Trino names a column only after a column or a field. */
	if (!p->dialect->names_columns_after_functions && expr->shape != SHAPE_COLUMN &&
		!is_sign(token, '('))
		expr->label = NULL;
}

static void
parse_field(Parser *p, SqlExpr *expr)
{
	SqlUse *use = expr->shape == SHAPE_COLUMN || expr->shape == SHAPE_NAMED_STAR
					  ? p->tree.uses.items[expr->first]
					  : NULL;

	if (take(p, "*"))
	{
		if (use != NULL)
			use->kind = USE_ROW;
		if (expr->shape != SHAPE_ROW)
			expr->elements = (Vector){0};
		if (expr->shape != SHAPE_CAST)
			expr->type = (Span){0};
		expr->shape = use != NULL ? SHAPE_NAMED_STAR : SHAPE_VALUE_STAR;
		return;
	}
	expr->label = sql_parse_label(p);
	expr->is_label_weak = false;
	expr->shape = use != NULL ? SHAPE_COLUMN : SHAPE_OTHER;
	if (use != NULL)
	{
		use->kind = USE_COLUMN;
		add(p, &use->name.parts, expr->label);
	}
}

static void
parse_subscript(Parser *p)
{
	if (!at(p, ":"))
		sql_parse_expression(p);
	if (take(p, ":") && !at(p, "]"))
		sql_parse_expression(p);
	sql_expect(p, "]");
}

void
sql_parse_value(Parser *p, SqlExpr *expr)
{
	parse_primary(p, expr);
	for (;;)
	{
		if (take(p, "."))
		{
			parse_field(p, expr);
			continue;
		}
		if (take(p, "["))
			parse_subscript(p);
		else if (take(p, "::"))
		{
			Symbol *type = sql_parse_type(p);

			if (expr->label == NULL || expr->is_label_weak)
			{
				expr->label = type;
				expr->is_label_weak = true;
			}
		}
		else if (p->dialect->has_collate && take(p, "collate"))
			sql_parse_name(p);
		else
			return;
		expr->shape = SHAPE_OTHER;
		if (!p->dialect->names_columns_after_functions)
			expr->label = NULL;
	}
}
