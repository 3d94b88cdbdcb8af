/*
 * analyze_sql.c
 *		Runs sql_analyze without a server and prints the results, for test/readers/sql*.t.
 *
 * Standard input is one JSON object with two arrays.  Each of "tables" has a "path", and
 * "columns" with a "name" and a "type".  Each of "statements" has "sql", and may have a
 * "dialect" (by default "trino") and the defaults "server", "catalog" and "schema".  The
 * output is one line of JSON for each statement.  With "split", the text goes to sql_split.
 * With a "language" it goes to sql_analyze_body, and may have the keys of read_body.  A table whose
 * name ends with "()" is a routine.
 */
#include "postgres.h"

#include <json-c/json.h>

#include "sqlparse/body.h"
#include "sqlparse/script.h"

#include "runtime.h"

static const char *const kinds[] = {
	[STATEMENT_QUERY] = "query",
	[STATEMENT_CREATE_TABLE] = "create table",
	[STATEMENT_CREATE_VIEW] = "create view",
	[STATEMENT_CREATE_MATERIALIZED_VIEW] = "create materialized view",
	[STATEMENT_INSERT] = "insert",
	[STATEMENT_MERGE] = "merge",
	[STATEMENT_UPDATE] = "update",
	[STATEMENT_DELETE] = "delete",
	[STATEMENT_OTHER] = "other",
};

static json_object *tables;
static json_object *statement;
static json_object *answer;

static const char *
member(json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key));
}

/* Returns a registered dialect, or one of two that exist only to test name parts and quotes. */
static const Dialect *
find_dialect(const char *name)
{
	static Dialect made;

	if (strcmp(name, "two-part") == 0)
	{
		made = postgres_dialect;
		made.name_parts = 2;
		made.name_quotes = "``";
		return &made;
	}
	if (strcmp(name, "four-part") == 0)
	{
		made = trino_dialect;
		made.name_parts = 4;
		made.name_quotes = "\"\"[]";
		return &made;
	}
	return dialect_named(name);
}

/* Returns the columns that the input lists for a table, or NULL. */
static json_object *
columns_of(NamePath path)
{
	for (size_t i = 0; i < json_object_array_length(tables); i++)
	{
		json_object *table = json_object_array_get_idx(tables, i);
		json_object *parts = json_object_object_get(table, "path");
		int same = 0;

		if (json_object_array_length(parts) != (size_t) path.length)
			continue;
		while (same < path.length &&
			   strcmp(json_object_get_string(json_object_array_get_idx(parts, same)),
					  path.parts[same]) == 0)
			same++;
		if (same == path.length)
			return json_object_object_get(table, "columns");
	}
	return NULL;
}

static bool
find_columns(void *argument, NamePath table, const char ***names, int *count)
{
	json_object *columns = columns_of(table);

	if (columns == NULL)
		return false;
	*count = (int) json_object_array_length(columns);
	*names = palloc(*count * sizeof(char *));
	for (int i = 0; i < *count; i++)
		(*names)[i] = member(json_object_array_get_idx(columns, i), "name");
	return true;
}

static const char *
find_type(void *argument, NamePath table, const char *name)
{
	json_object *columns = columns_of(table);

	for (size_t i = 0; columns != NULL && i < json_object_array_length(columns); i++)
	{
		if (strcmp(member(json_object_array_get_idx(columns, i), "name"), name) == 0)
			return member(json_object_array_get_idx(columns, i), "type");
	}
	return NULL;
}

/* A table is temporary if the input lists one of its name in the temporary schema. */
static bool
is_temporary(void *dialect, NamePath table)
{
	NamePath temporary = path_copy(table);

	temporary.parts[table.length - 2] = ((const Dialect *) dialect)->temporary_schema;
	return columns_of(temporary) != NULL;
}

/* A call means the table that is listed with "()" after the last part of its name, if any. */
static int
find_routines(void *argument, SqlCall call, NamePath **routines)
{
	const char *name = psprintf("%s()", call.name.parts[call.name.length - 1]);
	NamePath path = NAME_PATH("hive", "sales", name);

	if (columns_of(path) == NULL)
		return 0;
	*routines = palloc(sizeof(NamePath));
	**routines = path_copy(path);
	return 1;
}

