/*
 * body_dynamic.c
 *		Finds the dynamic SQL of a body, which is any string that it runs as SQL.
 *
 * Such SQL is not parsed.  The caller gets the body's strings, to search them for names.  That is
 * enough if the SQL is "fixed": each name in it stands whole in one of those strings.  A variable
 * is fixed if all that is ever assigned to it is.
 */
#include "postgres.h"

#include "sqlparse/body_parser.h"
#include "sqlparse/characters.h"

/* Functions, built in or from contrib, that take a query or a table's name as a string. */
#define QUERY_FUNCTIONS                                                                            \
	"connectby|crosstab|crosstab2|crosstab3|crosstab4|dblink|dblink_exec|dblink_open|"             \
	"dblink_send_query|query_to_xml|query_to_xml_and_xmlschema|query_to_xmlschema|table_to_xml|"   \
	"table_to_xml_and_xmlschema|table_to_xmlschema|ts_stat|xpath_table"

/* Functions whose first argument may be a table's name in a string. */
#define TABLE_FUNCTIONS                                                                            \
	"has_column_privilege|has_table_privilege|pg_get_serial_sequence|pg_indexes_size|"             \
	"pg_relation_size|pg_table_size|pg_total_relation_size"

#define MAX_ROUNDS 8

/* Returns the entry of the workspace's map that is not NULL while the variable counts as fixed. */
static void **
fixed_slot(BodyParser *b, const SqlSymbol *variable)
{
	return workspace_slot(b->p.work, &b->dynamic, variable);
}

/* Whether a pattern of format() prints all of its arguments as literals, with %L. */
static bool
formats_only_literals(const char *pattern)
{
	for (const char *c = pattern; (c = strchr(c, '%')) != NULL; c++)
	{
		c += 1 + strspn(c + 1, "0123456789$*-");
		if (*c != 'L' && *c != '%')
			return false;
	}
	return true;
}

/* An operand of ||.  A name can span two if one ends in a word and the next starts in one. */
typedef struct Piece
{
	const SqlToken *next; /* the token after it, or NULL if the operand is not fixed */
	bool starts_in_word;
	bool ends_in_word;
} Piece;

static Piece
string_piece(const BodyParser *b, const char *text, const SqlToken *next)
{
	const char *last = text + strlen(text) - (*text != '\0');

	return (Piece){next, *text == '\0' || word_end(b->p.dialect, text) > text,
				   *text == '\0' || word_end(b->p.dialect, last) > last};
}

static Piece
read_piece(BodyParser *b, const SqlToken *token)
{
	if (token->kind == TOKEN_STRING)
		return string_piece(b, sql_token_string(&b->p, token), token + 1);
	if (sql_match(token, "quote_literal (|quote_nullable ("))
		return (Piece){.next = after_brackets(token + 1)};
	if (sql_match(token, "format (") && token[2].kind == TOKEN_STRING &&
		sql_match(token + 3, ",|)"))
	{
		const char *pattern = sql_token_string(&b->p, token + 2);

		return string_piece(b, pattern,
							formats_only_literals(pattern) ? after_brackets(token + 1) : NULL);
	}
	if (sql_match(token, "true|false|null") ||
		(is_label(token) && !sql_match(token + 1, "(|.") && *fixed_slot(b, token->symbol) != NULL))
		return (Piece){token + 1, true, true};
	return (Piece){0};
}

/* Whether the tokens are a fixed expression, or a list of them. */
static bool
is_fixed(BodyParser *b, TokenRange range)
{
	bool ends_in_word = false;

	for (const SqlToken *token = range.first; token < range.end;)
	{
		Piece piece;

		workspace_step(b->p.work);
		if (sql_match(token, "(|)|,") ||
			(token->kind == TOKEN_OPERATOR && strcmp(token->symbol->text, "||") == 0))
		{
			ends_in_word &= !is_character(token++, ',');
			continue;
		}
		piece = read_piece(b, token);
		if (piece.next == NULL || (ends_in_word && piece.starts_in_word))
			return false;
		ends_in_word = piece.ends_in_word;
		token = piece.next;
	}
	return true;
}

