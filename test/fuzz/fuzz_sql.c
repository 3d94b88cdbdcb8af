/*
 * fuzz_sql.c
 *		libFuzzer target for the SQL parser and the translator of quality rules, in every
 *		dialect.
 *
 * Neither may crash.  Besides that, an analysis must keep the promises in analysis.h, and
 * a translated rule must be a single expression when the target dialect's lexer reads it.
 */
#include "postgres.h"

#include "sqlparse/analysis.h"
#include "sqlparse/lexer.h"
#include "sqlparse/rule.h"
#include "text/utf8.h"

#include "runtime.h"

extern int LLVMFuzzerTestOneInput(const uint8 *data, size_t size);

static const Dialect *dialect;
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

static void
analyze(const char *bytes, size_t length)
{
	SqlSession session = {.dialect = dialect,
						  .server = "main",
						  .catalog = "hive",
						  .schema = length % 8 != 0 ? "sales" : NULL,
						  .find_columns = find_columns,
						  .find_type = find_type};
	SqlAnalysis found = sql_analyze(pnstrdup(bytes, length), &session);

	require(
		found.kind != STATEMENT_QUERY ||
		(found.writes.length == 0 && found.other_write_count == 0 && !found.calls_table_function));
	require(found.length > 0 && (size_t) found.length <= length);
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
		require_refusal(standalone_run(translate, (const char *) data, size));
	}
	return 0;
}
