/*
 * parse_value.c
 *		Parses the operands of expressions: names, literals, subqueries, CASE, rows, arrays and
 *		lambdas.
 *
 * Each function sets the shape of the expression that it is given, and its label, which is its
 * name as an output column.  It also appends the operand's "uses" to the tree: the columns,
 * subqueries and windows that the operand names.  See syntax.h.
 */
#include "postgres.h"

#include "sqlparse/parser.h"

/* Functions that are called without parentheses, where the dialect reserves their names. */
#define SESSION_VALUES                                                                             \
	"current_date|current_time|current_timestamp|localtime|localtimestamp|current_user|"           \
	"current_catalog|current_schema|current_path|current_role|session_user|system_user|user"

/* Words that may be called as functions even where the dialect reserves them. */
#define RESERVED_FUNCTIONS                                                                         \
	"cast|extract|trim|grouping|listagg|normalize|json_array|json_exists|json_object|"             \
	"json_query|json_value|left|right|any|some|all|collation|is (|like (|ilike (|overlaps ("

/*
 * Appends a use to the tree.  If others are nested in it, the caller updates its "end"
 * after them.
 */
SqlUse *
sql_add_use(SqlParser *p, SqlUseKind kind)
{
	SqlUse *use = NEW(p->work, SqlUse);

	add(p, &p->tree.uses, use);
	use->kind = kind;
	use->end = p->tree.uses.count;
	return use;
}

/* Starts an expression at the next token.  It gets all uses added until sql_end_expression. */
SqlExpr *
sql_begin_expression(SqlParser *p)
{
	SqlExpr *expr = NEW(p->work, SqlExpr);

	check_stack_depth();
	if (p->depth + p->token->depth > MAX_NESTING)
		workspace_limit_error("levels of nesting", MAX_NESTING);
	expr->first = p->tree.uses.count;
	expr->span.start = p->sql + p->token->start;
	return expr;
}

SqlExpr *
sql_end_expression(SqlParser *p, SqlExpr *expr)
{
	Assert(expr->first <= p->tree.uses.count);
	expr->end = p->tree.uses.count;
	expr->span.length = (int) (p->sql + p->token[-1].end - expr->span.start);
	return expr;
}

/* Parses expressions with commas between them, and appends them to "into" unless it is NULL. */
void
sql_parse_expressions(SqlParser *p, PointerVector *into)
{
	do
	{
		SqlExpr *expr = sql_parse_expression(p);

		if (into != NULL)
			add(p, into, expr);
	} while (take(p, ","));
}

static void
parse_subquery(SqlParser *p, SqlUseKind kind)
{
	SqlUse *use = sql_add_use(p, kind);

	use->query = sql_parse_subquery(p);
	use->end = p->tree.uses.count;
}

/* Parses a subquery, an expression in parentheses, or a row such as (a, b). */
static void
parse_parenthesized(SqlParser *p, SqlExpr *expr)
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
		SqlSpan span = expr->span;

		*expr = *(SqlExpr *) expr->elements.items[0];
		expr->span = span;
		return;
	}
	expr->shape = SHAPE_ROW;
	if (p->dialect->names_columns_after_functions)
		expr->label = symbol_of(p->work, "row");
}

/* Parses what follows "ROW (". */
static void
parse_row(SqlParser *p, SqlExpr *expr)
{
	expr->shape = SHAPE_ROW;
	if (take(p, ")"))
		return;
	do
	{
		add(p, &expr->elements, sql_parse_expression(p));
		if (p->dialect->has_named_row_fields)
			add(p, &expr->field_names,
				take(p, "as") || is_identifier(p, p->token) ? sql_parse_identifier(p) : NULL);
	} while (take(p, ","));
	sql_expect(p, ")");
}

/* Parses the brackets of ARRAY[...], which may be nested. */
static void
parse_array(SqlParser *p)
{
	check_stack_depth();
	sql_expect(p, "[");
	if (take(p, "]"))
		return;
	do
	{
		if (is_character(p->token, '['))
			parse_array(p);
		else
			sql_parse_expression(p);
	} while (take(p, ","));
	sql_expect(p, "]");
}

/* Parses what follows CASE.  It takes the label of its ELSE, unless that is missing or weak. */
static void
parse_case(SqlParser *p, SqlExpr *expr)
{
	expr->is_label_weak = true;
	sql_enter_nesting(p);
	if (!at(p, "when"))
		sql_parse_expression(p);
	sql_expect(p, "when");
	do
	{
		sql_parse_case_condition(p);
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
	sql_leave_nesting(p);
}

static bool
at_lambda(const SqlParser *p)
{
	const SqlToken *next = is_character(p->token, '(') ? after_brackets(p->token) : p->token + 1;

	return p->dialect->has_lambdas && next->kind == TOKEN_PUNCTUATION && sql_match(next, "->");
}

static void
parse_lambda(SqlParser *p)
{
	SqlUse *use = sql_add_use(p, USE_LAMBDA);

	if (!is_character(p->token, '('))
		add(p, &use->name.parts, sql_parse_identifier(p));
	else if (!take(p, "( )"))
		use->name.parts = sql_parse_column_list(p);
	sql_expect(p, "->");
	sql_enter_nesting(p);
	sql_parse_expression(p);
	sql_leave_nesting(p);
	use->end = p->tree.uses.count;
}

/* Parses an operand that starts with a keyword.  Returns false if the next word starts none. */
static bool
parse_keyword_form(SqlParser *p, SqlExpr *expr)
{
	const SqlToken *word = p->token;
	bool is_reserved = sql_is_reserved(p->work, word->symbol);

	if (!is_reserved && !is_character(word + 1, '(') && !is_character(word + 1, '['))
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
		/* FOR belongs to COLLATION FOR (value). */
		if (!take(p, "for") && !is_character(p->token, '('))
			sql_expected(p, "\"(\"");
		sql_parse_call(p, &name, expr);
	}
	else
		return false;
	return true;
}

