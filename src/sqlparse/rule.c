/*
 * rule.c
 *		A quality rule: one boolean expression on the columns of one table.
 *
 * A rule runs with the source's account, so it has a small grammar of its own
 * and is never passed on: what the source gets is written here, piece by piece.
 * That also lets one rule run on either dialect.
 */
#include "postgres.h"

#include "sqlparse/lexer.h"
#include "sqlparse/rule.h"

#define TESTS "regexp_like|starts_with"
#define PASSERS "coalesce|greatest|least|nullif"
#define FUNCTIONS                                                                                  \
	"abs|cardinality|ceil|ceiling|concat|date|date_trunc|floor|length|lower|ltrim|mod|now|power|"  \
	"round|rtrim|sign|split_part|sqrt|strpos|substr|substring|translate|trim|upper|" PASSERS       \
	"|" TESTS
#define TYPES                                                                                      \
	"bigint|boolean|date|decimal|double|int|integer|numeric|real|smallint|text|time|timestamp|"    \
	"uuid|varchar"
#define UNITS "year|month|day|hour|minute|second"
#define MOST_COPIED_TOKENS 50000

typedef struct Reading
{
	const char *rule;
	const Token *next;
	const SqlDialect *dialect;
	RuleNamer namer;
	void *argument;
	int64 copied; /* tokens, by the source; see count_copies */
} Reading;

typedef struct Expression
{
	char *sql;
	bool may_be_boolean;
	RuleColumn *column; /* if it is just that */
} Expression;

#define TRUTH(...) ((Expression){psprintf(__VA_ARGS__), true, NULL})
#define VALUE(...) ((Expression){psprintf(__VA_ARGS__), false, NULL})

static Expression read_or(Reading *reading);

static COMPAT_NORETURN void
refuse(const Reading *reading, const Token *at, const char *cause)
{
	sql_syntax_error(reading->rule, reading->rule + at->start, cause);
}

/* The choices are words or signs, with | between them. */
static bool
is_one_of(const Token *token, const char *choices)
{
	return token->symbol != NULL && token->kind != TOKEN_QUOTED_NAME &&
		   sql_word_in(token->symbol->text, choices);
}

static const char *
take(Reading *reading, const char *choices)
{
	return is_one_of(reading->next, choices) ? (reading->next++)->symbol->text : NULL;
}

static const char *
expect(Reading *reading, const char *choices)
{
	const char *taken = take(reading, choices);

	if (taken == NULL)
		refuse(reading, reading->next, psprintf("expected %s", choices));
	return taken;
}

static char *
take_literal(Reading *reading, TokenKind kind)
{
	const Token *token = reading->next++;
	char *text = pnstrdup(reading->rule + token->start, token->end - token->start);

	if (kind == TOKEN_NUMBER && (token->kind != kind || text[strspn(text, "0123456789.eE+-")] != 0))
		refuse(reading, token, "expected a decimal number");
	if (kind == TOKEN_STRING &&
		(*text != '\'' || *sql_skip_quoted(text, text, '\'', false) != '\0'))
		refuse(reading, token, "expected a string in plain single quotes");
	return text;
}

static char *
as_condition(const Reading *reading, const Token *start, Expression operand, const char *what)
{
	if (!operand.may_be_boolean)
		refuse(reading, start, psprintf("%s must be true or false", what));
	if (operand.column != NULL)
		operand.column->is_condition = true;
	return operand.sql;
}

static char *
condition(Reading *reading, Expression (*read)(Reading *), const char *what)
{
	const Token *start = reading->next;

	return as_condition(reading, start, read(reading), what);
}

/* After the opening bracket. */
static char *
read_list(Reading *reading)
{
	StringInfoData list;

	initStringInfo(&list);
	for (int i = 0; i == 0 ? !is_one_of(reading->next, ")") : take(reading, ",") != NULL; i++)
		appendStringInfo(&list, "%s%s", i > 0 ? ", " : "", read_or(reading).sql);
	expect(reading, ")");
	return list.data;
}

static Expression
cast(Reading *reading, const char *value)
{
	const char *type = expect(reading, TYPES);

	if (strcmp(type, "double") == 0)
	{
		take(reading, "precision");
		type = "double precision";
	}
	else if (sql_word_in(type, "text|numeric"))
		type = *type == 't' ? "varchar" : "decimal";
	if (take(reading, "("))
	{
		type = psprintf("%s(%s", type, take_literal(reading, TOKEN_NUMBER));
		if (take(reading, ","))
			type = psprintf("%s, %s", type, take_literal(reading, TOKEN_NUMBER));
		type = psprintf("%s%s", type, expect(reading, ")"));
	}
	return (Expression){psprintf("CAST(%s AS %s)", value, type), strcmp(type, "boolean") == 0,
						NULL};
}

