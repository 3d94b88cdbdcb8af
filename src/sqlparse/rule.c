/*
 * rule.c
 *		Translates a quality rule, which is a boolean expression on the columns of one table.
 *
 * A rule, such as "price > 0", is written by a user but runs at the source with the rights of
 * the connection's account.  To keep it from reading or changing anything else, it has a small
 * grammar of its own, and its text is never passed on: each piece is parsed and printed again.
 * That also lets one rule run in any dialect.
 *
 * The parser is recursive descent, with one read_ function for each level of precedence,
 * from read_or down to read_primary.  Each returns the SQL for what it consumed, with
 * parentheses around every operation.
 */
#include "postgres.h"

#include "sqlparse/lexer.h"
#include "sqlparse/quoting.h"
#include "sqlparse/rule.h"

/*
 * The functions that a rule may call.  BOOLEAN_FUNCTIONS return a boolean.
 * PASS_THROUGH_FUNCTIONS return one of their arguments, which may be a boolean.
 */
#define BOOLEAN_FUNCTIONS "regexp_like|starts_with"
#define PASS_THROUGH_FUNCTIONS "coalesce|greatest|least|nullif"
#define FUNCTIONS                                                                                           \
	"abs|cardinality|ceil|ceiling|concat|date|date_trunc|floor|length|lower|ltrim|mod|now|power|"           \
	"round|rtrim|sign|split_part|sqrt|strpos|substr|substring|translate|trim|upper|" PASS_THROUGH_FUNCTIONS \
	"|" BOOLEAN_FUNCTIONS
#define TYPES                                                                                      \
	"bigint|boolean|date|decimal|double|int|integer|numeric|real|smallint|text|time|timestamp|"    \
	"uuid|varchar"
#define UNITS "year|month|day|hour|minute|second"

/* How many tokens the source may copy when it expands BETWEEN and IN; see count_copies. */
#define MAX_COPIED_TOKENS 50000

/* catalog.schema.table.column */
#define MAX_COLUMN_PARTS 4

typedef struct RuleParser
{
	const char *rule;
	const SqlToken *next;
	const Dialect *dialect; /* the one to print */
	RuleNamer namer;
	void *argument;
	int64 copied; /* how many tokens the source will copy; see count_copies */
} RuleParser;

/* A part of the rule, translated. */
typedef struct RuleExpression
{
	char *sql;
	bool may_be_boolean;
	RuleColumn *column; /* set if the expression is a column and nothing else */
} RuleExpression;

/* Both make a RuleExpression from a printf format. */
#define BOOLEAN_EXPRESSION(...) ((RuleExpression){psprintf(__VA_ARGS__), true, NULL})
#define OTHER_EXPRESSION(...) ((RuleExpression){psprintf(__VA_ARGS__), false, NULL})

static RuleExpression read_or(RuleParser *parser);

static COMPAT_NORETURN void
rule_error(const RuleParser *parser, const SqlToken *at, const char *cause)
{
	sql_syntax_error(parser->rule, parser->rule + at->start, cause);
}

/* Whether the token is one of the words or symbols in a list such as "and|or". */
static bool
is_one_of(const SqlToken *token, const char *choices)
{
	return token->symbol != NULL && token->kind != TOKEN_QUOTED_NAME &&
		   sql_word_in(token->symbol->text, choices);
}

/* Consumes the next token and returns its text if it is one of the choices; else returns NULL. */
static const char *
take(RuleParser *parser, const char *choices)
{
	return is_one_of(parser->next, choices) ? (parser->next++)->symbol->text : NULL;
}

/* Like take, but raises an error if the token is none of the choices. */
static const char *
expect(RuleParser *parser, const char *choices)
{
	const char *taken = take(parser, choices);

	if (taken == NULL)
		rule_error(parser, parser->next, psprintf("expected %s", choices));
	return taken;
}

/*
 * Consumes a number or a string and returns its text.  Only the forms that every dialect
 * reads alike are accepted, because the text is printed unchanged.
 */
static char *
take_literal(RuleParser *parser, SqlTokenKind kind)
{
	const SqlToken *token = parser->next++;
	char *text = pnstrdup(parser->rule + token->start, token->end - token->start);

	if (kind == TOKEN_NUMBER && (token->kind != kind || text[strspn(text, "0123456789.eE+-")] != 0))
		rule_error(parser, token, "expected a decimal number");
	if (kind == TOKEN_STRING && (*text != '\'' || *sql_quoted_end(text, '\'', false) != '\0'))
		rule_error(parser, token, "expected a string in plain single quotes");
	return text;
}

