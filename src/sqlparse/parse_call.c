/*
 * parse_call.c
 *		Parses function calls, including those with keywords among their arguments, such as
 *		CAST, TRIM and the JSON and XML functions.
 *
 * An expression's "label" is the name that it gets as an output column without an alias.
 */
#include "postgres.h"

#include "sqlparse/parser.h"

#define CASTS "cast|try_cast|treat"
#define JSON_FUNCTIONS                                                                             \
	"json|json_array|json_arrayagg|json_exists|json_object|json_objectagg|json_query|"             \
	"json_serialize|json_value"
#define XML_FUNCTIONS                                                                              \
	"xmlattributes|xmlelement|xmlexists|xmlforest|xmlparse|xmlpi|xmlroot|xmlserialize"

/* The options of JSON and XML functions that contain no expression. */
#define DOCUMENT_OPTIONS                                                                           \
	"format json|encoding utf8|encoding utf16|encoding utf32|on empty|on error|null on null|"      \
	"absent on null|not null|null|error|empty array|empty object|empty|true|false|unknown|"        \
	"with conditional|with unconditional|with|without|array wrapper|wrapper|unique keys|unique|"   \
	"keep quotes|omit quotes|on scalar string|by ref|by value|strip whitespace|"                   \
	"preserve whitespace|no indent|indent"

/*
 * Parses the clauses after an argument of a JSON or XML function, or after a column of
 * JSON_TABLE or XMLTABLE.  It accepts them in any order, since only their expressions
 * matter.
 */
void
sql_parse_document_clauses(SqlParser *p)
{
	for (;;)
	{
		if (take(p, "passing by ref|passing by value|passing|value|:|=>|default|path|exists path"))
			sql_parse_expression(p);
		else if (take(p, "returning"))
			sql_parse_type(p);
		else if (take(p, "as"))
			sql_parse_label(p);
		else if (take(p, "order by"))
			sql_parse_sort_keys(p, NULL);
		else if (!take(p, DOCUMENT_OPTIONS) && !take(p, "exists"))
			return;
	}
}

static void
parse_json_arguments(SqlParser *p)
{
	if (p->dialect->has_json_query_arguments && at(p, "select|with"))
	{
		SqlUse *use = sql_add_use(p, USE_QUERY);

		use->query = sql_parse_query(p);
		use->end = p->tree.uses.count;
	}
	if (at(p, ")") || (at(p, "returning|format json") && is_label(p->token + 1)))
	{
		sql_parse_document_clauses(p);
		return;
	}
	do
	{
		const SqlToken *next = p->token + 1;

		/* Skip the keyword in KEY k VALUE v, but not a column that is named "key". */
		if (at(p, "key") && (next->kind < TOKEN_OPERATOR || is_character(next, '(')) &&
			(!sql_match(next, "value|format json") || sql_match(next, "value value")))
			p->token++;
		sql_parse_expression(p);
		sql_parse_document_clauses(p);
	} while (take(p, ","));
}

static void
parse_xml_arguments(SqlParser *p, const char *function)
{
	if (sql_word_in(function, "xmlparse|xmlserialize"))
		sql_expect(p, "document|content");
	if (sql_word_in(function, "xmlelement|xmlpi"))
	{
		sql_expect(p, "name");
		sql_parse_label(p);
		if (!take(p, ","))
			return;
	}
	do
	{
		if (take(p, "version no value|standalone yes|standalone no value|standalone no"))
			continue;
		sql_parse_expression(p);
		if (strcmp(function, "xmlserialize") == 0 && take(p, "as"))
			sql_parse_type(p);
		sql_parse_document_clauses(p);
	} while ((strcmp(function, "xmlroot") == 0 && !at(p, ", version no value") &&
			  take(p, ", version")) ||
			 take(p, ","));
}

/*
 * Parses "value AS type".  The cast keeps the value's label unless that is missing or weak,
 * and then takes the type's name: CAST(id AS text) is labelled id, and CAST(1 AS text) is
 * labelled text.
 */
static void
parse_cast(SqlParser *p, SqlExpr *expr)
{
	const SqlExpr *value = sql_parse_expression(p);
	const SqlToken *first;
	SqlSymbol *type;

	sql_expect(p, "as");
	first = p->token;
	type = sql_parse_type(p);
	if (p->dialect->has_structural_types)
	{
		expr->shape = SHAPE_CAST;
		expr->type = sql_span_from(p, first);
		if (value->shape == SHAPE_ROW)
			expr->elements = value->elements;
	}
	expr->is_label_weak = value->label == NULL || value->is_label_weak;
	expr->label = expr->is_label_weak ? type : value->label;
}

/* Parses the arguments of TRIM.  Its label is the function that the server rewrites it to. */
static void
parse_trim(SqlParser *p, SqlExpr *expr)
{
	const char *label = at(p, "leading") ? "ltrim" : at(p, "trailing") ? "rtrim" : "btrim";

	expr->label = symbol_of(p->work, label);
	/* In trim(leading) or trim(both.name), the word is a column or a table, and not a keyword. */
	if (!sql_match(p->token + 1, ")|,|."))
		take(p, "both|leading|trailing");
	take(p, "from");
	do
		sql_parse_expression(p);
	while (take(p, "from|,"));
}