/* Returns the strings of an array in the current statement, and sets *count. */
static const char **
listed(const char *key, int *count)
{
	json_object *array = json_object_object_get(statement, key);
	const char **texts;

	*count = array != NULL ? (int) json_object_array_length(array) : 0;
	texts = palloc(*count * sizeof(char *));
	for (int i = 0; i < *count; i++)
		texts[i] = json_object_get_string(json_object_array_get_idx(array, i));
	return texts;
}

/* Returns a JSON array of the texts, followed by "last" unless it is NULL. */
static json_object *
strings(const char *const *texts, int count, const char *last)
{
	json_object *array = json_object_new_array();

	for (int i = 0; i < count + (last != NULL); i++)
		json_object_array_add(array, json_object_new_string(i < count ? texts[i] : last));
	return array;
}

/* Adds an empty array to the object, and returns the array. */
static json_object *
new_list(json_object *object, const char *key)
{
	json_object *array = json_object_new_array();

	json_object_object_add(object, key, array);
	return array;
}

static void
add_paths(json_object *into, const char *key, const NamePath *paths, int count)
{
	json_object *array = new_list(into, key);

	for (int i = 0; i < count; i++)
		json_object_array_add(array, strings(paths[i].parts, paths[i].length, NULL));
}

static json_object *
describe_output(const OutputColumn *output)
{
	json_object *object = json_object_new_object();
	json_object *sources = new_list(object, "sources");

	json_object_object_add(object, "name", json_object_new_string(output->name));
	for (int i = 0; i < output->source_count; i++)
	{
		const OutputSource *source = &output->sources[i];

		json_object_array_add(sources, strings(source->column.table.parts,
											   source->column.table.length, source->column.name));
		if (source->is_copy)
			json_object_object_add(object, "is_copy", json_object_new_boolean(true));
	}
	return object;
}

static SqlSession
read_session(void)
{
	const char *name = member(statement, "dialect");
	const Dialect *dialect = find_dialect(name != NULL ? name : "trino");
	SqlSession session = {.dialect = dialect,
						  .server = member(statement, "server"),
						  .catalog = member(statement, "catalog"),
						  .schema = member(statement, "schema"),
						  .find_columns = find_columns,
						  .argument = unconstify(Dialect *, dialect),
						  .find_type = find_type,
						  .find_routines = find_routines,
						  .is_temporary = is_temporary};

	session.search_path = listed("search_path", &session.search_path_count);
	return session;
}

static void
describe_analysis(json_object *into, SqlAnalysis found)
{
	json_object *outputs = new_list(into, "outputs");
	json_object *indirect = new_list(into, "indirect");
	json_object *calls = new_list(into, "calls");

	json_object_object_add(into, "kind", json_object_new_string(kinds[found.kind]));
	json_object_object_add(into, "if_not_exists", json_object_new_boolean(found.if_not_exists));
	json_object_object_add(into, "calls_table_function",
						   json_object_new_boolean(found.calls_table_function));
	json_object_object_add(
		into, "writes",
		found.writes.length > 0 ? strings(found.writes.parts, found.writes.length, NULL) : NULL);
	json_object_object_add(into, "unresolved",
						   strings(found.unresolved, found.unresolved_count, NULL));
	add_paths(into, "renamed_to", &found.renamed_to, found.renamed_to.length > 0);
	add_paths(into, "reads", found.reads, found.read_count);
	add_paths(into, "uncertain", found.uncertain, found.uncertain_count);
	add_paths(into, "other_writes", found.other_writes, found.other_write_count);
	add_paths(into, "named", found.named, found.named_count);
	json_object_object_add(into, "or_replace", json_object_new_boolean(found.or_replace));
	json_object_object_add(into, "drops", json_object_new_boolean(found.drops));
	json_object_object_add(into, "block",
						   strings((const char *[]){found.block_language, found.block},
								   found.block != NULL ? 2 : 0, NULL));
	for (int i = 0; i < found.call_count; i++)
		json_object_array_add(
			calls, json_object_new_string(psprintf("%s/%d", path_text(found.calls[i].name),
												   found.calls[i].argument_count)));
	for (int i = 0; i < found.output_count; i++)
		json_object_array_add(outputs, describe_output(&found.outputs[i]));
	for (int i = 0; i < found.indirect_count; i++)
		json_object_array_add(indirect,
							  strings(found.indirect[i].table.parts, found.indirect[i].table.length,
									  found.indirect[i].name));
}