static Expression
read_case(Reading *reading)
{
	bool is_searched = is_one_of(reading->next, "when");
	Expression whole = VALUE("CASE %s", is_searched ? "" : read_or(reading).sql);
	Expression result;

	expect(reading, "when");
	do
	{
		const char *when =
			is_searched ? condition(reading, read_or, "what follows WHEN") : read_or(reading).sql;

		expect(reading, "then");
		result = read_or(reading);
		whole.sql = psprintf("%s WHEN %s THEN %s", whole.sql, when, result.sql);
	} while (take(reading, "when"));
	whole.sql = psprintf("%s ELSE %s END", whole.sql,
						 take(reading, "else") ? read_or(reading).sql : "NULL");
	whole.may_be_boolean = result.may_be_boolean;
	expect(reading, "end");
	return whole;
}

static Expression
matching(const Reading *reading, const char *text, const char *pattern)
{
	return TRUTH(reading->dialect->regex_match_format, text, pattern);
}

static Expression
read_call(Reading *reading)
{
	const char *name = take(reading, "cast|extract|" FUNCTIONS);
	Expression call;

	if (name == NULL)
		refuse(reading, reading->next, "a rule may not call this function");
	expect(reading, "(");
	if (!sql_word_in(name, "cast|extract|regexp_like"))
		return (Expression){psprintf("%s(%s)", name, read_list(reading)),
							sql_word_in(name, TESTS "|" PASSERS), NULL};
	if (strcmp(name, "extract") == 0)
	{
		const char *field = expect(reading, UNITS "|quarter|week|doy");

		expect(reading, "from");
		call = VALUE("extract(%s FROM %s)", field, read_or(reading).sql);
	}
	else
	{
		const char *first = read_or(reading).sql;

		call = *expect(reading, strcmp(name, "cast") == 0 ? "as" : ",") == ','
				   ? matching(reading, first, read_or(reading).sql)
				   : cast(reading, first);
	}
	expect(reading, ")");
	return call;
}

static Expression
read_column(Reading *reading)
{
	RuleColumn *column = palloc0(sizeof(RuleColumn));
	const char **parts = palloc(4 * sizeof(char *));
	int count = 0;

	column->start = reading->next->start;
	do
	{
		if (count == 4 ||
			(reading->next->kind != TOKEN_WORD && reading->next->kind != TOKEN_QUOTED_NAME))
			refuse(reading, reading->next, "expected a column or a value");
		column->end = reading->next->end;
		parts[count++] = (reading->next++)->symbol->text;
	} while (take(reading, "."));
	if (is_one_of(reading->next, "("))
		refuse(reading, reading->next - 1, "a rule may not call this function");
	column->table = (NamePath){count - 1, parts};
	column->name = parts[count - 1];
	return (Expression){pstrdup(reading->namer(reading->argument, column)), true, column};
}

static Expression
read_primary(Reading *reading)
{
	const Token *token = reading->next;
	const char *word;

	if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_STRING)
		return VALUE("%s", take_literal(reading, token->kind));
	if (is_one_of(token, "select|with|values|table|exists") && !is_one_of(token + 1, "."))
		refuse(reading, token, "a rule may not have a subquery");
	if ((word = take(reading, "true|false|null")) != NULL)
		return TRUTH("%s", word);
	if ((word = take(reading, "current_date|current_timestamp|localtimestamp")) != NULL)
		return VALUE("%s", word);
	if (take(reading, "case"))
		return read_case(reading);
	if (take(reading, "("))
	{
		Expression inner = read_or(reading);

		expect(reading, ")");
		return inner;
	}
	if (token[1].kind == TOKEN_STRING &&
		(word = take(reading, "date|time|timestamp|interval")) != NULL)
	{
		const char *literal = take_literal(reading, TOKEN_STRING);
		const char *unit = *word == 'i' ? take(reading, UNITS) : NULL;

		return VALUE("%s %s %s", word, literal, unit != NULL ? unit : "");
	}
	return token->kind == TOKEN_WORD && is_one_of(token + 1, "(") ? read_call(reading)
																  : read_column(reading);
}

static Expression
read_signed(Reading *reading)
{
	const char *sign = take(reading, "+|-");
	Expression value;

	check_stack_depth();
	if (sign != NULL)
		return VALUE("(%s %s)", sign, read_signed(reading).sql);
	for (value = read_primary(reading); take(reading, "::");)
		value = cast(reading, value.sql);
	return value;
}

static Expression
read_chain(Reading *reading, Expression (*read)(Reading *), const char *signs)
{
	Expression left = read(reading);

	for (const char *sign; (sign = take(reading, signs)) != NULL;)
		left = VALUE("(%s %s %s)", left.sql, sign, read(reading).sql);
	return left;
}

static Expression
read_product(Reading *reading)
{
	return read_chain(reading, read_signed, "*|/|%");
}

static Expression
read_sum(Reading *reading)
{
	return read_chain(reading, read_product, "+|-");
}