/* Returns the SQL of an operand that must be boolean.  "what" names the operand in the error. */
static char *
as_condition(const RuleParser *parser, const SqlToken *start, RuleExpression operand,
			 const char *what)
{
	if (!operand.may_be_boolean)
		rule_error(parser, start, psprintf("%s must be true or false", what));
	if (operand.column != NULL)
		operand.column->is_condition = true;
	return operand.sql;
}

/* Reads an operand with "read", and requires it to be boolean. */
static char *
read_condition(RuleParser *parser, RuleExpression (*read)(RuleParser *), const char *what)
{
	const SqlToken *start = parser->next;

	return as_condition(parser, start, read(parser), what);
}

/*
 * Reads a list of expressions after its opening parenthesis, up to and including the
 * closing one.
 */
static char *
read_list(RuleParser *parser)
{
	StringInfoData list;

	initStringInfo(&list);
	for (int i = 0; i == 0 ? !is_one_of(parser->next, ")") : take(parser, ",") != NULL; i++)
		appendStringInfo(&list, "%s%s", i > 0 ? ", " : "", read_or(parser).sql);
	expect(parser, ")");
	return list.data;
}

/* Reads a type, and returns the cast of "value" to it, in a spelling that every dialect has. */
static RuleExpression
read_cast_type(RuleParser *parser, const char *value)
{
	const char *type = expect(parser, TYPES);

	if (strcmp(type, "double") == 0)
	{
		take(parser, "precision");
		type = "double precision";
	}
	else if (sql_word_in(type, "text|numeric"))
		type = *type == 't' ? "varchar" : "decimal";
	if (take(parser, "("))
	{
		type = psprintf("%s(%s", type, take_literal(parser, TOKEN_NUMBER));
		if (take(parser, ","))
			type = psprintf("%s, %s", type, take_literal(parser, TOKEN_NUMBER));
		type = psprintf("%s%s", type, expect(parser, ")"));
	}
	return (RuleExpression){psprintf("CAST(%s AS %s)", value, type), strcmp(type, "boolean") == 0,
							NULL};
}

/* Reads what follows CASE. */
static RuleExpression
read_case(RuleParser *parser)
{
	bool is_searched = is_one_of(parser->next, "when");
	RuleExpression whole = OTHER_EXPRESSION("CASE %s", is_searched ? "" : read_or(parser).sql);
	RuleExpression result;

	expect(parser, "when");
	do
	{
		const char *when = is_searched ? read_condition(parser, read_or, "what follows WHEN")
									   : read_or(parser).sql;

		expect(parser, "then");
		result = read_or(parser);
		whole.sql = psprintf("%s WHEN %s THEN %s", whole.sql, when, result.sql);
	} while (take(parser, "when"));
	whole.sql =
		psprintf("%s ELSE %s END", whole.sql, take(parser, "else") ? read_or(parser).sql : "NULL");
	whole.may_be_boolean = result.may_be_boolean;
	expect(parser, "end");
	return whole;
}

static RuleExpression
regex_match(const RuleParser *parser, const char *text, const char *pattern)
{
	return BOOLEAN_EXPRESSION(parser->dialect->regex_match_format, text, pattern);
}

static RuleExpression
read_call(RuleParser *parser)
{
	const char *name = take(parser, "cast|extract|" FUNCTIONS);
	RuleExpression call;

	if (name == NULL)
		rule_error(parser, parser->next, "a rule may not call this function");
	expect(parser, "(");
	if (!sql_word_in(name, "cast|extract|regexp_like"))
		return (RuleExpression){psprintf("%s(%s)", name, read_list(parser)),
								sql_word_in(name, BOOLEAN_FUNCTIONS "|" PASS_THROUGH_FUNCTIONS),
								NULL};
	if (strcmp(name, "extract") == 0)
	{
		const char *field = expect(parser, UNITS "|quarter|week|doy");

		expect(parser, "from");
		call = OTHER_EXPRESSION("extract(%s FROM %s)", field, read_or(parser).sql);
	}
	else
	{
		const char *first = read_or(parser).sql;

		/* This is either CAST(first AS type) or regexp_like(first, pattern). */
		call = *expect(parser, strcmp(name, "cast") == 0 ? "as" : ",") == ','
				   ? regex_match(parser, first, read_or(parser).sql)
				   : read_cast_type(parser, first);
	}
	expect(parser, ")");
	return call;
}