/* Whether the last word consumed and the parentheses after it are a method: doc.price.decimal(9) */
static bool
at_method_arguments(const SqlParser *p)
{
	return p->dialect->json_methods != NULL && is_character(p->token, '(') &&
		   sql_match(p->token - 1, p->dialect->json_methods) &&
		   (at(p, "( )") || (p->token[1].kind == TOKEN_NUMBER &&
							 (p->token->to_closer == 2 ||
							  (p->token->to_closer == 4 && p->token[3].kind == TOKEN_NUMBER))));
}

static void
add_column(SqlParser *p, SqlExpr *expr, SqlName name)
{
	SqlUse *use = sql_add_use(p, USE_COLUMN);

	use->name = name;
	use->min_column_parts = p->dialect->has_bare_field_access ? 1 : name.parts.count;
	expr->shape = SHAPE_COLUMN;
}

/* Parses an operand that starts with a name: a typed literal, a call or a column. */
static void
parse_named(SqlParser *p, SqlExpr *expr)
{
	SqlName name;

	if (!is_identifier(p, p->token))
		sql_expected(p, "an expression");
	if ((expr->label = sql_parse_typed_literal(p)) != NULL)
	{
		expr->is_label_weak = true;
		return;
	}
	if (p->dialect->has_row_patterns && at(p, "running|final") && is_identifier(p, p->token + 1) &&
		is_character(p->token + 2, '('))
		p->token++;
	name = sql_parse_name(p);
	expr->label = name.parts.items[name.parts.count - 1];
	if (name.parts.count > 1 && at_method_arguments(p))
	{
		name.parts.count--;
		add_column(p, expr, name);
		expr->shape = SHAPE_OTHER;
		sql_skip_parentheses(p);
	}
	else if (is_character(p->token, '('))
		sql_parse_call(p, &name, expr);
	else if (p->dialect->has_row_patterns && at(p, "over") &&
			 (is_character(p->token + 1, '(') || is_identifier(p, p->token + 1)))
		sql_parse_over(p); /* the name is a measure of the window's row pattern */
	else
		add_column(p, expr, name);
}

/* Parses $1 in the body of a routine, where it is another name of a parameter. */
static void
parse_numbered_parameter(SqlParser *p, SqlExpr *expr)
{
	const SqlToken *token = p->token++;
	SqlName name = {.span = sql_span_from(p, token)};

	expr->label = symbol_of_bytes(p->work, name.span.start, name.span.length);
	add(p, &name.parts, expr->label);
	add_column(p, expr, name);
}

static void
parse_primary(SqlParser *p, SqlExpr *expr)
{
	const SqlToken *token = p->token;

	if (token->kind == TOKEN_PARAMETER && p->is_in_body)
		parse_numbered_parameter(p, expr);
	else if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_STRING ||
			 token->kind == TOKEN_PARAMETER)
	{
		if (token->kind == TOKEN_NUMBER &&
			(int) strspn(p->sql + token->start, "0123456789") == token->end - token->start)
			expr->shape = SHAPE_INTEGER;
		p->token++;
	}
	else if (at_lambda(p))
		parse_lambda(p);
	else if (is_character(token, '('))
		parse_parenthesized(p, expr);
	else if (token->kind != TOKEN_WORD || !parse_keyword_form(p, expr))
		parse_named(p, expr);

	/* In some dialects, only a column or a field gives its name to an output. */
	if (!p->dialect->names_columns_after_functions && expr->shape != SHAPE_COLUMN &&
		!is_character(token, '('))
		expr->label = NULL;
}

/* Parses the field or the star after a dot.  After a column, it extends that column's use. */
static void
parse_field(SqlParser *p, SqlExpr *expr)
{
	SqlUse *use = expr->shape == SHAPE_COLUMN || expr->shape == SHAPE_NAMED_STAR
					  ? p->tree.uses.items[expr->first]
					  : NULL;

	if (take(p, "*"))
	{
		if (use != NULL)
			use->kind = USE_ROW;
		if (expr->shape != SHAPE_ROW)
			expr->elements = (PointerVector){0};
		if (expr->shape != SHAPE_CAST)
			expr->type = (SqlSpan){0};
		expr->shape = use != NULL ? SHAPE_NAMED_STAR : SHAPE_VALUE_STAR;
		return;
	}
	expr->label = sql_parse_label(p);
	expr->is_label_weak = false;
	if (at_method_arguments(p))
	{
		sql_skip_parentheses(p);
		expr->label = NULL;
		use = NULL;
	}
	expr->shape = use != NULL ? SHAPE_COLUMN : SHAPE_OTHER;
	if (use != NULL)
	{
		use->kind = USE_COLUMN;
		add(p, &use->name.parts, expr->label);
	}
}

/* Parses a subscript or a slice, after its opening bracket. */
static void
parse_subscript(SqlParser *p)
{
	if (p->dialect->json_methods != NULL && take(p, "* ]"))
		return;
	if (!at(p, ":"))
		sql_parse_expression(p);
	if (take(p, ":") && !at(p, "]"))
		sql_parse_expression(p);
	sql_expect(p, "]");
}

/* Parses an operand with any fields, subscripts, casts and collation after it. */
void
sql_parse_value(SqlParser *p, SqlExpr *expr)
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
			SqlSymbol *type = sql_parse_type(p);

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
