/*
 * fuzz_sql.c
 *		libFuzzer target for the SQL parser, the splitter of scripts and the translator of quality
 *		rules, in every dialect.
 *
 * None may crash.  Besides that, an analysis must keep the promises in analysis.h, a script must be
 * split only at semicolons that the lexer sees too, and a translated rule must be a single
 * expression when the target dialect's lexer reads it.
 */
#include "postgres.h"

#include "sqlparse/body.h"
#include "sqlparse/lexer.h"
#include "sqlparse/rule.h"
#include "sqlparse/script.h"
#include "text/utf8.h"

#include "runtime.h"

extern int LLVMFuzzerTestOneInput(const uint8 *data, size_t size);

static const Dialect *dialect;
static BodyLanguage language;
/* Set once the rule has been accepted.  After that, a syntax error is a fault in our output. */
static bool is_translated;

/* Makes up a table's columns.  The length of its name decides whether and how many there are. */
static bool
find_columns(void *argument, NamePath table, const char ***columns, int *count)
{
	static const char *names[] = {"order_id", "name", "customer_id", "id", "total", "a", "items"};
	size_t length = strlen(table.parts[table.length - 1]);

	*columns = names;
	*count = (int) (length % (lengthof(names) + 1));
	return length % 5 != 2;
}

/* Makes up a column's type.  Most columns use their name, so that the fuzzer controls the text. */
static const char *
find_type(void *argument, NamePath table, const char *column)
{
	if (strcmp(column, "items") == 0)
		return "array(row(sku varchar, \"n\" integer))";
	return strcmp(column, "a") == 0 ? "row(a row(b int), b map(int, int))" : column;
}

/* Makes up the routines of a call: none, one or two, by its number of arguments. */
static int
find_routines(void *argument, SqlCall call, NamePath **routines)
{
	static const char *parts[][MAX_TABLE_NAME_PARTS] = {{"hive", "sales", "f()", "f()"},
														{"hive", "sales", "f(a, b)", "f(a, b)"}};
	static NamePath paths[2];

	for (int i = 0; i < 2; i++)
		paths[i] = (NamePath){dialect->name_parts, parts[i]};
	*routines = paths;
	return (call.argument_count + 1) % 3;
}

static void
require(bool promise)
{
	if (!promise)
		abort();
}

/* Requires full names, sorted and without duplicates. */
static void
check_paths(const NamePath *paths, int count)
{
	for (int i = 0; i < count; i++)
		require(paths[i].length == dialect->name_parts &&
				(i == 0 || path_compare(paths[i - 1], paths[i]) < 0));
}

static void
check_order(QualifiedColumn earlier, QualifiedColumn later)
{
	int order = path_compare(earlier.table, later.table);

	require(order < 0 || (order == 0 && strcmp(earlier.name, later.name) < 0));
}

static void
check_text(const char *text)
{
	require(utf8_valid_prefix(text, strlen(text)) == strlen(text));
}

static SqlSession
session_for(size_t length)
{
	static const char *search_path[] = {"web", "sales"};

	return (SqlSession){.dialect = dialect,
						.server = "main",
						.catalog = "hive",
						.schema = length % 8 != 0 ? "sales" : NULL,
						.search_path = search_path,
						.search_path_count = length % 5 == 0 ? lengthof(search_path) : 0,
						.find_columns = find_columns,
						.find_type = find_type,
						.find_routines = find_routines};
}

static void
check_analysis(SqlAnalysis found)
{
	require(
		found.kind != STATEMENT_QUERY ||
		(found.writes.length == 0 && found.other_write_count == 0 && !found.calls_table_function));
	check_paths(found.named, found.named_count);
	check_paths(found.reads, found.read_count);
	check_paths(found.uncertain, found.uncertain_count);
	for (int i = 1; i < found.indirect_count; i++)
		check_order(found.indirect[i - 1], found.indirect[i]);
	for (int i = 0; i < found.unresolved_count; i++)
		check_text(found.unresolved[i]);
	for (int i = 0; i < found.output_count; i++)
	{
		const OutputColumn *output = &found.outputs[i];

		check_text(output->name);
		for (int j = 1; j < output->source_count; j++)
		{
			check_order(output->sources[j - 1].column, output->sources[j].column);
			require(!output->sources[j].is_copy);
		}
	}
}

static void
analyze(const char *bytes, size_t length)
{
	SqlSession session = session_for(length);
	SqlAnalysis found = sql_analyze(pnstrdup(bytes, length), &session);

	require(found.length > 0 && (size_t) found.length <= length);
	check_analysis(found);
	if (found.block != NULL)
		check_text(found.block);
}