/* Reads a column with its qualifiers, and asks the namer for its SQL. */
static RuleExpression
read_column(RuleParser *parser)
{
	RuleColumn *column = palloc0(sizeof(RuleColumn));
	const char **parts = palloc(MAX_COLUMN_PARTS * sizeof(char *));
	int count = 0;

	column->start = parser->next->start;
	do
	{
		if (count == MAX_COLUMN_PARTS ||
			(parser->next->kind != TOKEN_WORD && parser->next->kind != TOKEN_QUOTED_NAME))
			rule_error(parser, parser->next, "expected a column or a value");
		column->end = parser->next->end;
		parts[count++] = (parser->next++)->symbol->text;
	} while (take(parser, "."));
	if (is_one_of(parser->next, "("))
		rule_error(parser, parser->next - 1, "a rule may not call this function");
	column->table = (NamePath){count - 1, parts};
	column->name = parts[count - 1];
	return (RuleExpression){pstrdup(parser->namer(parser->argument, column)), true, column};
}

static RuleExpression
read_primary(RuleParser *parser)
{
	const SqlToken *token = parser->next;
	const char *word;

	if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_STRING)
		return OTHER_EXPRESSION("%s", take_literal(parser, token->kind));
	if (is_one_of(token, "select|with|values|table|exists") && !is_one_of(token + 1, "."))
		rule_error(parser, token, "a rule may not have a subquery");
	if ((word = take(parser, "true|false|null")) != NULL)
		return BOOLEAN_EXPRESSION("%s", word);
	if ((word = take(parser, "current_date|current_timestamp|localtimestamp")) != NULL)
		return OTHER_EXPRESSION("%s", word);
	if (take(parser, "case"))
		return read_case(parser);
	if (take(parser, "("))
	{
		RuleExpression inner = read_or(parser);

		expect(parser, ")");
		return inner;
	}
	if (token[1].kind == TOKEN_STRING &&
		(word = take(parser, "date|time|timestamp|interval")) != NULL)
	{
		const char *literal = take_literal(parser, TOKEN_STRING);
		const char *unit = *word == 'i' ? take(parser, UNITS) : NULL;

		return OTHER_EXPRESSION("%s %s %s", word, literal, unit != NULL ? unit : "");
	}
	return token->kind == TOKEN_WORD && is_one_of(token + 1, "(") ? read_call(parser)
																  : read_column(parser);
}

/* Reads an operand with any signs before it and any :: casts after it. */
static RuleExpression
read_signed(RuleParser *parser)
{
	const char *sign = take(parser, "+|-");
	RuleExpression value;

	check_stack_depth();
	if (sign != NULL)
		return OTHER_EXPRESSION("(%s %s)", sign, read_signed(parser).sql);
	for (value = read_primary(parser); take(parser, "::");)
		value = read_cast_type(parser, value.sql);
	return value;
}

/* Reads operands with left-associative operators of one precedence between them. */
static RuleExpression
read_chain(RuleParser *parser, RuleExpression (*read)(RuleParser *), const char *operators)
{
	RuleExpression left = read(parser);

	for (const char *sign; (sign = take(parser, operators)) != NULL;)
		left = OTHER_EXPRESSION("(%s %s %s)", left.sql, sign, read(parser).sql);
	return left;
}

static RuleExpression
read_product(RuleParser *parser)
{
	return read_chain(parser, read_signed, "*|/|%");
}

static RuleExpression
read_sum(RuleParser *parser)
{
	return read_chain(parser, read_product, "+|-");
}

static RuleExpression
read_concatenation(RuleParser *parser)
{
	RuleExpression left = read_sum(parser);

	/* read_chain cannot match "||", because | separates its choices. */
	while (parser->next->kind == TOKEN_OPERATOR && parser->next->symbol != NULL &&
		   strcmp(parser->next->symbol->text, "||") == 0)
	{
		parser->next++;
		left = OTHER_EXPRESSION("(%s || %s)", left.sql, read_sum(parser).sql);
	}
	return left;
}

/* Reads what follows IN, BETWEEN, LIKE, ILIKE, ~ or !~.  The caller applies any negation. */
static RuleExpression
read_predicate(RuleParser *parser, const char *word, const char *left)
{
	const char *right;

	if (strcmp(word, "in") == 0)
	{
		expect(parser, "(");
		if (is_one_of(parser->next, ")"))
			rule_error(parser, parser->next, "expected a value");
		return BOOLEAN_EXPRESSION("(%s IN (%s))", left, read_list(parser));
	}
	right = read_concatenation(parser).sql;
	if (strcmp(word, "between") == 0)
	{
		expect(parser, "and");
		return BOOLEAN_EXPRESSION("(%s BETWEEN %s AND %s)", left, right,
								  read_concatenation(parser).sql);
	}
	if (strchr(word, '~') != NULL)
		return regex_match(parser, left, right);
	return BOOLEAN_EXPRESSION(
		strcmp(word, "like") == 0 ? "(%s LIKE %s%s)" : "(lower(%s) LIKE lower(%s)%s)", left, right,
		take(parser, "escape") ? psprintf(" ESCAPE %s", take_literal(parser, TOKEN_STRING)) : "");
}