/* Analyzes the current statement, and fills in the current answer. */
static void
analyze(const char *sql, size_t length)
{
	SqlSession session = read_session();

	describe_analysis(answer, sql_analyze(sql, &session));
}

static SqlBody
read_body(const char *text)
{
	const char *language = member(statement, "language");
	SqlBody body = {.language = strcmp(language, "plpgsql") == 0 ? BODY_PLPGSQL
								: strcmp(language, "rule") == 0	 ? BODY_RULE
																 : BODY_SQL,
					.text = text,
					.name = member(statement, "name"),
					.new_table = member(statement, "new_table")};
	NamePath *row_types;

	body.parameters = listed("parameters", &body.parameter_count);
	body.results = listed("results", &body.result_count);
	body.trigger_table.parts = listed("trigger_table", &body.trigger_table.length);
	body.parameter_tables = row_types = palloc0((body.parameter_count + 1) * sizeof(NamePath));
	row_types[0].parts = listed("first_parameter_table", &row_types[0].length);
	return body;
}

/* The same for a body.  Its result is described like a statement, in the answer itself. */
static void
analyze_body(const char *text, size_t length)
{
	SqlSession session = read_session();
	SqlBody body = read_body(text);
	BodyAnalysis found = sql_analyze_body(&body, &session);
	json_object *statements = new_list(answer, "statements");

	describe_analysis(answer, found.result);
	json_object_object_add(answer, "unread", strings(found.unread, found.unread_count, NULL));
	json_object_object_add(answer, "has_dynamic_sql",
						   json_object_new_boolean(found.has_dynamic_sql));
	json_object_object_add(answer, "computes_names", json_object_new_boolean(found.computes_names));
	for (int i = 0; i < found.statement_count; i++)
	{
		json_object *described = json_object_new_object();

		describe_analysis(described, found.statements[i].analysis);
		json_object_array_add(statements, described);
	}
}

/* Splits the current text.  Each statement becomes an array of its line, its kind and its text. */
static void
split(const char *sql, size_t length)
{
	SqlScript script = sql_split(sql, find_dialect(member(statement, "dialect")));
	json_object *pieces = new_list(answer, "statements");

	for (int i = 0; i < script.count; i++)
	{
		const ScriptStatement *piece = &script.statements[i];
		const char *texts[] = {psprintf("%d", piece->line),
							   piece->is_client_command ? "command" : "sql", piece->sql};

		json_object_array_add(pieces, strings(texts, lengthof(texts), NULL));
	}
}

int
main(void)
{
	json_object *input = json_object_from_fd(0);
	json_object *statements = json_object_object_get(input, "statements");

	tables = json_object_object_get(input, "tables");
	if (tables == NULL || statements == NULL)
	{
		fputs("the input needs \"tables\" and \"statements\"\n", stderr);
		return 1;
	}
	for (size_t i = 0; i < json_object_array_length(statements); i++)
	{
		const char *error;

		statement = json_object_array_get_idx(statements, i);
		answer = json_object_new_object();
		error = standalone_run(member(statement, "split") != NULL	   ? split
							   : member(statement, "language") != NULL ? analyze_body
																	   : analyze,
							   member(statement, "sql"), 0);
		if (error != NULL)
			json_object_object_add(answer, "error", json_object_new_string(error));
		puts(json_object_to_json_string_ext(answer, JSON_C_TO_STRING_PLAIN));
		json_object_put(answer);
	}
	json_object_put(input);
	return 0;
}