/* Parses the arguments of an ordinary function or aggregate. */
static void
parse_plain_arguments(SqlParser *p)
{
	if (at(p, ")") || take(p, "*"))
		return;
	/* In f(all) or f(all.id), "all" is a name, and not a keyword. */
	if (!at(p, "all )|all ,|all ."))
		take(p, "distinct|all");
	do
	{
		if (p->dialect->has_variadic_arguments)
			take(p, "variadic");
		if (is_label(p->token) && sql_match(p->token + 1, "=>|:="))
			p->token += 2;
		sql_parse_expression(p);
	} while (take(p, ","));
	if (take(p, "order by"))
		sql_parse_sort_keys(p, NULL);
	if (take(p, "on overflow truncate"))
	{
		p->token += p->token->kind == TOKEN_STRING;
		sql_expect(p, "with count|without count");
	}
	else
		take(p, "on overflow error");
}

/* Parses the arguments in the syntax of the named function; "" stands for the ordinary syntax. */
static void
parse_arguments(SqlParser *p, const char *function, SqlExpr *expr)
{
	if (sql_word_in(function, CASTS))
		parse_cast(p, expr);
	else if (strcmp(function, "trim") == 0)
		parse_trim(p, expr);
	else if (strcmp(function, "extract") == 0 && p->token->kind != TOKEN_END &&
			 sql_match(p->token + 1, "from"))
	{
		p->token += 2;
		sql_parse_expression(p);
	}
	else if (sql_word_in(function, "substring|overlay|position"))
	{
		do
			sql_parse_position_operand(p);
		while (take(p, ",|in|from|for|placing|similar"));
	}
	else if (strcmp(function, "normalize") == 0)
	{
		sql_parse_expression(p);
		take(p, ", nfc|, nfd|, nfkc|, nfkd");
	}
	else if (function[0] == 'j' && sql_word_in(function, JSON_FUNCTIONS))
		parse_json_arguments(p);
	else if (p->dialect->has_xml_functions && function[0] == 'x' &&
			 sql_word_in(function, XML_FUNCTIONS))
		parse_xml_arguments(p, function);
	else if (p->dialect->has_row_patterns && strcmp(function, "classifier") == 0 &&
			 is_label(p->token))
		p->token++;
	else
		parse_plain_arguments(p);
}

/*
 * Records that the statement may have side effects, unless the function is known to have
 * none.  A function in a user's schema is never trusted, whatever its name.
 */
static void
note_call(SqlParser *p, const SqlName *name)
{
	SqlSymbol *const *parts = (SqlSymbol *const *) name->parts.items;
	int count = name->parts.count;
	const char *system_schema = p->dialect->system_schema;
	bool may_be_built_in = count == 1 || (count == 2 && system_schema != NULL &&
										  strcmp(parts[0]->text, system_schema) == 0);

	if (p->dialect->functions_may_write && strcmp(parts[0]->text, "cast") != 0 &&
		!(may_be_built_in &&
		  sql_word_in_sorted(parts[count - 1]->text, p->dialect->read_only_functions)))
		p->tree.has_side_effects = true;
}

/* Adds the use of a function, whose name has been consumed.  It leaves the arguments unparsed. */
void
sql_add_call(SqlParser *p, const SqlName *name)
{
	SqlUse *use = sql_add_use(p, USE_CALL);

	Assert(is_character(p->token, '('));
	use->name = *name;
	if (sql_match(after_brackets(p->token), "within group"))
		use->argument_count = -1;
	else if (!at(p, "( )|( * )"))
	{
		use->argument_count = 1;
		for (const SqlToken *token = p->token;
			 is_character(token = sql_find(token + 1, ",|order by"), ',');)
			use->argument_count++;
	}
}

/* Parses a call whose name has been consumed, with any WITHIN GROUP, FILTER and OVER. */
void
sql_parse_call(SqlParser *p, const SqlName *name, SqlExpr *expr)
{
	const SqlSymbol *function = name->parts.items[0];
	bool is_plain = name->parts.count > 1 || p->token[-1].kind == TOKEN_QUOTED_NAME;

	note_call(p, name);
	if (is_character(p->token, '(') && (is_plain || !sql_word_in(function->text, CASTS)))
		sql_add_call(p, name);
	sql_expect(p, "(");
	parse_arguments(p, is_plain ? "" : function->text, expr);
	sql_expect(p, ")");
	if (take(p, "within group ( order by"))
	{
		sql_parse_sort_keys(p, NULL);
		sql_expect(p, ")");
	}
	if (take(p, "filter ( where"))
	{
		sql_parse_expression(p);
		sql_expect(p, ")");
	}
	take(p, "ignore nulls|respect nulls");
	if (at(p, "over") && (is_character(p->token + 1, '(') || is_identifier(p, p->token + 1)))
		sql_parse_over(p);
}