/* Stops counting the step's targets as fixed, if its value is not.  Returns whether any was. */
static bool
check_targets(BodyParser *b, const BodyStep *step)
{
	bool has_changed = false;

	for (int i = 0; i < step->targets.count; i++)
	{
		const PointerVector *parts = &((const SqlName *) step->targets.items[i])->parts;
		const SqlSymbol *name = parts->items[parts->count - 1];

		if (*fixed_slot(b, name) != NULL &&
			(step->kind != STEP_EXPRESSION || !is_fixed(b, step->tokens)))
		{
			*fixed_slot(b, name) = NULL;
			has_changed = true;
		}
	}
	return has_changed;
}

/*
 * Finds the fixed variables.  It starts with all that the body declares and its numeric parameters,
 * and drops those that get other values.  If that has not ended after MAX_ROUNDS, no dynamic SQL
 * counts as fixed.
 */
static void
find_fixed_variables(BodyParser *b)
{
	bool has_changed = true;

	for (int i = 0; i < b->steps.count; i++)
	{
		const BodyStep *step = b->steps.items[i];

		if (step->kind == STEP_VARIABLE)
			*fixed_slot(b, step->variable) = b;
	}
	for (int i = 0; i < b->numbers.count; i++)
		*fixed_slot(b, b->numbers.items[i]) = b;
	for (int i = 0; i < b->set_elsewhere.count; i++)
		*fixed_slot(b, b->set_elsewhere.items[i]) = NULL;
	for (int round = 0; has_changed && round < MAX_ROUNDS; round++)
	{
		has_changed = false;
		for (int i = 0; i < b->steps.count; i++)
			has_changed |= check_targets(b, b->steps.items[i]);
	}
	b->computes_names |= has_changed;
}

void
body_note_dynamic_sql(BodyParser *b, const SqlToken *first, const SqlToken *end)
{
	TokenRange *range = NEW(b->p.work, TokenRange);

	*range = (TokenRange){first, end};
	add(&b->p, &b->dynamic, range);
	b->has_dynamic_sql = true;
}

void
body_examine_strings(BodyParser *b, const SqlToken *tokens)
{
	const SqlToken *token = tokens;

	/* The arguments of one such call include those of any inside it. */
	while (token->kind != TOKEN_END)
	{
		if (sql_match(token, QUERY_FUNCTIONS) && is_character(token + 1, '('))
		{
			body_note_dynamic_sql(b, token + 1, after_brackets(token + 1));
			token = after_brackets(token + 1);
		}
		else
			token++;
	}
	if (b->dynamic.count > 0)
		find_fixed_variables(b);
	for (int i = 0; i < b->dynamic.count && !b->computes_names; i++)
		b->computes_names = !is_fixed(b, *(TokenRange *) b->dynamic.items[i]);
	for (token = tokens; token->kind != TOKEN_END; token++)
	{
		if (token->kind == TOKEN_STRING &&
			(b->has_dynamic_sql || sql_match(token + 1, ":: regclass")))
			add(&b->p, &b->unread, sql_token_string(&b->p, token));
		else if (sql_match(token, TABLE_FUNCTIONS) && is_character(token + 1, '(') &&
				 token[2].kind == TOKEN_STRING)
			add(&b->p, &b->unread, sql_token_string(&b->p, token + 2));
	}
}

bool
sql_passes_query_text(const SqlAnalysis *analysis)
{
	for (int i = 0; i < analysis->call_count; i++)
	{
		NamePath name = analysis->calls[i].name;

		if (sql_word_in(name.parts[name.length - 1], QUERY_FUNCTIONS))
			return true;
	}
	return false;
}
