/*
 * rows.c
 *		The TableReader for a Trino table.
 *
 * Profiles and quality checks query the table through it (see table_reader.h).
 */
#include "postgres.h"

#include "net/waiting.h"
#include "sources/trino/client.h"
#include "sources/trino/rows.h"
#include "text/utf8.h"

typedef struct TrinoReader
{
	TableReader reader; /* must be first */
	TrinoClient *client;
} TrinoReader;

/* A value as text.  json-c gives a number back as it was written, so no digit is lost. */
static const char *
value_text(JsonValue *value)
{
	if (value == NULL || json_object_is_type(value, json_type_string))
		return jsonc_text(value);
	return json_object_get_string(value);
}

static void
on_row(const TrinoRow *row, void *argument)
{
	const TableQuery *query = argument;
	const char **values = palloc(query->column_count * sizeof(char *));

	if (row->count != (size_t) query->column_count)
		ereport(ERROR, errcode(ERRCODE_PROTOCOL_VIOLATION),
				errmsg("Trino sent a row with %zu values instead of %d", row->count,
					   query->column_count));
	for (int i = 0; i < query->column_count; i++)
		values[i] = value_text(jsonc_element(row->tree, i));
	query->on_row(values, query->argument);
}

/*
 * A page callback that does nothing. Having one makes even a page without rows restart
 * read_timeout (see trino_watch), which matters because an aggregate returns no row until it
 * ends.
 */
static bool
keep_reading(JsonValue *page, void *argument)
{
	return true;
}

/*
 * Reduce a problem to Trino's error name if its message could quote a value of the table. A
 * message with a line number is safe: Trino found the error before it read any row.
 */
static const char *
without_values(const char *problem)
{
	int name = (int) strcspn(problem, ":");

	if (starts_with(problem + name, ": line ") ||
		strncmp(problem, "PERMISSION_DENIED:", name + 1) == 0 ||
		strncmp(problem, "QUERY_REJECTED:", name + 1) == 0)
		return problem;
	return psprintf("%.*s (Trino's message is left out: it may quote a value)", name, problem);
}

static const char *
run(TableReader *reader, const TableQuery *query)
{
	TimestampTz deadline = deadline_after(query->timeout_ms);
	TrinoResult result = trino_run(((TrinoReader *) reader)->client,
								   &(TrinoQuery){.sql = query->sql,
												 .deadline = deadline,
												 .on_row = on_row,
												 .needs_trees = true,
												 .argument = unconstify(TableQuery *, query)});

	if (result.outcome == TRINO_UNANSWERED && !deadline_passed(deadline))
		trino_raise_unless_finished(result);
	return result.outcome == TRINO_FAILED ? without_values(result.problem) : result.problem;
}

TableReader *
trino_open_table(const Connection *connection, NamePath path)
{
	TrinoReader *trino = palloc(sizeof(TrinoReader));
	List *version;

	*trino = (TrinoReader){{trino_table_name(path), run}, trino_open(connection)};

	/* Ask a trivial query first, so that a hung server is reported as unreachable, not as slow. */
	trino_raise_unless_finished(trino_run_texts(trino->client, "SELECT version()", 0, &version));
	trino_watch(trino->client, keep_reading);
	return &trino->reader;
}