/*
 * Limits how large the rule can grow at the source.  A server rewrites BETWEEN and IN into
 * comparisons that each have a copy of the left side.  When they are nested the growth is
 * exponential, and a rule of a few lines could exhaust the server's memory.
 *
 * This is called after a predicate was read.  "start" is its first token, "right" is the token
 * after its operator, and left_tokens is the size of its left side, with the copies in it.
 */
static void
count_copies(RuleParser *parser, const SqlToken *start, const SqlToken *right, int64 left_tokens)
{
	int copies = is_one_of(right - 1, "between");

	for (const SqlToken *token = right; token < parser->next && is_one_of(right - 1, "in"); token++)
		copies += is_one_of(token, ",");
	parser->copied += copies * left_tokens;
	if (parser->copied > MAX_COPIED_TOKENS)
		rule_error(parser, start, "BETWEEN and IN are nested too deeply");
}

static RuleExpression
read_comparison(RuleParser *parser)
{
	const SqlToken *start = parser->next;
	int64 copied_before = parser->copied;
	RuleExpression left = read_concatenation(parser);
	int64 left_tokens = parser->next - start + parser->copied - copied_before;
	bool is_negated = take(parser, "not") != NULL;
	const char *word = is_negated ? expect(parser, "between|in|like|ilike")
								  : take(parser, "between|in|like|ilike|~|!~");

	if (word != NULL)
	{
		const SqlToken *right = parser->next;
		RuleExpression match = read_predicate(parser, word, left.sql);

		count_copies(parser, start, right, left_tokens);
		return is_negated || *word == '!' ? BOOLEAN_EXPRESSION("(NOT %s)", match.sql) : match;
	}
	if ((word = take(parser, "=|<>|!=|<|<=|>|>=")) != NULL)
		return BOOLEAN_EXPRESSION("(%s %s %s)", left.sql, word, read_concatenation(parser).sql);
	return left;
}

/*
 * Reads a comparison with any IS tests after it.  IS TRUE and IS FALSE are printed with IS
 * DISTINCT FROM, because not every dialect has them.
 */
static RuleExpression
read_is_test(RuleParser *parser)
{
	RuleExpression left = read_comparison(parser);

	while (take(parser, "is"))
	{
		bool is_negated = take(parser, "not") != NULL;
		const char *word = expect(parser, "null|true|false|distinct");

		if (*word == 'n')
			left = BOOLEAN_EXPRESSION("(%s IS %sNULL)", left.sql, is_negated ? "NOT " : "");
		else if (*word != 'd')
			left = BOOLEAN_EXPRESSION("(%s IS %sDISTINCT FROM %s)", left.sql,
									  is_negated ? "" : "NOT ", word);
		else if (expect(parser, "from"))
			left = BOOLEAN_EXPRESSION("(%s IS %sDISTINCT FROM %s)", left.sql,
									  is_negated ? "NOT " : "", read_comparison(parser).sql);
	}
	return left;
}

static RuleExpression
read_not(RuleParser *parser)
{
	check_stack_depth();
	if (take(parser, "not"))
		return BOOLEAN_EXPRESSION("(NOT %s)", read_condition(parser, read_not, "what follows NOT"));
	return read_is_test(parser);
}

/* Reads conditions with AND or OR between them; "word" says which. */
static RuleExpression
read_logical_chain(RuleParser *parser, RuleExpression (*read)(RuleParser *), const char *word)
{
	const SqlToken *start = parser->next;
	const char *what = "each side of AND and OR";
	RuleExpression left = read(parser);
	StringInfoData all;

	if (!is_one_of(parser->next, word))
		return left;
	initStringInfo(&all);
	appendStringInfoString(&all, as_condition(parser, start, left, what));
	while (take(parser, word))
		appendStringInfo(&all, " %s %s", word, read_condition(parser, read, what));
	return BOOLEAN_EXPRESSION("(%s)", all.data);
}

static RuleExpression
read_and(RuleParser *parser)
{
	return read_logical_chain(parser, read_not, "and");
}

static RuleExpression
read_or(RuleParser *parser)
{
	return read_logical_chain(parser, read_and, "or");
}

char *
rule_translate(const char *rule, const Dialect *dialect, RuleNamer namer, void *argument)
{
	RuleParser parser = {rule, NULL, dialect, namer, argument, 0};
	SqlWorkspace work;
	char *sql;

	Assert(dialect->regex_match_format != NULL);
	workspace_init(&work, RULE_DIALECT);
	parser.next = sql_tokenize(&work, rule);
	sql = read_condition(&parser, read_or, "a rule");
	if (parser.next->kind != TOKEN_END)
		rule_error(&parser, parser.next, "a rule is one expression, which ends before this");
	return sql;
}