static void
analyze_body(const char *bytes, size_t length)
{
	static const char *names[] = {"p", NULL, "a"};
	static const char *results[] = {"a", "b"};
	static const char *table[MAX_TABLE_NAME_PARTS] = {"hive", "sales", "orders", "orders"};
	NamePath tables[lengthof(names)] = {{dialect->name_parts, table}};
	SqlSession session = session_for(length);
	SqlBody body = {.language = language,
					.text = pnstrdup(bytes, length),
					.name = "f",
					.parameters = names,
					.parameter_tables = tables,
					.parameter_count = lengthof(names),
					.results = results,
					.result_count = (int) (length % 3),
					.trigger_table = tables[length % 2],
					.new_table = "added"};
	BodyAnalysis found = sql_analyze_body(&body, &session);

	require(found.result.output_count == body.result_count);
	require(found.has_dynamic_sql || !found.computes_names);
	check_analysis(found.result);
	for (int i = 0; i < found.statement_count; i++)
	{
		check_text(found.statements[i].sql);
		check_analysis(found.statements[i].analysis);
	}
	for (int i = 0; i < found.unread_count; i++)
		check_text(found.unread[i]);
}

/* Requires that the statements of a script start and end where the lexer's tokens do. */
static void
split(const char *bytes, size_t length)
{
	const char *text = pnstrdup(bytes, length);
	SqlScript script = sql_split(text, dialect);
	const SqlToken *token;
	SqlWorkspace work;

	for (int i = 0; i < script.count; i++)
		require(*script.statements[i].sql != '\0' &&
				starts_with(text + script.statements[i].start, script.statements[i].sql));

	/* The lexer knows neither a byte order mark nor the rows of COPY. */
	if (after_byte_order_mark(text) != text || strstr(text, "\n\\.") != NULL)
		return;
	workspace_init(&work, dialect);
	token = sql_tokenize(&work, text);
	for (int i = 0; i < script.count; i++)
	{
		int end = script.statements[i].start + (int) strlen(script.statements[i].sql);

		while (text[token->start] == ';')
			token++;
		require(token->start == script.statements[i].start);
		while (token->kind != TOKEN_END && token->end < end)
			token++;
		require(token++->end == end && (token->kind == TOKEN_END || text[token->start] == ';'));
	}
}

/* Requires that a rule's columns are reported in the order of the text, and prints each as "c". */
static const char *
name_column(void *last_end, RuleColumn *column)
{
	require(*(int *) last_end <= column->start && column->start < column->end);
	*(int *) last_end = column->end;
	return "\"c\"";
}

static void
translate(const char *bytes, size_t length)
{
	int last_end = 0;
	const char *sql = rule_translate(pnstrdup(bytes, length), dialect, name_column, &last_end);
	const char *gap = sql;
	SqlWorkspace work;

	is_translated = true;
	workspace_init(&work, dialect);
	for (const SqlToken *token = sql_tokenize(&work, sql);; gap = sql + (token++)->end)
	{
		/* The output must have no comment, no quoted name but "c", and no way to start a query. */
		require(gap + strspn(gap, " ") == sql + token->start);
		if (token->kind == TOKEN_END)
			break;
		require(token->kind != TOKEN_PARAMETER);
		if (token->kind == TOKEN_QUOTED_NAME)
			require(strcmp(token->symbol->text, "c") == 0);
		else if (token->symbol != NULL)
			require(!sql_word_in(token->symbol->text, ";|.|select|table|values|with|union|into") &&
					(token->depth > 0 || strcmp(token->symbol->text, ",") != 0));
	}
}

/* Requires that any error is a limit, or a syntax error in the input itself. */
static void
require_refusal(const char *error)
{
	require(error == NULL || strncmp(error, "54000", 5) == 0 ||
			(strncmp(error, "22023", 5) == 0 && !is_translated));
}

int
LLVMFuzzerTestOneInput(const uint8 *data, size_t size)
{
	for (int i = 0; all_dialects[i] != NULL; i++)
	{
		dialect = all_dialects[i];
		is_translated = false;
		require_refusal(standalone_run(analyze, (const char *) data, size));
		require_refusal(standalone_run(split, (const char *) data, size));
		for (language = BODY_SQL; dialect->has_do_blocks && language <= BODY_RULE; language++)
			require_refusal(standalone_run(analyze_body, (const char *) data, size));
		require_refusal(standalone_run(translate, (const char *) data, size));
	}
	return 0;
}