static Expression
read_value(Reading *reading)
{
	Expression left = read_sum(reading);

	while (reading->next->kind == TOKEN_OPERATOR && reading->next->symbol != NULL &&
		   strcmp(reading->next->symbol->text, "||") == 0)
	{
		reading->next++;
		left = VALUE("(%s || %s)", left.sql, read_sum(reading).sql);
	}
	return left;
}

static Expression
read_match(Reading *reading, const char *word, const char *left)
{
	const char *right;

	if (strcmp(word, "in") == 0)
	{
		expect(reading, "(");
		if (is_one_of(reading->next, ")"))
			refuse(reading, reading->next, "expected a value");
		return TRUTH("(%s IN (%s))", left, read_list(reading));
	}
	right = read_value(reading).sql;
	if (strcmp(word, "between") == 0)
	{
		expect(reading, "and");
		return TRUTH("(%s BETWEEN %s AND %s)", left, right, read_value(reading).sql);
	}
	if (strchr(word, '~') != NULL)
		return matching(reading, left, right);
	return TRUTH(
		strcmp(word, "like") == 0 ? "(%s LIKE %s%s)" : "(lower(%s) LIKE lower(%s)%s)", left, right,
		take(reading, "escape") ? psprintf(" ESCAPE %s", take_literal(reading, TOKEN_STRING)) : "");
}

/*
 * A source rewrites BETWEEN and IN into comparisons that each have a copy of the
 * left side.  Nested, a rule of a few lines would take all of its memory.
 */
static void
count_copies(Reading *reading, const Token *start, const Token *right, int64 left_tokens)
{
	int copies = is_one_of(right - 1, "between");

	for (const Token *token = right; token < reading->next && is_one_of(right - 1, "in"); token++)
		copies += is_one_of(token, ",");
	reading->copied += copies * left_tokens;
	if (reading->copied > MOST_COPIED_TOKENS)
		refuse(reading, start, "BETWEEN and IN are nested too deeply");
}

static Expression
read_comparison(Reading *reading)
{
	const Token *start = reading->next;
	int64 copied_before = reading->copied;
	Expression left = read_value(reading);
	int64 left_tokens = reading->next - start + reading->copied - copied_before;
	bool is_negated = take(reading, "not") != NULL;
	const char *word = is_negated ? expect(reading, "between|in|like|ilike")
								  : take(reading, "between|in|like|ilike|~|!~");

	if (word != NULL)
	{
		const Token *right = reading->next;
		Expression match = read_match(reading, word, left.sql);

		count_copies(reading, start, right, left_tokens);
		return is_negated || *word == '!' ? TRUTH("(NOT %s)", match.sql) : match;
	}
	if ((word = take(reading, "=|<>|!=|<|<=|>|>=")) != NULL)
		return TRUTH("(%s %s %s)", left.sql, word, read_value(reading).sql);
	return left;
}

static Expression
read_test(Reading *reading)
{
	Expression left = read_comparison(reading);

	while (take(reading, "is"))
	{
		bool is_negated = take(reading, "not") != NULL;
		const char *word = expect(reading, "null|true|false|distinct");

		if (*word == 'n')
			left = TRUTH("(%s IS %sNULL)", left.sql, is_negated ? "NOT " : "");
		else if (*word != 'd')
			left = TRUTH("(%s IS %sDISTINCT FROM %s)", left.sql, is_negated ? "" : "NOT ", word);
		else if (expect(reading, "from"))
			left = TRUTH("(%s IS %sDISTINCT FROM %s)", left.sql, is_negated ? "NOT " : "",
						 read_comparison(reading).sql);
	}
	return left;
}

static Expression
read_not(Reading *reading)
{
	check_stack_depth();
	if (take(reading, "not"))
		return TRUTH("(NOT %s)", condition(reading, read_not, "what follows NOT"));
	return read_test(reading);
}

static Expression
read_joined(Reading *reading, Expression (*read)(Reading *), const char *word)
{
	const Token *start = reading->next;
	const char *what = "each side of AND and OR";
	Expression left = read(reading);
	StringInfoData all;

	if (!is_one_of(reading->next, word))
		return left;
	initStringInfo(&all);
	appendStringInfoString(&all, as_condition(reading, start, left, what));
	while (take(reading, word))
		appendStringInfo(&all, " %s %s", word, condition(reading, read, what));
	return TRUTH("(%s)", all.data);
}

static Expression
read_and(Reading *reading)
{
	return read_joined(reading, read_not, "and");
}

static Expression
read_or(Reading *reading)
{
	return read_joined(reading, read_and, "or");
}

char *
rule_translate(const char *rule, const SqlDialect *dialect, RuleNamer namer, void *argument)
{
	Reading reading = {rule, NULL, dialect, namer, argument, 0};
	Workspace work;
	char *sql;

	workspace_init(&work, DIALECT_POSTGRES);
	reading.next = sql_tokenize(&work, rule);
	sql = condition(&reading, read_or, "a rule");
	if (reading.next->kind != TOKEN_END)
		refuse(&reading, reading.next, "a rule is one expression, which ends before this");
	return sql;
}
