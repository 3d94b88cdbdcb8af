/*
 * body_steps.c
 *		Turns a range of a body's tokens into a step, by passing a copy of it to the SQL parser.
 *
 * The copy lets a statement end at a word such as THEN or LOOP, and lack its INTO clause.
 */
#include "postgres.h"

#include "sqlparse/body_parser.h"

/* The most tokens that are added to a range: SELECT before it, and ".*" after it. */
#define ADDED_TOKENS 3

typedef struct TokenCopy
{
	SqlToken *tokens;
	int count;
} TokenCopy;

static TokenCopy
begin_copy(BodyParser *b, const SqlToken *first, const SqlToken *end)
{
	Assert(first <= end);
	return (TokenCopy){workspace_alloc(b->p.work, (end - first + ADDED_TOKENS + TOKEN_LOOKAHEAD) *
													  sizeof(SqlToken)),
					   0};
}

static void
copy_range(TokenCopy *copy, const SqlToken *first, const SqlToken *end)
{
	memcpy(copy->tokens + copy->count, first, (end - first) * sizeof(SqlToken));
	copy->count += (int) (end - first);
}

/* Appends a token that is not in the text, as if it stood at this offset. */
static void
add_token(BodyParser *b, TokenCopy *copy, SqlTokenKind kind, const char *text, int offset)
{
	copy->tokens[copy->count++] =
		(SqlToken){.symbol = text != NULL ? symbol_of(b->p.work, text) : NULL,
				   .start = offset,
				   .end = offset,
				   .kind = kind};
}

/* Parses the copy, which was made of the tokens from "first" up to "end", and consumes those. */
static BodyStep *
parse_copy(BodyParser *b, BodyStepKind kind, TokenCopy *copy, const SqlToken *first,
		   const SqlToken *end)
{
	SqlTree tree;
	BodyStep *step;

	for (int i = 0; i < TOKEN_LOOKAHEAD; i++)
		add_token(b, copy, TOKEN_END, NULL, end->start);
	tree = sql_parse_in_body(&b->p, copy->tokens);
	b->p.token = end;
	step = body_add_step(b, kind, first);
	step->tree = tree;
	step->tree.length = step->span.length;
	if (tree.has_unread_names)
		add(&b->p, &b->unread, pnstrdup(step->span.start, step->span.length));

	/* The block of a DO inside the body is not analyzed. */
	if (tree.block != NULL)
		b->has_dynamic_sql = b->computes_names = true;
	return step;
}

BodyStep *
body_add_step(BodyParser *b, BodyStepKind kind, const SqlToken *first)
{
	BodyStep *step = NEW(b->p.work, BodyStep);

	step->kind = kind;
	step->tokens = (TokenRange){first, b->p.token};
	step->span = sql_span_from(&b->p, first);
	add(&b->p, &b->steps, step);
	return step;
}

BodyStep *
body_parse_statement(BodyParser *b, const SqlToken *end, const SqlToken *gap,
					 const SqlToken *gap_end)
{
	const SqlToken *first = b->p.token;
	TokenCopy copy = begin_copy(b, first, end);

	copy_range(&copy, first, gap != NULL ? gap : end);
	if (gap != NULL)
		copy_range(&copy, gap_end, end);
	return parse_copy(b, STEP_STATEMENT, &copy, first, end);
}

BodyStep *
body_parse_expression(BodyParser *b, const SqlToken *end)
{
	const SqlToken *first = b->p.token;
	TokenCopy copy = begin_copy(b, first, end);

	if (first == end)
		sql_expected(&b->p, "an expression");
	add_token(b, &copy, TOKEN_WORD, "select", first->start);
	copy_range(&copy, first, end);
	return parse_copy(b, STEP_EXPRESSION, &copy, first, end);
}

BodyStep *
body_add_cursor_row(BodyParser *b, const SqlToken *name)
{
	const SqlToken *next = b->p.token;
	TokenCopy copy = begin_copy(b, name, name + 1);
	BodyStep *step;

	if (!is_label(name) && name->kind != TOKEN_PARAMETER)
		sql_expected(&b->p, "a cursor");
	add_token(b, &copy, TOKEN_WORD, "select", name->start);
	copy_range(&copy, name, name + 1);
	add_token(b, &copy, TOKEN_PUNCTUATION, ".", name->end);
	add_token(b, &copy, TOKEN_OPERATOR, "*", name->end);
	step = parse_copy(b, STEP_STATEMENT, &copy, name, name + 1);
	b->p.token = next;
	return step;
}
